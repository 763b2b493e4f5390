"""Cut characters put together again as lines, to be checked and corrected.

A dataset only grows, so a correction adds characters. They are held back until one action in the
edit log brings them in and excludes those that they replace, which lets it be undone.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from core.arrays import BoolArray, IntArray, encode, members, ranges, texts
from core.curation.edits import Edit, Kind
from core.curation.labels import relabelled, standing
from core.errors import InkatlasError
from core.ink.collection import Ink
from core.segmenting.cuts import Cuts, cut_out, spelled
from core.segmenting.signs import characters_of

_PIECE = re.compile(r"([0-9]{1,9})\+([0-9]{1,9})")
_NUMBER = re.compile(r"[0-9]{1,9}")


@dataclass(frozen=True, eq=False)
class Line:
    stored: Ink  # the dataset, without its edits
    samples: IntArray  # its characters in the dataset, from the first to the last
    kept: BoolArray  # whether each counts
    numbers: IntArray  # of the characters in the sample that was cut
    ink: Ink  # one sample, under that one's name
    places: IntArray  # (points, 2), as for `cut_out`
    cuts: Cuts

    @property
    def text(self) -> str:
        return spelled(self.cuts.labels, self.cuts.words)

    def stands(self, log: Sequence[Edit]) -> bool:
        """Whether these edits leave all of its characters in place."""
        return bool(standing(self.stored, log)[self.samples].all())

    def painted(self, owners: Sequence[int]) -> Cuts:
        """The same characters with other points."""
        given = np.array(owners)
        fits = given.shape == self.cuts.owners.shape and given.dtype.kind == "i"
        if not fits or not 0 <= given.min() <= given.max() < len(self.samples):
            raise InkatlasError("The cuts did not arrive whole. Reload the page and try again.")
        return replace(self.cuts, owners=given)

    def retyped(self, text: str) -> Cuts:
        """Cut again, with another transcription."""
        from core.segmenting.cutting import cut_all

        if not characters_of(text)[0]:
            raise InkatlasError("Type what the line says. Nothing was changed.")
        (cuts,) = cut_all(self.ink.with_fields(label=texts([text])))
        line = np.full(len(cuts.labels), self.cuts.lines[0])
        return replace(cuts, words=cuts.words + self.cuts.words[0], lines=line)

    def corrected(self, cuts: Cuts, kept: BoolArray, first: int) -> tuple[Ink, list[Edit]]:
        """The characters to add to the dataset at position `first`, and the edits to make then."""
        before = {self._identity(self.cuts, at): at for at in range(len(self.samples))}
        same = np.array([before.get(self._identity(cuts, at), -1) for at in cuts.present])
        retyped = list(cuts.labels) != list(self.cuts.labels)
        numbers = self.numbers[0] + np.arange(len(cuts.labels)) if retyped else self.numbers
        added = cut_out(self.ink, cuts, places=self.places).take(np.flatnonzero(same < 0))
        name, positions = self.ink.fields["sample"][0], first + np.arange(len(added))
        names = zip(numbers[cuts.present[same < 0]], positions, strict=True)
        fields = {
            "sample": texts(f"{name}/{number}~{position}" for number, position in names),
            "cut": texts(["corrected"] * len(added)),
        }
        kept, stayed = kept[cuts.present], same[same >= 0]
        flipped = stayed[kept[same >= 0] != self.kept[stayed]]
        edits = (
            [Edit("recut", "", "", positions, np.delete(self.samples, stayed))]
            if len(added)
            else []
        )
        changes: dict[Kind, IntArray] = {
            "restore": self.samples[flipped[~self.kept[flipped]]],
            "exclude": np.append(
                self.samples[flipped[self.kept[flipped]]], positions[~kept[same < 0]]
            ),
        }
        edits += [Edit(kind, "", "", samples) for kind, samples in changes.items() if len(samples)]
        return added.with_fields(**fields), edits

    @staticmethod
    def _identity(cuts: Cuts, character: int) -> tuple[object, ...]:
        points = np.flatnonzero(cuts.owners == character)
        return cuts.labels[character], cuts.words[character], points.tobytes()


class Review:
    """A dataset of cut characters, as its edits leave it."""

    def __init__(self, ink: Ink, log: Sequence[Edit]) -> None:
        self.stored, self.ink = ink, relabelled(ink, log)
        self.standing = standing(ink, log) & (ink.field("pieces") != "")
        self.kept = self.standing & ~self.ink.held_back

    @cached_property
    def lines(self) -> list[IntArray]:
        """Each line's characters, in the order in which the lines were imported."""
        sources = texts(name.rpartition("/")[0] for name in self.ink.fields["sample"])
        groups = members(encode(sources + "\n" + self.ink.fields["line"])[1])
        standing = (each[self.standing[each]] for each in sorted(groups, key=lambda each: each[0]))
        return list(filter(len, standing))

    @cached_property
    def doubtful(self) -> BoolArray:
        """Characters that do not count. Ink without a label has nothing to be in doubt about."""
        return self.standing & ~self.kept & (self.ink.fields["label"] != "")

    def characters(self) -> Ink:
        return self.ink.take(np.flatnonzero(self.standing))

    def line(self, samples: IntArray) -> Line:
        numbers = _numbers([name.rpartition("/")[2] for name in self.ink.fields["sample"][samples]])
        order = np.lexsort((numbers, _numbers(self.ink.fields["word"][samples].tolist())))
        samples, part = samples[order], self.ink.take(samples[order])
        pieces = [_PIECE.findall(each) for each in part.fields["pieces"]]
        if [len(each) for each in pieces] != part.stroke_counts.tolist():
            raise InkatlasError(
                "These characters were changed after they were cut, so their line cannot be put "
                "together again."
            )
        strokes, starts = np.concatenate(pieces).astype(np.int64).T
        places = np.column_stack(
            (strokes.repeat(part.stroke_sizes), ranges(starts, part.stroke_sizes))
        )
        points = np.lexsort(places.T[::-1])
        lifts = np.flatnonzero((np.diff(places[points], axis=0) != (0, 1)).any(axis=1)) + 1
        name = part.fields["sample"][0].rpartition("/")[0]
        ink = Ink(
            part.xy[points],
            np.concatenate(([0], lifts, [len(points)])),
            np.array([0, len(lifts) + 1]),
            {key: values[:1] for key, values in part.fields.items()} | {"sample": texts([name])},
            {key: values[points] for key, values in part.channels.items()},
        )
        cuts = Cuts(
            np.arange(len(part)).repeat(np.diff(part.point_offsets))[points],
            part.fields["label"].tolist(),
            _numbers(part.fields["word"].tolist()) - 1,
            _numbers(part.fields["line"].tolist()) - 1,
            np.ones(len(part)),
        )
        kept = self.kept[samples]
        return Line(self.stored, samples, kept, numbers[order], ink, places[points], cuts)


def _numbers(cells: list[str]) -> IntArray:
    """The number that each starts with."""
    return np.array([int(found[0]) if (found := _NUMBER.match(each)) else 0 for each in cells])
