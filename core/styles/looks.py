"""How a sample looks: where its outline runs in which direction, however the pen got there."""

import numba
import numpy as np

from core.arrays import FloatArray, IntArray
from core.ink.collection import Ink
from core.styles.paths import kernel_arguments
from core.vectors import unit

SIZE = 32  # pixels across a picture
MARGIN = 3

_DIRECTIONS = 4
_FINE, _COARSE = 16, 8  # cells across the grid, before and after blurring
LENGTH = _DIRECTIONS * _COARSE**2  # of a look
_REACH = 2.2  # The grid spans this many standard deviations of the ink, each way.
_BLUR = 0.4
_UPRIGHT = 0.8  # how much of the slant is taken out
_SQUARE = 0.9  # and of the proportions


def draw(ink: Ink, samples: IntArray) -> FloatArray:
    """(samples, SIZE, SIZE) darkness from 0 to 1. A line drawn twice looks like one drawn once."""
    if ink.images is not None:
        from core.ink.images import fitted

        return np.array([fitted(image, SIZE, MARGIN) for image in ink.images[samples]])
    pictures = np.zeros((len(samples), SIZE, SIZE), np.float32)
    _draw(*kernel_arguments(ink, samples), pictures)
    return pictures


def outline_maps(pictures: FloatArray) -> FloatArray:
    """(samples, 256) unit vectors: edge strength by place and direction, slant and size removed."""
    fine = np.zeros((len(pictures), _DIRECTIONS, _FINE, _FINE), np.float32)
    _collect_edges(pictures, fine)
    gaps = np.linspace(-_REACH, _REACH, _FINE)[:, None] - np.linspace(-2, 2, _COARSE)
    blur = np.exp(-((gaps / _BLUR) ** 2) / 2).astype(np.float32)
    maps = np.sqrt(fine.reshape(-1, _FINE**2) @ np.kron(blur, blur)).reshape(len(pictures), -1)
    return unit(maps)


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _draw(
    xy: FloatArray,
    stroke_offsets: IntArray,
    sample_offsets: IntArray,
    samples: IntArray,
    out: FloatArray,
) -> None:
    for row in range(len(samples)):
        stroke, end = sample_offsets[samples[row]], sample_offsets[samples[row] + 1]
        first, last = stroke_offsets[stroke], stroke_offsets[end]
        left = top = np.inf
        right = bottom = -np.inf
        for i in range(first, last):
            left, right = min(left, xy[i, 0]), max(right, xy[i, 0])
            top, bottom = min(top, xy[i, 1]), max(bottom, xy[i, 1])
        scale = (SIZE - 1 - 2 * MARGIN) / max(right - left, bottom - top, 1e-300)
        x = y = 0.0
        for i in range(first, last):
            to_x = (xy[i, 0] - (left + right) / 2) * scale + (SIZE - 1) / 2
            to_y = (xy[i, 1] - (top + bottom) / 2) * scale + (SIZE - 1) / 2
            if i == stroke_offsets[stroke]:
                x, y, stroke = to_x, to_y, stroke + 1
            dabs = int(2 * np.sqrt((to_x - x) ** 2 + (to_y - y) ** 2)) + 1
            for dab in range(1, dabs + 1):
                at_x, at_y = x + (to_x - x) * dab / dabs, y + (to_y - y) * dab / dabs
                for v in range(int(at_y) - 1, int(at_y) + 3):
                    for u in range(int(at_x) - 1, int(at_x) + 3):
                        darkness = 1 - ((u - at_x) ** 2 + (v - at_y) ** 2) / 2.5
                        out[row, v, u] = max(out[row, v, u], darkness)
            x, y = to_x, to_y


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _collect_edges(pictures: FloatArray, out: FloatArray) -> None:
    """Add each pixel's gradient to the grid, as it would lie in the upright, square picture."""
    for row in range(len(pictures)):
        p = pictures[row]
        mass, x, y, xx, xy, yy = 1e-9, 0.0, 0.0, 0.0, 0.0, 0.0
        for v in range(SIZE):
            for u in range(SIZE):
                w = p[v, u]
                mass, x, y = mass + w, x + w * u, y + w * v
                xx, xy, yy = xx + w * u * u, xy + w * u * v, yy + w * v * v
        x, y = x / mass, y / mass
        xx, xy, yy = xx / mass - x * x, xy / mass - x * y, yy / mass - y * y
        shear = _UPRIGHT * xy / (yy + 0.1 * xx + 1e-9)
        xx += shear * (shear * yy - 2 * xy)
        both = (xx + yy) / 2 + 1e-3
        wide = np.sqrt(both * (xx / both + 0.03) ** _SQUARE)
        high = np.sqrt(both * (yy / both + 0.03) ** _SQUARE)
        for v in range(1, SIZE - 1):
            for u in range(1, SIZE - 1):
                a, b = p[v + 1, u + 1] - p[v - 1, u - 1], p[v - 1, u + 1] - p[v + 1, u - 1]
                dx = a + b + 2 * (p[v, u + 1] - p[v, u - 1])
                dy = a - b + 2 * (p[v + 1, u] - p[v - 1, u])
                if abs(dx) + abs(dy) < 0.1:
                    continue
                dx, dy = dx * wide, (dy + shear * dx) * high
                # Split the gradient between the nearest axis and the nearest diagonal.
                on_axis, on_diagonal = abs(abs(dx) - abs(dy)), 2**0.5 * min(abs(dx), abs(dy))
                axis, diagonal = int(abs(dy) > abs(dx)), 2 + int(dx * dy < 0)
                column = ((u - x - shear * (v - y)) / wide / _REACH + 1) * (_FINE - 1) / 2
                line = ((v - y) / high / _REACH + 1) * (_FINE - 1) / 2
                i = int(min(max(line + 0.5, 0.0), _FINE - 1.0))
                j = int(min(max(column + 0.5, 0.0), _FINE - 1.0))
                out[row, axis, i, j] += on_axis
                out[row, diagonal, i, j] += on_diagonal
