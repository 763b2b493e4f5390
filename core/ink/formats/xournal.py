"""Xournal++ and Xournal notes, gzipped or zipped. Each page is a sample."""

import numpy as np

from core.arrays import FloatArray
from core.ink.collection import Ink
from core.ink.files import Files
from core.ink.formats import markup
from core.ink.formats.package import MAGIC, Package
from core.ink.formats.samples import gather, page, stroke

_CONTENT = "content.xml"


def recognises(head: str) -> bool:
    return markup.root_name(head) in ("xournal", "MrWriter")


def holds(package: Package) -> bool:
    if _CONTENT not in package.names:
        return False
    return recognises(package.read(_CONTENT)[:4096].decode("utf-8-sig", "replace"))


@np.errstate(all="ignore")
def read(data: bytes, name: str, files: Files) -> Ink:
    root = Package(data).xml(_CONTENT) if data.startswith(MAGIC.encode()) else markup.parse(data)
    pages = [
        [_points(each) for each in sheet.iter("stroke") if each.get("tool", "pen") == "pen"]
        for sheet in root.iterchildren("page")
    ]
    return gather((page(strokes, name, i) for i, strokes in enumerate(pages, 1)), name)


def _points(element: markup.Element) -> FloatArray:
    """`width` is the pen's own, then one for each step if pressure changed it."""
    try:
        xy = _numbers(markup.points(element)).reshape(-1, 2)
        widths = _numbers(element.get("width", ""))
    except ValueError as error:
        raise markup.error(element, "this stroke is not pairs of numbers.") from error
    if len(widths) < max(len(xy), 2) or not widths[0] > 0:
        return stroke(*xy.T)
    pressure = np.append(widths[1:], widths[-1])[: len(xy)] / widths[0]
    return stroke(xy[:, 0], xy[:, 1], pressure=pressure)


def _numbers(text: str) -> FloatArray:
    """Old versions wrote the decimal mark of the user's language."""
    return np.array(text.replace(",", ".").split(), np.float64)
