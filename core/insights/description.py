"""A few words on a style, computed from the ink of its most typical samples."""

from collections import Counter

import numpy as np
from scipy import ndimage

from core.arrays import FloatArray, IntArray
from core.ink.collection import Ink
from core.styles import looks

_TYPICAL = 7
_NUMBERS = ("no", "one", "two", "three", "four", "five", "six")
_ROWS, _COLUMNS = ("top", "", "bottom"), ("left", "", "right")
_IN_PLANE = np.pad(ndimage.generate_binary_structure(2, 1)[None], ((1, 1), (0, 0), (0, 0)))


def describe(ink: Ink, ranked: IntArray) -> str:
    """Such as "two strokes, starts at the top, closed loop". Only what most of them share."""
    typical = ranked[:_TYPICAL]
    pictures = looks.draw(ink, typical)
    traits = [
        [*(_of_path(ink.strokes(sample)) if ink.images is None else [_build(picture)]), loops]
        for sample, picture, loops in zip(typical, pictures, _loops(pictures), strict=True)
    ]
    shared = (Counter(column).most_common(1)[0] for column in zip(*traits, strict=True))
    return ", ".join(trait for trait, votes in shared if trait and 2 * votes >= len(typical))


def _of_path(strokes: list[FloatArray]) -> list[str]:
    points = np.concatenate(strokes)
    low, high = points.min(axis=0), points.max(axis=0)
    size = (high - low).max()
    if not size:
        return ["a dot", "", "", "", ""]
    # A thin letter has no left and right to speak of.
    placed = [(stroke - (low + high) / 2) / np.maximum(high - low, size / 2) for stroke in strokes]
    lines = [stroke for stroke in placed if np.ptp(stroke, axis=0).max() > 0.2] or placed
    count = _NUMBERS[len(strokes)] if len(strokes) < len(_NUMBERS) else str(len(strokes))
    return [
        f"{count} stroke{'s' * (len(strokes) > 1)}",
        f"starts {_place(placed[0][0])}",
        f"ends {_place(lines[-1][-1])}" if len(lines) == 1 else "",
        _turning(lines[0]) if len(lines) == 1 else _bar(lines),
        "dotted" if len(lines) < len(placed) else "",
    ]


def _place(point: FloatArray) -> str:
    column, row = (int(value > -0.2) + int(value > 0.2) for value in point)
    words = f"{_ROWS[row]} {_COLUMNS[column]}".strip()
    return f"at the {words}" if words else "in the middle"


def _turning(stroke: FloatArray) -> str:
    """From the area that the stroke sweeps, with y downward."""
    x, y = (stroke - stroke[0]).T
    area = (x[:-1] @ y[1:] - x[1:] @ y[:-1]) / 2
    return "" if abs(area) < 0.45 else "clockwise" if area > 0 else "anticlockwise"


def _bar(lines: list[FloatArray]) -> str:
    for order, line in enumerate(lines):
        width, height = np.ptp(line, axis=0)
        if width > 3 * height:
            leftward = " drawn leftward" * bool(line[-1, 0] < line[0, 0])
            return f"bar{leftward}{' first' * (order == 0)}"
    return ""


def _build(picture: FloatArray) -> str:
    height, width = (np.count_nonzero(picture.max(axis=axis) > 0.4) for axis in (1, 0))
    return "tall" if height > 1.3 * width else "wide" if width > 1.3 * height else "as wide as tall"


def _loops(pictures: FloatArray) -> list[str]:
    """From the patches of ground that ink cuts off from the outside."""
    patches, _ = ndimage.label(pictures < 0.5, _IN_PLANE)
    sizes = np.bincount(patches.ravel())
    sizes[0] = sizes[patches[:, 0, 0]] = 0
    counts = [int(np.count_nonzero(sizes[np.unique(each)] >= 3)) for each in patches]
    return [("", "closed loop", "two closed loops")[min(count, 2)] for count in counts]
