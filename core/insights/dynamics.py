"""How fast, how hard and in how many strokes samples were written."""

import numpy as np

from core.arrays import FloatArray, IntArray
from core.ink.collection import Ink
from core.styles.chunks import chunks

MEASURES = ("Duration (s)", "Speed (sizes/s)", "Pen lifts", "Pressure")


def dynamics(ink: Ink, samples: IntArray) -> dict[str, FloatArray]:
    """A value a sample, NaN where unknown, for each measure that the ink records at all.

    Speed is the length of the strokes, in the sample's own size, over the time with the pen down.
    """
    if ink.images is not None or not len(samples):
        return {}
    values = np.hstack([_measured(ink.take(samples[rows])) for rows in chunks(len(samples))])
    return {
        name: each for name, each in zip(MEASURES, values, strict=True) if not np.isnan(each).all()
    }


def _measured(part: Ink) -> FloatArray:
    """(measures, samples)"""
    firsts, t = part.point_offsets[:-1], part.channel("t")

    def span(values: FloatArray, starts: IntArray) -> FloatArray:
        return np.fmax.reduceat(values, starts) - np.fmin.reduceat(values, starts)

    steps = np.linalg.norm(np.diff(part.xy, axis=0, prepend=part.xy[:1]), axis=1)
    steps[part.stroke_offsets[:-1]] = 0
    pen_down = np.add.reduceat(span(t, part.stroke_offsets[:-1]), part.sample_offsets[:-1])
    pressure = part.channel("pressure")
    with np.errstate(divide="ignore", invalid="ignore"):
        length = np.add.reduceat(steps, firsts) / span(part.xy, firsts).max(axis=1)
        values = (
            span(t, firsts),
            np.where(pen_down > 0, length / pen_down, np.nan),
            part.stroke_counts - 1.0,
            np.add.reduceat(np.nan_to_num(pressure), firsts)
            / np.add.reduceat(~np.isnan(pressure), firsts),
        )
    return np.array(values)
