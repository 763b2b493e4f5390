"""What signature_pad's `toData()` gives, in any version, and its jQuery namesake. One sample."""

import re
from itertools import chain
from typing import Any

import numpy as np

from core.arrays import FloatArray
from core.errors import BadFileError
from core.ink.collection import Ink
from core.ink.files import Files, decode, parse_json
from core.ink.formats.samples import Sample, assembled, check_size, gather, stroke

_START = re.compile(r'\s*+\[\s*+(?:\[[\s\[\],]*+\{|\{[^{]*?"(?:points"\s*:\s*\[\s*[{\]]|lx"))')
_DESCRIBED = re.compile(r'"(?:label|writer|sample|id)"\s*:')  # so it is a table
_CHANNELS = {"t": ("time", 1000), "pressure": ("pressure", 1)}


def recognises(head: str) -> bool:
    return _START.match(head) is not None and not _DESCRIBED.search(head.lower())


def read(data: bytes, name: str, files: Files) -> Ink:
    check_size(data)
    groups, text = parse_json(data), decode(data)
    try:
        if "lx" in groups[0]:
            return gather([Sample(_joined(groups))], name)
        strokes = [*map(_points, groups)]
        points = [*chain.from_iterable(strokes)]
        xy = np.column_stack([_column(points, key) for key in "xy"])
        channels = {
            channel: _column(points, key) / scale
            for channel, (key, scale) in _CHANNELS.items()
            if f'"{key}"' in text
        }
        if np.isnan(xy).any():
            raise ValueError("a point lacks a coordinate")
    except (TypeError, ValueError, LookupError, AttributeError, OverflowError) as error:
        cause = "expected signature_pad's strokes, whose points each have numbers `x` and `y`."
        raise BadFileError(cause) from error
    return assembled(xy, [*map(len, strokes)], [len(strokes)], [{}], name, channels)


def _points(group: Any) -> Any:
    """Version 2 has a list of points for a stroke, and later ones an object with `points`."""
    if isinstance(group, dict):
        return [] if group.get("compositeOperation") == "destination-out" else group["points"]
    return group


def _column(points: list[dict[str, Any]], key: str) -> FloatArray:
    return np.fromiter([point.get(key) for point in points], np.float64, len(points))


def _joined(steps: Any) -> list[FloatArray]:
    """The jQuery plugin has a move and a line for each step of the pen."""
    strokes: list[list[tuple[float, float]]] = []
    for step in steps:
        start, end = ((float(step[f"{way}x"]), float(step[f"{way}y"])) for way in "ml")
        if not strokes or strokes[-1][-1] != start:
            strokes.append([start])
        strokes[-1].append(end)
    return [stroke(*np.array(points).T) for points in strokes]
