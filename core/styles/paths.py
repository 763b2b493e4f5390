"""Pen paths resampled by arc length, which removes position, size, speed and sampling rate."""

import numba
import numpy as np

from core.arrays import FloatArray, IntArray
from core.ink.collection import Ink

_PLAIN_POINTS = 30


def plain_paths(ink: Ink, samples: IntArray) -> FloatArray:
    """(samples, 30, 2): the shapes that the DTW silhouette compares, whatever the method."""
    return resample(ink, samples, _PLAIN_POINTS)[..., :2]


def resample(ink: Ink, samples: IntArray, points: int, lift: float = 1.0) -> FloatArray:
    """(samples, points, 3): x and y, centred with a root-mean-square radius of 1, and `lifted`.

    The path jumps straight from one stroke to the next, and a jump counts as `lift` times its
    length. `lifted` is the distance covered in the air so far, in steps between points.
    """
    paths = np.zeros((len(samples), points, 3), np.float32)
    _resample(*kernel_arguments(ink, samples), lift, paths)
    return paths


def steadied(ink: Ink, samples: IntArray) -> Ink:
    """The samples with the stair steps of a coarse tablet smoothed out. Fine ink stays as it is."""
    part = ink.take(samples)
    if part.images is None:
        _steady(part.xy, part.stroke_offsets, part.sample_offsets)
    return part


def kernel_arguments(ink: Ink, samples: IntArray) -> list[np.ndarray]:
    """Read-only views, since numba compiles again for each mix of writable and read-only arrays."""
    arrays = (ink.xy, ink.stroke_offsets, ink.sample_offsets, samples)
    views = [np.ascontiguousarray(array).view() for array in arrays]
    for view in views:
        view.flags.writeable = False
    return views


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _resample(
    xy: FloatArray,
    stroke_offsets: IntArray,
    sample_offsets: IntArray,
    samples: IntArray,
    lift: float,
    out: FloatArray,
) -> None:
    points = out.shape[1]
    for row in range(len(samples)):
        stroke, end = sample_offsets[samples[row]], sample_offsets[samples[row] + 1]
        first, count = stroke_offsets[stroke], stroke_offsets[end] - stroke_offsets[stroke]
        walk = np.empty((count, 4))  # x, y, distance in the air, distance
        walk[0, 0] = walk[0, 1] = walk[0, 2] = walk[0, 3] = 0.0
        for i in range(1, count):
            x, y = xy[first + i, 0] - xy[first, 0], xy[first + i, 1] - xy[first, 1]
            step = np.sqrt((x - walk[i - 1, 0]) ** 2 + (y - walk[i - 1, 1]) ** 2)
            jump = first + i == stroke_offsets[stroke + 1]
            stroke += jump
            walk[i, 0], walk[i, 1] = x, y
            walk[i, 2] = walk[i - 1, 2] + (lift * step if jump else 0.0)
            walk[i, 3] = walk[i - 1, 3] + (lift * step if jump else step)
        spacing = walk[count - 1, 3] / (points - 1)
        if spacing == 0:
            continue  # a dot
        i, mean_x, mean_y, squares = 1, 0.0, 0.0, 0.0
        for p in range(1, points):
            while i < count - 1 and walk[i, 3] < p * spacing:
                i += 1
            length = walk[i, 3] - walk[i - 1, 3]
            back = (walk[i, 3] - p * spacing) / length if length else 0.0
            for c in range(3):
                out[row, p, c] = (walk[i, c] - back * (walk[i, c] - walk[i - 1, c])) / spacing
            mean_x += out[row, p, 0] / points
            mean_y += out[row, p, 1] / points
            squares += (out[row, p, 0] ** 2 + out[row, p, 1] ** 2) / points
        radius = np.sqrt(max(squares - mean_x**2 - mean_y**2, 1e-6))
        for p in range(points):
            out[row, p, 0] = (out[row, p, 0] - mean_x) / radius
            out[row, p, 1] = (out[row, p, 1] - mean_y) / radius


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _steady(xy: FloatArray, stroke_offsets: IntArray, sample_offsets: IntArray) -> None:
    """Pull each point towards its neighbours, by half of the tablet's grid step at most."""
    for sample in range(len(sample_offsets) - 1):
        stroke, end = sample_offsets[sample], sample_offsets[sample + 1]
        first, last = stroke_offsets[stroke], stroke_offsets[end]
        grid, extent = np.inf, 0.0
        for i in range(first + 1, last):
            for c in range(2):
                step = abs(xy[i, c] - xy[i - 1, c])
                grid = min(grid, step) if step else grid
                extent = max(extent, abs(xy[i, c] - xy[first, c]))
        most = min(grid / 2, extent / 16)
        for s in range(stroke, end):
            start, stop = stroke_offsets[s], stroke_offsets[s + 1]
            i, before_x, before_y = start, xy[start, 0], xy[start, 1]
            while i < stop:
                x, y, after = xy[i, 0], xy[i, 1], i + 1
                while after < stop and xy[after, 0] == x and xy[after, 1] == y:
                    after += 1
                if i > start and after < stop:
                    pull_x = min(max((before_x + xy[after, 0] - 2 * x) / 3, -most), most)
                    pull_y = min(max((before_y + xy[after, 1] - 2 * y) / 3, -most), most)
                    for same in range(i, after):
                        xy[same, 0], xy[same, 1] = x + pull_x, y + pull_y
                i, before_x, before_y = after, x, y
