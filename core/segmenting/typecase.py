"""Real single characters, made ready to be set into synthetic lines."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import compress, pairwise

import numpy as np
from numpy.random import Generator

from core.arrays import FloatArray
from core.ink.collection import Ink
from core.recognition.views import normalised
from core.segmenting.signs import NUMBERS

_SPACING = 0.045  # between points, in heights of the body
_WIDEST = 3.5  # heights. A wider letter is a dot or a dash under a wrong label.


@dataclass(frozen=True, eq=False)
class Sort:
    """One character as x + iy. Its body starts at x = 0, and rises from y = 0 to y = 1."""

    body: list[np.ndarray]
    marks: list[np.ndarray]  # dots, bars and crosses, which a writer may leave until later


class Typecase:
    """Characters by sign and by writer. Those of unknown signs are all under ""."""

    def __init__(self, ink: Ink) -> None:
        self.by_sign: dict[str, list[Sort]] = defaultdict(list)
        self.by_writer: dict[tuple[int, str], list[Sort]] = defaultdict(list)
        placed = normalised(ink)
        for sample, label in enumerate(ink.fields["label"]):
            strokes = [stroke @ (1, -1j) for stroke in placed.strokes(sample)]
            if sort := _sort_of(strokes, sign := label if label in NUMBERS else ""):
                self.by_sign[sign].append(sort)
                self.by_writer[ink.writer_codes[sample], sign].append(sort)
        self.writers = sorted({writer for writer, _ in self.by_writer})

    def pick(self, sign: str, writer: int, random: Generator) -> Sort | None:
        """One of that writer's, or else anyone's."""
        sorts = self.by_writer.get((writer, sign)) or self.by_sign.get(sign)
        return sorts[random.integers(len(sorts))] if sorts else None


def evened(stroke: np.ndarray, spacing: float = _SPACING) -> np.ndarray:
    walked: FloatArray = np.append(0, np.cumsum(np.abs(np.diff(stroke))))
    return np.interp(np.linspace(0, walked[-1], int(walked[-1] / spacing) + 2), walked, stroke)


def _sort_of(strokes: list[np.ndarray], sign: str) -> Sort | None:
    marked = [False] * len(strokes)
    if sign in ("i", "j"):
        lowest = np.argmin([stroke.imag.min() for stroke in strokes])
        marked = [stroke.imag.min() > strokes[lowest].imag.max() for stroke in strokes]
    elif sign in ("t", "f", "z", "T", "F", "A", "H", "7", "q"):
        marked[1:] = [np.ptp(each.real) > 1.5 * np.ptp(each.imag) for each in strokes[1:]]
    elif sign == "x":
        marked[1:] = [True] * (len(strokes) - 1)
    whole = np.concatenate([each for each, mark in zip(strokes, marked, strict=True) if not mark])
    corner, height = whole.real.min() + 1j * whole.imag.min(), np.ptp(whole.imag)
    if np.ptp(whole.real) >= _WIDEST * height or height < 0.3:
        return None
    placed = [evened((stroke - corner) / height) for stroke in strokes]
    return Sort(list(compress(placed, np.invert(marked))), list(compress(placed, marked)))


def drawn(path: str, random: Generator) -> list[np.ndarray]:
    """Strokes from text such as `0,1 0,.3; 0,0`, bent a little."""
    strokes = []
    for stroke in path.split(";"):
        corners = np.array([complex(*map(float, each.split(","))) for each in stroke.split()])
        corners += random.normal(
            0, 0.03 + 0.05 * np.abs(np.diff(corners)).sum() ** 0.5, (len(corners), 2)
        ) @ (1, 1j)
        for _ in range(2):
            inner = [(3 * a + b, a + 3 * b) for a, b in pairwise(corners)]
            corners = np.concatenate((corners[:1], np.ravel(inner) / 4, corners[-1:]))
        strokes.append(evened(corners))
    return strokes
