"""UJI Pen Characters version 2: a WORD line, a NUMSTROKES line, then a POINTS line a stroke."""

import re
from functools import partial
from typing import Any

import numpy as np

from core.arrays import FloatArray, IntArray
from core.errors import BadFileError
from core.ink.collection import Ink
from core.ink.files import Files, decode
from core.ink.formats.numerals import all_finite, numbers_in
from core.ink.formats.samples import NO_STROKES, assembled

_START = re.compile(r"^[ \t]*+WORD\s++\S++\s++\S++\s++NUMSTROKES\b", re.MULTILINE | re.IGNORECASE)
_SESSION = re.compile(r"(?P<split>trn|tst)_(?P<writer>(?P<site>[^_]+)_W\d+)-(?P<repetition>\d+)")
_LINES = {
    "WORD": re.compile(r"WORD\s+(\S+)\s+(\S+)", re.IGNORECASE),
    "NUMSTROKES": re.compile(r"NUMSTROKES\s+([1-9][0-9]{0,8})", re.IGNORECASE),
    "POINTS": re.compile(r"POINTS\s+([1-9][0-9]{0,8})\s*#\s*(.*)", re.IGNORECASE),
}
_SHAPES = {"WORD": "label session", "NUMSTROKES": "count", "POINTS": "count # x y x y ..."}

Line = tuple[int, str]


def recognises(head: str) -> bool:
    return _START.search(head) is not None


def read(data: bytes, name: str, files: Files) -> Ink:
    numbered = enumerate((line.strip() for line in decode(data).split("\n")), 1)
    content = [line for line in numbered if line[1] and not line[1].startswith("//")]
    lines = iter(content)

    following = partial(next, lines, (content[-1][0] + 1 if content else 1, ""))

    words, counts, strokes = [], [], []
    for line in lines:
        words.append(_expect("WORD", line))
        counts.append(int(_expect("NUMSTROKES", following())[0]))
        for _ in range(counts[-1]):
            strokes.append((*_expect("POINTS", line := following()), line[0]))
    if not words:
        raise BadFileError(NO_STROKES)
    sessions = {session: _described(session) for session in {session for _, session in words}}
    described = [{"sample": f"{s}:{label}", "label": label, **sessions[s]} for label, s in words]
    return assembled(*_points(strokes), counts, described, name)


def _described(session: str) -> dict[str, str]:
    match = _SESSION.fullmatch(session)
    return match.groupdict() if match else {"writer": session.rsplit("-", 1)[0]}


def _expect(keyword: str, line: Line) -> tuple[str, ...]:
    number, text = line
    if match := _LINES[keyword].fullmatch(text):
        return match.groups()
    found = f'"{text[:40]}"' if text else "the end of the file"
    raise BadFileError(f"expected `{keyword} {_SHAPES[keyword]}` but found {found}.", number)


def _points(strokes: list[tuple[Any, ...]]) -> tuple[FloatArray, IntArray]:
    """From each stroke's count, numbers and line: all points, and how many each stroke has."""
    counts, listed, lines = zip(*strokes, strict=True)
    values, offsets = numbers_in(listed)
    sizes, found = np.array([*map(int, counts)]), np.diff(offsets)
    if not (finite := all_finite(values, offsets)).all():
        raise BadFileError("a coordinate is not a number.", lines[finite.argmin()])
    for i in np.flatnonzero(found != 2 * sizes):
        cause = f"{sizes[i]} points need {2 * sizes[i]} numbers, but there are {found[i]}."
        raise BadFileError(cause, lines[i])
    return values.reshape(-1, 2), sizes
