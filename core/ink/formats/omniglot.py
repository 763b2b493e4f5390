"""Omniglot strokes: one drawing a file, as START, lines of `x,y,milliseconds`, and BREAKs."""

import re
from dataclasses import replace

import numpy as np

from core.errors import BadFileError
from core.ink.collection import Ink
from core.ink.files import Files, decode

_START = re.compile(r"\s*START\s*\n\s*[-\d.e]+,[-\d.e]+,", re.IGNORECASE)
_PATH = re.compile(r"([^/]+)/character(\d+)/\d+_(\d+)\.txt$")


def recognises(head: str) -> bool:
    return _START.match(head) is not None


def read(data: bytes, name: str, files: Files) -> Ink:
    """The path gives label and writer. Each alphabet had its own drawers, and y points up."""
    strokes: list[list[tuple[float, float, float]]] = [[]]
    for number, line in enumerate(decode(data).upper().split("\n"), 1):
        if line.strip() in ("START", "BREAK"):
            strokes.append([])
        elif line.strip():
            try:
                x, y, t = map(float, line.split(","))
            except ValueError as error:
                raise BadFileError("expected `x,y,time` or BREAK.", number) from error
            strokes[-1].append((x, 0 - y, t / 1000))
    drawn = [np.array(stroke) for stroke in strokes if stroke]
    match = _PATH.search(f"{files.name}/{name}")
    ink = Ink.from_strokes(
        [[stroke[:, :2] for stroke in drawn]],
        sample=[f"{name}:0"],
        label=[f"{match[1]}-{match[2]}" if match else ""],
        writer=[f"{match[1]}_{match[3]}" if match else ""],
    )
    return replace(ink, channels={"t": np.concatenate(drawn)[:, 2]})
