"""The formats that hold a row for each point."""

from core.ink.formats import delimited, parquet

TABLES = (parquet, delimited)
