"""UNIPEN 1.0 with includes and point ranges, and its dialects UJI v1 and pendigits.

Each `.SEGMENT` is a sample. A file with pen strokes and no segment is one unlabelled sample.
"""

import posixpath
import re
from dataclasses import dataclass, field
from functools import cache, lru_cache
from importlib import import_module
from itertools import chain
from pathlib import PurePosixPath
from types import ModuleType
from typing import TYPE_CHECKING

import numpy as np

from core import limits
from core.arrays import FloatArray, IntArray, offsets_of, ranges, texts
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


# Its line, its text, the component that its numbers count from, and the first one after it.
_Segment = tuple[int, str, int, int]
_Range = tuple[int, int, int, int]


@dataclass
class _Document:
    """A file with its includes read in place."""

    name: str
    files: Files
    blocks: list[tuple[FloatArray, list[str]]] = field(default_factory=list)  # with their `.COORD`
    starts: list[IntArray] = field(default_factory=list)  # of each block's components
    down: list[IntArray] = field(default_factory=list)
    points: int = 0
    components: int = 0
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
        done = passed = 0  # Components are taken over in bulk, when something forces it.
        for line, before, keyword, value in scan.keywords:
            self.components += before - passed
            passed = before
            if keyword == ".SEGMENT":
                self.segments.append((line, value, self.base, self.components))
                continue
            if keyword in (".INCLUDE", ".COORD") and before > done:
                self._add_components(scan, done, before)
                done = before
            if keyword == ".INCLUDE":
                self._include(value.partition("\n")[0].strip(' "'), name, line, depth + 1)
            else:
                self._declare(keyword, value, contributor)
        self.components += len(scan.down) - passed
        if len(scan.down) > done:
            self._add_components(scan, done, len(scan.down))

    def _declare(self, keyword: str, value: str, contributor: str) -> None:
        first_line = value.partition("\n")[0].strip()
        if keyword == ".COORD":
            self.coordinates = value.upper().split()
        elif keyword == ".START_SET":
            self.base = self.components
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
        if self.facts_from[-1] < self.components:
            self.facts.append(self.facts[-1].copy())
            self.facts_from.append(self.components)
        self.facts[-1][name] = value

    def _add_components(self, scan: "Scan", first: int, last: int) -> None:
        points = scan.points[scan.offsets[first] : scan.offsets[last]]
        declared = self.coordinates or ["X", "Y", *"?" * (points.shape[1] - 2)]
        if len(declared) != points.shape[1] or not {"X", "Y"} <= set(declared):
            raise BadFileError(
                f"`.COORD {' '.join(declared)}` has to name X, Y and each other number of a "
                f"point, but the points have {points.shape[1]} numbers."
            )
        self.blocks.append((points, declared))
        self.starts.append(scan.offsets[first:last] + (self.points - scan.offsets[first]))
        self.down.append(scan.down[first:last])
        self.points += len(points)
        _check_points(self.points)

    def _include(self, wanted: str, parent: str, line: int, depth: int) -> None:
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
                self.files.included[name] = _kernels().scan(self.files.read(name))
        except BadFileError as error:
            raise BadFileError(f"it includes {name}, {error}", line) from error
        contributor = re.search(r"(?:^|/)include/([^/]+)/", name)
        self.add(self.files.included[name], name, contributor[1] if contributor else "", depth)

    def runs(self, delineations: list[str]) -> tuple[IntArray, IntArray]:
        """(component, first point, size) of each pen-down run, and how many each segment has."""
        try:
            listed = list(map(_ranges, delineations))
        except ValueError as error:
            line = self.segments[delineations.index(error.args[0])][0]
            raise BadFileError(
                f'"{error.args[1][:40]}" is not a range of strokes.', line
            ) from error
        sizes = np.fromiter(map(len, listed), np.int64)
        flat = np.fromiter(chain.from_iterable(chain.from_iterable(listed)), np.int64)
        runs, counts, bad = _kernels().cut(
            flat.reshape(-1, 4),
            sizes,
            np.array([segment[2] for segment in self.segments]),
            np.concatenate([*self.starts, [self.points]]),
            np.concatenate(self.down) if self.down else np.empty(0, np.int64),
            limits.POINTS_PER_FILE // 10,
        )
        if bad >= 0:
            bounds = offsets_of(sizes)
            at = int(np.searchsorted(bounds, bad, side="right")) - 1
            part = delineations[at].split(",")[bad - bounds[at]]
            cause = f"the segment covers {part}, but the file has no such strokes or points."
            if self.missing:
                cause = (
                    f"the strokes are in {self.missing[-1]}, which was not given. "
                    "Give the folder or ZIP that holds both files."
                )
            raise BadFileError(cause, self.segments[at][0])
        _check_points(len(runs) * 10)
        return runs, counts

    def columns(self) -> tuple[FloatArray, list[str]]:
        """All the points, and what their columns are."""
        if len(self.blocks) == 1:
            return self.blocks[0]
        names = [name for name in "XYTP" if any(name in declared for _, declared in self.blocks)]
        points, at = np.full((self.points, len(names)), np.nan), 0
        for block, declared in self.blocks:
            for name in set(names) & set(declared):
                points[at : at + len(block), names.index(name)] = block[:, declared.index(name)]
            at += len(block)
        return points, names


