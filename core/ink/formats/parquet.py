"""The ink table as Parquet."""

import pyarrow as pa

from core import limits
from core.errors import BadFileError
from core.ink.collection import Ink
from core.ink.files import Files
from core.ink.formats import table
from core.ink.formats.cells import Rows


def recognises(head: str) -> bool:
    return head.startswith("PAR1")


def read(data: bytes, name: str, files: Files) -> Ink:
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(pa.BufferReader(data))
        if file.metadata.num_rows > limits.POINTS_PER_FILE:
            raise BadFileError(f"it has over {limits.POINTS_PER_FILE:,} rows. Give it in parts.")
        flat = [field.name for field in file.schema_arrow if not pa.types.is_nested(field.type)]
        layout = table.layout_for(flat, files)
        keys = [each for each, role in zip(flat, layout.names, strict=True) if role in table.KEYS]
        file = pyarrow.parquet.ParquetFile(
            pa.BufferReader(data), metadata=file.metadata, read_dictionary=keys
        )
        groups = [_compact(file.read_row_group(i, flat), keys) for i in range(file.num_row_groups)]
        cells = pa.concat_tables(groups or [file.read(flat)])
        return table.to_ink(Rows(cells.rename_columns(layout.names)), layout, name)
    except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
        raise BadFileError(f"the Parquet file cannot be read ({error}).") from error


def _compact(cells: pa.Table, keys: list[str]) -> pa.Table:
    """Parquet gives only text as dictionaries, and ids and strokes may be numbers."""
    for place, name in enumerate(cells.column_names):
        if name in keys and pa.types.is_integer(cells[name].type):
            cells = cells.set_column(place, name, cells[name].dictionary_encode())
    return cells
