"""What lies round points of the outlines."""

import cv2
import numba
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
    half = cv2.GaussianBlur(_halved(writing.picture()), (3, 3), 0.6)
    grid = np.zeros((half.shape[0] // 2 + 1, half.shape[1] // 2 + 1, _DIRECTIONS), np.float32)
    _collect(half, grid)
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


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _collect(half: Pixels, out: FloatArray) -> None:
    """Share each pixel's gradient between the nearest axis and the nearest diagonal."""
    for y in range(1, len(half) - 1):
        for x in range(1, half.shape[1] - 1):
            dx = np.float32(half[y, x + 1]) - np.float32(half[y, x - 1])
            dy = np.float32(half[y + 1, x]) - np.float32(half[y - 1, x])
            if dx or dy:
                axis = int(dx < 0) if abs(dx) > abs(dy) else 2 + int(dy < 0)
                out[y // 2, x // 2, axis] += abs(abs(dx) - abs(dy))
                out[y // 2, x // 2, 4 + int(dx < 0) + 2 * int(dy < 0)] += 2**0.5 * min(
                    abs(dx), abs(dy)
                )
