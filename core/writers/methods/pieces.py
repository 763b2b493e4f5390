"""Training pairs for the paper's learned methods."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from core.arrays import IntArray, members
from core.scans.writing import SLICES
from core.writers.methods.base import Tally, shares, totals

SAME, DIFFERENT, VOID = range(3)  # The third output stands for too little writing.


class Pieces:
    """Draws two pieces of writing by each of some writers."""

    def __init__(self, tallies: Sequence[Tally], writers: IntArray, random: Generator) -> None:
        self.tallies, self.writers, self.random = tallies, writers, random
        self.documents = [group for group in members(writers) if len(group)]
        repeating = np.array([len(group) > 1 for group in self.documents])
        self.chances = (1 + repeating) / (1 + repeating).sum()

    def draw(self, count: int) -> tuple[list[Tally], list[Tally]]:
        """From two pages where the writer has two, and else from two parts of one."""
        count = min(count, len(self.documents))
        these, those = [], []
        for writer in self.random.choice(len(self.documents), count, False, self.chances):
            pages = self.random.permutation(self.documents[writer])[:2]
            first, second = self.random.permuted(np.tile(np.arange(SLICES), (2, 1)), axis=1)
            if len(pages) == 1:
                first, second = np.split(first, 2)
            else:
                first, second = (
                    each[: self.random.integers(3, SLICES + 1)] for each in (first, second)
                )
            these.append(self.tallies[pages[0]][first])
            those.append(self.tallies[pages[-1]][second])
        return these, those


def thinned_counts(pieces: Sequence[Tally], count: int, random: Generator) -> list[Tally]:
    """Histograms as they would be from only that many counts."""
    chances = shares(totals(pieces).astype(np.float64) + 1e-9)
    return list(random.multinomial(count, chances)[:, None].astype(np.float32))
