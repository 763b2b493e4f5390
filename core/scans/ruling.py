"""Take printed lines off a page, and keep the strokes that cross them.

Lines are followed on a narrow copy of the page with one column for each short span. A span is as
dark as its lightest pixel, so writing mostly drops out while a sloping or bent line stays whole.
"""

import cv2
import numpy as np

from core.arrays import BoolArray
from core.scans.levels import Levels, runs_in
from core.scans.page import Pixels

_STEP = 4  # every fourth column is looked at
_SPAN = 7  # of those columns, over which a line has to be unbroken and nearly level
_STRIDE = 3  # of those columns, between one span and the next
_SHORTEST = 0.3  # of the page
_SHORTEST_WIDTHS = 70  # stroke widths, so that a word's headline is no line on a small page
_FAINTEST = 0.12  # of the ink's darkness


def without_ruling(darkness: Pixels, levels: Levels) -> Pixels:
    """The page without its long lines, across and down. The same array if it has none."""
    size = (-(-darkness.shape[1] // _STEP), darkness.shape[0])
    across = _lines(cv2.resize(darkness, size, interpolation=cv2.INTER_NEAREST), levels)
    down = _lines(cv2.transpose(darkness[::_STEP]), levels)
    if across is not None or down is not None:
        darkness = darkness.copy()
    if across is not None:
        _erase(darkness, *across, levels)
    if down is not None:
        _erase(darkness.T, *down, levels)
    return darkness


def _lines(columns: Pixels, levels: Levels) -> tuple[Pixels, int] | None:
    """The darkness of the long lines in each span, and their thickness."""
    if columns.shape[1] < _SPAN * _STRIDE:
        return None
    loose = cv2.dilate(columns, _bar(3, 1))  # which lets a line slope
    spans = _spans(loose)
    shortest = max(_SHORTEST * spans.shape[1], _SHORTEST_WIDTHS * levels.width / _STEP / _STRIDE)
    found = _long_parts(spans > levels.share(_FAINTEST), shortest)
    if not found.any():
        return None
    thickness = _thickness(columns[:, _STRIDE // 2 :: _STRIDE], found)
    bare = _bare(loose, thickness, levels)
    typical = int(np.median(spans[found > 0]))
    if np.count_nonzero(found) > 2 * (thickness + 2) * found.shape[1]:  # ruled paper
        spans = _spans(cv2.morphologyEx(loose, cv2.MORPH_CLOSE, _bar(1, 3)))
        found |= _broken_lines(spans > levels.share(_FAINTEST), bare, found, shortest / 2)
    return _shades(spans * found * bare, found, typical), thickness


def _spans(columns: Pixels) -> Pixels:
    return np.ascontiguousarray(cv2.erode(columns, _bar(1, _SPAN))[:, _STRIDE // 2 :: _STRIDE])


def _long_parts(lit: BoolArray, shortest: float) -> Pixels:
    mask = lit.view(np.uint8)
    outlines, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    long = [each for each in outlines if cv2.boundingRect(each)[2] >= shortest]
    return mask & cv2.drawContours(np.zeros_like(mask), long, -1, 1, cv2.FILLED)


def _thickness(columns: Pixels, found: Pixels) -> int:
    lines = columns * cv2.dilate(found, _bar(3, 1))
    runs = runs_in((lines > cv2.dilate(lines, _bar(9, 1)) // 3).T)
    return int(np.quantile(runs, 0.7)) if len(runs) else 1


def _bare(columns: Pixels, thickness: int, levels: Levels) -> BoolArray:
    """The spans where nothing taller than a line is written."""
    darkest = cv2.dilate(columns, _bar(1, _SPAN))[:, _STRIDE // 2 :: _STRIDE]
    tall = cv2.morphologyEx(darkest, cv2.MORPH_OPEN, _bar(2 * thickness + 5, 1))
    return tall < levels.share(0.4)


def _broken_lines(lit: BoolArray, bare: BoolArray, found: Pixels, shortest: float) -> Pixels:
    """Pieces that add up to a line, or that continue one. Some must lie clear of the writing."""
    pieces = _long_parts(lit & bare, 3)
    pieces |= cv2.dilate(pieces, _bar(3, 9)) & lit
    return _long_parts(cv2.morphologyEx(pieces | found, cv2.MORPH_CLOSE, _bar(1, 9)) > 0, shortest)


def _shades(bare_lines: Pixels, found: Pixels, typical: int) -> Pixels:
    """Each line's own darkness all around it, taken from where no word lies along it."""
    shade = np.maximum(cv2.dilate(bare_lines, _bar(9, 15)), typical)
    return shade * cv2.dilate(found, _bar(3, 3))


def _erase(darkness: Pixels, shades: Pixels, thickness: int, levels: Levels) -> None:
    """Around a line, keep what stands out from it, is taller than it, or bridges it."""
    rows = np.flatnonzero(cv2.dilate(shades.max(axis=1)[:, None], _bar(2 * thickness + 3, 1)))
    band = np.ascontiguousarray(darkness[rows])
    shade = cv2.resize(shades[rows], band.shape[::-1], interpolation=cv2.INTER_NEAREST)
    tall = _bar((thickness + 1) | 1, 1)
    darker = _above(band, shade, levels)
    taller = cv2.morphologyEx(band, cv2.MORPH_OPEN, tall)
    # Beside ink that is darker than the line, what is only as dark as the line is the line.
    taller *= _above(cv2.dilate(darker * (shade > 0), _bar(3, 3)), taller, levels) == 0
    thin = _thin_strokes(band, taller, levels)
    bridged = cv2.morphologyEx(darker, cv2.MORPH_CLOSE, tall)
    darkness[rows] = cv2.copyTo(cv2.max(cv2.max(taller, thin), bridged), shade, band)


def _thin_strokes(band: Pixels, strokes: Pixels, levels: Levels) -> Pixels:
    """What leads off from these strokes and does not lie flat, however thin it is."""
    mended = cv2.morphologyEx(band, cv2.MORPH_CLOSE, _bar(1, 3))
    flat = cv2.dilate(cv2.morphologyEx(mended, cv2.MORPH_OPEN, _bar(1, 11)), _bar(1, 5))
    return _above(band, flat, levels) * (cv2.dilate(strokes, _bar(7, 9)) > levels.share(0.5))


def _above(band: Pixels, ground: Pixels, levels: Levels) -> Pixels:
    """The band where it is clearly darker than the ground, and 0 elsewhere."""
    return band * (band > cv2.convertScaleAbs(ground, alpha=1.15, beta=levels.grain))


def _bar(height: int, width: int) -> Pixels:
    return np.ones((height, width), np.uint8)
