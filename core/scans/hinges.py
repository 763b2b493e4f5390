"""Hinges (Bulacu and Schomaker): the directions of the two legs of outline that meet at a point."""

import numba
import numpy as np

from core.arrays import FloatArray, IntArray
from core.scans.writing import SLICES, Writing

DIRECTIONS = 24
CLASSIC_LEG = 7  # pixels

_PAIRS = np.triu_indices(DIRECTIONS)


def classic_hinges(writing: Writing) -> FloatArray:
    """(SLICES, 300) counts of the pairs of directions, whichever leg has which."""
    # The leg that arrives at the point is turned round, so that both lead away from it.
    counts = np.roll(_hinges(writing, CLASSIC_LEG, False), DIRECTIONS // 2, axis=2)
    both = counts + counts.transpose(0, 2, 1) * (1 - np.eye(DIRECTIONS, dtype=np.float32))
    return both[:, *_PAIRS]


def hinge_map(hinges: FloatArray) -> FloatArray:
    """(..., 300) as (..., 24, 24), which is empty on one side of its diagonal."""
    square = np.zeros((*hinges.shape[:-1], DIRECTIONS, DIRECTIONS), hinges.dtype)
    square[..., *_PAIRS] = hinges
    return square


def smooth_hinges(writing: Writing, leg: int) -> FloatArray:
    """(SLICES, 576). These keep which side the ink is on, and share a count between near bins."""
    return _hinges(writing, leg, True).reshape(SLICES, -1)


def _hinges(writing: Writing, leg: int, smooth: bool) -> FloatArray:
    steps = np.arange(-3 * leg, 3 * leg + 1, dtype=np.float32)
    directions = (np.arctan2(steps[:, None], steps) / (2 * np.pi) + 1) * DIRECTIONS
    counts = np.zeros((SLICES, DIRECTIONS, DIRECTIONS), np.float32)
    arrays = (writing.points, writing.offsets, writing.slices)
    _count(*arrays, leg, int(smooth), directions if smooth else np.rint(directions), counts)
    return counts


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _count(
    points: IntArray,
    offsets: IntArray,
    slices: IntArray,
    leg: int,
    blur: int,
    directions: FloatArray,
    out: FloatArray,
) -> None:
    """`directions` holds the bin of each step (y, x) between sums of three points."""
    for outline in range(len(slices)):
        first, size = offsets[outline], offsets[outline + 1] - offsets[outline]
        if size < 2 * leg:
            continue
        sums, bins = np.empty((size, 2), np.int64), np.empty(size, np.float32)
        for i in range(size):
            before, after = first + (i - blur) % size, first + (i + blur) % size
            for c in range(2):
                sums[i, c] = points[before, c] + points[first + i, c] + points[after, c]
        for i in range(size):
            x, y = sums[i + leg - size, 0] - sums[i, 0], sums[i + leg - size, 1] - sums[i, 1]
            bins[i] = directions[y + 3 * leg, x + 3 * leg]
        counts = out[slices[outline]]
        for i in range(size):
            u, v = int(bins[i]), int(bins[i - leg])
            a, b = bins[i] - u, bins[i - leg] - v
            counts[u % DIRECTIONS, v % DIRECTIONS] += (1 - a) * (1 - b)
            counts[(u + 1) % DIRECTIONS, v % DIRECTIONS] += a * (1 - b)
            counts[u % DIRECTIONS, (v + 1) % DIRECTIONS] += (1 - a) * b
            counts[(u + 1) % DIRECTIONS, (v + 1) % DIRECTIONS] += a * b
