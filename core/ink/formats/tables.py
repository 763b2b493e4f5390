"""The formats that hold a row for each point. The last takes any table of numbers."""

from core.ink.formats import delimited, parquet, records, spreadsheet, svc

TABLES = (parquet, spreadsheet, records, svc, delimited)
