"""A table's cells as numbers, and as runs of equal text."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core import arrow
from core.arrays import BoolArray, FloatArray, IntArray, TextArray, offsets_of, texts
from core.errors import BadFileError

_NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
_MISSING = r"(?i)^(|na|nan|n/a|#n/a|null|none|-)$"
_THOUSANDS = r"^-?[1-9]\d{0,2}[,.]\d{3}$"
_GROUPED = r"^[-+]?\d{{1,3}}(([{0}]\d{{3}})+)?([{1}]\d+)?$"  # by the first mark, the second decimal
_UNTIDY = r"^$|^[^!-~]|[^!-~]$|\r"  # what `tidy` may change, or make equal to a blank
_CLOCK = r"^\d{1,2}:\d\d:\d\d([.,]\d+)?$"


@dataclass(frozen=True)
class Rows:
    """A table's cells, and where in the file each row stands."""

    cells: pa.Table
    places: IntArray | None = None  # None if they count from 1
    unit: str = "row"  # what `places` counts: "line" or "row"
    decimal_comma: bool = False  # whether "1,234" is known to be less than two

    def place(self, row: int | np.integer) -> int:
        return int(row + 1 if self.places is None else self.places[row])

    def error(self, row: int | np.integer, cause: str) -> BadFileError:
        return BadFileError(cause, self.place(row), self.unit)


@dataclass(frozen=True)
class Column:
    """Text cells as codes into their distinct values, of which the first is ""."""

    values: TextArray
    codes: IntArray

    @classmethod
    def of(cls, cells: pa.ChunkedArray | pa.Array) -> "Column":
        whole = cells.cast(pa.large_string())
        whole = whole.combine_chunks() if isinstance(whole, pa.ChunkedArray) else whole
        encoded = whole.dictionary_encode(null_encoding="encode")
        found = encoded.dictionary.to_pylist()
        if not _has(pa.chunked_array([encoded.dictionary]), _UNTIDY).any() and None not in found:
            return cls(texts(["", *found]), arrow.to_numpy(encoded.indices) + 1)
        found = [tidy(value or "") for value in found]
        place = {value: i for i, value in enumerate(dict.fromkeys(["", *found]))}
        codes = np.array([place[value] for value in found], np.int32)
        return cls(texts(place), codes[arrow.to_numpy(encoded.indices)])

    def filled(self) -> IntArray:
        """The codes, each blank cell taking the value above it."""
        return self.codes[last_where(self.codes > 0)]


def tidy(text: str) -> str:
    """Without spaces around it, and with plain line ends."""
    return text.strip().replace("\r\n", "\n").replace("\r", "\n")


def last_where(marked: BoolArray) -> IntArray:
    """For each place, the nearest marked one at or before it, or else 0."""
    return np.maximum.accumulate(np.where(marked, np.arange(len(marked)), 0))


def changes(codes: IntArray | BoolArray | TextArray) -> BoolArray:
    return np.append(True, codes[1:] != codes[:-1])


def cell_changes(cells: pa.ChunkedArray) -> BoolArray:
    """Whether each cell differs from the one above."""
    if cells.null_count:
        return changes(Column.of(cells).codes)
    if pa.types.is_dictionary(cells.type):
        chunks = [chunk for chunk in cells.chunks if len(chunk)]
        changed = np.concatenate([changes(arrow.to_numpy(chunk.indices)) for chunk in chunks])
        seams = offsets_of([len(chunk) for chunk in chunks])[1:-1]
        changed[seams] = [a[-1].as_py() != b[0].as_py() for a, b in pairwise(chunks)]
        return changed
    return np.append(True, arrow.to_numpy(pc.not_equal(cells[1:], cells[:-1])))


def cells_at(cells: pa.ChunkedArray, rows: IntArray) -> pa.ChunkedArray:
    """Ascending rows, as text. Arrow's own `take` would first copy the whole column."""
    starts = offsets_of([len(chunk) for chunk in cells.chunks])
    shares = np.split(rows, np.searchsorted(rows, starts[1:-1]))
    parts = zip(cells.chunks, shares, starts, strict=False)
    taken = (chunk.take(arrow.numbers(own - start)) for chunk, own, start in parts)
    return pa.chunked_array([each.cast(pa.large_string()) for each in taken])


def numbers(
    rows: Rows, name: str, gaps: bool = False, times: bool = False, out: FloatArray | None = None
) -> FloatArray:
    """A numeric column, with NaN in its gaps if it may have any. `out` saves a copy."""
    cells = rows.cells[name]
    if times and pa.types.is_temporal(cells.type):
        cells = cells.cast(pa.large_string())
    try:
        parsed = cells.cast(pa.float64(), safe=False)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        parsed = (times and clock_seconds(cells)) or _untidy_numbers(rows, name)
    if parsed.null_count:
        parsed = parsed.fill_null(arrow.numbers(np.array([np.nan]))[0])
    values = np.concatenate([np.empty(0), *map(arrow.to_numpy, parsed.chunks)], out=out)
    unusable = np.isinf(values) if gaps else ~np.isfinite(values)
    if unusable.any():
        raise _not_a_number(rows, name, unusable.argmax())
    return values


