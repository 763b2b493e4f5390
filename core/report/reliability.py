"""How often a method erred on pairs of its reference's documents, whose writers it had not seen."""

from dataclasses import dataclass

import numpy as np

from core.arrays import BoolArray
from core.writers import measures
from core.writers.ratios import Ratios, Trials

_SUPPORT = np.log10(2)  # Anything nearer to 1 is called no support.


@dataclass(frozen=True)
class Errors:
    same: int  # pairs by one writer
    different: int
    equal_error: float
    interval: tuple[float, float]
    misleading_same: int  # pairs by one writer that got support for two
    misleading_different: int
    cllr: float

    @classmethod
    def of(cls, trials: Trials, ratios: Ratios, among: BoolArray) -> "Errors":
        scores, same = trials.scores[among], trials.same[among]
        log10_lrs = ratios.log10(scores, trials.letters[among])
        return cls(
            int(same.sum()),
            int((~same).sum()),
            measures.eer(scores, same),
            measures.eer_interval(scores, trials.writers[among]),
            int(np.count_nonzero(log10_lrs[same] <= -_SUPPORT)),
            int(np.count_nonzero(log10_lrs[~same] >= _SUPPORT)),
            measures.cllr(log10_lrs, same),
        )


def as_long(trials: Trials, letters: float) -> BoolArray:
    """The quarter of each kind of pair that is nearest to having that much writing to compare."""
    gaps = np.abs(np.log(trials.letters / np.clip(letters, trials.letters.min(), None)))
    limits = [np.quantile(gaps[kind], 0.25) for kind in (trials.same, ~trials.same)]
    return gaps <= np.where(trials.same, *limits)
