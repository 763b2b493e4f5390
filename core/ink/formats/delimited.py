"""The ink table as CSV or TSV, the way spreadsheets and scripts save it."""

import csv
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from core import arrow
from core.arrays import IntArray
from core.errors import BadFileError
from core.ink.collection import Ink
from core.ink.files import Files, decode
from core.ink.formats import table

_SEPARATORS = ",;\t| "
_REQUIRED = {"x", "y"}
_HEAD_LINES = 100


def recognises(head: str) -> bool:
    return find_header(head, _REQUIRED) is not None


def read(data: bytes, name: str, files: Files) -> Ink:
    text = decode(data)
    found = find_header(text[: 2**16], _REQUIRED)
    assert found is not None
    skipped, separator, headers = found
    names = table.check_header(headers)
    body = text.split("\n", skipped)[skipped:]
    cells, lines = _parse("".join(body).encode() + b"\n", separator, names, skipped)

    # Rows of empty cells are left by spreadsheets, repeated headers by joining files.
    x = pc.ascii_trim_whitespace(cells["x"])
    spare = arrow.to_numpy(pc.is_in(x, arrow.strings(["", "x", "X"])))
    if spare.any():
        others = cells.filter(arrow.numbers(spare.view(np.uint8)).cast(pa.bool_()))
        fits = [
            pc.is_in(pc.utf8_trim_whitespace(column), arrow.strings(["", name, header.strip()]))
            for column, name, header in zip(others.columns, names, headers, strict=True)
        ]
        keep = ~spare
        keep[spare] = ~arrow.to_numpy(reduce(pc.and_, fits))
        cells, lines = cells.take(arrow.numbers(np.flatnonzero(keep))), lines[keep]
    if len(cells) > 1 and _ends_in_total(cells):
        cells = cells.slice(0, len(cells) - 1)
    return table.to_ink(table.Rows(cells, lines, "line", decimal_comma=separator == ";"), name)


def _ends_in_total(cells: pa.Table) -> bool:
    before, last = (cell.as_py().strip().lower() for cell in cells.column(0)[-2:])
    return last.rstrip(":") in ("total", "totals", "sum", "grand total") and last != before


def find_header(head: str, required: set[str]) -> tuple[int, str, list[str]] | None:
    """The header's line number, separator and cells. A title may stand above it."""
    lines = head.replace("\0", "").split("\n", _HEAD_LINES)[:_HEAD_LINES]
    for separator in _SEPARATORS:
        for number, line in enumerate(lines, 1):
            cells = next(csv.reader([line], delimiter=separator), [])
            names = {table.column_name(cell) for cell in cells}
            # Any sentence splits at spaces, so there the line has to open the file.
            if required <= names and (separator != " " or number == 1):
                return number, separator, cells
    return None


def _parse(
    body: bytes, separator: str, names: list[str], skipped: int
) -> tuple[pa.Table, IntArray]:
    """Every cell as text, and each row's line number."""
    blank: list[int] = []
    misfits: list[pyarrow.csv.InvalidRow] = []

    def on_misfit(row: pyarrow.csv.InvalidRow) -> str:
        if row.text.strip(f'{separator} \t"\x1a'):
            misfits.append(row)
            return "error"
        blank.append(row.number - 1)
        return "skip"

    try:
        cells = pyarrow.csv.read_csv(
            pa.BufferReader(body),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=2**24),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=on_misfit,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid as error:
        if not misfits:
            raise BadFileError("a quotation mark is opened and never closed.") from error
        row = misfits[0]
        cause = f"the header has {len(names)} cells but this row has {row.actual_columns}."
        raise BadFileError(f"{cause} Fix or delete the row.", skipped + row.number) from error
    lines: IntArray = np.delete(np.arange(len(cells) + len(blank)), blank) + skipped + 1
    if b'"' in body and body.count(b"\n") > len(cells) + len(blank):
        lines = _past_line_breaks(cells, lines, separator)
    return cells, lines


def _past_line_breaks(cells: pa.Table, lines: IntArray, separator: str) -> IntArray:
    """Line numbers past quoted line breaks. A cell that holds whole rows is an error."""
    breaks, swallowed = np.zeros(len(cells), np.int64), np.zeros(len(cells), bool)
    for column in cells.columns:
        found = arrow.to_numpy(pc.count_substring(column, "\n"))
        separators = arrow.to_numpy(pc.count_substring(column, separator))
        swallowed |= (found > 0) & (separators >= cells.num_columns - 1)
        breaks += found
    lines = lines + np.cumsum(breaks) - breaks
    if swallowed.any():
        cause = "a quotation mark opens here and takes in the rows below. Close or delete it."
        raise BadFileError(cause, lines[swallowed.argmax()])
    return lines
