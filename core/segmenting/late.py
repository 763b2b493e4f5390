"""Give dots, bars and stray strokes to the characters that they were written on."""

from itertools import groupby

import numpy as np

from core.arrays import IntArray
from core.segmenting.aligning import ASIDE, lateness
from core.segmenting.frames import Frames
from core.segmenting.network import Opinions
from core.segmenting.signs import is_accented, resemblance, sign_of

_NEAR = 24.0  # units. No character further along the line is considered, if any is nearer.
_SIDEWAYS, _UPWARD = 0.55, 2.5  # how far a mark usually lies from its character's ink, in units
_LONGEST = 24  # frames of stray ink in a row that can still be part of a character
_ACCENTED = 0.3  # how well any mark suits an accented letter
_FARTHEST = 5.0  # in those distances
_TAKEN = 1.0  # the cost of a second mark on one character


def placed(
    owners: IntArray,
    frames: Frames,
    opinions: Opinions,
    characters: list[str],
) -> IntArray:
    """The owners of a line's frames. Writing that the transcription lacks stays ASIDE."""
    written = np.flatnonzero(owners != ASIDE)
    marks = _marks(owners, frames.stroke_offsets, opinions)
    if not marks or not len(written):
        return owners
    x, y = frames.xy.T
    choices = []
    for number, mark in enumerate(marks):
        aside = np.abs(x[written] - x[mark].mean())
        near = written[aside <= aside.min() + _NEAR]
        ends = np.linspace(mark.start, mark.stop - 1, 5).astype(np.int64)[1:-1, None]
        gaps = np.hypot((x[near] - x[ends]) / _SIDEWAYS, (y[near] - y[ends]) / _UPWARD)
        signs = opinions.signs[mark].mean(axis=0)
        for owner in np.unique(owners[near]).tolist():
            suits = signs @ resemblance(sign_of(characters[owner])) + _ACCENTED * is_accented(
                characters[owner]
            )
            gap = gaps[:, owners[near] == owner].min(axis=1).mean()
            if gap < _FARTHEST:
                choices.append((gap - np.log(suits + 0.003), number, owner))
    owners, taken = owners.copy(), set()
    by_mark: dict[int, list[tuple[float, int]]] = {}
    for cost, number, owner in sorted(choices):  # The surest mark chooses first.
        by_mark.setdefault(number, []).append((cost, owner))
    for number, options in by_mark.items():
        owner = min((cost + _TAKEN * (owner in taken), owner) for cost, owner in options)[1]
        owners[marks[number]] = owner
        taken.add(owner)
    return owners


def _marks(owners: IntArray, offsets: IntArray, opinions: Opinions) -> list[slice]:
    late, sizes, marks = lateness(opinions, offsets) > 0.5, np.diff(offsets), []
    for aside, group in groupby(range(len(sizes)), lambda stroke: owners[offsets[stroke]] == ASIDE):
        strokes = np.array(list(group))
        if aside and sizes[strokes] @ ~late[strokes] <= _LONGEST:
            marks += [slice(*offsets[stroke : stroke + 2]) for stroke in strokes]
    return marks
