"""Points that a device recorded far from the pen."""

import numpy as np

from core.arrays import FloatArray, IntArray

_JUMP = 6.0  # times the longest of the usual steps
_USUAL = 0.9  # the quantile of the steps
_TALL = 0.75  # the quantile of the strokes' heights that a jump has to pass too
_RETURNS, _BRIEF = 5, 8  # jumps within which it comes back, and points before it lifts
_FEWEST = 200  # steps, to know what is usual


def calmed(xy: FloatArray, stroke_offsets: IntArray) -> FloatArray:
    """The points, with each such glitch moved onto the nearest sound point of its stroke."""
    steps = np.hypot(*np.diff(xy, axis=0).T)
    steps[stroke_offsets[1:-1] - 1] = 0
    if np.count_nonzero(steps) < _FEWEST:
        return xy
    y, starts = xy[:, 1], stroke_offsets[:-1]
    heights = np.maximum.reduceat(y, starts) - np.minimum.reduceat(y, starts)
    limit = max(_JUMP * np.quantile(steps[steps > 0], _USUAL), np.quantile(heights, _TALL))
    jumps = np.flatnonzero(steps > limit) + 1
    strokes, firsts = np.unique(np.searchsorted(stroke_offsets, jumps) - 1, return_index=True)
    xy = xy.copy()
    for stroke, cuts in zip(strokes, np.split(jumps, firsts[1:]), strict=False):
        first, end = stroke_offsets[stroke : stroke + 2]
        parts = np.split(xy[first:end], cuts - first)
        main = int(np.argmax([len(part) for part in parts]))
        for side in (parts[main:], [part[::-1] for part in parts[main::-1]]):
            _calm(side, limit)
    return xy


def _calm(parts: list[FloatArray], limit: float) -> None:
    """In place. The pen has truly moved on if it neither comes back nor lifts at once."""
    sound, left = parts[0][-1], sum(map(len, parts[1:]))
    for number, part in enumerate(parts[1:], 1):
        gaps = [np.hypot(*(each[0] - sound)) for each in parts[number : number + _RETURNS]]
        if gaps[0] > limit and (min(gaps) < gaps[0] / 2 or left <= _BRIEF):
            part[:] = sound
        sound, left = part[-1], left - len(part)
