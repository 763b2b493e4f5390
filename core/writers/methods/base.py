"""What every method does. It holds nothing itself: all that it learns is a dict of arrays."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from core.arrays import FloatArray, IntArray
from core.parallel import map_tasks
from core.progress import Progress

Weights = dict[str, NDArray[Any]]
Tally = NDArray[Any]  # one row for each slice of a document
Descriptions = NDArray[Any]  # one row for each document


class Method(ABC):
    folds = 4  # of the cross-validation that calibrates it
    needs_writers = False
    tallies_textures = False  # whether it prepares `textures.codebooks` and tallies by them

    def prepare(self, contents: Sequence[Any], random: Generator, progress: Progress) -> Weights:
        """Learn what `tally` needs, such as a codebook, without knowing the writers."""
        return {}

    @abstractmethod
    def tally(self, weights: Weights, content: Any) -> Tally:
        """Some of its rows stand for a shorter document, and several documents' for a longer."""

    def measure(
        self, contents: Sequence[Any], random: Generator, progress: Progress
    ) -> tuple[Weights, list[Tally]]:
        """What `fit` starts from: the prepared weights, and the tallies of a reference."""
        prepared = self.prepare(contents, random, progress)
        tally = partial(self.tally, prepared)
        return prepared, map_tasks(tally, contents, progress, "Measuring the reference")

    def fit(
        self,
        prepared: Weights,
        tallies: Sequence[Tally],
        writers: IntArray,
        random: Generator,
        progress: Progress,
    ) -> Weights:
        """All the weights that it will need, those of `prepared` among them."""
        return prepared

    @abstractmethod
    def describe(self, weights: Weights, tallies: Sequence[Tally]) -> Descriptions:
        """Enrolling a document is only this, so it changes no other's scores."""

    @abstractmethod
    def compare(self, weights: Weights, these: Descriptions, those: Descriptions) -> FloatArray:
        """(these, those). A higher score means more alike, and the order makes no difference."""

    def comparable(self, these: Descriptions, those: Descriptions) -> FloatArray | None:
        """(these, those): how many letters can be compared, if not all of them."""
        return None


def totals(tallies: Sequence[Tally]) -> FloatArray:
    return np.array([tally.sum(axis=0) for tally in tallies])


def shares(counts: FloatArray) -> FloatArray:
    return counts / counts.sum(axis=-1, keepdims=True).clip(1e-9)
