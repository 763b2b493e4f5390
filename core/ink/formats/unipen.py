"""UNIPEN 1.0 with includes and point ranges, and its dialects UJI v1 and pendigits.

Each `.SEGMENT` is a sample. A file with pen strokes and no segment is one unlabelled sample.
"""

import posixpath
import re
from bisect import bisect_right
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from core import limits
from core.arrays import FloatArray, offsets_of, ranges, texts
from core.errors import BadFileError
from core.ink.collection import Ink
from core.ink.files import Files

if TYPE_CHECKING:
    from core.ink.formats.unipen_scan import Scan

_KEYWORD = re.compile(
    r"^\.(VERSION|INCLUDE|SEGMENT|PEN_DOWN|COORD|HIERARCHY|LEXICON|DATA_SOURCE|WRITER_ID)\s",
    re.MULTILINE,
)
_SEGMENT = re.compile(r'\S+(?:\s+([^\s"]+))?(?:\s+[^\s"]+)?(?:\s+"(.*)")?', re.DOTALL)
_RANGE = re.compile(r"([0-9]{1,9})(?::([0-9]{1,9}))?(?:-([0-9]{1,9})(?::([0-9]{1,9}))?)?")
_PENDIGITS = re.compile(r"\d\s+(\d+)\s+\d+")
_METADATA = {
    ".AGE": "age",
    ".SEX": "sex",
    ".HAND": "hand",
    ".COUNTRY": "country",
    ".STYLE": "writing",
}


class _Segment(NamedTuple):
    line: int
    text: str
    base: int  # the component that its numbers count from
    following: int  # the first component after it in the file


@dataclass
class _Document:
    """A file with its includes read in place."""

    name: str
    files: Files
    points: list[FloatArray] = field(default_factory=list)  # (x, y, t, pressure) a point
    offsets: list[int] = field(default_factory=lambda: [0])  # of the components
    down: list[bool] = field(default_factory=list)
    segments: list[_Segment] = field(default_factory=list)
    facts: list[dict[str, str]] = field(default_factory=lambda: [{}])
    facts_from: list[int] = field(default_factory=lambda: [0])  # the component where each starts
    missing: list[str] = field(default_factory=list)
    coordinates: list[str] | None = None
    source: str = ""
    base: int = 0
    includes: int = 0
    y_down: bool = False
    pendigits: bool = False

    def add(self, scan: "Scan", name: str, contributor: str, depth: int) -> None:
        done = 0
        for line, before, text in scan.keywords:
            if before > done:
                self._add_components(scan, done, before)
                done = before
            keyword, *rest = text.split(None, 1)
            value = rest[0].strip() if rest else ""
            if keyword == ".SEGMENT":
                self.segments.append(_Segment(line, value, self.base, len(self.down)))
            elif keyword == ".INCLUDE":
                self._include(value.partition("\n")[0].strip(' "'), name, line, depth + 1)
            else:
                self._declare(keyword, value, contributor)
        if len(scan.down) > done:
            self._add_components(scan, done, len(scan.down))

    def _declare(self, keyword: str, value: str, contributor: str) -> None:
        first_line = value.partition("\n")[0].strip()
        if keyword == ".COORD":
            self.coordinates = value.upper().split()
        elif keyword == ".START_SET":
            self.base = len(self.down)
        elif keyword == ".DATA_SOURCE":
            self.source = first_line
        elif keyword == ".HIERARCHY":
            self.pendigits = value == "DIGIT"
        elif keyword == ".WRITER_ID":
            # An id is unique only within a contributor.
            within = contributor or self.source
            self._set("writer", f"{within}/{first_line}" if within else first_line)
        elif keyword in _METADATA:
            self._set(_METADATA[keyword], "" if first_line == "?" else first_line)
        elif keyword == ".COMMENT" and value.startswith(("Class #", "Class [")) and not self.y_down:
            self.y_down = True
            self._set("writer", PurePosixPath(self.name).name)
        elif keyword == ".COMMENT" and self.pendigits and (match := _PENDIGITS.fullmatch(value)):
            self._set("writer", f"{PurePosixPath(self.name).name}/{match[1]}")

    def _set(self, name: str, value: str) -> None:
        self.facts.append(self.facts[-1] | {name: value})
        self.facts_from.append(len(self.down))

    def _add_components(self, scan: "Scan", first: int, last: int) -> None:
        end = scan.starts[last] if last < len(scan.starts) else len(scan.points)
        points = scan.points[scan.starts[first] : end]
        declared = self.coordinates or ["X", "Y", *"?" * (points.shape[1] - 2)]
        if len(declared) != points.shape[1] or not {"X", "Y"} <= set(declared):
            raise BadFileError(
                f"`.COORD {' '.join(declared)}` has to name X, Y and each other number of a "
                f"point, but the points have {points.shape[1]} numbers."
            )
        block = np.full((len(points), 4), np.nan)
        for column, coordinate in enumerate("XYTP"):
            if coordinate in declared:
                block[:, column] = points[:, declared.index(coordinate)]
        shift = self.offsets[-1] - scan.starts[first]
        self.offsets += [*(scan.starts[first + 1 : last] + shift).tolist(), int(end + shift)]
        self.down += scan.down[first:last]
        self.points.append(block)
        _check_points(self.offsets[-1])

    def _include(self, wanted: str, parent: str, line: int, depth: int) -> None:
        from core.ink.formats.unipen_scan import scan

        self.includes += 1
        if depth > limits.NESTING or self.includes > limits.INCLUDES:
            raise BadFileError(
                f"includes are nested over {limits.NESTING} deep or number over "
                f"{limits.INCLUDES:,}. Does a file include itself?",
                line,
            )
        name = _locate(wanted.replace("\\", "/"), parent, self.files)
        if name is None:
            self.missing.append(wanted)
            return
        try:
            if self.files.included.setdefault(name, None) is None:
                self.files.included[name] = scan(self.files.read(name))
        except BadFileError as error:
            raise BadFileError(f"it includes {name}, {error}", line) from error
        contributor = re.search(r"(?:^|/)include/([^/]+)/", name)
        self.add(self.files.included[name], name, contributor[1] if contributor else "", depth)

    def strokes(self, segment: _Segment, delineation: str) -> list[tuple[int, int]]:
        """The first point and the size of each pen-down run that a segment covers."""
        found = []
        for part in delineation.split(","):
            match = _RANGE.fullmatch(part)
            if match is None:
                raise BadFileError(f'"{part[:40]}" is not a range of strokes.', segment.line)
            first, first_point, last, last_point = match.groups()
            if last is None:
                last, last_point = first, first_point
            a, b = segment.base + int(first), segment.base + int(last)
            if not a <= b < len(self.down):
                raise self._out_of_range(segment, part)
            start = self.offsets[a] + int(first_point or 0)
            end = self.offsets[b] + int(last_point) + 1 if last_point else self.offsets[b + 1]
            if start >= min(end, self.offsets[a + 1]) or end > self.offsets[b + 1]:
                raise self._out_of_range(segment, part)
            for component in range(a, b + 1):
                if self.down[component]:
                    head = max(start, self.offsets[component])
                    found.append((head, min(end, self.offsets[component + 1]) - head))
        return found

    def _out_of_range(self, segment: _Segment, part: str) -> BadFileError:
        cause = f"the segment covers {part}, but the file has no such strokes or points."
        if self.missing:
            cause = (
                f"the strokes are in {self.missing[-1]}, which was not given. "
                "Give the folder or ZIP that holds both files."
            )
        return BadFileError(cause, segment.line)


