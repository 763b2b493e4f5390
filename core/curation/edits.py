"""One edit. It names a style by the samples in it, which is what lets it outlive its run."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from core.arrays import IntArray
from core.errors import InkatlasError

Kind = Literal[
    "name", "note", "merge", "split", "move", "exclude", "restore", "relabel", "threshold", "recut"
]

LONGEST = {"name": 80, "note": 2_000, "relabel": 200}


def _nothing() -> IntArray:
    return np.empty(0, np.int64)


@dataclass(frozen=True, eq=False)
class Edit:
    """Samples are positions in the dataset, which only ever grows.

    | kind             | samples            | others                    | text            |
    | name, note       | the style          |                           | the words       |
    | merge            | one style          | the style that it joins   |                 |
    | split            | the new style      | what stays behind         |                 |
    | move             | those that move    | the style that they join  |                 |
    | exclude, restore | those concerned    |                           |                 |
    | relabel          | those concerned    |                           | the new label   |
    | recut            | corrected cuts     | those that they replace   |                 |
    | threshold        |                    |                           | the value       |
    """

    kind: Kind
    label: str
    run: str  # on which it was made
    samples: IntArray = field(default_factory=_nothing)
    others: IntArray = field(default_factory=_nothing)
    text: str = ""
    known: int = 0  # how many samples that run covered
    id: int = 0
    created: float = 0.0
    batch: int = 0  # shared by the edits of one action, which are undone together
    undone: float = 0.0  # when, if it is

    def __post_init__(self) -> None:
        if len(self.text) > LONGEST.get(self.kind, 100):
            raise InkatlasError(
                f"That is too long: the limit is {LONGEST[self.kind]:,} characters."
            )

    def __str__(self) -> str:
        samples = f"{len(self.samples):,} sample{'s' * (len(self.samples) != 1)}"
        of = f"of “{self.label}”" if self.label else "of the unlabelled ink"
        which = f"{samples} {of}" if self.label else samples
        return {
            "name": f"Name a style {of} “{self.text}”" if self.text else f"Unname a style {of}",
            "note": f"Note on a style {of}: “{self.text}”",
            "merge": f"Merge two styles {of}",
            "split": f"Make a new style from {samples} {of}",
            "move": f"Move {samples} {of} to another style",
            "exclude": f"Exclude {which}",
            "restore": f"Bring back {which}",
            "relabel": f"Relabel {samples} {of} as “{self.text}”"
            if self.label
            else f"Label {samples} as “{self.text}”",
            "recut": f"Correct the cuts of {samples}",
            "threshold": f"Set the threshold {of} to {self.text}",
        }[self.kind]


def next_to_undo(log: Sequence[Edit]) -> Edit | None:
    return next((edit for edit in reversed(log) if not edit.undone), None)


def next_to_redo(log: Sequence[Edit]) -> Edit | None:
    """The edit undone last, unless a new one has been made since."""
    last = max(log, key=lambda edit: edit.undone, default=None)
    return last if last and last.undone >= log[-1].created else None
