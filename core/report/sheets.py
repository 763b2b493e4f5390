"""Tables as CSV, Parquet and Excel files. Columns are NumPy or Arrow arrays."""

import io
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from core import arrow
from core.arrays import IntArray
from core.errors import InkatlasError
from core.output import write_file

Columns = dict[str, Any]
_Shown = Callable[[pa.Array], pa.Array]

_FORMULA = r"^([\s\pZ\x0b\x1c-\x1f\x85]*[=+\-@＝＋－＠]|[\t\r])"  # noqa: RUF001
_CSV_ROWS = 2**16  # to a thread
_EXCEL_ROWS, _EXCEL_TEXT = 2**20 - 1, 2**15 - 1  # under the header, and in a cell


def to_csv(columns: Mapping[str, Any]) -> bytes:
    """With `'` before any text that a spreadsheet would run."""
    table = _table(columns, _defused)

    def written(start: int) -> pa.Buffer:
        sink, options = pa.BufferOutputStream(), pyarrow.csv.WriteOptions(quoting_header="none")
        options.include_header = not start
        pyarrow.csv.write_csv(table.slice(start, _CSV_ROWS), sink, options)
        return sink.getvalue()

    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        return b"".join(pool.map(written, range(0, max(len(table), 1), _CSV_ROWS)))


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


def _table(columns: Mapping[str, Any], shown: _Shown = lambda texts: texts) -> pa.Table:
    return pa.Table.from_arrays([_cells(each, shown) for each in columns.values()], [*columns])


def _cells(values: Any, shown: _Shown) -> pa.Array:
    if isinstance(values, pa.DictionaryArray):
        return _cells(values.dictionary, shown).take(values.indices)
    if isinstance(values, pa.Array):
        is_text = values.type in (pa.string(), pa.large_string())
        return shown(values.cast(pa.large_string())) if is_text else values
    values = np.asarray(values)
    if values.dtype.kind in "OU":
        return shown(arrow.strings(values.tolist()))
    return arrow.optional(values) if values.dtype == np.float64 else arrow.numbers(values)


def _defused(texts: pa.Array) -> pa.Array:
    if not pc.any(pc.match_substring_regex(texts, _FORMULA)).as_py():
        return texts
    return pc.replace_substring_regex(texts, _FORMULA, r"'\1", max_replacements=1)


def _within_a_cell(texts: pa.Array) -> pa.Array:
    if (longest := pc.max(pc.utf8_length(texts)).as_py() or 0) > _EXCEL_TEXT:
        raise InkatlasError(
            f"An Excel cell holds {_EXCEL_TEXT:,} characters, and one text here has "
            f"{longest:,}. Choose CSV or Parquet."
        )
    return texts
