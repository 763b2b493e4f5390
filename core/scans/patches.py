"""What lies round points of the outlines."""

from functools import partial

import cv2
import numpy as np

from core.arrays import FloatArray, IntArray, members
from core.scans.page import Pixels
from core.scans.writing import SLICES, Writing

PATCH = 64

_GRID = 4  # pixels across the finest cell
_CELLS, _DIRECTIONS = 4, 8


def descriptors(writing: Writing, counts: tuple[int, ...]) -> list[tuple[FloatArray, IntArray]]:
    """RootSIFT without its turning: edge strength in 8 directions and 4 × 4 cells.

    The first set spans 32 pixels and each further one twice that. Each has up to its count of
    descriptors (n, 128), with the slice that each lies in.
    """
    grid = _edges(cv2.GaussianBlur(_halved(writing.picture()), (3, 3), 0.6))
    found = []
    for level, count in enumerate(counts):
        grid = _halved(grid) if level else grid
        chosen, slices = writing.spots(count)
        x, y = writing.points[chosen].T // (_GRID << level)
        steps = 2 * np.arange(_CELLS) - _CELLS + 1
        cells = (y[:, None, None] + steps[:, None]) * grid.shape[1] + x[:, None, None] + steps
        soft = cv2.GaussianBlur(grid, (3, 3), 0.9).reshape(-1, _DIRECTIONS)
        values = soft.take(cells.ravel(), axis=0).reshape(len(chosen), -1)
        values /= values.sum(axis=1, keepdims=True).clip(1e-6)
        found.append((np.sqrt(values, out=values), slices))
    return found


def raw_patches(writing: Writing, count: int) -> Pixels:
    """(SLICES, count, 64, 64) at half size, so that a patch holds two or three letters."""
    windows = np.lib.stride_tricks.sliding_window_view(_halved(writing.picture()), (PATCH, PATCH))
    chosen, slices = writing.spots(len(writing.points))
    groups = [group for group in members(slices) if len(group)]
    groups += groups[-1:] * (SLICES - len(groups))
    spots = [group[np.arange(count) * len(group) // count] for group in groups]
    x, y = np.moveaxis(writing.points[chosen[spots]] // 2 - PATCH // 2, 2, 0)
    return windows[y, x]


def _halved(image: np.ndarray) -> np.ndarray:
    even = image[: len(image) // 2 * 2, : image.shape[1] // 2 * 2]
    return cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


def _edges(half: Pixels) -> FloatArray:
    """Each pixel's gradient, shared between the nearest axis and the nearest diagonal."""
    grid = np.zeros((half.shape[0] // 2 + 1, half.shape[1] // 2 + 1, _DIRECTIONS), np.float32)
    across, down = (cv2.Sobel(half, cv2.CV_16S, *order, ksize=1) for order in ((1, 0), (0, 1)))
    places = np.flatnonzero((across | down) != 0)
    dx, dy = across.take(places), down.take(places)
    y = places // half.shape[1]
    cells = ((y >> 1) * grid.shape[1] + (places - y * half.shape[1] >> 1)) * _DIRECTIONS
    left, up, dx, dy = (dx < 0).view(np.uint8), (dy < 0).view(np.uint8), np.abs(dx), np.abs(dy)
    add = partial(np.add.at, grid.reshape(-1))
    add(cells + np.where(dx > dy, left, 2 + up), np.abs(dx - dy).astype(np.float32))
    add(cells + (4 + left + 2 * up), np.minimum(dx, dy) * np.float32(2**0.5))
    return grid
