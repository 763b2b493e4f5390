"""From the strokes that a reader found to `Ink`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from core import limits
from core.arrays import FloatArray, offsets_of, texts
from core.errors import BadFileError
from core.ink.collection import CHANNELS, IDENTITY, Ink

NO_STROKES = "it holds no pen strokes."


@dataclass(frozen=True)
class Sample:
    strokes: Sequence[FloatArray]  # (points, 4) each, as `stroke` makes them
    fields: Mapping[str, str] = field(default_factory=dict)


def stroke(
    x: ArrayLike, y: ArrayLike, t: ArrayLike = np.nan, pressure: ArrayLike = np.nan
) -> FloatArray:
    points = np.empty((np.size(x), 4))
    points[:, 0], points[:, 1], points[:, 2], points[:, 3] = x, y, t, pressure
    return points


def check_size(data: bytes) -> None:
    """For a file that is one sample: refuse it unread if it is far too large for one."""
    if len(data) > limits.SAMPLE_BYTES:
        raise BadFileError(f"it is one sample of more than {limits.SAMPLE_BYTES // 2**20} MB.")


def page(strokes: Sequence[FloatArray], document: str, number: int) -> Sample:
    return Sample(strokes, {"document": document, "page": str(number)})


def gather(samples: Iterable[Sample], name: str, if_empty: str = NO_STROKES) -> Ink:
    """The samples that have points. One without an id is named after its file."""
    drawn = [([s for s in sample.strokes if len(s)], sample.fields) for sample in samples]
    drawn = [each for each in drawn if each[0]]
    if not drawn:
        raise BadFileError(if_empty)
    strokes = [points for sample, _ in drawn for points in sample]
    points = np.concatenate(strokes) + 0.0
    if np.isinf(points[:, 2:]).any():
        raise BadFileError("a time or a pressure is infinite.")
    described = [fields for _, fields in drawn]
    named = (key for fields in described for key, value in fields.items() if value)
    fields = {
        key: texts(each.get(key, "") for each in described)
        for key in dict.fromkeys((*IDENTITY, *named))
    }
    fields["sample"] = texts(given or f"{name}:{i}" for i, given in enumerate(fields["sample"]))
    channels = zip(CHANNELS, points.T[2:].copy(), strict=True)
    return Ink(
        points[:, :2].copy(),
        offsets_of([len(points) for points in strokes]),
        offsets_of([len(sample) for sample, _ in drawn]),
        fields,
        {key: values for key, values in channels if not np.isnan(values).all()},
    )
