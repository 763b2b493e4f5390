"""UJI Pen Characters version 2: a WORD line, a NUMSTROKES line, then a POINTS line a stroke."""

import re
from collections.abc import Iterator

import numpy as np

from core.arrays import FloatArray
from core.errors import BadFileError
from core.ink.collection import Ink
from core.ink.files import Files, decode

_START = re.compile(r"^[ \t]*+WORD\s++\S++\s++\S++\s++NUMSTROKES\b", re.MULTILINE | re.IGNORECASE)
_SESSION = re.compile(r"(?P<split>trn|tst)_(?P<writer>(?P<site>[^_]+)_W\d+)-(?P<repetition>\d+)")
_LINES = {
    "WORD": re.compile(r"WORD\s+(\S+)\s+(\S+)", re.IGNORECASE),
    "NUMSTROKES": re.compile(r"NUMSTROKES\s+([1-9][0-9]{0,8})", re.IGNORECASE),
    "POINTS": re.compile(r"POINTS\s+([1-9][0-9]{0,8})\s*#(.*)", re.IGNORECASE),
}
_SHAPES = {"WORD": "label session", "NUMSTROKES": "count", "POINTS": "count # x y x y ..."}

Line = tuple[int, str]


def recognises(head: str) -> bool:
    return _START.search(head) is not None


def read(data: bytes, name: str, files: Files) -> Ink:
    numbered = enumerate((line.strip() for line in decode(data).split("\n")), 1)
    content = [line for line in numbered if line[1] and not line[1].startswith("//")]
    lines = iter(content)

    def following() -> Line:
        return next(lines, (content[-1][0] + 1, ""))

    samples = []
    fields: dict[str, list[str]] = {key: [] for key in ("sample", "label", *_SESSION.groupindex)}
    for line in lines:
        label, session = _expect("WORD", line)
        (count,) = _expect("NUMSTROKES", following())
        samples.append([_stroke(following()) for _ in range(int(count))])
        for key, value in _describe(label, session):
            fields[key].append(value)
    return Ink.from_strokes(samples, **{k: values for k, values in fields.items() if any(values)})


def _describe(label: str, session: str) -> Iterator[tuple[str, str]]:
    yield from (("sample", f"{session}:{label}"), ("label", label))
    match = _SESSION.fullmatch(session)
    other = dict.fromkeys(_SESSION.groupindex, "") | {"writer": session.rsplit("-", 1)[0]}
    yield from (match.groupdict() if match else other).items()


def _expect(keyword: str, line: Line) -> tuple[str, ...]:
    number, text = line
    if match := _LINES[keyword].fullmatch(text):
        return match.groups()
    found = f'"{text[:40]}"' if text else "the end of the file"
    raise BadFileError(f"expected `{keyword} {_SHAPES[keyword]}` but found {found}.", number)


def _stroke(line: Line) -> FloatArray:
    count, listed = _expect("POINTS", line)
    try:
        values = np.array(listed.split(), dtype=np.float64)
    except ValueError:
        values = np.array([np.nan])
    if not np.isfinite(values).all():
        raise BadFileError("a coordinate is not a number.", line[0])
    if len(values) != 2 * int(count):
        cause = f"{count} points need {2 * int(count)} numbers, but there are {len(values)}."
        raise BadFileError(cause, line[0])
    return values.reshape(-1, 2) + 0.0
