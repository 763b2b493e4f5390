"""reMarkable version 6: one page (.rm), or a notebook of them (.rmdoc). Each page is a sample."""

import json
import re
import struct
from contextlib import suppress

import numpy as np

from core.arrays import FloatArray
from core.errors import BadFileError
from core.ink.collection import Ink
from core.ink.files import Files
from core.ink.formats.package import MAGIC, Package
from core.ink.formats.remarkable_blocks import DAMAGE, Id, Stream, blocks, fields, integer
from core.ink.formats.samples import Sample, check_size, gather, page, stroke

_START = "reMarkable .lines file, version="
_HEADER = f"{_START}6".ljust(43).encode()
_NODE, _LINE, _TEXT = 2, 5, 7
_NOT_WRITING = {5, 18, 23, 6, 8}  # highlighters, the shader and erasers
_POINTS = {
    1: (np.dtype([("x", "<f4"), ("y", "<f4"), ("", "V12"), ("pressure", "<f4")]), 1),
    2: (np.dtype([("x", "<f4"), ("y", "<f4"), ("", "V5"), ("pressure", "u1")]), 255),
}
_FIRST_LINE, _LINE_HEIGHT = 146, 70  # of typed text, in pixels
_LETTERS = 200_000  # typed on one page, with those since deleted
_BELOW_TEXT = (2**48 - 1, 0)


def recognises(head: str) -> bool:
    return head.startswith(_START)


def holds(package: Package) -> bool:
    return any(name.endswith(".rm") for name in package.names)


@np.errstate(all="ignore")
def read(data: bytes, name: str, files: Files) -> Ink:
    if not data.startswith(MAGIC.encode()):
        return gather([Sample(_strokes(data))], name)
    package, samples = Package(data), []
    for number, part in _pages(package):
        with package.naming(part):
            samples.append(page(_strokes(package.read(part)), name, number))
    return gather(samples, name)


def _pages(package: Package) -> list[tuple[int, str]]:
    """Page numbers and parts. A notebook lists its pages, those without ink too."""
    parts = {re.sub(r".*/", "", n)[:-3]: n for n in package.names if n.endswith(".rm")}
    with suppress(StopIteration, RecursionError, *DAMAGE):
        about = json.loads(package.read(next(n for n in package.names if n.endswith(".content"))))
        sheets = sorted(about.get("cPages", {}).get("pages", []), key=lambda s: s["idx"]["value"])
        listed = dict.fromkeys([s["id"] for s in sheets if "deleted" not in s] or about["pages"])
        return [(number, parts[each]) for number, each in enumerate(listed, 1) if each in parts]
    return list(enumerate(parts.values(), 1))


def _strokes(data: bytes) -> list[FloatArray]:
    check_size(data)
    if not data.startswith(_HEADER):
        raise BadFileError(
            "only version 6 of reMarkable's pages is read. Open and change the page on an "
            "up-to-date tablet, which saves it anew."
        )
    lines: dict[Id, tuple[Id, FloatArray | None]] = {}
    anchors: dict[Id, tuple[Id, float]] = {}
    typed = b""
    try:
        for kind, version, content in blocks(data[len(_HEADER) :]):
            if kind == _LINE:
                item = fields(content, 6)
                lines[item[2]] = item[1], _line(item[6], version) if 6 in item else None
            elif kind == _NODE and 10 in (node := fields(content, 10)):
                (x,) = struct.unpack("<f", fields(node[10], 2)[2])
                anchors[node[1]] = fields(node[7], 2)[2], x
            elif kind == _TEXT:
                typed = content
        paragraphs = _paragraphs(fields(typed, 2)[2]) if typed and anchors else {}
        drawn = [lines[made] for made in sorted(lines)]
    except DAMAGE as error:
        raise BadFileError("the reMarkable page is damaged or cut short.") from error
    for group, points in drawn:
        if points is not None and group in anchors:
            letter, x = anchors[group]
            points[:, :2] += x, _FIRST_LINE + _LINE_HEIGHT * paragraphs.get(letter, 0)
    return [points for _, points in drawn if points is not None]


def _line(value: bytes, version: int) -> FloatArray | None:
    line = fields(value[1:], 5)
    if integer(line[1]) in _NOT_WRITING:
        return None
    layout, firmest = _POINTS[version]
    points = np.frombuffer(line[5], layout)
    return stroke(points["x"], points["y"], pressure=points["pressure"] / firmest)


def _paragraphs(text: bytes) -> dict[Id, int]:
    """The paragraph of each typed letter. Ink beside typed text is measured from one of them."""
    stream = Stream(fields(fields(text, 1)[1], 1)[1])
    items = [fields(stream.field()[1], 6) for _ in range(stream.count())]
    following: dict[Id, Id | None] = {}
    breaks, total = set(), 0
    for item in sorted(items, key=lambda item: item[2]):
        (first, author), before, letters = item[2], item[3], ""
        if 6 in item:
            size = (value := Stream(item[6])).count()
            letters = value.take(size + 1)[1:].decode()
        count = integer(item[5]) or len(letters) or 1
        if (total := total + count) > _LETTERS:
            raise ValueError("too much text")
        breaks |= {(first + i, author) for i, letter in enumerate(letters) if letter == "\n"}
        for made in ((first + i, author) for i in range(count)):
            following[made], following[before], before = following.get(before), made, made
    found, paragraph, letter = {}, 0, following.get((0, 0))
    while letter is not None and letter not in found:
        paragraph += letter in breaks
        found[letter], letter = paragraph, following.get(letter)
    return found | {_BELOW_TEXT: paragraph + 1}
