"""How well scores and likelihood ratios tell pairs by one writer from pairs by two."""

import numpy as np

from core.arrays import BoolArray, FloatArray, IntArray

_RESAMPLES = 300


def error_rates(
    same_in_order: BoolArray, weights: FloatArray | None = None
) -> tuple[FloatArray, FloatArray]:
    """False matches and misses at each threshold, for pairs in the order of their scores."""
    counts = np.ones(len(same_in_order)) if weights is None else weights
    missed, turned_away = (
        np.cumsum(np.append(0, counts * (same_in_order == kind))) for kind in (1, 0)
    )
    return 1 - turned_away / max(turned_away[-1], 1e-9), missed / max(missed[-1], 1e-9)


def eer(scores: FloatArray, same: BoolArray) -> float:
    return _crossing(*error_rates(same[_order(scores, same)]))


def eer_interval(scores: FloatArray, writers: IntArray) -> tuple[float, float]:
    """95%, by resampling writers, since one writer's pairs rise and fall together.

    `writers` is (pairs, 2).
    """
    first, second = writers[_order(scores, writers[:, 0] == writers[:, 1])].T
    same, count, random = first == second, writers.max() + 1, np.random.default_rng(0)
    rates = []
    for _ in range(_RESAMPLES):
        drawn = np.bincount(random.integers(count, size=count), minlength=count)
        weights = drawn[first] * np.where(same, 1.0, drawn[second])
        if weights[same].any() and weights[~same].any():
            rates.append(_crossing(*error_rates(same, weights)))
    low, high = np.quantile(rates, (0.025, 0.975))
    # Resampling cannot show errors that a few writers happened not to make.
    return float(low), float(max(high, 1 - 0.05 ** (1 / len(np.unique(first[same])))))


def cllr(log10_lrs: FloatArray, same: BoolArray) -> float:
    """0 is perfect and 1 is no use. A withheld ratio, NaN, counts as 1."""
    costs = np.logaddexp2(0, np.nan_to_num(log10_lrs) * np.where(same, -1, 1) / np.log10(2))
    return float(costs[same].mean() + costs[~same].mean()) / 2


def top_hits(scores: FloatArray, writers: IntArray) -> BoolArray:
    """For each document whose writer has another: whether the most alike is by that writer."""
    others = np.where(np.eye(len(scores), dtype=bool), -np.inf, scores)
    return (writers[others.argmax(axis=1)] == writers)[np.bincount(writers)[writers] > 1]


def _order(scores: FloatArray, same: BoolArray) -> IntArray:
    """Ties fall at random, so that they favour neither kind of pair."""
    return np.lexsort((np.random.default_rng(0).random(len(same)), scores))


def _crossing(false_matches: FloatArray, misses: FloatArray) -> float:
    closest = np.abs(false_matches - misses).argmin()
    return float(false_matches[closest] + misses[closest]) / 2
