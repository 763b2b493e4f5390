"""Write ink as the ink table. Nothing in it is altered, so it reads back the same."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from core import arrow
from core.errors import InkatlasError
from core.ink.collection import IDENTITY, Ink
from core.output import replacing

SUFFIXES = (".csv", ".csv.gz", ".tsv", ".tsv.gz", ".parquet")

_SAMPLES_AT_ONCE = 10_000


def check_suffix(path: Path) -> None:
    if not path.name.lower().endswith(SUFFIXES):
        raise InkatlasError(f"{path.name}: the name has to end in one of {', '.join(SUFFIXES)}.")


def write_ink(ink: Ink, path: Path) -> None:
    check_suffix(path)
    if ink.images is not None:
        raise InkatlasError("Letter crops have no pen points to write as an ink table.")
    name = path.name.lower()
    schema = to_table(ink.take(np.arange(0))).schema
    compression = "gzip" if name.endswith(".gz") else None
    with replacing(path) as draft, pa.output_stream(draft, compression) as stream:
        if name.endswith(".parquet"):
            from pyarrow.parquet import ParquetWriter

            writer = ParquetWriter(stream, schema, compression="zstd")
        else:
            separator = "\t" if name.removesuffix(".gz").endswith(".tsv") else ","
            options = pyarrow.csv.WriteOptions(delimiter=separator)
            writer = pyarrow.csv.CSVWriter(stream, schema, write_options=options)
        with writer:
            for start in range(0, len(ink), _SAMPLES_AT_ONCE):
                part = np.arange(start, min(start + _SAMPLES_AT_ONCE, len(ink)))
                writer.write_table(to_table(ink.take(part)))


def to_table(ink: Ink) -> pa.Table:
    """One row a point."""
    sample = arrow.numbers(np.repeat(np.arange(len(ink)), np.diff(ink.point_offsets)))
    text = {name: arrow.strings(values).take(sample) for name, values in ink.fields.items()}
    columns = {name: text.pop(name).cast(pa.string()) for name in IDENTITY}
    columns["stroke"] = arrow.numbers(ink.stroke_numbers())
    columns |= {"x": arrow.numbers(ink.xy[:, 0]), "y": arrow.numbers(ink.xy[:, 1])}
    columns |= {name: arrow.optional(values) for name, values in ink.channels.items()}
    columns |= {name: values.cast(pa.string()) for name, values in text.items()}
    return pa.Table.from_arrays([*columns.values()], [*columns])
