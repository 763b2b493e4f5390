"""The connected marks on a page, and which of them are dirt."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from core.arrays import BoolArray, FloatArray, IntArray, offsets_of
from core.scans.levels import Levels
from core.scans.page import Pixels


@dataclass(frozen=True)
class Marks:
    """Each has an outer outline and perhaps holes. Arrays but `owner` have a row a mark."""

    outlines: Sequence[IntArray]
    owner: IntArray  # each outline's mark
    low: IntArray  # (marks, 2): the least x and y
    high: IntArray
    area: FloatArray
    length: FloatArray  # of its strokes: half that of its outlines
    darkest: IntArray  # on or just inside its outer edge
    steepness: FloatArray  # the mean step in darkness across its outer edge

    @classmethod
    def of(cls, mask: Pixels, darkness: Pixels) -> "Marks":
        """The marks of a mask that is not empty."""
        outlines, family = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
        points = np.concatenate(outlines)[:, 0]
        starts = offsets_of(list(map(len, outlines)))[:-1]
        parent = family[0, :, 3]
        outer = parent < 0
        owner = (outer.cumsum() - 1)[np.where(outer, np.arange(len(outer)), parent)]
        length = np.bincount(owner, [cv2.arcLength(each, True) for each in outlines]) / 2 + 1
        area = abs(np.bincount(owner, [cv2.contourArea(each, True) for each in outlines]))
        places = points[:, 1].astype(np.intp) * mask.shape[1] + points[:, 0]
        around = _around(darkness, places)
        steps = np.add.reduceat(around[0] - around.min(axis=0), starts, dtype=float)
        return cls(
            outlines,
            owner,
            np.minimum.reduceat(points, starts)[outer],
            np.maximum.reduceat(points, starts)[outer],
            area + length,  # outlines run through the middles of pixels
            length,
            np.maximum.reduceat(around.max(axis=0), starts)[outer],
            (steps / np.diff(starts, append=len(places)))[outer],
        )

    @property
    def sizes(self) -> IntArray:
        return self.high - self.low + 1

    @property
    def width(self) -> float:
        return self.typical(self.area / self.length)

    def typical(self, values: FloatArray) -> float:
        """A median over the length of the strokes, which specks and blots hardly move."""
        weights = self.length * (self.length**2 > 3 * self.area) + 1e-9
        return float(np.quantile(values, 0.5, weights=weights, method="inverted_cdf"))

    def take(self, chosen: BoolArray) -> "Marks":
        outlines, owner, *arrays = vars(self).values()
        kept = np.flatnonzero(chosen[owner])
        owner = (chosen.cumsum() - 1)[owner[kept]]
        return Marks([outlines[i] for i in kept], owner, *(array[chosen] for array in arrays))

    def erase_from(self, mask: Pixels) -> None:
        cv2.drawContours(mask, self.outlines, -1, 0, cv2.FILLED)


def _around(darkness: Pixels, places: IntArray) -> Pixels:
    """The darkness at each place and then at its four neighbours, (5, places)."""
    row = darkness.shape[1]
    return np.array([darkness.take(places + shift, mode="clip") for shift in (0, -1, 1, -row, row)])


def dirt(marks: Marks, levels: Levels, shape: tuple[int, ...], top: int) -> BoolArray:
    """Specks, what shows through from behind, blots, long straight lines and the sheet's rim.

    The marks' rows count from row `top` of a page of this shape.
    """
    faint = marks.darkest < max(levels.share(0.35), 1.5 * levels.grain)
    if faint.all():
        return faint
    clear = marks.take(~faint)
    width = clear.width
    soft = marks.steepness < 0.45 * clear.typical(clear.steepness)
    behind = soft & (marks.darkest < levels.share(0.6))
    speck = marks.area < max(0.4 * width**2, 2)
    blot = (marks.area > 5 * width * marks.length) & (marks.length < 3 * marks.sizes.max(axis=1))
    low, high = np.add([marks.low, marks.high], (0, top))
    at_edge = (low <= width) | (high >= np.array(shape[::-1]) - 1 - width)
    sliver = marks.sizes.max(axis=1) > 8 * marks.sizes.min(axis=1)
    span = np.hypot(*marks.sizes.T)
    straight = (span > max(60 * width, 0.1 * max(shape))) & (marks.length < 1.1 * span)
    return faint | behind | speck | blot | straight | (at_edge.any(axis=1) & sliver)
