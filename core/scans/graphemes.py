"""Graphemes: joined-up ink cut where its lower outline dips and the stroke above is single."""

from dataclasses import dataclass

import cv2
import numpy as np

from core.arrays import BoolArray, FloatArray, IntArray
from core.scans.writing import SLICES, Writing
from core.vectors import unit

SIDE = 24  # pixels across a grapheme's picture

_NARROWEST = 14  # pixels between cuts
_SMALLEST = 14  # pixels on a grapheme's longer side
_DIP = 11  # A cut is at the lowest of this many columns.


@dataclass(frozen=True, eq=False)
class Graphemes:
    pictures: FloatArray  # (graphemes, SIDE²), unit vectors
    boxes: IntArray  # (graphemes, 4): left, top, width and height in the writing's picture
    slices: IntArray

    @classmethod
    def of(cls, writing: Writing) -> "Graphemes":
        ink = writing.picture()
        pen = 2 * np.count_nonzero(ink) / len(writing.points)
        _, marks, boxes, _ = cv2.connectedComponentsWithStats(ink)
        pictures, places = [], []
        for mark, (left, top, width, height, _) in enumerate(boxes[1:].tolist(), 1):
            own = marks[top : top + height, left : left + width] == mark
            for (x, y, w, h), piece in _pieces(own, pen):
                if max(w, h) >= _SMALLEST:
                    pictures.append(_squared(piece))
                    places.append((left + x, top + y, w, h))
        flat = np.array(pictures, np.float32).reshape(-1, SIDE**2)
        found = np.array(places, np.int64).reshape(-1, 4)
        order = np.argsort(np.argsort(found[:, 1] + found[:, 3] / 2))
        return cls(unit(flat), found, order * SLICES // max(len(order), 1))


def _pieces(mark: BoolArray, pen: float) -> list[tuple[list[int], BoolArray]]:
    """A connected mark's graphemes, each with its box in the mark."""
    cut, upward = mark.copy(), mark[::-1]
    lowest = upward.argmax(axis=0)
    paper_above = ~upward & (np.arange(len(mark))[:, None] > lowest)
    thickness = np.where(paper_above.any(axis=0), paper_above.argmax(axis=0), len(mark)) - lowest
    depth = cv2.GaussianBlur(lowest[None].astype(np.float32), (0, 0), 1.5)
    dips = (depth == cv2.erode(depth, np.ones((1, _DIP))))[0] & (thickness <= 2 * pen)
    last = 0
    for x in np.flatnonzero(dips[:-_NARROWEST]).tolist():
        if x - last >= _NARROWEST:
            cut[::-1][lowest[x] : lowest[x] + thickness[x], x], last = False, x
    _, parts, boxes, _ = cv2.connectedComponentsWithStats(cut.view(np.uint8))
    return [
        ([x, y, w, h], parts[y : y + h, x : x + w] == part)
        for part, (x, y, w, h, _) in enumerate(boxes[1:].tolist(), 1)
    ]


def _squared(piece: BoolArray) -> np.ndarray:
    side = max(piece.shape) + 6
    square = np.zeros((side, side), np.float32)
    top, left = (side - len(piece)) // 2, (side - piece.shape[1]) // 2
    square[top : top + len(piece), left : left + piece.shape[1]] = piece
    return cv2.GaussianBlur(
        cv2.resize(square, (SIDE, SIDE), interpolation=cv2.INTER_AREA), (3, 3), 0.8
    )
