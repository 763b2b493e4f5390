"""Settle the cuts between characters, and say how sure they are.

The first alignment looks at a frame at a time, so it may squeeze a slurred letter to nothing. This
weighs every nearby way to cut, with how long each character usually is.
"""

import numpy as np

from core.arrays import FloatArray, IntArray
from core.segmenting.aligning import Evidence
from core.segmenting.truth import OVERLAP

_REACH = 30  # frames that a cut may move
_SPREAD, _TAILS = 0.27, 15.0  # of the logarithm of a character's length, which has outliers
_SHARPNESS = 0.7  # The network is surer than real writing allows.


def refined(
    owners: IntArray, evidence: Evidence, lengths: FloatArray
) -> tuple[IntArray, FloatArray]:
    """New owners for the frames, and for each character the chance that its cuts are near enough.

    Each cut goes to the median of its chances. `lengths` are the characters' usual ones.
    """
    sureness = np.zeros(len(lengths))
    written = np.flatnonzero(owners >= 0)
    present, firsts = np.unique(owners[written], return_index=True)
    size = len(written)
    places = [np.arange(max(cut - _REACH, 1), min(cut + _REACH + 1, size)) for cut in firsts[1:]]
    places = [np.array([0]), *places, np.array([size])]
    usual = np.log(lengths[present] * size / lengths[present].sum())
    summed = np.vstack((0 * evidence.fits[:1], evidence.fits[written].cumsum(axis=0)))
    starts = evidence.starts[written] - evidence.starts[written, :1]

    def odds(number: int) -> FloatArray:
        """(its first frames, its ends), up to a factor."""
        a, b, owner = places[number][:, None], places[number + 1], present[number]
        fit = summed[:, evidence.kinds[owner]]
        oddness = (np.log((b - a).clip(1)) - usual[number]) / _SPREAD
        score = fit[b] - fit[a] + starts[a, evidence.openings[owner]]
        score -= (_TAILS + 1) / 2 * np.log1p(oddness**2 / _TAILS)
        score[b <= a] = -np.inf
        return np.exp(_SHARPNESS * (score - score.max()).clip(-200)) * (b > a)

    steps = [odds(number) for number in range(len(present))]
    forward: list[FloatArray] = [np.ones(1)]
    backward = forward.copy()
    for ahead, behind in zip(steps, reversed(steps), strict=True):
        forward.append(_shares(forward[-1] @ ahead))
        backward.append(_shares(behind @ backward[-1]))
    backward.reverse()
    cuts = [
        each[np.searchsorted(_shares(before * after).cumsum(), 0.5)]
        for each, before, after in zip(places, forward, backward, strict=True)
    ]
    for number, step in enumerate(steps):
        a, b, (first, end) = places[number][:, None], places[number + 1], cuts[number : number + 2]
        shared = np.minimum(b, end) - np.maximum(a, first)
        near = shared >= OVERLAP * (np.maximum(b, end) - np.minimum(a, first))
        chances = _shares(forward[number][:, None] * step * backward[number + 1])
        sureness[present[number]] = chances[near].sum()
    owners = owners.copy()
    owners[written] = np.repeat(present, np.diff(np.maximum.accumulate(cuts)))
    return owners, sureness


def _shares(odds: FloatArray) -> FloatArray:
    odds = odds + 1e-300
    return odds / odds.sum()
