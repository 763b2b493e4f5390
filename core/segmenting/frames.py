"""A line of writing as the cutter sees it: frames at even steps along the pen's path."""

from dataclasses import dataclass

import numpy as np

from core.arrays import FloatArray, IntArray, offsets_of, ranges

CHANNELS = 14

_STEP = 0.5  # between frames, in units
_MOST_UNITS = 6  # for each point, which bounds the frames of flat ink
_UPRIGHT = 0.9
_WANDER = 8.0  # units along the line, over which its middle is averaged


@dataclass(frozen=True, eq=False)
class Frames:
    """The unit is the spread of the ink about the line's middle: about half a small letter."""

    features: FloatArray  # (frames, CHANNELS)
    xy: FloatArray  # (frames, 2), in units, upright, with the line's middle at y = 0
    stroke_offsets: IntArray  # (strokes + 1,), into the frames
    of_points: IntArray  # (points,): the frame nearest to each point
    at_points: IntArray  # (frames,): a point of the same stroke, at each frame or just before it


def frames_of(xy: FloatArray, stroke_offsets: IntArray) -> Frames:
    firsts, lasts = stroke_offsets[:-1], stroke_offsets[1:] - 1
    xy = (xy - xy.mean(axis=0)) / max(np.ptp(xy, axis=0).max(), 1e-300)
    moves = np.diff(xy, axis=0, prepend=xy[:1])
    moves[firsts] = 0
    upright = np.array([[1, 0], [-_slant(moves), 1]])
    xy, steps = xy @ upright, np.hypot(*(moves @ upright).T)
    unit = max(_spread(xy, steps), steps.sum() / (_MOST_UNITS * len(xy)), 1e-4)
    steps /= unit * _STEP
    steps[firsts] = 1  # so that the distance walked tells the strokes apart
    walked = np.cumsum(steps)
    lengths = walked[lasts] - walked[firsts]
    counts = np.rint(lengths).clip(1).astype(np.int64) + 1
    offsets, spacings = offsets_of(counts), lengths / (counts - 1)
    within = ranges(np.zeros_like(counts), counts)
    places = np.repeat(walked[firsts], counts) + within * np.repeat(spacings, counts)
    x, y = (np.interp(places, walked, axis / unit) for axis in xy.T)
    y -= _middle(x, y)

    stroke = np.repeat(np.arange(len(counts)), np.diff(stroke_offsets))
    along = np.rint((walked - walked[firsts][stroke]) / spacings.clip(1e-9)[stroke])
    return Frames(
        _features(x, y, offsets, lengths),
        np.column_stack((x, y)),
        offsets,
        offsets[stroke] + along.astype(np.int64),
        np.searchsorted(walked, places + 1e-6, side="right") - 1,
    )


def _slant(moves: FloatArray) -> float:
    """Most of the slant of the pen's downward moves, as x for each y."""
    dx, dy = moves.T
    weights = dy.clip(0) ** 2 / (dx**2 / 3 + dy**2 + 1e-300)
    return float(np.clip(_UPRIGHT * (weights @ dx) / (weights @ dy + 1e-300), -1.5, 1.5))


def _spread(xy: FloatArray, steps: FloatArray) -> float:
    """Of y along the path, about the line's slope. A short word is taken to be level."""
    weights = (steps + 1e-9) / (steps + 1e-9).sum()
    x, y = (xy - weights @ xy).T
    slope = (weights @ (x * y)) / (weights @ (x * x) + 4 * weights @ (y * y) + 1e-12)
    return float(np.sqrt(weights @ (y - slope * x) ** 2))


def _middle(x: FloatArray, y: FloatArray) -> FloatArray:
    places = (x - x.min()) / (_WANDER / 4)
    cells = places.astype(np.int64)
    window = np.exp(-((np.arange(-12, 13) / 4) ** 2) / 2)
    sums, counts = (np.convolve(np.bincount(cells, w), window)[12:-12] for w in (y, None))
    return np.interp(places - 0.5, np.arange(len(sums)), sums / counts.clip(1e-9))


def _features(x: FloatArray, y: FloatArray, offsets: IntArray, lengths: FloatArray) -> FloatArray:
    firsts, lasts = offsets[:-1], offsets[1:] - 1
    out = np.zeros((CHANNELS, len(x)), np.float32)
    moves = np.diff((x, y), prepend=[x[:1], y[:1]])
    jumps = np.arcsinh(moves[:, firsts])
    moves[:, firsts] = 0
    before, after = moves / _STEP, np.roll(moves, -1, axis=1) / _STEP
    out[0], out[1], out[2:4], out[4:6] = 1, y.clip(-5, 5), before + after, after - before
    out[6, firsts], out[7, lasts] = 2, 2
    out[8:10, firsts], out[10:12, lasts[:-1]] = 2 * jumps, 2 * jumps[:, 1:]
    out[12] = np.arcsinh(np.maximum.accumulate(x) - x)
    out[13] = np.repeat(np.log1p(lengths).clip(0, 4) - 2.5, np.diff(offsets))
    return out.T
