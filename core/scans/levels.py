"""How dark a page's paper and ink are, and where between them a stroke's edge lies."""

from dataclasses import dataclass

import cv2
import numpy as np

from core.arrays import BoolArray, IntArray
from core.scans.page import Pixels
from core.scans.paper import square

_SAMPLED = 300_000  # pixels, in whole rows
_FLOOR = 0.24  # of the ink's darkness: nothing lighter is part of a stroke


@dataclass(frozen=True)
class Levels:
    """Darknesses are from 0, which is paper, to 255."""

    grain: float  # the darkest that noise gets
    ink: float  # in the middle of a typical stroke
    width: float  # roughly, of a typical stroke, in pixels
    cover: float  # roughly, the share of the page that is inked

    @classmethod
    def of(cls, darkness: Pixels, grain: float) -> "Levels":
        rows = np.ascontiguousarray(darkness[:: max(darkness.size // _SAMPLED, 1)])
        marked = rows[rows > min(round(grain), 254)]
        if not len(marked):
            return cls(grain, grain, 1, 0)
        ink = float(np.quantile(marked[marked >= int(marked.mean())], 0.7))
        runs = runs_in(rows > int(ink / 2))  # the shorter ones cross steep strokes squarely
        return cls(
            grain, ink, float(min(np.quantile(runs, 0.4), 60)), float(runs.sum() / rows.size)
        )

    def share(self, of_ink: float) -> int:
        """That share of the ink's darkness, but clear of the noise."""
        return min(round(max(of_ink * self.ink, self.grain)), 254)


def strokes_of(darkness: Pixels, levels: Levels) -> Pixels:
    """1 where a pixel is over half as dark as the middle of the nearest stroke.

    Blur does not move that edge, so pencil, pen and a coarser scan all keep their true widths.
    """
    edge = cv2.dilate(darkness, square(2 * round(0.6 * levels.width + 0.5) + 1))
    cv2.max(np.floor_divide(edge, 2, out=edge), levels.share(_FLOOR), edge)
    return np.greater(darkness, edge, out=edge.view(bool)).view(np.uint8)


def runs_in(mask: BoolArray) -> IntArray:
    """The length of each run of true values, row after row."""
    return np.diff(np.flatnonzero(np.diff(mask.ravel(), prepend=False, append=False)))[::2]
