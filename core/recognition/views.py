"""The two ways in which the recogniser sees a sample: as the pen's movement, and as a picture."""

import numpy as np

from core.arrays import BoolArray, FloatArray, offsets_of
from core.ink.collection import Ink
from core.styles import looks
from core.styles.paths import resample, steadied

STEPS = 32
CHANNELS = 8

_JUMP_LENGTH = 0.5
_SPACING = 0.05  # between the points that are kept


def normalised(ink: Ink) -> Ink:
    """Each sample spans -1 to 1, without the extra points of a fast tablet or a resting pen."""
    if ink.images is not None:
        return ink
    ink = steadied(ink, np.arange(len(ink)))
    xy = ink.centred(2.0)
    steps = np.hypot(*np.diff(xy, axis=0, prepend=xy[:1]).T)
    steps[ink.stroke_offsets[:-1]] = 0
    walked = np.cumsum(np.rint(steps * (2**20 / _SPACING)).astype(np.int64))
    walked -= np.repeat(walked[ink.stroke_offsets[:-1]], ink.stroke_sizes)
    placed = Ink(xy, ink.stroke_offsets, ink.sample_offsets, {})
    return with_points(placed, np.diff(walked >> 20, prepend=0) != 0)


def with_points(ink: Ink, kept: BoolArray) -> Ink:
    """Only these points, and each stroke's ends."""
    kept[ink.stroke_offsets[:-1]] = kept[ink.stroke_offsets[1:] - 1] = True
    return Ink(ink.xy[kept], offsets_of(kept)[ink.stroke_offsets], ink.sample_offsets, {})


def movements(ink: Ink) -> FloatArray:
    """(samples, STEPS, CHANNELS): place, direction, pen lift, turn and progress along the path."""
    path = resample(ink, np.arange(len(ink)), STEPS + 1, _JUMP_LENGTH)
    (x, y, _), (dx, dy, lifted) = path.transpose(2, 0, 1), np.diff(path, axis=1).transpose(2, 0, 1)
    length = np.hypot(dx, dy) + 1e-3
    u, v = dx / length, dy / length
    last_u, last_v = (np.concatenate((axis[:, :1], axis[:, :-1]), axis=1) for axis in (u, v))
    channels = (
        *(x[:, 1:] - dx / 2, y[:, 1:] - dy / 2, 1.5 * u, 1.5 * v, 2 * lifted),
        *(2 * (1 - u * last_u - v * last_v), 2 * (u * last_v - v * last_u)),
        np.broadcast_to(np.linspace(-1, 1, STEPS, dtype=np.float32), u.shape),
    )
    return np.stack(channels, axis=2)


def pictures(ink: Ink) -> FloatArray:
    """(samples, 32, 32), the same in any stroke order and direction."""
    return looks.draw(ink, np.arange(len(ink))).astype(np.float32, copy=False)


VIEWS = {"movement": movements, "picture": pictures}


def views_of(ink: Ink) -> list[str]:
    """Letter crops have no movement."""
    return list(VIEWS) if ink.images is None else ["picture"]
