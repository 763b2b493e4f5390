"""Ink from a tablet that lay on its side."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from core.errors import InkatlasError
from core.ink.collection import Ink

# Each takes a row (x, y) to its new place, with y growing downward.
TURNS = {
    "left": ((0, -1), (1, 0)),
    "right": ((0, 1), (-1, 0)),
    "half": ((-1, 0), (0, -1)),
    "swap": ((0, 1), (1, 0)),
}

_FEWEST_STROKES = 4  # since a letter such as i or F is tall, too
_TALL = 3
_STEADY = 0.9
_LOOKED_AT = 200
_FILES_LOOKED_AT = 20


def turned(ink: Ink, turn: str) -> Ink:
    if ink.images is not None:
        raise InkatlasError("Only pen ink can be turned, and these are images.")
    return replace(ink, xy=ink.xy @ np.array(TURNS[turn], np.float64) + 0.0)


def runs_down(ink: Ink) -> bool:
    """Whether most samples are a narrow column that was written steadily from top to bottom."""

    def column(sample: int) -> bool:
        xy = ink.xy[ink.point_offsets[sample] : ink.point_offsets[sample + 1]]
        if ink.sample_offsets[sample + 1] - ink.sample_offsets[sample] < _FEWEST_STROKES:
            return False
        width, height = np.ptp(xy, axis=0)
        return height > _TALL * width and np.corrcoef(xy[:, 1], np.arange(len(xy)))[0, 1] > _STEADY

    samples = range(0, len(ink), len(ink) // _LOOKED_AT + 1)
    return 2 * sum(map(column, samples)) > len(samples)


def likely_turn(inks: Sequence[Ink]) -> str:
    """The turn that ink which runs down the page seems to need, or "". Most strokes fall."""
    some = inks[:: len(inks) // _FILES_LOOKED_AT + 1]
    sideways = [ink for ink in some if runs_down(ink)]
    if 2 * len(sideways) <= len(some):
        return ""
    ends = (
        (ink.xy[ink.stroke_offsets[:-1], 0], ink.xy[ink.stroke_offsets[1:] - 1, 0])
        for ink in sideways
    )
    return "swap" if sum((last - first).sum() for first, last in ends) > 0 else "left"
