"""Hinges (Bulacu and Schomaker): the directions of the two legs of outline that meet at a point."""

from collections.abc import Iterator, Sequence

import numpy as np

from core.arrays import FloatArray, IntArray
from core.scans.writing import SLICES, Writing

DIRECTIONS = 24
CLASSIC_LEG = 7  # pixels

_PAIRS = np.triu_indices(DIRECTIONS)


def classic_hinges(writing: Writing) -> FloatArray:
    """(SLICES, 300) counts of the pairs of directions, whichever leg has which."""
    # The leg that arrives at the point is turned round, so that both lead away from it.
    counts = np.roll(next(_hinges(writing, [CLASSIC_LEG], False)), DIRECTIONS // 2, axis=2)
    both = counts + counts.transpose(0, 2, 1) * (1 - np.eye(DIRECTIONS, dtype=np.float32))
    return both[:, *_PAIRS]


def hinge_map(hinges: FloatArray) -> FloatArray:
    """(..., 300) as (..., 24, 24), which is empty on one side of its diagonal."""
    square = np.zeros((*hinges.shape[:-1], DIRECTIONS, DIRECTIONS), hinges.dtype)
    square[..., *_PAIRS] = hinges
    return square


def smooth_hinges(writing: Writing, legs: Sequence[int]) -> list[FloatArray]:
    """(SLICES, 576) each. They keep which side the ink is on, and share a count between bins."""
    return [each.reshape(SLICES, -1) for each in _hinges(writing, legs, True)]


def _hinges(writing: Writing, legs: Sequence[int], smooth: bool) -> Iterator[FloatArray]:
    """Not compiled, since loading numba takes five times as long as reading a page."""
    sizes, width = np.diff(writing.offsets), 6 * max(legs) + 1
    places = writing.points[:, 1].astype(np.int64) * width + writing.points[:, 0]
    sums = places + sum(_along(places, writing.offsets, smooth * step) for step in (-1, 1))
    # The direction of each step (y, x) between two such sums of three points.
    steps = np.arange(width, dtype=np.float32) - width // 2
    directions = (np.arctan2(steps[:, None], steps).ravel() / (2 * np.pi) + 1) * DIRECTIONS
    shares, bins = np.modf(directions if smooth else np.rint(directions))
    shares, bins = shares.astype(np.float64), bins.astype(np.int64) % DIRECTIONS
    for leg in legs:
        step = _along(sums, writing.offsets, leg) - sums + width**2 // 2
        before = _along(step, writing.offsets, -leg)
        # Outlines that are too short go to a further slice, which is dropped.
        cells = np.repeat(np.where(sizes < 2 * leg, SLICES, writing.slices) * DIRECTIONS**2, sizes)
        cells += (bins * DIRECTIONS).take(step) + bins.take(before)
        a, b = shares.take(step), shares.take(before)
        count, of_a, of_b, both = (
            np.bincount(cells, weights, (SLICES + 1) * DIRECTIONS**2).reshape(
                SLICES + 1, DIRECTIONS, -1
            )
            for weights in (None, a, b, a * b)
        )
        counts = count - of_a - of_b + both + np.roll(both, (1, 1), (1, 2))
        counts += np.roll(of_a - both, 1, 1) + np.roll(of_b - both, 1, 2)
        yield counts[:SLICES].clip(0).astype(np.float32)


def _along(values: IntArray, offsets: IntArray, step: int) -> IntArray:
    """For each point, the value so many points further round its outline."""
    moved, sizes = np.roll(values, -step), np.diff(offsets)[:, None]
    wrapping = (np.arange(abs(step)) - max(step, 0)) % sizes
    starts = offsets[:-1, None]
    moved[starts + wrapping] = values[starts + (wrapping + step) % sizes]
    return moved
