"""How a recogniser does on writers that it has not seen."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.arrays import BoolArray, FloatArray, IntArray, TextArray
from core.ink.collection import Ink

_FEWEST_WRITERS = 3


@dataclass(frozen=True, eq=False)
class Evaluation:
    samples: IntArray  # positions in the ink
    labels: TextArray
    predicted: TextArray
    probabilities: FloatArray  # of what was predicted
    writers: int  # how many were held out, or 0 if random samples were

    @cached_property
    def right(self) -> BoolArray:
        return self.labels == self.predicted

    @property
    def accuracy(self) -> float:
        return float(self.right.mean())

    def mistakes(self) -> IntArray:
        """Rows of this evaluation, the most confident mistake first."""
        wrong = np.flatnonzero(~self.right)
        return wrong[np.argsort(-self.probabilities[wrong], kind="stable")]


def hold_out(ink: Ink, share: float, random: np.random.Generator) -> tuple[BoolArray, int]:
    """Which samples to test on, and of how many writers. With too few writers, random samples."""
    writers = ink.writer_codes
    named = writers.max() + 1
    if named >= _FEWEST_WRITERS:
        order = random.permutation(named)
        # Writers who wrote most of the ink come last, as training cannot spare them.
        sizes = np.bincount(writers + 1)[1:]
        order = order[np.argsort(sizes[order] > len(ink) / 2, kind="stable")]
        chosen = order[: max(round(share * named), 1)]
        return np.isin(writers, chosen), len(chosen)
    return random.permutation(len(ink)) < max(share * len(ink), 1), 0
