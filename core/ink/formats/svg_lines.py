"""The paths of an SVG drawing that are only straight lines, taken out to be parsed at once.

The library takes 15 times as long over a point. It is left one short path for each run of them,
for which it works out the style and the transform.
"""

import secrets
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from core.arrays import FloatArray, IntArray
from core.ink.formats.markup import Element
from core.ink.formats.numerals import all_finite, numbers_in

MARK = f"run-{secrets.token_hex(8)}"  # the attribute that numbers a run, which no file has

_PLAIN = b"0123456789+-.eE,L \t\r\n"
_APART = bytes.maketrans(b",L", b"  ")


@dataclass(frozen=True)
class Run:
    points: FloatArray
    sizes: IntArray  # of its lines


def taken_out(root: Element) -> dict[str, Run]:
    """By the `MARK` of the element that is left in the run's place."""
    shapes = list(root.iter("{*}path", "{*}polyline"))
    values, offsets = numbers_in([*map(_listed, shapes)], _APART)
    sizes, odd = np.divmod(np.diff(offsets), 2)
    straight = ((sizes > 0) & (odd == 0) & all_finite(values, offsets)).tolist()
    # An id matters only to what can refer to it.
    referring = next(root.iter("{*}use", "{*}style"), None) is not None
    passed_over = {"d", "points"} if referring else {"d", "points", "id"}
    starts: list[int] = []
    looks: object = None
    for i, shape in enumerate(shapes):
        before, looks = looks, straight[i] and _looks(shape, passed_over)
        if not looks or looks != before or shape.getprevious() is not shapes[i - 1]:
            starts.append(i)
    runs = {}
    for a, b in pairwise([*starts, len(shapes)]):
        if straight[a]:
            runs[str(a)] = Run(values[offsets[a] : offsets[b]].reshape(-1, 2), sizes[a:b])
            shapes[a].attrib.update({MARK: str(a), "d": "M0 0 1 1", "points": "0 0 1 1"})
            for other in shapes[a + 1 : b]:
                other.getparent().remove(other)
    return runs


def _listed(shape: Element) -> str:
    """Its coordinates, or nothing if it holds more than one line from place to place."""
    if shape.tag.endswith("path"):
        before, _, text = shape.get("d", "").partition("M")
    else:
        before, text = "", shape.get("points", "")
    return "" if len(shape) or before.strip() or text.encode().translate(None, _PLAIN) else text


def _looks(shape: Element, passed_over: set[str]) -> list[object]:
    return [shape.tag, *[each for each in shape.items() if each[0] not in passed_over]]
