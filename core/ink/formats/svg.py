"""The lines of an SVG drawing as one sample. Filled outlines are shapes, not a pen's path."""

import io
import math
import re
from itertools import pairwise
from typing import Any

import numpy as np

from core import limits
from core.arrays import FloatArray
from core.errors import BadFileError
from core.ink.collection import Ink
from core.ink.files import Files
from core.ink.formats import markup
from core.ink.formats.markup import Element
from core.ink.formats.samples import assembled, check_size
from core.ink.formats.svg_lines import MARK, Run, taken_out

_NOT_DRAWN = ("image", "text", "rect", "marker", "mask", "clipPath", "pattern", "foreignObject")
_NOT_PATH = re.compile(r"(?:[^-+.,0-9\sMZLHVCSQTAE]|(?<![0-9.])E)\w{0,20}", re.IGNORECASE)
_NUMBER = re.compile(r"[0-9]+\.?[0-9]*|\.[0-9]+|[Zz]")
_ELEMENT = 20  # numbers that take as long to read as one element
_STEPS = 16  # along a curve that bends much
_DOT = 4  # a filled circle up to this many pen widths across is a dot
_EMPTY = (
    "the drawing holds no lines, only filled outlines, pictures or text, which do not show the "
    "path of a pen. Give it as a PNG image instead."
)


def recognises(head: str) -> bool:
    return markup.root_name(head) == "svg"


@np.errstate(all="ignore")
def read(data: bytes, name: str, files: Files) -> Ink:
    import svgelements

    check_size(data)
    drawing, runs = _prepared(markup.parse(data))
    try:
        parsed = svgelements.SVG.parse(io.BytesIO(drawing), reify=False, on_error="raise")
        shapes = [each for each in parsed.elements() if isinstance(each, svgelements.Shape)]
        points, sizes = _strokes([shape for shape in shapes if _is_visible(shape.values)], runs)
    except Exception as error:  # the library has no error type of its own
        raise BadFileError("a path, transform or style in the drawing is not valid SVG.") from error
    return assembled(points, sizes, [len(sizes)], [{}], name, if_empty=_EMPTY)


def _prepared(root: Element) -> tuple[bytes, dict[str, Run]]:
    """The drawing in its own coordinates, without what is no line, and safe to expand."""
    from lxml import etree

    box = root.attrib.pop("viewBox", "").replace(",", " ").split()
    root.attrib.update(zip(("width", "height"), box[2:], strict=False))  # for percentages
    etree.strip_elements(root, *(f"{{*}}{tag}" for tag in _NOT_DRAWN))
    for symbol in list(root.iter("{*}symbol")):  # drawn only where it is used
        symbol.addprevious(definitions := symbol.makeelement("defs"))
        definitions.append(symbol)
    runs = taken_out(root)
    for shape in root.iter("{*}path", "{*}polyline", "{*}polygon"):
        # The library would stop at such a word, and keep the line up to there.
        shape.set("d", shape.get("d", "").removeprefix("none"))
        if odd := _NOT_PATH.search(shape.get("d") + shape.get("points", "")):
            raise markup.error(shape, f'"{odd[0]}" is neither a number nor a path command.')
    named = {element.get("id"): element for element in root.iter() if element.get("id")}
    if _size(root, named, runs, {}) > limits.SVG_NUMBERS:
        raise BadFileError(f"drawn in full, it has more than {limits.SVG_NUMBERS:,} numbers.")
    return etree.tostring(root), runs


def _size(
    element: Element,
    named: dict[str, Element],
    runs: dict[str, Run],
    sizes: dict[Element, int],
    depth: int = 0,
) -> int:
    """The numbers in an element once each `use` is replaced by what it names."""
    if depth > limits.XML_NESTING:
        raise markup.error(element, markup.CIRCULAR)
    if element not in sizes:
        inner = list(element)
        if markup.tag(element) == "use":
            links = [value[1:] for key, value in element.items() if key.endswith("href")]
            inner += [named[link] for link in links if link in named]
        own = _ELEMENT + sum(_NUMBER.subn("", value)[1] for value in element.values())
        if run := runs.get(element.get(MARK)):
            own += run.points.size + _ELEMENT * (len(run.sizes) - 1)
        sizes[element] = own + sum(_size(each, named, runs, sizes, depth + 1) for each in inner)
    return sizes[element]


def _is_visible(values: dict[str, Any]) -> bool:
    clear = any(re.fullmatch(r"0*\.?0+", str(values.get(k))) for k in ("opacity", "stroke-opacity"))
    return not clear and values.get("visibility") not in ("hidden", "collapse")


def _strokes(shapes: list[Any], runs: dict[str, Run]) -> tuple[FloatArray, list[int]]:
    """All points, and how many each stroke has. Where nothing has a pen, open paths count."""
    import svgelements

    pens = [shape.implicit_stroke_width or 1 for shape in shapes if _has_pen(shape)]
    widest = max(pens, default=1)
    parts, sizes = [np.empty((0, 2))], []
    for shape in shapes:
        segments, m = shape.segments(transformed=False), shape.transform
        closed = any(isinstance(segment, svgelements.Close) for segment in segments)
        unstyled = not pens and (shape.fill is None or shape.fill.value is None or not closed)
        if isinstance(shape, svgelements.Circle | svgelements.Ellipse) and not _has_pen(shape):
            if 2 * shape.implicit_rx <= _DOT * widest:
                parts.append(np.array([tuple(shape.implicit_center)]))
                sizes.append(1)
        elif _has_pen(shape) or unstyled:
            # signature_pad draws each curve of a stroke as a path, to give each its own width.
            piece = len(segments) == 2 and isinstance(segments[1], svgelements.CubicBezier)
            run = runs.get(shape.values.get(MARK))
            for line in [run.points] if run else _lines(segments):
                points = np.array(line, np.float64) @ [[m.a, m.b], [m.c, m.d]] + (m.e, m.f)
                if piece and sizes and (parts[-1][-1] == points[0]).all():
                    points = points[1:]
                    sizes[-1] += len(points)
                else:
                    sizes += run.sizes.tolist() if run else [len(points)]
                parts.append(points)
    return np.concatenate(parts), sizes


def _has_pen(shape: Any) -> bool:
    return shape.stroke is not None and shape.stroke.value is not None


def _lines(segments: list[Any]) -> list[list[tuple[float, float]]]:
    """The points of each subpath. A lone move is a dot, unless it leads to where the pen is."""
    import svgelements

    lines: list[list[tuple[float, float]]] = []
    for segment in segments:
        end = (segment.end.x, segment.end.y)
        if isinstance(segment, svgelements.Move):
            if not lines or lines[-1] != [end]:
                lines.append([end])
        elif isinstance(segment, svgelements.Linear):
            lines[-1].append(end)
        else:
            lines[-1] += [*((p.x, p.y) for p in map(segment.point, _places(segment))), end]
    previous = [None, *(line[-1] for line in lines)]
    return [line for line, last in zip(lines, previous, strict=False) if line != [last]]


def _places(curve: Any) -> list[float]:
    """Where to cut a curve: the straighter it is, the fewer the cuts."""
    points = [complex(p.x, p.y) for p in map(curve.point, (0, 1 / 3, 2 / 3, 1))]
    length = sum(abs(b - a) for a, b in pairwise(points))
    bend = max(abs(points[i] - 2 * points[i + 1] + points[i + 2]) for i in (0, 1))
    steps = min(_STEPS, math.ceil(2 * _STEPS * math.sqrt(bend / length))) if length else 1
    return [i / steps for i in range(1, steps)]
