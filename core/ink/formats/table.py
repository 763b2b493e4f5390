"""The ink table, one row a point, from columns of any origin."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core import arrow
from core.arrays import BoolArray, FloatArray, IntArray, TextArray, texts
from core.errors import BadFileError
from core.ink.collection import CHANNELS, IDENTITY, Ink

NUMERIC = ("x", "y", *CHANNELS)

_NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
_MISSING = r"(?i)^(|na|nan|n/a|#n/a|null|none|-)$"
_THOUSANDS = r"^-?[1-9]\d{0,2},\d{3}$"


def column_name(header: str) -> str:
    """`Sample ID` and `sample` name the same column."""
    name = header.strip().strip('"').strip().lower()
    name = re.sub(r"^file[ _-]?name$", "file", name)
    return re.sub(r"^(sample|writer|stroke)[ _-]?id$", r"\1", name)


@dataclass(frozen=True)
class Rows:
    """A table's cells, and where in the file each row stands."""

    cells: pa.Table
    places: IntArray
    unit: str  # what `places` counts: "line" or "row"
    decimal_comma: bool = False  # whether "1,234" is known to be less than two

    def error(self, row: int | np.integer, cause: str) -> BadFileError:
        return BadFileError(cause, int(self.places[row]), self.unit)


@dataclass(frozen=True)
class _Column:
    """Text cells as codes into their distinct values, of which the first is ""."""

    values: TextArray
    codes: IntArray

    @classmethod
    def of(cls, cells: pa.ChunkedArray) -> "_Column":
        encoded = cells.cast(pa.large_string()).dictionary_encode(null_encoding="encode")
        found = [(value or "").strip() for value in encoded.chunks[-1].dictionary.to_pylist()]
        place = {value: i for i, value in enumerate(dict.fromkeys(["", *found]))}
        indices = np.concatenate([arrow.to_numpy(chunk.indices) for chunk in encoded.chunks])
        return cls(texts(place), np.array([place[value] for value in found], np.int32)[indices])

    def filled(self) -> IntArray:
        """The codes, each blank cell taking the value above it."""
        if self.codes.all():
            return self.codes
        rows = np.where(self.codes > 0, np.arange(len(self.codes)), 0)
        return self.codes[np.maximum.accumulate(rows)]


def check_header(headers: Sequence[str]) -> list[str]:
    names = [column_name(header) for header in headers]
    for name in names:
        if name and names.count(name) > 1:
            raise BadFileError(f"two columns are called `{name}`. Rename or delete one.")
    if not {"x", "y"} <= set(names):
        raise BadFileError(f"an ink table needs columns `x` and `y`; found {', '.join(headers)}.")
    return names


def to_ink(rows: Rows, file: str) -> Ink:
    if not len(rows.cells):
        raise BadFileError("the table has a header but no rows.")
    names = [name for name in rows.cells.column_names if name]
    numbers = {name: _numbers(rows, name) for name in NUMERIC if name in names}
    columns = {name: _Column.of(rows.cells[name]) for name in names if name not in NUMERIC}
    blank = _Column(texts([""]), np.zeros(len(rows.cells), np.int32))
    columns = dict.fromkeys((*IDENTITY, "stroke"), blank) | columns

    keys = _sample_keys(columns)
    order = np.argsort(keys, kind="stable")
    new_sample = _changes(keys[order])
    strokes = columns.pop("stroke").filled()[order]
    new_stroke = new_sample | _changes(strokes)
    _check_returns(rows, order, new_sample, new_stroke, strokes)
    starts = np.flatnonzero(new_sample)
    sizes = np.diff(starts, append=len(order))

    fields = {}
    for name, column in columns.items():
        codes = column.codes[order]
        value = np.maximum.reduceat(codes, starts)
        differs = (codes > 0) & (codes != np.repeat(value, sizes))
        if not differs.any():
            fields[name] = column.values[value]
        elif name == "label":
            sample = np.searchsorted(starts, differs.argmax(), side="right") - 1
            raise _two_labels(rows, columns, order[starts[sample] :][: sizes[sample]])
    fields["sample"] = _names(fields["sample"], fields["writer"], file)

    return Ink(
        np.column_stack((numbers.pop("x")[order], numbers.pop("y")[order])),
        np.append(np.flatnonzero(new_stroke), len(order)),
        np.append(np.flatnonzero(new_sample[new_stroke]), new_stroke.sum()),
        {name: values for name, values in fields.items() if name in IDENTITY or any(values)},
        {name: values[order] for name, values in numbers.items() if not np.isnan(values).all()},
    )


def _changes(codes: IntArray) -> BoolArray:
    return np.append(True, codes[1:] != codes[:-1])


