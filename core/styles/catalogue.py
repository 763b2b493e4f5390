"""Named styles as a few example shapes each, and their file. It names no sample or writer."""

import hashlib
import json
from base64 import b64decode, b64encode
from dataclasses import dataclass
from typing import Any

import numpy as np

from core import limits
from core.errors import InkatlasError
from core.ink.collection import Ink

_FORMAT, _VERSION = "inkatlas-catalogue", 1


@dataclass(frozen=True)
class Entry:
    label: str
    name: str
    note: str
    radius: float  # A sample fits if an example lies within this distance.
    examples: Ink


@dataclass(frozen=True)
class Catalogue:
    name: str
    by: str  # "writing" or "looks"
    entries: list[Entry]

    @property
    def id(self) -> str:
        return hashlib.sha256(self.to_json()).hexdigest()[:16]

    def to_json(self) -> bytes:
        styles = [
            vars(entry)
            | {"examples": [_example(entry.examples, i) for i in range(len(entry.examples))]}
            for entry in self.entries
        ]
        header = {"format": _FORMAT, "version": _VERSION, "name": self.name, "by": self.by}
        return json.dumps(header | {"styles": styles}, separators=(",", ":")).encode()

    @classmethod
    def from_json(cls, data: bytes) -> "Catalogue":
        if len(data) > limits.CATALOGUE_BYTES:
            raise InkatlasError(
                f"A catalogue may hold {limits.CATALOGUE_BYTES // 2**20} MB at most."
            )
        try:
            content = json.loads(data)
            if content["format"] != _FORMAT or content["by"] not in ("writing", "looks"):
                raise ValueError("wrong format")
            if content["version"] > _VERSION:
                raise InkatlasError("The catalogue is from a newer release. Upgrade Inkatlas.")
            entries = [_entry(style, content["by"]) for style in content["styles"]]
            return cls(_text(content["name"]), content["by"], [entries[0], *entries[1:]])
        except (ValueError, LookupError, TypeError, RecursionError, OverflowError) as error:
            raise InkatlasError("This is not an Inkatlas catalogue, or it is damaged.") from error


def entries_for(entries: list[Entry], label: str) -> list[Entry]:
    """Unlabelled ink is matched against every character."""
    return [entry for entry in entries if entry.label == label or not label]


def _example(ink: Ink, sample: int) -> str | list[list[list[int]]]:
    """A crop as a small PNG, or strokes as whole numbers from the sample's corner."""
    if ink.images is not None:
        from core.ink.images import thumbnail

        return b64encode(thumbnail(ink.images[sample])).decode()
    return [stroke.astype(np.int64).tolist() for stroke in ink.strokes(sample)]


def _text(value: Any) -> str:
    if not isinstance(value, str):
        raise TypeError("not text")
    return value.encode().decode()


def _entry(style: dict[str, Any], by: str) -> Entry:
    examples = style["examples"]
    if isinstance(examples[0], str) and by == "looks":
        from core.ink.images import check_image

        ink = Ink.from_images([check_image(b64decode(each, validate=True)) for each in examples])
    else:
        ink = Ink.from_strokes([[np.array(s, np.float64) for s in each] for each in examples])
        if not (ink.stroke_counts.all() and np.abs(ink.xy).max() <= limits.COORDINATE):
            raise ValueError("not ink")
    words = (_text(style[key]) for key in ("label", "name", "note"))
    return Entry(*words, float(style["radius"]), ink)  # type: ignore[call-arg, arg-type]
