"""Even out the light on a page, and leave out what lies around the sheet."""

from dataclasses import dataclass

import cv2
import numpy as np

from core.arrays import BoolArray
from core.scans.page import Pixels

_SMALL = 500  # pixels along the longer side of the copy on which the paper is estimated
_BROADEST = 1 / 50  # of the longer side: anything dark that is broader is not a stroke
_BROADEST_PIXELS = 30  # the same on a small page
_LEAST_GRAIN = 12  # of 255
_NOISY = 36  # grain above which the page is smoothed


@dataclass(frozen=True)
class Paper:
    grain: float  # the darkest that its noise gets
    mottling: float  # by what share its light changes around a typical mark


def darkness_of(grey: Pixels) -> tuple[Pixels, Paper]:
    """How much of its paper's light each pixel lacks, from 0 to 255. Off the sheet it is 0."""
    step = max(round(max(grey.shape) / _SMALL), 1)
    size = [max(side // step, 1) for side in grey.shape[::-1]]
    small = cv2.resize(grey, size, interpolation=cv2.INTER_NEAREST)
    reach = int(max(_BROADEST * max(grey.shape), _BROADEST_PIXELS) / step) | 1
    if _is_negative(small, reach):
        grey, small = ~grey, ~small
    paper = _closed(small, reach, cv2.BORDER_REPLICATE)  # so a dark rim is not a stroke
    if paper.min() >= 250 and np.count_nonzero(small >= 250) > small.size / 2:
        return cv2.bitwise_not(grey), Paper(_LEAST_GRAIN, 0)
    desk = _desk(paper, reach)
    excess, grain = _noise(small, paper, ~desk)
    mottling = _mottling(small, paper, ~desk, reach)
    if grain > _NOISY:
        grey, grain = cv2.blur(grey, (3, 3)), grain / 2
    # At the edge of a shadow or of the sheet the darker side counts, so no edge becomes a stroke.
    paper = cv2.erode(cv2.subtract(paper, excess) * ~desk, square(3))
    paper = cv2.resize(paper, grey.shape[::-1])
    lack = cv2.subtract(paper, grey)
    return cv2.divide(lack, cv2.max(paper, 20, paper), lack, scale=255), Paper(grain, mottling)


def square(side: int) -> Pixels:
    return np.ones((side, side), np.uint8)


def _is_negative(small: Pixels, reach: int) -> bool:
    """Whether the writing is light on a dark ground, as on a blackboard."""
    if np.median(small[::4, ::4]) > 110:
        return False
    ground = cv2.medianBlur(small, reach)
    lighter, darker = cv2.subtract(small, ground), cv2.subtract(ground, small)
    return bool(np.count_nonzero(lighter > 60) > 4 * np.count_nonzero(darker > 20))


def _closed(image: Pixels, side: int, border: int) -> Pixels:
    """Without the dark parts that are narrower than `side`, given what lies past the edge."""
    padded = cv2.copyMakeBorder(image, *[side] * 4, border)
    return cv2.morphologyEx(padded, cv2.MORPH_CLOSE, square(side))[side:-side, side:-side]


def _noise(small: Pixels, paper: Pixels, sheet: BoolArray) -> tuple[float, float]:
    """How far noise lifted the estimate of the paper, and how dark it can make a pixel."""
    chosen = np.flatnonzero(sheet)[::7]
    if not len(chosen):
        return 0, _LEAST_GRAIN
    light = paper.take(chosen)
    low, middle = np.quantile(light - small.take(chosen), [0.16, 0.5])
    return float(middle), float(max(4 * (middle - low) * 255 / (light.mean() + 1), _LEAST_GRAIN))


def _mottling(small: Pixels, paper: Pixels, sheet: BoolArray, reach: int) -> float:
    marked = np.flatnonzero((paper - small > paper // 4) & sheet)[::3]
    change = cv2.morphologyEx(paper, cv2.MORPH_GRADIENT, square(reach)).take(marked)
    return float(np.median(change / paper.take(marked))) if len(marked) else 0


def _desk(paper: Pixels, reach: int) -> BoolArray:
    """What lies off the sheet, and anything broad and nearly black on it."""
    black = paper < 0.12 * np.quantile(paper[::4, ::4], 0.95)
    smooth = cv2.medianBlur(paper, 3)
    edges = cv2.morphologyEx(smooth, cv2.MORPH_GRADIENT, square(5)) > smooth // 6 + 2
    if not (edges | black).any():
        return black
    sheet = _sheet(cv2.erode((~edges & ~black).view(np.uint8), square(reach)), paper, reach)
    off = cv2.dilate(sheet, square(reach + 2)) == 0
    blocks = cv2.morphologyEx(black.view(np.uint8), cv2.MORPH_CLOSE, square(2 * reach + 1))
    return off | (cv2.dilate(blocks, square(3)) > 0)


def _sheet(even: Pixels, paper: Pixels, reach: int) -> Pixels:
    """The large evenly lit regions, but for one around the brightest, and the small ones between.

    There are several where a hard shadow cuts the sheet.
    """
    count, regions, facts, _ = cv2.connectedComponentsWithStats(even)
    if count == 1:
        return np.ones_like(even)
    sides = np.hstack([-facts[:, :2], facts[:, :2] + facts[:, 2:4]])  # each grows outward
    large = facts[:, 4] > facts[1:, 4].max() / 10
    inner = np.asarray((sides < (0, 0, *even.shape[::-1])).all(axis=1))
    large[0] = inner[0] = False
    brightest = max(np.flatnonzero(large), key=lambda region: paper[regions == region].mean())
    large &= (sides > sides[brightest] + 2).sum(axis=1) < 3
    main = large.view(np.uint8)[regions]
    outlines, _ = cv2.findContours(main, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    hull = cv2.fillConvexPoly(main, cv2.convexHull(np.concatenate(outlines)), 1)
    return _closed(hull & (large | inner)[regions], 4 * reach + 1, cv2.BORDER_CONSTANT)
