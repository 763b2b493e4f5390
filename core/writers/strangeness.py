"""Whether a page is of another kind than the reference's, such as in another script.

Its shapes are set against the main ways in which the reference's pages vary. What is left over
is measured on two halves of the page and multiplied, so a short text's noise cancels.
"""

from collections.abc import Sequence

import numpy as np

from core.arrays import BoolArray, FloatArray, IntArray, picked
from core.writers import textures
from core.writers.methods.base import Tally, Weights, totals

ALONE, BOTH = 1.0, 0.87  # the strangeness past which one page, or two together, get no ratio

_AXES, _FOLDS = 25, 4
_USUAL, _MARGIN = 0.97, 1.1


def fit(tallies: Sequence[Tally], writers: IntArray) -> Weights:
    folds = writers % _FOLDS
    held_out = [
        _leftover(_variation(_take(tallies, folds != fold)), _take(tallies, folds == fold))
        for fold in np.unique(folds)
    ]
    limit = _MARGIN * np.quantile(np.concatenate(held_out), _USUAL)
    return _variation(tallies) | {"limit": np.array([max(limit, 1e-6)])}


def measure(weights: Weights, tallies: Sequence[Tally]) -> FloatArray:
    return _leftover(weights, tallies) / weights["limit"]


def _take(tallies: Sequence[Tally], chosen: BoolArray) -> list[Tally]:
    return picked(tallies, np.flatnonzero(chosen))


def _shapes(tallies: Sequence[Tally]) -> FloatArray:
    return textures.rooted(totals(tallies), textures.SHAPES)


def _variation(tallies: Sequence[Tally]) -> Weights:
    shapes = _shapes(tallies)
    centred = shapes - shapes.mean(axis=0)
    count = min(_AXES, len(shapes) // 4)
    variances, mixes = (
        part[..., ::-1][..., :count] for part in np.linalg.eigh(centred @ centred.T)
    )
    return {
        "centre": shapes.mean(axis=0),
        "axes": (mixes / np.sqrt(variances.clip(1e-6))).T @ centred,
    }


def _leftover(weights: Weights, tallies: Sequence[Tally]) -> FloatArray:
    halves = [_shapes([tally[half::2] for tally in tallies]) - weights["centre"] for half in (0, 1)]
    one, other = (half - half @ weights["axes"].T @ weights["axes"] for half in halves)
    return (one * other).sum(axis=1)
