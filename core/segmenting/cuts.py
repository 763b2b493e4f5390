"""A sample's points shared out among its characters, and those characters as ink.

Each character says where its points came from, so the writing can be put together again.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from core.arrays import FloatArray, IntArray, offsets_of, picked, texts
from core.ink.collection import Ink

CONFIDENT = 0.8  # the least confidence at which a character counts, by default


@dataclass(frozen=True, eq=False)
class Cuts:
    """A character that the writer left out owns no point. Ink that the text lacks has label ""."""

    owners: IntArray  # (points,)
    labels: Sequence[str]
    words: IntArray  # (characters,), from 0
    lines: IntArray
    confidence: FloatArray
    proposed: bool = False  # whether the labels were read, and not given

    @property
    def present(self) -> IntArray:
        return np.unique(self.owners)

    def joined(self, into: str) -> "Cuts":
        """With "words" or "lines" in place of characters. Each is as sure as its ends are."""
        groups = self.words if into == "words" else self.lines
        labels, confidence, firsts = [], [], []
        for group in np.unique(groups):
            inside = np.flatnonzero(groups == group)
            labels.append(spelled(picked(self.labels, inside), self.words[inside]))
            confidence.append(self.confidence[inside[[0, -1]]].min())
            firsts.append(inside[0])
        owners = np.searchsorted(np.unique(groups), groups[self.owners])
        parts = self.words[firsts], self.lines[firsts], np.array(confidence)
        return Cuts(owners, labels, *parts, self.proposed)


def spelled(labels: Sequence[str], words: IntArray) -> str:
    gaps = np.diff(words, prepend=words[:1]) != 0
    return " ".join("".join(" " * int(g) + c for g, c in zip(gaps, labels, strict=True)).split())


def cut_out(
    sample: Ink, cuts: Cuts, least: float = CONFIDENT, places: IntArray | None = None
) -> Ink:
    """A sample for each character that has ink.

    `places` (points, 2) are each point's stroke and its place in it, if `sample` is only a part.
    """
    if places is None:
        strokes = sample.stroke_numbers()
        places = np.column_stack(
            (strokes, np.arange(len(strokes)) - sample.stroke_offsets[strokes])
        )
    order, present = np.argsort(cuts.owners, kind="stable"), cuts.present
    owners, places = cuts.owners[order], places[order]
    follows = (np.diff(places, axis=0) == (0, 1)).all(axis=1) & (np.diff(owners) == 0)
    firsts = np.flatnonzero(np.append(True, ~follows))
    sample_offsets = offsets_of(np.bincount(owners[firsts])[present])
    pieces = np.split([f"{s}+{p}" for s, p in places[firsts].tolist()], sample_offsets[1:-1])
    name, confidence = sample.fields["sample"][0], cuts.confidence[present].round(3)
    made = {
        "sample": texts(f"{name}/{number}" for number in present),
        "label": texts(picked(cuts.labels, present)),
        "cut": texts("confident" if each >= least else "doubtful" for each in confidence),
        "confidence": texts(f"{each:.3f}" for each in confidence),
        "proposed": texts(["yes" if cuts.proposed else "no"] * len(present)),
        "line": texts(str(number + 1) for number in cuts.lines[present]),
        "word": texts(str(number + 1) for number in cuts.words[present]),
        "pieces": texts(map(" ".join, pieces)),
    }
    theirs = {key: values.repeat(len(present)) for key, values in sample.fields.items()}
    clashes = () if sample.is_cut else [key for key in sample.metadata if key in made]
    fields = theirs | made | {f"source {key}": theirs[key] for key in clashes}
    return replace(
        sample,
        xy=sample.xy[order],
        stroke_offsets=np.append(firsts, len(order)),
        sample_offsets=sample_offsets,
        fields=fields,
        channels={key: values[order] for key, values in sample.channels.items()},
    )