def recognises(head: str) -> bool:
    return _KEYWORD.search(head) is not None


def read(data: bytes, name: str, files: Files) -> Ink:
    document = _Document(name, files)
    document.add(_kernels().scan(data), name, "", depth=0)
    segments = document.segments = document.segments or [(1, "FILE", 0, 0)]
    ends = [segment[3] for segment in segments[1:]] + [document.components]
    delineations, labels = zip(*map(_parse_segment, segments, ends), strict=True)
    runs, counts = document.runs(list(delineations))
    if not len(runs):
        raise BadFileError("it is a UNIPEN file, but it holds no pen strokes.")
    _check_points(runs[:, 2].sum())
    points, names = document.columns()
    axes = names.index("X"), names.index("Y"), 1.0 if document.y_down else -1.0
    xy, stroke_offsets, sample_offsets = _kernels().gather(points, runs, counts, *axes)

    inked = counts.nonzero()[0]  # A ligature drawn in the air has no ink.
    fields = {
        "sample": texts([f"{name}:{i}" for i in inked.tolist()]),
        "label": texts(labels)[inked],
    }
    known = np.array(document.facts_from).searchsorted(runs[sample_offsets[:-1], 0], "right") - 1
    for key in {"writer": ""} | document.facts[-1]:
        fields[key] = texts([facts.get(key, "") for facts in document.facts])[known]

    channels: dict[str, FloatArray] = {}
    for channel, column, unit in (("t", "T", 1000), ("pressure", "P", 1)):
        if column in names:
            values = points[ranges(runs[:, 1], runs[:, 2]), names.index(column)] / unit
            channels |= {} if np.isnan(values).all() else {channel: values}
    return Ink(xy, stroke_offsets, sample_offsets, fields, channels)


@cache
def _kernels() -> ModuleType:
    """Imported late, since numba takes a while to load."""
    return import_module("core.ink.formats.unipen_scan")


def _parse_segment(segment: _Segment, end: int) -> tuple[str, str]:
    """Its delineation and label. Without a delineation, it runs up to the next segment."""
    line, text, base, following = segment
    match = _SEGMENT.fullmatch(text)
    if match is None:
        cause = 'expected `.SEGMENT level strokes quality "label"`'
        raise BadFileError(f'{cause} but found "{text[:40]}".', line)
    delineation, label = match.groups("")
    if "\ufffd" in label:
        raise BadFileError("the label is not UTF-8. Save the file as UTF-8.", line)
    if delineation in "?":
        delineation = f"{following - base}-{end - 1 - base}" if end > following else ""
    return delineation, re.sub(r'\\(["\\/])', r"\1", label) if "\\" in label else label


@lru_cache(maxsize=2**14)
def _ranges(delineation: str) -> list[_Range]:
    """As `unipen_scan.cut` takes them. The same few recur in file after file."""
    found = []
    for part in delineation.split(",") if delineation else ():
        if (match := _RANGE.fullmatch(part)) is None:
            raise ValueError(delineation, part)
        first, first_point, last, last_point = match.groups()
        if last is None:
            last, last_point = first, first_point
        found.append((int(first), int(first_point or 0), int(last), int(last_point or -1)))
    return found


def _locate(wanted: str, parent: str, files: Files) -> str | None:
    """Look beside the including file, in an `include` folder above it, then in any folder above."""
    wanted = posixpath.normpath(wanted)
    for folder in _search_path(parent.rpartition("/")[0]):
        name = posixpath.normpath(folder + wanted) if wanted[0] in "./" else folder + wanted
        if name in files.loaders:
            return name
    # Uploads lose their folders.
    name = posixpath.basename(wanted)
    return name if name in files.loaders and name != parent else None


@lru_cache(maxsize=256)
def _search_path(folder: str) -> list[str]:
    parts = folder.split("/") if folder else []
    above = ["".join(f"{part}/" for part in parts[:n]) for n in range(len(parts), -1, -1)]
    return [above[0], *(f"{each}include/" for each in above), *above[1:]]


def _check_points(count: int) -> None:
    if count > limits.POINTS_PER_FILE:
        raise BadFileError(f"it has over {limits.POINTS_PER_FILE:,} points. Give it in parts.")
