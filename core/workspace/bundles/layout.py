"""What a bundle holds, and whose each row is. Tables and columns are read from the schema."""

from collections.abc import Mapping

import pyarrow as pa

from core.errors import InkatlasError
from core.workspace.database import Connection

FORMAT, VERSION = "inkatlas-bundle", 1
SUFFIX = ".inkatlas"
MANIFEST = "manifest.json"

# A table with one of these columns belongs, row by row, to a dataset or a collection.
OWNERS = {"dataset": "datasets", "collection": "collections"}
# The other tables' rows can be shared by several owners. These columns say which row is which.
SHARED = {
    "characters": ("run",),
    "members": ("run",),
    "metrics": ("run",),
    "maps": ("run", "label", "projection"),
    "models": ("id",),
    "catalogues": ("id",),
    "page_files": ("hash",),
}
# A verifier is trained again where it is used: nobody else's cache should decide a ratio.
LEFT_OUT = ("format", "derived", "profiles")

MOST_BYTES = 64 * 2**30  # unpacked
FREE_BYTES = 2 * 2**30  # unpacked, past which a bundle may grow by `_MOST_GROWTH` at most

_MOST_GROWTH = 200
_BATCH_BYTES, _BATCH_ROWS = 2**27, 8192

Tables = dict[str, dict[str, str]]  # each table's columns and their types


def tables_of(db: Connection) -> Tables:
    query = """
        SELECT table_name, column_name, data_type FROM duckdb_columns()
        WHERE database_name = current_database() AND NOT internal ORDER BY table_name, column_index
    """
    tables: Tables = {}
    for table, column, kind in db.execute(query).fetchall():
        if table not in LEFT_OUT:
            tables.setdefault(table, {})[column] = kind
    return tables


def owner_column(table: str, columns: Mapping[str, str]) -> str | None:
    return "id" if table in OWNERS.values() else next((c for c in OWNERS if c in columns), None)


def check_size(unpacked: int, packed: int) -> None:
    most = min(max(FREE_BYTES, _MOST_GROWTH * packed), MOST_BYTES)
    if unpacked > most:
        raise InkatlasError(
            f"The bundle is too large: it unpacks to more than the limit of {most / 2**30:.3g} GB. "
            "Bundle fewer datasets at a time."
        )


def batches(
    db: Connection, table: str, columns: Mapping[str, str], where: str = "true"
) -> pa.RecordBatchReader:
    """The rows in their stored order, as many at a time as fit in memory with ease."""
    sizes = [f"coalesce(octet_length({name}), 0)" for name in columns if columns[name] == "BLOB"]
    rows = f"FROM {table} WHERE {where}"
    ((widest,),) = db.execute(f"SELECT max({' + '.join(['1', *sizes])}) {rows}").fetchall()
    count = min(max(_BATCH_BYTES // (widest or 1), 1), _BATCH_ROWS)
    return db.sql(rows).to_arrow_reader(count)


def column(db: Connection, query: str, *values: object) -> list[str]:
    return [value for (value,) in db.execute(query, values).fetchall()]


def arrays(batch: pa.RecordBatch) -> dict[str, pa.Array]:
    return dict(zip(batch.schema.names, batch.columns, strict=True))
