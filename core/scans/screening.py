"""Refuse a page that holds no handwriting. Lengths are counted in stroke widths."""

import cv2

from core.errors import BadFileError
from core.scans.levels import Levels
from core.scans.marks import Marks
from core.scans.paper import Paper

BLANK = "the page is blank."
SCRIBBLE = "the page holds only a scribble or a few marks, not handwriting."
NOT_WRITING = "it does not look like handwriting on paper. If it is, box the writing."

_LEAST_CONTRAST = 2  # of the ink's darkness to the paper's grain
_MOST_GRAIN = 30  # of 255, on paper that can be called blank
_MOST_COVER = 0.34
_MOST_MOTTLING = 0.09
_SHORTEST_STROKE = 4
_TALLEST_WORD = 55
_FEWEST_CORNERS = 24  # on the outlines of about three letters
_LONGEST_SIDE = 16  # the mean distance between those corners
_MANY_MARKS = 40


def check_contrast(levels: Levels) -> None:
    if levels.ink < _LEAST_CONTRAST * levels.grain:
        raise BadFileError(BLANK if levels.grain < _MOST_GRAIN else NOT_WRITING)


def check_cover(levels: Levels) -> None:
    if levels.cover > _MOST_COVER:
        raise BadFileError(NOT_WRITING)


def check_marks(marks: Marks, pixels: int) -> None:
    if not len(marks.area):
        raise BadFileError(BLANK)
    strokes = marks.take(marks.length > _SHORTEST_STROKE * marks.width)
    if strokes.length.sum() < 0.3 * marks.length.sum():  # specks
        raise BadFileError(NOT_WRITING if marks.area.sum() > 0.002 * pixels else BLANK)
    if _is_scribble(strokes):
        raise BadFileError(SCRIBBLE)


def check_ground(marks: Marks, levels: Levels, paper: Paper) -> None:
    """A photo of something else has a mottled ground, and marks that are soft or of all widths."""
    if paper.mottling < _MOST_MOTTLING or not len(marks.area):
        return
    widths = marks.area / marks.length / marks.width
    even = marks.area[(widths > 0.7) & (widths < 1.4)].sum() / marks.area.sum()
    soft = marks.typical(marks.steepness) < 0.2 * levels.ink
    if soft or (even < 0.9 and paper.mottling > 1.5 * _MOST_MOTTLING):
        raise BadFileError(NOT_WRITING)


def _is_scribble(strokes: Marks) -> bool:
    """One unbroken line, tangles taller than any word, or a few marks that hardly turn."""
    width, total = strokes.width, strokes.length.sum()
    tangles = strokes.sizes.min(axis=1) > _TALLEST_WORD * width
    if strokes.length.max() > 0.9 * total:
        return True
    if len(strokes.length) > _MANY_MARKS:
        return bool(strokes.length[tangles].sum() > 0.9 * total)
    corners = sum(len(cv2.approxPolyDP(each, width, True)) for each in strokes.outlines)
    plain = corners < max(_FEWEST_CORNERS, 2 * total / width / _LONGEST_SIDE)
    return bool(plain or strokes.length[tangles].sum() > 0.8 * total)
