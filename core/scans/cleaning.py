"""Part the ink from the paper. Safe to call from several threads."""

import numpy as np

from core.scans import screening
from core.scans.decoding import grey_of
from core.scans.levels import Levels, strokes_of
from core.scans.marks import Marks, dirt
from core.scans.page import Page, Pixels
from core.scans.paper import Paper, darkness_of
from core.scans.ruling import without_ruling


def ink_of(page: Page) -> Pixels:
    """1 for ink and 0 for paper, at the size of the upright page, and 0 outside its box.

    A `BadFileError` says why a page has no handwriting to give.
    """
    grey = grey_of(page)
    region = page.region(*grey.shape)
    # Light and lines are judged on the whole page, where they show better than in a box.
    darkness, paper = darkness_of(grey)
    levels = Levels.of(darkness, paper.grain)
    if not page.box:
        screening.check_cover(levels)
    unruled = without_ruling(darkness, levels)
    if unruled is not darkness or page.box:
        levels = Levels.of(unruled[region], paper.grain)
    screening.check_contrast(levels)
    ink = np.zeros(grey.shape, np.uint8)
    rows = _written_rows(unruled[region], levels)
    ink[region][rows] = _writing(unruled[region], rows, levels, None if page.box else paper)
    return ink


def _written_rows(darkness: Pixels, levels: Levels) -> slice:
    """Many pages are half empty, and the empty part needs no more work."""
    rows = np.flatnonzero(darkness.max(axis=1) > levels.grain)
    return slice(max(int(rows[0]) - 2, 0), int(rows[-1]) + 3)


def _writing(darkness: Pixels, rows: slice, levels: Levels, paper: Paper | None) -> Pixels:
    """The mask of these rows. `paper` is None for a box, in which someone has seen writing."""
    written = np.ascontiguousarray(darkness[rows])
    mask = strokes_of(written, levels)
    marks = Marks.of(mask, written)
    dirty = dirt(marks, levels, darkness.shape, rows.start)
    kept = marks.take(~dirty)
    if paper:
        screening.check_ground(kept, levels, paper)
    screening.check_marks(kept, darkness.size)
    marks.take(dirty).erase_from(mask)
    return mask
