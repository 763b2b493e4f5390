"""SVC recordings: a count of rows, then `x y time pen azimuth altitude pressure`, with y up.

The last three may be missing. PaHaW's files have y before x, and nothing in them says so.
"""

import re

from core.ink.collection import Ink
from core.ink.files import Files, decode
from core.ink.formats import delimited, table
from core.ink.formats.columns import layout_of
from core.ink.orientation import runs_down, turned

_NUMBER = r"-?\d[\d.,]{0,30}"
_ROW = rf"[ \t]*(?:{_NUMBER}[ \t]+){{3}}[01](?:[.,]0+)?((?:[ \t]+{_NUMBER})*)[ \t]*(?:\n|\Z)"
_START = re.compile(rf"\s{{0,999}}(\d{{1,9}}[ \t]*\n(?:[ \t]*\n)*)?(?={_ROW})")
_ROLES = {"x": "1", "y": "2", "t": "3", "down": "4"}
_PAHAW = re.compile(r"(^|/)\d{5}(__\d_\d|_w\.cz\.fnusa\.[^/]*)\.svc")


def recognises(head: str) -> bool:
    """Without the count, it takes all seven columns to tell."""
    start = _START.match(head)
    return start is not None and len(start[2].split()) in ((0, 3, 4) if start[1] else (3,))


def read(data: bytes, name: str, files: Files) -> Ink:
    start = _START.match(decode(data[: delimited.HEAD], errors="replace"))
    assert start is not None
    numbers = [str(i + 1) for i in range(4 + len(start[2].split()))]
    roles = _ROLES | ({"pressure": "7"} if "7" in numbers else {})
    chosen = {role: at for role, at in table.chosen_columns(files).items() if at in numbers}
    roles = {role: at for role, at in roles.items() if at not in chosen.values()} | chosen
    layout = layout_of([""] * len(numbers), roles)
    header = delimited.Header(start[0].count("\n"), " ", numbers)
    ink = delimited.read_below(header, layout, data, name)
    if chosen.keys().isdisjoint("xy") and (_PAHAW.search(name) or runs_down(ink)):
        return turned(ink, "left")
    return ink.flipped()
