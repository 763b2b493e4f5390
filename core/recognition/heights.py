"""What a sample's height says, beside the other samples of its writer: c or C, e or l.

The networks see each sample at one size. Among many samples, the logarithm of a height is the
writer's own size, plus the character's usual height, plus noise. How well that holds is estimated
from the ink being classified, without its labels, so sizes that mean nothing change nothing.
"""

import numpy as np

from core.arrays import FloatArray, IntArray
from core.ink.collection import Ink

_FEWEST = 10  # samples by a writer, to know the size of their writing
_TAILS = 4.0  # degrees of freedom of the noise, which has outliers
_LEAST_NOISE = 0.1
_ROUNDS = 3


def usual_heights(ink: Ink, classes: IntArray) -> FloatArray:
    """(classes, 2): each one's log height against its writers' sizes, and its relative spread."""
    if ink.images is not None:
        return np.full((classes.max() + 1, 2), np.nan)
    heights, writers = _log_heights(ink), ink.writer_codes + 1
    usual = np.zeros(classes.max() + 1)
    for _ in range(4 * _ROUNDS):
        own = heights - _means(heights - usual[classes], writers)[writers]
        usual = _means(own, classes)
    noise = np.abs(own - usual[classes])
    spread = (np.bincount(classes, noise) / max(noise.mean(), 1e-9) + 20) / (
        np.bincount(classes) + 20
    )
    return np.column_stack((usual, spread))


def weighed(ink: Ink, chances: FloatArray, usual: FloatArray) -> FloatArray:
    """The candidates' chances (samples, candidates), shared out anew by height.

    `usual` is (samples, candidates, 2), and NaN for a label whose height is unknown.
    """
    writers = ink.writer_codes + 1
    total = chances.sum(axis=1, keepdims=True)
    rows = (np.bincount(writers)[writers] >= _FEWEST) & (total[:, 0] > 0.5)
    rows &= ~(np.isnan(usual[..., 0]) & (chances > 0.02)).any(axis=1)
    if ink.images is not None or rows.sum() < _FEWEST:
        return chances
    heights, writers = _log_heights(ink)[rows], writers[rows]
    means, spreads = np.nan_to_num(usual[rows, :, 0]), np.nan_to_num(usual[rows, :, 1], nan=1)
    prior = shares = chances[rows] / total[rows]
    for _ in range(_ROUNDS):
        expected = (shares * means).sum(axis=1)
        x, y = (each - _means(each, writers)[writers] for each in (expected, heights))
        slope = np.clip(x @ y / (x @ x + 0.1), 0, 1.5)
        explained = slope**2 * (x @ x) / (y @ y + 1e-9)
        gaps = ((y + slope * (expected - x))[:, None] - slope * means) / spreads
        noise = max(1.1 * (shares * np.abs(gaps)).sum(axis=1).mean(), _LEAST_NOISE)
        fit = (1 + (gaps / noise) ** 2 / _TAILS) ** (-(_TAILS + 1) / 2) / spreads
        shares = prior * fit ** min(3 * explained, 1)
        shares /= shares.sum(axis=1, keepdims=True)
    result = chances.copy()
    result[rows] = shares * total[rows]
    return result


def _log_heights(ink: Ink) -> FloatArray:
    """A flat sample counts as a fifth of its width, and a dot as a tenth of the usual height."""
    firsts = ink.point_offsets[:-1]
    wide, high = (np.maximum.reduceat(ink.xy, firsts) - np.minimum.reduceat(ink.xy, firsts)).T
    high, writers = np.maximum(high, wide / 5), ink.writer_codes + 1
    return np.log(np.maximum(high, _means(high, writers)[writers] / 10).clip(1e-300))


def _means(values: FloatArray, groups: IntArray) -> FloatArray:
    return np.bincount(groups, values) / np.bincount(groups).clip(1)
