"""What a recogniser makes of some ink, with what it has been taught since its training."""

from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property

import numba
import numpy as np

from core.arrays import BoolArray, FloatArray, IntArray, TextArray, texts
from core.errors import InkatlasError
from core.ink.collection import Ink
from core.progress import Progress, silent
from core.recognition.heights import weighed
from core.recognition.lessons import Lessons
from core.recognition.recogniser import Recogniser
from core.threads import one_thread

CANDIDATES = 5

_WEIGHED = 8  # candidates among which height can decide
_CHUNK = 1024
_LEAST_TOP_THREE = 0.5  # Below this, a drawing is spread too thinly over the labels to be one.


@dataclass(frozen=True, eq=False)
class Answers:
    """A sample's probabilities add up to 1 only with the labels not listed and "none of these"."""

    labels: TextArray  # (samples, candidates), the likeliest first
    probabilities: FloatArray  # (samples, candidates)

    @property
    def familiar(self) -> BoolArray:
        return self.probabilities[:, :3].sum(axis=1) >= _LEAST_TOP_THREE


class Classifier:
    def __init__(self, recogniser: Recogniser, taught: Ink | None = None) -> None:
        self.recogniser = recogniser
        self.lessons = Lessons(recogniser, taught) if taught else None

    @cached_property
    def labels(self) -> list[str]:
        """The trained ones, then those that were only taught."""
        return self.lessons.labels if self.lessons else list(self.recogniser.labels)

    def classify(
        self,
        ink: Ink,
        alphabet: Collection[str] | None = None,
        alone: bool = False,
        progress: Progress = silent,
    ) -> Answers:
        """With an `alphabet`, the probabilities hold given that no other label was meant.

        Unless `alone`, a sample's height beside its writer's other samples counts too.
        """
        allowed = np.flatnonzero([alphabet is None or label in alphabet for label in self.labels])
        if not len(allowed):
            raise InkatlasError("The recogniser knows none of the characters in that alphabet.")

        def rank(samples: IntArray) -> tuple[IntArray, FloatArray]:
            seen = self.recogniser.see(ink.take(samples))
            odds = self.lessons.odds(seen) if self.lessons else seen.chances
            chances = odds[:, allowed] / (odds[:, allowed].sum(axis=1) + odds[:, -1])[:, None]
            return _best(np.broadcast_to(allowed, chances.shape), chances, _WEIGHED)

        chunks = np.split(np.arange(len(ink)), range(_CHUNK, len(ink), _CHUNK))
        ranked = []
        with one_thread(), ThreadPoolExecutor(numba.config.NUMBA_NUM_THREADS) as pool:
            for done, part in enumerate((pool.map if len(chunks) > 1 else map)(rank, chunks)):
                progress("Classifying", done * _CHUNK, len(ink))
                ranked.append(part)
        classes, chances = map(np.concatenate, zip(*ranked, strict=True))
        if not alone:
            unknown = np.full((len(self.labels) - len(self.recogniser.labels), 2), np.nan)
            chances = weighed(ink, chances, np.vstack((self.recogniser.heights, unknown))[classes])
        classes, chances = _best(classes, chances, CANDIDATES)
        return Answers(texts(self.labels)[classes], chances)


def _best(classes: IntArray, chances: FloatArray, count: int) -> tuple[IntArray, FloatArray]:
    order = np.argsort(-chances, axis=1, kind="stable")[:, :count]
    return np.take_along_axis(classes, order, axis=1), np.take_along_axis(chances, order, axis=1)