def recognises(head: str) -> bool:
    return _KEYWORD.search(head) is not None


def read(data: bytes, name: str, files: Files) -> Ink:
    from core.ink.formats.unipen_scan import scan

    document = _Document(name, files)
    document.add(scan(data), name, "", depth=0)
    segments = document.segments or [_Segment(1, "FILE", 0, 0)]
    ends = [segment.following for segment in segments[1:]] + [len(document.down)]
    strokes: list[tuple[int, int]] = []
    counts, rows = [], []
    for number, (segment, end) in enumerate(zip(segments, ends, strict=True)):
        delineation, label = _parse_segment(segment, end)
        found = document.strokes(segment, delineation) if delineation else []
        if found:  # A ligature drawn in the air has no ink.
            strokes += found
            _check_points(len(strokes) * 10)
            counts.append(len(found))
            component = bisect_right(document.offsets, found[0][0]) - 1
            facts = document.facts[bisect_right(document.facts_from, component) - 1]
            rows.append((f"{name}:{number}", label, facts))
    if not rows:
        raise BadFileError("it is a UNIPEN file, but it holds no pen strokes.")

    starts, sizes = np.array(strokes).T
    _check_points(sizes.sum())
    points = np.concatenate(document.points).take(ranges(starts, sizes), axis=0)
    names, labels, known = zip(*rows, strict=True)
    fields = {"sample": texts(names), "label": texts(labels)} | {
        key: texts(facts.get(key, "") for facts in known)
        for key in {"writer": ""} | document.facts[-1]
    }
    channels = {"t": points[:, 2] / 1000, "pressure": points[:, 3].copy()}
    return Ink(
        points[:, :2] * (1, 1 if document.y_down else -1) + 0.0,
        offsets_of(sizes),
        offsets_of(counts),
        fields,
        {key: values for key, values in channels.items() if not np.isnan(values).all()},
    )


def _parse_segment(segment: _Segment, end: int) -> tuple[str, str]:
    """Its delineation and label. Without a delineation, it runs up to the next segment."""
    match = _SEGMENT.fullmatch(segment.text)
    if match is None:
        cause = 'expected `.SEGMENT level strokes quality "label"`'
        raise BadFileError(f'{cause} but found "{segment.text[:40]}".', segment.line)
    delineation, label = match[1], match[2] or ""
    if "\ufffd" in label:
        raise BadFileError("the label is not UTF-8. Save the file as UTF-8.", segment.line)
    if delineation in (None, "?"):
        first, last = segment.following - segment.base, end - 1 - segment.base
        delineation = f"{first}-{last}" if last >= first else ""
    return delineation, re.sub(r'\\(["\\/])', r"\1", label) if "\\" in label else label


def _locate(wanted: str, parent: str, files: Files) -> str | None:
    """Look beside the including file, in an `include` folder above it, then in any folder above."""
    for folder in _search_path(posixpath.dirname(parent)):
        name = posixpath.normpath(folder + wanted)
        if name in files.loaders:
            return name
    # Uploads lose their folders.
    name = posixpath.basename(wanted)
    return name if name in files.loaders and name != parent else None


@lru_cache(maxsize=64)
def _search_path(folder: str) -> list[str]:
    above = [f"{each}/" for each in (folder or ".", *PurePosixPath(folder).parents)]
    return [above[0], *(f"{each}include/" for each in above), *above[1:]]


def _check_points(count: int) -> None:
    if count > limits.POINTS_PER_FILE:
        raise BadFileError(f"it has over {limits.POINTS_PER_FILE:,} points. Give it in parts.")
