"""The ink table in an Excel workbook (.xlsx)."""

import csv
import io
import re
from collections.abc import Iterator
from functools import reduce

from core import limits
from core.arrays import texts
from core.errors import BadFileError
from core.ink.collection import Ink
from core.ink.files import Files, decode
from core.ink.formats import delimited
from core.ink.formats.columns import ColumnsError
from core.ink.formats.package import MAGIC

_MARKS = ("xl/work", "xl/theme", "xl/styles", "xl/_rels", "xl/sharedStrings", "xl/drawings")
_CELL = re.compile(rb"""\br=["']([A-Za-z]{1,3})([0-9]{1,10})["']""")


def recognises(head: str) -> bool:
    return head.startswith(MAGIC) and any(mark in head for mark in _MARKS)


def read(data: bytes, name: str, files: Files) -> Ink:
    """Each sheet that holds an ink table. Where several do, `sheet` says whose a sample is."""
    found: dict[str, Ink] = {}
    unmapped = None
    for title, text in sheets(data):
        if delimited.recognises(decode(text[: delimited.HEAD], errors="replace")):
            try:
                found[title] = delimited.read(text, name, files, unit="row")
            except ColumnsError as error:
                unmapped = unmapped or error
            except BadFileError as error:
                raise BadFileError(f'in the sheet "{title}", {error}') from error
    if not found:
        raise unmapped or BadFileError("no sheet holds a table with columns `x` and `y`.")
    ink = Ink.join(list(found.values()))
    if len(found) == 1:
        return ink
    titles = [title for title, part in found.items() for _ in range(len(part))]
    ids = [
        f"{name}:{i}" if own.startswith(f"{name}:") else own
        for i, own in enumerate(ink.fields["sample"])
    ]
    if len(set(ids)) < len(ids):
        ids = [f"{title}/{own}" for title, own in zip(titles, ids, strict=True)]
    return ink.with_fields(sample=texts(ids), sheet=texts(titles))


def sheets(data: bytes) -> Iterator[tuple[str, bytes]]:
    """Each sheet's title, and its cells as CSV. A formula gives the value that was saved for it."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum

    _check_extent(data)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for sheet in book.sheets_metadata:
            if sheet.typ == SheetTypeEnum.WorkSheet:
                cells = book.get_sheet_by_name(sheet.name, load_merged_cells=False)
                rows = cells.to_python(skip_empty_area=False)
                text = io.StringIO()
                # Excel holds every number as a float, but the label 7 is not "7.0".
                csv.writer(text, lineterminator="\n").writerows(
                    [int(c) if isinstance(c, float) and c.is_integer() else c for c in row]
                    for row in rows
                )
                yield sheet.name, text.getvalue().encode()
    except (CalamineError, OSError, ValueError, OverflowError) as error:
        raise BadFileError(f"the workbook cannot be read ({error}).") from error


def _check_extent(data: bytes) -> None:
    """A sheet is held in memory as a rectangle, so one stray cell far out could fill it."""
    parts = Files.of_zip("", lambda: data)
    for name in parts.loaders:
        if name.lower().endswith(".xml") and "sheet" in name.lower():
            places = _CELL.findall(parts.read(name))
            letters = {column.upper() for column, _ in places}
            width = max(
                (reduce(lambda n, c: 26 * n + c - 64, each, 0) for each in letters), default=0
            )
            height = max(map(int, {row for _, row in places}), default=0)
            if width * height > limits.POINTS_PER_FILE // 2:
                raise BadFileError(
                    f"a sheet spans {height:,} rows and {width:,} columns. Delete the stray cells, "
                    "or save it as CSV."
                )
