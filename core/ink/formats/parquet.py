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
        return table.to_ink(Rows(file.read(flat).rename_columns(layout.names)), layout, name)
    except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
        raise BadFileError(f"the Parquet file cannot be read ({error}).") from error
