"""Tables for spreadsheets."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from core import arrow
from core.arrays import IntArray, texts

Columns = dict[str, Any]

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")  # noqa: RUF001


def to_csv(columns: Mapping[str, Any]) -> bytes:
    """From NumPy or Arrow columns, with `'` before any text that a spreadsheet would run."""
    table = pa.Table.from_arrays([*map(_cells, columns.values())], [*columns])
    sink = pa.BufferOutputStream()
    pyarrow.csv.write_csv(table, sink, pyarrow.csv.WriteOptions(quoting_header="none"))
    return sink.getvalue().to_pybytes()


def repeated_texts(values: Sequence[str], rows: IntArray) -> pa.Array:
    """The column `values[rows]`, for which each text is made safe only once."""
    return _cells(texts(values)).take(arrow.numbers(rows))


def _cells(values: Any) -> pa.Array:
    if isinstance(values, pa.Array):
        return values
    values = np.asarray(values)
    if values.dtype.kind in "OU":
        return arrow.strings(f"'{text}" if _FORMULA.match(text) else text for text in values)
    return arrow.optional(values) if values.dtype == np.float64 else arrow.numbers(values)
