"""Xournal++ and Xournal notes, gzipped or zipped. Each page is a sample."""

import numpy as np

from core.arrays import FloatArray, IntArray, ranges
from core.ink.collection import Ink
from core.ink.files import Files
from core.ink.formats import markup
from core.ink.formats.numerals import all_finite, numbers_in
from core.ink.formats.package import MAGIC, Package
from core.ink.formats.samples import assembled, page

_CONTENT = "content.xml"
_DECIMAL = bytes.maketrans(b",", b".")  # Old versions wrote the mark of the user's language.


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
        [each for each in sheet.iter("stroke") if each.get("tool", "pen") == "pen"]
        for sheet in root.iterchildren("page")
    ]
    strokes = [each for sheet in pages for each in sheet]
    values, offsets = numbers_in([*map(markup.points, strokes)], _DECIMAL)
    widths, starts = numbers_in([each.get("width", "") for each in strokes], _DECIMAL)
    sizes, odd = np.divmod(np.diff(offsets), 2)
    if not (sound := (odd == 0) & all_finite(values, offsets) & all_finite(widths, starts)).all():
        raise markup.error(strokes[sound.argmin()], "this stroke is not pairs of numbers.")
    described = [page([], name, i + 1).fields for i in range(len(pages))]
    channels = _pressure(widths, starts, sizes)
    return assembled(values.reshape(-1, 2), sizes, [*map(len, pages)], described, name, channels)


def _pressure(widths: FloatArray, starts: IntArray, sizes: IntArray) -> dict[str, FloatArray]:
    """A stroke's `width` is the pen's own, then one for each step if pressure changed it."""
    pressed = np.diff(starts) >= sizes.clip(2)
    pressed[pressed] = widths[starts[:-1][pressed]] > 0
    if not pressed.any():
        return {}
    first, last, own = starts[:-1][pressed], starts[1:][pressed] - 1, sizes[pressed]
    steps = np.minimum(ranges(first + 1, own), np.repeat(last, own))
    pressure = np.full(sizes.sum(), np.nan)
    pressure[np.repeat(pressed, sizes)] = widths[steps] / np.repeat(widths[first], own)
    return {"pressure": pressure}
