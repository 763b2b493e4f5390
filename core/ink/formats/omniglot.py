"""Omniglot strokes: one drawing a file, as START, lines of `x,y,milliseconds`, and BREAKs."""

import re

import numpy as np

from core.errors import BadFileError
from core.ink.collection import Ink
from core.ink.files import Files, decode
from core.ink.formats.samples import Sample, check_size, gather

_START = re.compile(r"\s*+START\s++(?:BREAK\s++)*+[-+\d.e]++ *+, *+[-+\d.e]++ *+,", re.IGNORECASE)
_PATH = re.compile(r"([^/]+)/character(\d+)/\d+_(\d+)\.txt$")


def recognises(head: str) -> bool:
    return _START.match(head) is not None


def read(data: bytes, name: str, files: Files) -> Ink:
    """The path gives label and writer. Each alphabet had its own drawers, and y points up."""
    check_size(data)
    strokes: list[list[tuple[float, ...]]] = [[]]
    for number, line in enumerate(map(str.strip, decode(data).upper().split("\n")), 1):
        if line in ("START", "BREAK"):
            strokes.append([])
        elif line:
            try:
                x, y, t = map(float, line.split(","))
            except ValueError as error:
                raise BadFileError("expected `x,y,time` or BREAK.", number) from error
            strokes[-1].append((x, -y, t / 1000, np.nan))
    match = _PATH.search(f"{files.noted.get('folder') or files.name}/{name}")
    named = {"label": f"{match[1]}-{match[2]}", "writer": f"{match[1]}_{match[3]}"} if match else {}
    return gather([Sample([np.array(stroke) for stroke in strokes], named)], name)
