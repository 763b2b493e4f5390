"""Whether a page is of another kind than the reference's, such as in another script.

Two signs are averaged, each in standard deviations of the reference's own pages. One is how badly
the codebook fits the page's shapes. The other is what is left of them after the main ways in which
the reference varies, measured on two halves and multiplied so that a short text's noise cancels.
"""

from collections.abc import Sequence

import numpy as np

from core.arrays import BoolArray, FloatArray, IntArray, picked
from core.scans.writing import Writing
from core.writers import textures
from core.writers.methods.base import Tally, Weights, totals

ALONE, BOTH = 2.4, 1.6  # the strangeness past which one page, or two together, get no ratio

_AXES, _FOLDS = 25, 4
_USUAL_SPREADS, _TRUST = np.array([0.22, 0.045]), 30  # which count as much as so many pages
_WORTH_TURNING, _BETTER_TURNED = 0.3, 0.5


def fit(tallies: Sequence[Tally], writers: IntArray) -> Weights:
    folds = writers % _FOLDS
    signs = np.concatenate(
        [
            _signs(_variation(_take(tallies, folds != fold)), _take(tallies, folds == fold))
            for fold in np.unique(folds)
        ]
    )
    variances = (len(signs) * signs.var(axis=0) + _TRUST * _USUAL_SPREADS**2) / (
        len(signs) + _TRUST
    )
    spreads = np.minimum(np.sqrt(variances), 1.5 * _USUAL_SPREADS)
    return _variation(tallies) | {"usual": np.median(signs, axis=0), "spreads": spreads}


def measure(weights: Weights, writing: Writing, tally: Tally) -> float:
    """Infinite for a page that fits clearly better the other way up."""

    def of(each: Tally) -> float:
        return float(np.mean((_signs(weights, [each])[0] - weights["usual"]) / weights["spreads"]))

    own = of(tally)
    if _WORTH_TURNING < own <= ALONE:
        turned = Writing.of(np.ascontiguousarray(writing.picture()[::-1, ::-1] // 255))
        if of(textures.texture(weights, turned)) < own - _BETTER_TURNED:
            return np.inf
    return own


def _take(tallies: Sequence[Tally], chosen: BoolArray) -> list[Tally]:
    return picked(tallies, np.flatnonzero(chosen))


def _shapes(tallies: Sequence[Tally]) -> FloatArray:
    return textures.rooted(totals(tallies), textures.SHAPES)


def _variation(tallies: Sequence[Tally]) -> Weights:
    shapes = _shapes(tallies)
    centred = shapes - shapes.mean(axis=0)
    count = min(_AXES, len(shapes) // 4)
    variances, mixes = (
        each[..., ::-1][..., :count] for each in np.linalg.eigh(centred @ centred.T)
    )
    axes = (mixes / np.sqrt(variances.clip(1e-6))).T @ centred
    return {"centre": shapes.mean(axis=0), "axes": axes}


def _signs(weights: Weights, tallies: Sequence[Tally]) -> FloatArray:
    """(pages, 2), as logarithms."""
    halves = [_shapes([tally[half::2] for tally in tallies]) - weights["centre"] for half in (0, 1)]
    one, other = (half - half @ weights["axes"].T @ weights["axes"] for half in halves)
    misfit, count = totals(tallies)[:, textures.MISFIT].T
    return np.log(np.column_stack(((one * other).sum(axis=1), misfit / count.clip(1))).clip(0.02))
