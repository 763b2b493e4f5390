"""Ink in PowerPoint and Word: InkML parts, each drawn into a frame on a slide or by a paragraph."""

import posixpath
import re
from collections.abc import Hashable, Iterator

import numpy as np

from core.arrays import FloatArray
from core.errors import BadFileError
from core.ink.collection import Ink
from core.ink.files import Files
from core.ink.formats import inkml, markup
from core.ink.formats.inkml_contexts import number
from core.ink.formats.markup import Element
from core.ink.formats.package import MAGIC, Package
from core.ink.formats.samples import Sample, gather

_HEAD = re.compile(r"(?:ppt|word)/(?:_rels|slide|ink|media|theme|document|presentation)")
_INK = re.compile(r"(?:ppt|word)/ink/[^/]+\.xml")
_CANVAS = re.compile(r"ppt/slides/slide([0-9]{1,9})\.xml|word/document[0-9]?\.xml")
_EMU = 360  # Office's unit of length, in the hundredth of a millimetre that its ink uses
_EMPTY = "the document holds no pen strokes. Pictures and typed text in it are not read."

Strokes = list[FloatArray]


def recognises(head: str) -> bool:
    return head.startswith(MAGIC) and _HEAD.search(head) is not None


def holds(package: Package) -> bool:
    return any(name.startswith(("ppt/", "word/")) for name in package.names)


@np.errstate(all="ignore")
def read(data: bytes, name: str, files: Files) -> Ink:
    package = Package(data)
    parts = {part: _strokes(package, part) for part in package.names if _INK.fullmatch(part)}
    parts = {part: strokes for part, strokes in parts.items() if strokes}
    canvases = [match for part in package.names if (match := _CANVAS.fullmatch(part))]
    samples = []
    for canvas in sorted(canvases, key=lambda match: int(match[1] or 0)):
        for framed in _take_framed(package, canvas[0], parts):
            if len(framed) == 1 and not _is_turned(framed[0][1]):
                strokes = framed[0][0]
            else:
                strokes = [stroke for each in framed for stroke in _placed(*each)]
            slide = {"page": str(int(canvas[1]))} if canvas[1] else {}
            samples.append(Sample(strokes, {"document": name} | slide))
    samples += [Sample(strokes, {"document": name}) for strokes in parts.values()]
    return gather(samples, name, _EMPTY)


def _strokes(package: Package, part: str) -> Strokes:
    with package.naming(part):
        found = inkml.samples(markup.parse(package.read(part)))
    return [stroke for sample in found for stroke in sample.strokes if len(stroke)]


def _take_framed(
    package: Package, canvas: str, parts: dict[str, Strokes]
) -> Iterator[list[tuple[Strokes, Element]]]:
    """Take out the parts on a canvas, with their frames: a list for each origin that they share."""
    folder, file = posixpath.split(canvas)
    links = f"{folder}/_rels/{file}.rels"
    targets = {
        link.get("Id"): posixpath.normpath(posixpath.join("/", folder, link.get("Target", "")))[1:]
        for link in (package.xml(links) if links in package.names else ())
    }
    if parts.keys().isdisjoint(targets.values()):
        return
    together: dict[Hashable, list[tuple[Strokes, Element]]] = {}
    breaks = 0
    for element in package.xml(canvas).iter("{*}contentPart", "{*}lastRenderedPageBreak"):
        breaks += markup.tag(element) != "contentPart"
        link = next((value for key, value in element.items() if key.endswith("}id")), "")
        if (part := targets.get(link, "")) in parts:
            together.setdefault(_origin(element, breaks), []).append((parts.pop(part), element))
    yield from together.values()


def _origin(frame: Element, breaks: int) -> Hashable:
    """What a frame is measured from. Only Word itself knows where a paragraph falls on the page."""
    drawing = next(frame.iterancestors("{*}anchor", "{*}inline"), None)
    position = None if drawing is None else drawing.find("{*}positionV")
    if position is None:
        return drawing
    if (base := position.get("relativeFrom")) in ("paragraph", "line"):
        return next(frame.iterancestors("{*}p"), None)
    return base, breaks


def _transforms(frame: Element) -> Iterator[Element]:
    """The frame's own, then those of the groups around it."""
    groups = (group.find("{*}grpSpPr/{*}xfrm") for group in frame.iterancestors())
    return (each for each in (frame.find("{*}xfrm"), *groups) if each is not None)


def _is_turned(frame: Element) -> bool:
    return any(number(each, "rot") or -1 in _flips(each) for each in _transforms(frame))


def _placed(strokes: Strokes, frame: Element) -> Strokes:
    """The strokes fitted into their frame, in hundredths of a millimetre."""
    points = np.concatenate(strokes)
    xy = points[:, :2] * _EMU
    for transform in _transforms(frame):
        low, extent = xy.min(axis=0), np.ptp(xy, axis=0)
        if transform.getparent() is not frame:
            low, extent = _pair(transform, "chOff", "x", "y"), _pair(transform, "chExt", "cx", "cy")
        size = _pair(transform, "ext", "cx", "cy")
        scale = np.divide(size, extent, out=np.ones(2), where=(extent > 0) & (size > 0))
        angle = np.radians(number(transform, "rot") / 60_000)
        turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
        xy = ((xy - low - extent / 2) * scale * _flips(transform)) @ turn
        xy += _pair(transform, "off", "x", "y") + size / 2
    for anchor in frame.iterancestors("{*}anchor"):
        xy += [_offset(anchor.find(f"{{*}}position{axis}/{{*}}posOffset")) for axis in "HV"]
    points[:, :2] = xy / _EMU
    return np.split(points, np.cumsum([len(stroke) for stroke in strokes[:-1]], dtype=int))


def _pair(transform: Element, name: str, *attributes: str) -> FloatArray:
    element = transform.find(f"{{*}}{name}")
    return np.array([0.0 if element is None else number(element, each) for each in attributes])


def _flips(transform: Element) -> list[int]:
    return [-1 if transform.get(flip) in ("1", "true") else 1 for flip in ("flipH", "flipV")]


def _offset(element: Element) -> float:
    try:
        return 0 if element is None else float(element.text or 0)
    except ValueError as error:
        raise BadFileError("the position of some ink is not a number.") from error
