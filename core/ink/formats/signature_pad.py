"""What signature_pad's `toData()` gives, in any version, and its jQuery namesake. One sample."""

import re
from typing import Any

import numpy as np

from core.arrays import FloatArray
from core.errors import BadFileError
from core.ink.collection import Ink
from core.ink.files import Files, parse_json
from core.ink.formats.samples import Sample, check_size, gather, stroke

_START = re.compile(r'\s*+\[\s*+(?:\[[\s\[\],]*+\{|\{[^{]*?"(?:points"\s*:\s*\[\s*[{\]]|lx"))')
_DESCRIBED = re.compile(r'"(label|writer|sample|id)"\s*:', re.IGNORECASE)  # so it is a table


def recognises(head: str) -> bool:
    return _START.match(head) is not None and not _DESCRIBED.search(head)


def read(data: bytes, name: str, files: Files) -> Ink:
    check_size(data)
    groups = parse_json(data)
    try:
        strokes = _joined(groups) if "lx" in groups[0] else [_points(each) for each in groups]
    except (TypeError, ValueError, LookupError, AttributeError, OverflowError) as error:
        cause = "expected signature_pad's strokes, whose points each have numbers `x` and `y`."
        raise BadFileError(cause) from error
    return gather([Sample(strokes)], name)


def _points(group: Any) -> FloatArray:
    """Version 2 has a list of points for a stroke, and later ones an object with `points`."""
    if isinstance(group, dict):
        erases = group.get("compositeOperation") == "destination-out"
        group = [] if erases else group["points"]
    rows = [(p["x"], p["y"], p.get("time"), p.get("pressure")) for p in group]
    return np.array(rows, np.float64).reshape(len(rows), 4) / (1, 1, 1000, 1)


def _joined(steps: Any) -> list[FloatArray]:
    """The jQuery plugin has a move and a line for each step of the pen."""
    strokes: list[list[tuple[float, float]]] = []
    for step in steps:
        start, end = ((float(step[f"{way}x"]), float(step[f"{way}y"])) for way in "ml")
        if not strokes or strokes[-1][-1] != start:
            strokes.append([start])
        strokes[-1].append(end)
    return [stroke(*np.array(points).T) for points in strokes]
