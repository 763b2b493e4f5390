"""Tables as CSV, Parquet and Excel files. Columns are NumPy or Arrow arrays."""

import io
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from core import arrow
from core.arrays import IntArray
from core.errors import InkatlasError
from core.output import write_file

Columns = dict[str, Any]

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")  # noqa: RUF001
_EXCEL_ROWS, _EXCEL_TEXT = 2**20 - 1, 2**15 - 1  # under the header, and in a cell


def to_csv(columns: Mapping[str, Any]) -> bytes:
    """With `'` before any text that a spreadsheet would run."""
    table = _table(columns, lambda text: f"'{text}" if _FORMULA.match(text) else text)
    sink = pa.BufferOutputStream()
    pyarrow.csv.write_csv(table, sink, pyarrow.csv.WriteOptions(quoting_header="none"))
    return sink.getvalue().to_pybytes()


def to_parquet(columns: Mapping[str, Any]) -> bytes:
    from pyarrow.parquet import write_table

    sink = pa.BufferOutputStream()
    write_table(_table(columns), sink, compression="zstd")
    return sink.getvalue().to_pybytes()


def to_excel(columns: Mapping[str, Any]) -> bytes:
    return to_workbook({"Table": columns})


def to_workbook(sheets: Mapping[str, Mapping[str, Any]]) -> bytes:
    """Text is stored as text, and stays that when its cell is edited."""
    import xlsxwriter  # type: ignore[import-untyped]

    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True, "nan_inf_to_errors": True}) as book:
        bold = book.add_format({"bold": True, "bottom": 1})
        as_text = book.add_format({"num_format": "@", "quote_prefix": True})
        for name, columns in sheets.items():
            table, sheet = _table(columns, _within_a_cell), book.add_worksheet(name)
            if len(table) > _EXCEL_ROWS:
                raise InkatlasError(
                    f"An Excel sheet holds {_EXCEL_ROWS:,} rows, and this table has "
                    f"{len(table):,}. Choose CSV or Parquet."
                )
            for place, heading in enumerate(table.column_names):
                values = table[heading].to_pylist()
                is_text = pa.types.is_large_string(table[heading].type)
                write = sheet.write_string if is_text else sheet.write_number
                widest = max(map(len, values[:500]), default=0) if is_text else 8
                sheet.set_column(place, place, min(max(widest, len(heading) + 2), 48) + 2)
                sheet.write_string(0, place, heading, bold)
                for row, value in enumerate(values, 1):
                    if value is not None and value != "":
                        write(row, place, value, as_text if is_text else None)
            sheet.freeze_panes(1, 0)
            sheet.autofilter(0, 0, len(table), table.num_columns - 1)
    return buffer.getvalue()


FORMATS = {"csv": to_csv, "xlsx": to_excel, "parquet": to_parquet}


def write_table(path: Path, columns: Mapping[str, Any]) -> None:
    """In the format that the name ends in, and otherwise as CSV."""
    write_file(path, FORMATS.get(path.suffix[1:].lower(), to_csv)(columns))


def repeated_texts(values: Sequence[str], rows: IntArray) -> pa.Array:
    """The column `values[rows]`, for which each text is handled only once."""
    return pa.DictionaryArray.from_arrays(arrow.numbers(rows), arrow.strings(values))


def _table(columns: Mapping[str, Any], shown: Callable[[str], str] = str) -> pa.Table:
    return pa.Table.from_arrays([_cells(each, shown) for each in columns.values()], [*columns])


def _cells(values: Any, shown: Callable[[str], str]) -> pa.Array:
    if isinstance(values, pa.DictionaryArray):
        return _cells(values.dictionary, shown).take(values.indices)
    if isinstance(values, pa.Array):
        is_text = values.type in (pa.string(), pa.large_string())
        return arrow.strings(map(shown, values.to_pylist())) if is_text else values
    values = np.asarray(values)
    if values.dtype.kind in "OU":
        return arrow.strings(map(shown, values.tolist()))
    return arrow.optional(values) if values.dtype == np.float64 else arrow.numbers(values)


def _within_a_cell(text: str) -> str:
    if len(text) > _EXCEL_TEXT:
        raise InkatlasError(
            f"An Excel cell holds {_EXCEL_TEXT:,} characters, and one text here has "
            f"{len(text):,}. Choose CSV or Parquet."
        )
    return text
