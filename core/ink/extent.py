"""Whether samples are single characters, or longer pieces of writing."""

import numpy as np

from core.arrays import IntArray, thinned
from core.ink.collection import Ink

_MOST_STROKES, _WIDEST = 40, 2.5  # of a usual character


def is_writing(ink: Ink, samples: IntArray) -> bool:
    """Whether most of them are words, lines or pages, by their strokes and their shape."""
    if ink.images is not None or not len(samples):
        return False
    some = ink.take(thinned(samples, 200))
    firsts = some.point_offsets[:-1]
    width, height = (np.maximum.reduceat(some.xy, firsts) - np.minimum.reduceat(some.xy, firsts)).T
    letters = np.array([len(label) for label in some.fields["label"]])
    spelled = letters > 2
    wide = (width > _WIDEST * height) | (
        (width > 1.2 * height) & (spelled | (some.stroke_counts > 3))
    )
    return bool(((wide | (some.stroke_counts > _MOST_STROKES)) & (letters != 1)).mean() > 0.5)
