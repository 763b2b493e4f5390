"""The lines of a page of pen ink."""

from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np

from core.arrays import FloatArray, IntArray

# In heights of a usual stroke:
_RETURN, _LEAP = 2.0, 1.3  # to the left, and up or down: the pen may have left its line
_NEARBY = 5.0  # along a line, where its height is judged
_SMALL = 0.55  # A run no higher than this is a dot or a bar, and never a line.
_SLIGHT = 4.0  # the length of a few small strokes

_APART = 2.7  # spreads between the middles of two lines, at least
_BESIDE = 5.0  # and of a line and a few small strokes
_RECENT = 6  # strokes


@dataclass(frozen=True, eq=False)
class _Strokes:
    """A value for each stroke. Means are along its path."""

    low: FloatArray  # (strokes, 2)
    high: FloatArray
    x: FloatArray
    y: FloatArray
    variance: FloatArray  # of y
    length: FloatArray

    @classmethod
    def of(cls, xy: FloatArray, offsets: IntArray) -> "_Strokes":
        firsts = offsets[:-1]
        xy = (xy - xy.mean(axis=0)) / max(np.ptp(xy, axis=0).max(), 1e-300)
        steps = np.hypot(*np.diff(xy, axis=0, prepend=xy[:1]).T)
        steps[firsts] = 0
        steps += np.roll(steps, -1) + 1e-12
        length = np.add.reduceat(steps, firsts)
        x, y, yy = (np.add.reduceat(steps * v, firsts) / length for v in (*xy.T, xy[:, 1] ** 2))
        low, high = np.minimum.reduceat(xy, firsts), np.maximum.reduceat(xy, firsts)
        return cls(low, high, x, y, (yy - y**2).clip(0), length)

    @cached_property
    def heights(self) -> FloatArray:
        return (self.high - self.low)[:, 1]

    def level(self, strokes: IntArray, weights: FloatArray | float = 1.0) -> tuple[float, float]:
        """The mean and the spread of y."""
        weights = self.length[strokes] * weights
        mean = weights @ self.y[strokes] / weights.sum()
        squares = self.variance[strokes] + (self.y[strokes] - mean) ** 2
        return mean, np.sqrt(weights @ squares / weights.sum())


def lines_of(xy: FloatArray, stroke_offsets: IntArray) -> list[IntArray]:
    """Each line's strokes in writing order, from the top line down.

    Strokes that follow on from each other form a run. A run joins the line that is level with it,
    so a dot or a word that was added later finds its place.
    """
    strokes = _Strokes.of(xy, stroke_offsets)
    heights = strokes.heights
    usual = np.quantile(heights, 0.6, method="inverted_cdf", weights=strokes.length**0.5)
    size = max(float(usual), 1e-4)
    lines, marks = _gathered(strokes, size)
    lines, more = _without_slight_ones(strokes, lines, size)
    if len(lines) < 2:
        return [np.arange(len(heights))]
    numbers = np.full(len(heights), -1)
    for number, line in enumerate(_top_down(strokes, lines)):
        numbers[line] = number
    placed = np.flatnonzero((numbers >= 0) & (heights >= _SMALL * size))
    for mark in marks + more:  # Dots lie above their letters.
        x, y = strokes.x[mark], strokes.y[mark] + 0.4 * size
        aside = np.maximum(strokes.low[placed, 0] - x, x - strokes.high[placed, 0]).clip(0)
        numbers[mark] = numbers[placed[np.hypot(aside, strokes.y[placed] - y).argmin()]]
    return [np.flatnonzero(numbers == number) for number in range(len(lines))]


def _gathered(strokes: _Strokes, size: float) -> tuple[list[IntArray], list[int]]:
    """The lines, and the strokes too small to say which line they are on."""
    lines: list[IntArray] = []
    marks, spans = [], np.empty((0, 2))
    for run in _runs(strokes, size):
        if strokes.heights[run].max() < _SMALL * size:
            marks += run.tolist()
            continue
        top, bottom = strokes.low[run, 1].min() - size, strokes.high[run, 1].max() + size
        near = np.flatnonzero((spans[:, 0] < bottom) & (spans[:, 1] > top))
        gap, at = min(
            ((_gap(strokes, lines[at], run, size), at) for at in near), default=(_APART, 0)
        )
        if gap < _APART:
            lines[at] = np.append(lines[at], run)
            spans[at] = min(spans[at, 0], top), max(spans[at, 1], bottom)
        else:
            lines.append(run)
            spans = np.vstack((spans, (top, bottom)))
    return lines, marks


def _without_slight_ones(
    strokes: _Strokes, lines: list[IntArray], size: float
) -> tuple[list[IntArray], list[int]]:
    marks = []
    slight = [
        strokes.heights[n].max() < size and strokes.length[n].sum() < _SLIGHT * size for n in lines
    ]
    full = list(compress(lines, np.logical_not(slight)))
    for line in compress(lines, slight):  # quotation marks, say, unless they lie far from any line
        near = sorted(full, key=lambda other: abs(strokes.y[other[0]] - strokes.y[line[0]]))[:3]
        if any(_gap(strokes, other, line, size) < _BESIDE for other in near):
            marks += line.tolist()
        else:
            full.append(line)
    return full, marks


def _runs(strokes: _Strokes, size: float) -> list[IntArray]:
    starts = [0]
    for stroke in range(1, len(strokes.x)):
        recent = np.arange(max(starts[-1], stroke - _RECENT), stroke)
        back = strokes.low[stroke - 1, 0] - strokes.low[stroke, 0]
        if (
            back > _RETURN * size
            or abs(strokes.y[stroke] - strokes.level(recent)[0]) > _LEAP * size
        ):
            starts.append(stroke)
    return np.split(np.arange(len(strokes.x)), starts[1:])


def _gap(strokes: _Strokes, line: IntArray, run: IntArray, size: float) -> float:
    """How far above or below a line a run lies, in spreads, where the two are closest."""
    meeting = (
        max(strokes.low[line, 0].min(), strokes.low[run, 0].min())
        + min(strokes.high[line, 0].max(), strokes.high[run, 0].max())
    ) / 2
    (a, spread), (b, other) = (
        strokes.level(each, 1 / (1 + ((strokes.x[each] - meeting) / (_NEARBY * size)) ** 4))
        for each in (line, run)
    )
    return abs(a - b) / max(spread, other, size / 3)


def _top_down(strokes: _Strokes, lines: list[IntArray]) -> list[IntArray]:
    """By where they would meet the margin, at the slope that the lines share."""
    middles = [(strokes.x[line].mean(), strokes.level(line)[0]) for line in lines]
    x, y = np.concatenate(
        [(strokes.x[n] - x, strokes.y[n] - y) for n, (x, y) in zip(lines, middles, strict=True)], 1
    )
    slope = x @ y / (x @ x + 4 * y @ y + 1e-12)
    return [lines[at] for at in np.argsort([y - slope * x for x, y in middles])]
