"""The ink table as CSV or TSV, the way spreadsheets, scripts and tablets save it."""

import csv
import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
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
from core.ink.formats.cells import Rows
from core.ink.formats.columns import PER_SECOND, Layout, column_name, names_axes

HEAD = 2**16

_SEPARATORS = ",;\t| "
_HEAD_LINES = 100
_LARGE = 2**25  # bytes, past which it pays to hold each id once
_NUMBER = re.compile(r"\s*[-+−]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?\s*")
_LENGTH = re.compile(r"[mcµu]?m|px|pixels?|pt|in|inch(es)?|dots?|lines|units?|-")
_TOTALS = ("total", "totals", "sum", "grand total")


@dataclass(frozen=True)
class Header:
    line: int  # after which the rows start
    separator: str
    cells: list[str]


def recognises(head: str) -> bool:
    return _ink_header(head, {}) is not None


def read(data: bytes, name: str, files: Files, unit: str = "line") -> Ink:
    head = decode(data[:HEAD], errors="replace")
    header = _ink_header(head, table.chosen_columns(files))
    if header is None:
        raise BadFileError("it holds no table with columns `x` and `y`.")
    layout = table.layout_for(header.cells, files)
    below = "".join(head.split("\n", header.line + 1)[header.line : header.line + 1])
    cells = (cell.strip(' "()[]').lower() for cell in below.split(header.separator))
    units = dict(zip(layout.names, cells, strict=False))
    if all(_LENGTH.fullmatch(units.get(axis, "")) for axis in "xy"):  # a row of units
        stated = PER_SECOND.get(units.get(layout.likely.get("t", "t"), ""))
        header = replace(header, line=header.line + 1)
        layout = replace(layout, per_second=layout.per_second or stated)
    return read_below(header, layout, data, name, unit)


def read_below(header: Header, layout: Layout, data: bytes, name: str, unit: str = "line") -> Ink:
    """A tidy file is read at once. Any other is read cell by cell, which knows each row's line."""
    with suppress(pa.ArrowInvalid, BadFileError):
        if (cells := _tidy_cells(header, layout, data)) is not None:
            return table.to_ink(Rows(cells, decimal_comma=header.separator == ";"), layout, name)
    body = "".join(decode(data).split("\n", header.line)[header.line :])
    if header.separator == " ":
        body = re.sub(r"(?m)^ | $", "", re.sub(r"[ \t]+", " ", body))
    cells, lines = _parse(body.encode() + b"\n", header, layout.names, unit)
    cells, lines = _without_spare_rows(cells, lines, header, layout.names)
    return table.to_ink(Rows(cells, lines, unit, header.separator == ";"), layout, name)


def find_header(head: str, fits: Callable[[list[str]], bool]) -> Header | None:
    """The first line whose cells fit. A title may stand above it."""
    for separator, lines in _splits(head):
        for number, cells in enumerate(lines, 1):
            # Any sentence splits at spaces, so there the line has to open the file or head numbers.
            below = next(filter(None, lines[number:]), []) if separator == " " else []
            if fits(cells) and (separator != " " or number == 1 or _heads(cells, below)):
                return Header(number, separator, cells)
    return None


def _splits(head: str) -> Iterator[tuple[str, list[list[str]]]]:
    lines = head.replace("\0", "").split("\n", _HEAD_LINES)[:_HEAD_LINES]
    for separator in _SEPARATORS:
        spaced = (" ".join(line.split()) for line in lines) if separator == " " else lines
        yield separator, [next(csv.reader([line], delimiter=separator), []) for line in spaced]


def _heads(cells: Sequence[str], below: Sequence[str]) -> bool:
    return len(cells) == len(below) and _count_numbers(below) >= 2


def _count_numbers(cells: Sequence[str]) -> int:
    return sum(_NUMBER.fullmatch(cell) is not None for cell in cells)


def _ink_header(head: str, chosen: Mapping[str, str]) -> Header | None:
    """The line that names the axes, else the one above the numbers, else numbers for headings."""
    axes = {column_name(chosen[axis]) for axis in "xy" if not chosen.get(axis, "0").isdigit()}
    named = find_header(head, lambda cells: axes <= set(map(column_name, cells))) if axes else None
    if found := named or find_header(head, names_axes):
        return found
    best: tuple[int, Header] | None = None
    for separator, lines in _splits(head):
        filled = [(n, cells) for n, cells in enumerate(lines) if any(map(str.strip, cells))]
        counts = [_count_numbers(cells) for _, cells in filled]
        first = next((i for i, count in enumerate(counts) if count >= 2), None)
        if (
            first is None
            or sum(count >= 2 for count in counts[first:]) < 0.9 * len(counts[first:]) - 1
        ):
            continue
        (line, row), (above, cells) = filled[first], filled[first - 1]
        header = Header(line, separator, [str(i + 1) for i in range(len(row))])
        if first and len(cells) == len(row):
            header = Header(above + 1, separator, cells)
        # Decimal commas split too, but no line then has as many numbers for each of its cells.
        score = sum(count == len(row) for count in counts) + sum(
            len(c) == len(row) for _, c in filled
        )
        if (len(filled) > first + 1 or header.line) and (best is None or score >= best[0]):
            best = score, header
    return best[1] if best else None