def _sample_keys(columns: dict[str, _Column]) -> IntArray:
    """A number for each row's sample, rising in the order in which samples first appear."""
    sample, label, writer = (columns[name] for name in IDENTITY)
    if not sample.codes.any():
        # Codes rise as values first appear, so a fall is a stroke count that starts again.
        restarts = np.diff(columns["stroke"].filled(), prepend=0) < 0
        named = label.codes > 0
        if named.any() and not (named[1:] & named[:-1]).any():  # a label on each first row only
            return np.cumsum(named | _changes(writer.filled()))
        return np.cumsum(_changes(label.codes) | _changes(writer.codes) | restarts)
    ids = sample.filled().astype(np.int64)
    # Ids may start again for each writer and document. A blank is the one named just above it.
    pairs = ids
    for scope in (writer, *([columns["document"]] if "document" in columns else [])):
        source = np.where((scope.codes > 0) | _changes(ids), np.arange(len(ids)), 0)
        pairs = pairs * len(scope.values) + scope.codes[np.maximum.accumulate(source)]
    new_run = _changes(pairs)
    _, first, inverse = np.unique(pairs[new_run], return_index=True, return_inverse=True)
    return first[inverse][np.cumsum(new_run) - 1]


def _check_returns(
    rows: Rows, order: IntArray, new_sample: BoolArray, new_stroke: BoolArray, strokes: IntArray
) -> None:
    """A sample may come back for a late dot or bar. With an old stroke, it may be another."""
    returns = ~new_sample & (np.diff(order, prepend=0) != 1)
    if returns.any():
        starts = np.flatnonzero(new_stroke | returns)
        pairs = np.cumsum(new_sample)[starts] * (int(strokes.max()) + 1) + strokes[starts]
        repeats = np.delete(starts, np.unique(pairs, return_index=True)[1])
        if len(repeats := repeats[returns[repeats]]):
            raise rows.error(
                order[repeats].min(),
                "this sample's id and stroke were used further up, before other samples. Give "
                "each sample its own id, and keep the rows of a stroke together.",
            )


def _names(ids: TextArray, writers: TextArray, file: str) -> TextArray:
    names = [name or f"{file}:{i}" for i, name in enumerate(ids)]
    if len(set(names)) < len(names):
        names = [f"{writer}/{name}" for writer, name in zip(writers, names, strict=True)]
    return texts(names)


def _two_labels(rows: Rows, columns: dict[str, _Column], sample_rows: IntArray) -> BadFileError:
    label, sample = columns["label"], columns["sample"]
    labelled = sample_rows[label.codes[sample_rows] > 0]
    first, other = labelled[0], labelled[_changes(label.codes[labelled])][1]
    here, there = label.values[label.codes[[other, first]]]
    return rows.error(
        other,
        f'sample "{sample.values[sample.filled()[other]]}" is labelled "{here}" here but '
        f'"{there}" in {rows.unit} {rows.places[first]}. Give each sample its own id.',
    )


def _numbers(rows: Rows, name: str) -> FloatArray:
    """A numeric column. Only `t` and `pressure` may have gaps."""
    cells = rows.cells[name]
    try:
        parsed = cells.cast(pa.float64())
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        parsed = (name == "t" and _clock_seconds(cells)) or _untidy_numbers(rows, name)
    if parsed.null_count:
        parsed = parsed.fill_null(arrow.numbers(np.array([np.nan]))[0])
    values = arrow.to_numpy(parsed) + 0.0
    unusable = np.isinf(values) if name in CHANNELS else ~np.isfinite(values)
    if unusable.any():
        raise _not_a_number(rows, name, unusable.argmax())
    return values


def _clock_seconds(cells: pa.ChunkedArray) -> pa.ChunkedArray | None:
    """ISO dates with times as seconds since 1970, if that is what the column holds."""
    for zone in (None, "UTC"):
        with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
            nanoseconds = cells.cast(pa.timestamp("ns", zone)).cast(pa.int64())
            return pc.divide(nanoseconds.cast(pa.float64(), safe=False), 1e9)
    return None


def _untidy_numbers(rows: Rows, name: str) -> pa.ChunkedArray:
    """Numbers with spaces, typographic minus signs, decimal commas or words for "missing"."""
    cells = pc.utf8_trim_whitespace(rows.cells[name].cast(pa.large_string()))
    cells = pc.replace_substring(cells, "−", "-")
    commas = _matches(cells, ",")
    grouped = not rows.decimal_comma and (_matches(cells, _THOUSANDS) == commas).all()
    if commas.any() and (grouped or _matches(cells, r"\.").any()):
        raise rows.error(
            commas.argmax(),
            f'`{name}` is "{cells[commas.argmax()]}", where the comma may mark decimals or '
            "thousands. Save the numbers with one decimal mark and no thousands separator.",
        )
    cells = pc.replace_substring(cells, ",", ".")
    unreadable = ~_matches(cells, _NUMBER) & ~_matches(cells, _MISSING)
    if unreadable.any():
        raise _not_a_number(rows, name, unreadable.argmax())
    return pc.replace_substring_regex(cells, _MISSING, "nan").cast(pa.float64())


def _matches(cells: pa.ChunkedArray, pattern: str) -> BoolArray:
    found = pc.match_substring_regex(cells, pattern)
    return arrow.to_numpy(pc.or_kleene(found, pc.is_null(cells)))


def _not_a_number(rows: Rows, name: str, row: np.integer) -> BadFileError:
    cell = rows.cells[name][row].as_py()
    found = "empty" if cell in (None, "") else f'"{str(cell)[:40]}", which is not a number'
    return rows.error(row, f"`{name}` is {found}. Fix or delete the row, then try again.")
