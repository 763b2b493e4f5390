"""From the strokes that a reader found to `Ink`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from core import limits
from core.arrays import FloatArray, offsets_of, picked, texts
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
    listed = list(samples)
    strokes = [points for sample in listed for points in sample.strokes]
    points = np.concatenate([np.empty((0, 4)), *filter(len, strokes)])
    counts, described = [len(each.strokes) for each in listed], [each.fields for each in listed]
    channels = dict(zip(CHANNELS, points.T[2:], strict=True))
    return assembled(
        points[:, :2], [*map(len, strokes)], counts, described, name, channels, if_empty
    )


def assembled(
    xy: FloatArray,
    sizes: ArrayLike,
    counts: ArrayLike,
    described: Sequence[Mapping[str, str]],
    name: str,
    channels: Mapping[str, FloatArray] | None = None,
    if_empty: str = NO_STROKES,
) -> Ink:
    """As `gather`, from all points, how many each stroke has, and how many strokes each sample."""
    if not len(xy):
        raise BadFileError(if_empty)
    channels = {
        key: each + 0.0 for key, each in (channels or {}).items() if not np.isnan(each).all()
    }
    if any(np.isinf(each).any() for each in channels.values()):
        raise BadFileError("a time or a pressure is infinite.")
    sizes = np.asarray(sizes)
    counts = np.diff(offsets_of(sizes > 0)[offsets_of(counts)])
    described = picked(described, np.flatnonzero(counts))
    named = (key for fields in described for key, value in fields.items() if value)
    fields = {
        key: texts([each.get(key, "") for each in described])
        for key in dict.fromkeys((*IDENTITY, *named))
    }
    fields["sample"] = texts(given or f"{name}:{i}" for i, given in enumerate(fields["sample"]))
    strokes, samples = offsets_of(sizes[sizes > 0]), offsets_of(counts[counts > 0])
    return Ink(np.add(xy, 0.0, order="C"), strokes, samples, fields, channels)