def _tidy_cells(header: Header, layout: Layout, data: bytes) -> pa.Table | None:
    """Parsed on all cores, straight from the file's bytes."""
    if not json.detect_encoding(data).startswith("utf-8") or not all(layout.names):
        return None
    start = re.match(rb"(?:\xef\xbb\xbf)?(?:[^\r\n]*(?:\r\n?|\n)){%d}" % header.line, data)
    if start is None or (header.separator == ";" and b"." in data):  # which may mark thousands
        return None
    quoted = data.find(b'"', start.end()) >= 0
    types = dict.fromkeys(layout.names, pa.string()) | dict.fromkeys(layout.numeric, pa.float64())
    if len(data) > _LARGE:
        types |= dict.fromkeys(table.KEYS, pa.dictionary(pa.int32(), pa.string()))
    cells = pyarrow.csv.read_csv(
        pa.BufferReader(pa.py_buffer(data)[start.end() :]),
        pyarrow.csv.ReadOptions(column_names=layout.names),
        pyarrow.csv.ParseOptions(
            delimiter=header.separator, quote_char=quoted and '"', newlines_in_values=quoted
        ),
        pyarrow.csv.ConvertOptions(column_types=types, null_values=[""]),
    )
    if quoted and _newlines(data, start.end()) >= len(cells):
        _line_breaks(cells, np.arange(len(cells)), header.separator)
    return None if _ends_in_total(cells) else cells


def _newlines(data: bytes, start: int) -> int:
    """But for one at the very end. `bytes.count` takes three times as long."""
    text = np.frombuffer(data, np.uint8)[start:-1]
    parts = np.array_split(text, len(text) // 2**19 + 1)
    return sum(int(np.count_nonzero(part == ord("\n"))) for part in parts)


def _without_spare_rows(
    cells: pa.Table, lines: IntArray, header: Header, names: list[str]
) -> tuple[pa.Table, IntArray]:
    """Rows of empty cells are left by spreadsheets, and repeated headers by joining files."""
    heading = header.cells[names.index("x")].strip()
    repeats = [] if heading.isdigit() else ["x", "X", heading]
    spare = arrow.to_numpy(
        pc.is_in(pc.utf8_trim_whitespace(cells["x"]), arrow.strings(["", *repeats]))
    )
    if spare.any():
        others = cells.take(arrow.numbers(np.flatnonzero(spare)))
        fits = [
            pc.is_in(pc.utf8_trim_whitespace(column), arrow.strings(["", name, heading.strip()]))
            for column, name, heading in zip(others.columns, names, header.cells, strict=True)
        ]
        keep = ~spare
        keep[spare] = ~arrow.to_numpy(reduce(pc.and_, fits))
        cells, lines = cells.take(arrow.numbers(np.flatnonzero(keep))), lines[keep]
    return (cells.slice(0, len(cells) - 1), lines[:-1]) if _ends_in_total(cells) else (cells, lines)


def _ends_in_total(cells: pa.Table) -> bool:
    if len(cells) < 2:
        return False
    before, last = (str(cell).strip().lower() for cell in cells.column(0)[-2:])
    if last.rstrip(":") not in _TOTALS or last == before:
        return False
    # A dot may be called "total", but then it has a first stroke and a label.
    row = cells.slice(len(cells) - 1).to_pylist()[0]
    return not (row.get("stroke") == "0" and row.get("label") and row.get("sample"))


def _parse(body: bytes, header: Header, names: list[str], unit: str) -> tuple[pa.Table, IntArray]:
    """Every cell as text, and each row's line number."""
    separator = header.separator
    blank: list[int] = []
    misfits: list[pyarrow.csv.InvalidRow] = []

    def on_misfit(row: pyarrow.csv.InvalidRow) -> str:
        if row.text.strip(f'{separator} \t"\x1a') and not row.text.startswith("# "):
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
        if header.cells[0] == "1":
            cause = f"the first row has {len(names)} cells but this one has {row.actual_columns}."
        raise BadFileError(f"{cause} Fix or delete the row.", header.line + row.number) from error
    lines: IntArray = np.delete(np.arange(len(cells) + len(blank)), blank) + header.line + 1
    if unit == "line" and b'"' in body and body.count(b"\n") > len(cells) + len(blank):
        lines = _line_breaks(cells, lines, separator)
    return cells, lines


def _line_breaks(cells: pa.Table, lines: IntArray, separator: str) -> IntArray:
    """Line numbers past quoted line breaks. A cell that holds rows of points is an error."""
    cell, number = rf"[^\n\x{ord(separator):02x}]*", r" *[-+]?[\d.,]+(e[-+]?\d+)? *"
    parts = [number if name in ("x", "y") else cell for name in cells.column_names]
    last = max(cells.column_names.index(axis) for axis in "xy")
    row = (
        r"\n"
        + rf"\x{ord(separator):02x}".join(parts[: last + 1])
        + rf"(\x{ord(separator):02x}|\r?\n|$)"
    )
    edge = rf"[\r\n\x{ord(separator):02x}]"
    breaks, swallowed = np.zeros(len(cells), np.int64), np.zeros(len(cells), bool)
    for column in cells.columns:
        if not pa.types.is_floating(column.type):
            column = column.cast(pa.string())
            found = arrow.to_numpy(pc.count_substring(column, "\n"))
            if found.any():
                swallowed |= arrow.to_numpy(pc.match_substring_regex(column, row))
                # Two bare marks as labels take in the end of one row and the start of another.
                parted = arrow.to_numpy(pc.count_substring(column, separator))
                bare = arrow.to_numpy(pc.match_substring_regex(column, rf"(?s)^{edge}.*{edge}$"))
                swallowed |= bare & (found > 0) & (parted == found * (cells.num_columns - 1))
                breaks += found
    lines = lines + np.cumsum(breaks) - breaks
    if swallowed.any():
        cause = "a quotation mark opens here and takes in the rows below. Close or delete it."
        cause += ' As a label, write it as """".'
        raise BadFileError(cause, lines[swallowed.argmax()])
    return lines
