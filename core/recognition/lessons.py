"""Corrections and new characters. They are kept as examples, so no weight changes.

A taught example raises the odds of its label only for ink that is about as near to it as to
anything from training. Teaching "ä" therefore leaves "a" alone.
"""

import numpy as np

from core.arrays import FloatArray, offsets_of
from core.ink.collection import Ink
from core.recognition.likeness import distances
from core.recognition.recogniser import Recogniser, Seen

# How much further than the nearest anchor an example may lie, and still double its label's odds.
_NEW_MARGIN, _CORRECTION_MARGIN = 0.12, 0.08
_FURTHEST = 0.72
_SAME = 0.02  # The very drawing that was taught outweighs everything.
_STEEPNESS = 40.0
_FLOOR = 0.01  # the probability from which a label that the networks rule out starts,
_STRANGE = 0.3  # and the share of "none of these" that it gets on top


class Lessons:
    def __init__(self, recogniser: Recogniser, taught: Ink) -> None:
        self.labels = list(dict.fromkeys([*recogniser.labels, *taught.characters]))
        self.columns = np.array([self.labels.index(label) for label in taught.characters])
        new = self.columns >= len(recogniser.labels)
        self.margins = np.where(new, _NEW_MARGIN, _CORRECTION_MARGIN)
        groups = list(taught.characters.values())
        self.starts = offsets_of([len(group) for group in groups])[:-1]
        self.features = recogniser.see(taught.take(np.concatenate(groups))).features

    def odds(self, seen: Seen) -> FloatArray:
        """Like `seen.chances`, with a column for each new label before the last."""
        odds = np.zeros((len(seen.chances), len(self.labels) + 1))
        odds[:, : seen.chances.shape[1] - 1] = seen.chances[:, :-1]
        odds[:, -1] = seen.chances[:, -1]
        nearest = np.minimum.reduceat(distances(seen.features, self.features), self.starts, axis=1)
        reach = np.minimum(seen.strangeness[:, None] + self.margins, _FURTHEST)
        start = odds[:, self.columns] + _FLOOR + _STRANGE * odds[:, -1:]
        start += 1e3 * (nearest < _SAME)
        odds[:, self.columns] += start * np.exp(_STEEPNESS * (reach - nearest))
        return odds