def clock_seconds(cells: pa.ChunkedArray) -> pa.ChunkedArray | None:
    """ISO dates with times as seconds since 1970, or times of day as seconds since midnight."""
    cells = pc.replace_substring(pc.utf8_trim_whitespace(cells.cast(pa.large_string())), ",", ".")
    if _matches(cells[:1], _CLOCK).all():
        cells = pc.replace_substring_regex(cells, r"^(\d):", r"0\1:")
        cells = pc.replace_substring_regex(cells, r"^(\d\d:)", r"1970-01-01 \1")
    if not _matches(cells[:1000], r"\d:\d").any():
        return None
    cells = pc.if_else(pc.match_substring_regex(cells, _MISSING), pa.nulls(len(cells)), cells)
    for zone in (None, "UTC"):
        with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
            nanoseconds = cells.cast(pa.timestamp("ns", zone)).cast(pa.int64())
            return pc.divide(nanoseconds.cast(pa.float64(), safe=False), 1e9)
    return None


def check_marks(rows: Rows, names: Sequence[str]) -> None:
    """Refuse numbers such as 980 and 1.020 side by side, where the mark may be for thousands."""
    columns = {n: rows.cells[n] for n in names if pa.types.is_string(rows.cells[n].type)}
    marked = {name: _has(cells, "[.,]") for name, cells in columns.items()}
    if all(_matches(columns[name], _THOUSANDS)[each].all() for name, each in marked.items()):
        hundreds = any(_has(cells, r"^-?[1-9]\d\d$").any() for cells in columns.values())
        if hundreds and (name := next((name for name in marked if marked[name].any()), None)):
            raise _ambiguous(rows, name, marked[name].argmax())


def _ambiguous(rows: Rows, name: str, row: np.integer) -> BadFileError:
    return rows.error(
        row,
        f'`{name}` is "{str(rows.cells[name][row])[:40]}", where the mark may stand for decimals '
        "or thousands. Save the numbers with one decimal mark and no thousands separator.",
    )


def _untidy_numbers(rows: Rows, name: str) -> pa.ChunkedArray:
    """Numbers with spaces, typographic minus signs, decimal commas or words for "missing"."""
    cells = pc.utf8_normalize(rows.cells[name].cast(pa.large_string()), "NFKC")
    cells = pc.replace_substring(pc.utf8_trim_whitespace(cells), "−", "-")
    for mark, decimal in ((" '", ".,"), (",", "."), (".", ",")):
        # Spaces, two marks of a kind, or one before the other kind can only be for thousands.
        certain = r"\d[ ']\d" if mark == " '" else rf"[{mark}]\d+[.,]\d"
        if (
            _has(cells, certain).any()
            and (_matches(cells, _GROUPED.format(mark, decimal)) | ~_has(cells, "[., ']")).all()
        ):
            cells = pc.replace_substring_regex(cells, f"[{mark}]", "")
            rows = replace(rows, decimal_comma=True)
    commas = _has(cells, ",")
    grouped = not rows.decimal_comma and _matches(cells, _THOUSANDS)[commas].all()
    if commas.any() and (grouped or _has(cells, r"\.").any()):
        raise _ambiguous(rows, name, commas.argmax())
    cells = pc.replace_substring(cells, ",", ".")
    unreadable = ~_matches(cells, _NUMBER) & ~_matches(cells, _MISSING)
    if unreadable.any():
        raise _not_a_number(rows, name, unreadable.argmax())
    return pc.replace_substring_regex(cells, _MISSING, "nan").cast(pa.float64())


def _has(cells: pa.ChunkedArray, pattern: str) -> BoolArray:
    found = pc.match_substring_regex(cells, pattern)
    return arrow.to_numpy(pc.and_kleene(found, pc.is_valid(cells)))


def _matches(cells: pa.ChunkedArray, pattern: str) -> BoolArray:
    """A null fits any pattern."""
    found = pc.match_substring_regex(cells, pattern)
    return arrow.to_numpy(pc.or_kleene(found, pc.is_null(cells)))


def _not_a_number(rows: Rows, name: str, row: np.integer) -> BadFileError:
    cell = rows.cells[name][row].as_py()
    found = "empty" if cell in (None, "") else f'"{str(cell)[:40]}", which is not a number'
    return rows.error(row, f"`{name}` is {found}. Fix or delete the row, then try again.")
