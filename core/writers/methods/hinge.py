"""`hinge`: the 300-bin contour hinge under the χ² distance."""

from collections.abc import Sequence

import numpy as np

from core.arrays import FloatArray
from core.scans.hinges import classic_hinges
from core.scans.writing import Writing
from core.writers.methods.base import Descriptions, Method, Tally, Weights, shares, totals


class Hinge(Method):
    def tally(self, weights: Weights, content: Writing) -> Tally:
        return classic_hinges(content)

    def describe(self, weights: Weights, tallies: Sequence[Tally]) -> Descriptions:
        return shares(totals(tallies))

    def compare(self, weights: Weights, these: Descriptions, those: Descriptions) -> FloatArray:
        """Minus the logarithm of χ², which ranks the same and is nearer to a bell curve."""
        distances = [((one - those) ** 2 / (one + those + 1e-12)).sum(axis=1) for one in these]
        return -np.log(np.array(distances) + 1e-6)
