"""A collection of handwritten samples in flat arrays."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from core.arrays import (
    BoolArray,
    FloatArray,
    IntArray,
    TextArray,
    encode,
    members,
    offsets_of,
    ranges,
    texts,
)
from core.errors import InkatlasError

IDENTITY = ("sample", "label", "writer")
CHANNELS = ("t", "pressure")
CUT_FIELDS = {"cut", "confidence", "proposed", "line", "word", "pieces"}  # see docs/words.md
MIXED = "Pen ink and images cannot share a dataset. Import them separately."


def alphabetical(labels: Iterable[str]) -> list[str]:
    """Small letters, capitals, numbers, other signs, words, and last the unlabelled."""

    def rank(label: str) -> tuple[object, ...]:
        if label.isdecimal():
            return (False, 2, len(label), label)
        kind = label.isupper() if label.isalpha() else 3
        return (not label, kind if len(label) == 1 else 4, 0, label)

    return sorted(labels, key=rank)


@dataclass(frozen=True, eq=False)
class Ink:
    """Samples made of strokes made of points, none of them empty. `y` grows downward.

    A collection of letter crops has an image for each sample instead, and no strokes at all.
    """

    xy: FloatArray  # (points, 2), in the source's units
    stroke_offsets: IntArray  # (strokes + 1,), into the points
    sample_offsets: IntArray  # (samples + 1,), into the strokes
    fields: Mapping[str, TextArray]  # IDENTITY, then metadata: (samples,) each, "" if unknown
    channels: Mapping[str, FloatArray] = field(default_factory=dict)  # (points,), NaN if unknown
    images: NDArray[np.object_] | None = None  # (samples,), each a file's bytes

    @classmethod
    def from_strokes(
        cls, samples: Sequence[Sequence[FloatArray]], **fields: Sequence[str]
    ) -> "Ink":
        """Build from one list of (points, 2) strokes a sample. Ids default to 0, 1, 2..."""
        strokes = [stroke for sample in samples for stroke in sample]
        blank = [""] * len(samples)
        named = {"sample": map(str, range(len(samples))), "label": blank, "writer": blank} | fields
        return cls(
            np.concatenate([np.empty((0, 2)), *strokes], dtype=np.float64),
            offsets_of([len(stroke) for stroke in strokes]),
            offsets_of([len(sample) for sample in samples]),
            {name: texts(values) for name, values in named.items()},
        )

    @classmethod
    def from_images(cls, images: Sequence[bytes], **fields: Sequence[str]) -> "Ink":
        strokeless = cls.from_strokes([[]] * len(images), **fields)
        return replace(strokeless, images=np.fromiter(images, dtype=object))

    @classmethod
    def join(cls, parts: Sequence["Ink"]) -> "Ink":
        """One collection after another. A field or channel that a part lacks is unknown there."""
        if len(parts) <= 1:
            return parts[0] if parts else cls.from_strokes([])
        images = [part.images for part in parts if part.images is not None]
        if 0 < len(images) < len(parts):
            raise InkatlasError(MIXED)
        fields = dict.fromkeys(name for part in parts for name in part.fields)
        channels = [name for name in CHANNELS if any(name in part.channels for part in parts)]
        return cls(
            np.concatenate([part.xy for part in parts]),
            offsets_of(np.concatenate([part.stroke_sizes for part in parts])),
            offsets_of(np.concatenate([part.stroke_counts for part in parts])),
            {name: np.concatenate([part.field(name) for part in parts]) for name in fields},
            {name: np.concatenate([part.channel(name) for part in parts]) for name in channels},
            np.concatenate(images) if images else None,
        )

    def __len__(self) -> int:
        return len(self.sample_offsets) - 1

    def field(self, name: str) -> TextArray:
        return self.fields[name] if name in self.fields else np.full(len(self), "", dtype=object)

    def encoded(self, name: str) -> tuple[list[str], IntArray]:
        """A field's distinct values, sorted, and each sample's place among them."""
        if name not in self._encodings:
            self._encodings[name] = encode(self.field(name))
        return self._encodings[name]

    @cached_property
    def _encodings(self) -> dict[str, tuple[list[str], IntArray]]:
        return {}

    def channel(self, name: str) -> FloatArray:
        return self.channels[name] if name in self.channels else np.full(len(self.xy), np.nan)

    @property
    def metadata(self) -> list[str]:
        return [name for name in self.fields if name not in IDENTITY]

    @cached_property
    def synthetic(self) -> str:
        """Whether it is "all" or "partly" synthetic: the demo stays marked when converted."""
        marked = self.fields.get("planted_style", ())
        return "" if not any(marked) else "all" if all(marked) else "partly"

    @property
    def is_cut(self) -> bool:
        """Whether it holds characters that were cut from words."""
        return self.fields.keys() >= CUT_FIELDS and self.images is None

    @cached_property
    def held_back(self) -> BoolArray:
        """Characters cut from words that count only once an edit has brought them in."""
        if not self.is_cut:
            return np.zeros(len(self), bool)
        return np.isin(self.field("cut"), ("doubtful", "corrected"))

    @property
    def stroke_sizes(self) -> IntArray:
        """Points in each stroke."""
        return self.stroke_offsets[1:] - self.stroke_offsets[:-1]

    @property
    def stroke_counts(self) -> IntArray:
        """Strokes in each sample."""
        return self.sample_offsets[1:] - self.sample_offsets[:-1]

    @cached_property
    def point_offsets(self) -> IntArray:
        """(samples + 1,), into the points."""
        return self.stroke_offsets[self.sample_offsets]

    @cached_property
    def characters(self) -> dict[str, IntArray]:
        """Each label's samples, in `alphabetical` order. Unlabelled ink is under ""."""
        labels, codes = self.encoded("label")
        groups = dict(zip(labels, members(codes), strict=False))
        return {label: groups[label] for label in alphabetical(labels)}

    @cached_property
    def writer_codes(self) -> IntArray:
        """A number for each sample's writer, or -1 where none is known."""
        names, codes = self.encoded("writer")
        return codes - ("" in names)

    @cached_property
    def digest(self) -> str:
        """A hash of everything in the collection."""
        fields = {name: values.tolist() for name, values in self.fields.items() if any(values)}
        digest = hashlib.sha256(json.dumps([fields, list(self.channels)], sort_keys=True).encode())
        for array in (self.xy, self.stroke_offsets, self.sample_offsets, *self.channels.values()):
            digest.update(np.ascontiguousarray(array).data)
        for image in () if self.images is None else self.images:
            digest.update(hashlib.sha256(image).digest())
        return digest.hexdigest()

    def counts(self) -> dict[str, int]:
        return {
            "samples": len(self),
            "labels": sum(map(bool, self.encoded("label")[0])),
            "writers": sum(map(bool, self.encoded("writer")[0])),
            "strokes": len(self.stroke_offsets) - 1,
            "points": len(self.xy),
        }

    def centred(self, size: float) -> FloatArray:
        """The points, with each sample's box centred on 0 and its longer side `size` long."""
        firsts, sizes = self.point_offsets[:-1], np.diff(self.point_offsets)
        low, high = np.minimum.reduceat(self.xy, firsts), np.maximum.reduceat(self.xy, firsts)
        extent = (high - low).max(axis=1, keepdims=True)
        scale = np.repeat(size / np.where(extent > 1e-300, extent, 1), sizes, axis=0)
        return (self.xy - np.repeat((low + high) / 2, sizes, axis=0)) * scale

    def stroke_numbers(self) -> IntArray:
        """For each point, its stroke's number within the sample, from 0."""
        within = ranges(np.zeros(len(self), np.int64), self.stroke_counts)
        return np.repeat(within, self.stroke_sizes)

    def strokes(self, sample: int) -> list[FloatArray]:
        first, last = self.sample_offsets[sample : sample + 2]
        return [self.xy[a:b] for a, b in pairwise(self.stroke_offsets[first : last + 1])]

    def content(self, sample: int) -> tuple[object, ...]:
        """Equal for two samples with the same label, writer and ink."""
        drawn = [stroke.tobytes() for stroke in self.strokes(sample)]
        image = None if self.images is None else self.images[sample]
        return self.fields["label"][sample], self.fields["writer"][sample], drawn, image

    def take(self, samples: IntArray) -> "Ink":
        first = self.sample_offsets[samples]
        counts = self.sample_offsets[samples + 1] - first
        strokes = ranges(first, counts)
        starts = self.stroke_offsets[strokes]
        sizes = self.stroke_offsets[strokes + 1] - starts
        points = ranges(starts, sizes)
        return Ink(
            self.xy.take(points, axis=0),
            offsets_of(sizes),
            offsets_of(counts),
            {name: values[samples] for name, values in self.fields.items()},
            {name: values[points] for name, values in self.channels.items()},
            None if self.images is None else self.images[samples],
        )

    def sliced(self, start: int, stop: int) -> "Ink":
        """As `take` of a range, without copying the points."""
        if not start and stop >= len(self):
            return self
        strokes = self.sample_offsets[start : stop + 1]
        offsets = self.stroke_offsets[strokes[0] : strokes[-1] + 1]
        points = slice(offsets[0], offsets[-1])
        return Ink(
            self.xy[points],
            offsets - offsets[0],
            strokes - strokes[0],
            {name: values[start:stop] for name, values in self.fields.items()},
            {name: values[points] for name, values in self.channels.items()},
            None if self.images is None else self.images[start:stop],
        )

    def with_fields(self, **fields: TextArray) -> "Ink":
        ink, known = replace(self, fields={**self.fields, **fields}), self._encodings.copy()
        ink._encodings.update({name: known[name] for name in known.keys() - fields.keys()})
        return ink

    def flipped(self) -> "Ink":
        """Upside down. Adding zero keeps -0.0 out of hashes and exports."""
        if self.images is not None:
            raise InkatlasError("Only pen ink can be flipped, and these are images.")
        return replace(self, xy=self.xy * (1, -1) + 0.0)
