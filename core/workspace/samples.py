"""A dataset's ink as rows of `samples`, moved a batch at a time so that it is held only once."""

import json
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyRelation as Relation

from core import arrow
from core.arrays import FloatArray, IntArray, TextArray, offsets_of, texts
from core.ink.collection import CHANNELS, IDENTITY, Ink
from core.styles.chunks import chunks
from core.workspace.database import Connection, insert, select

WRITTEN, _READ = 122_880, 4_096  # samples at a time. The first is one of DuckDB's row groups.
_POINTWISE = ("x", "y", *CHANNELS)
_FIRST = "FROM samples WHERE dataset = $1 AND position < $2"


def load(db: Connection, dataset_id: str, count: int, ids: Sequence[str] | None = None) -> Ink:
    """The first so many samples or, of those, the ones with these ids."""
    if ids is None:
        return _load(db, _FIRST, [dataset_id, count])
    rows = f"{_FIRST} AND sample IN (SELECT unnest(from_json($3, '[\"VARCHAR\"]')))"
    return _load(db, rows, [dataset_id, count, json.dumps(ids, ensure_ascii=False)])


def batches(db: Connection, dataset_id: str, count: int) -> Iterator[Ink]:
    for rows in chunks(count, WRITTEN):
        yield _load(
            db, f"{_FIRST} AND position >= $3", [dataset_id, min(rows.stop, count), rows.start]
        )


def load_fields(db: Connection, dataset_id: str, count: int) -> dict[str, TextArray]:
    """Of the first so many samples, without their ink."""
    query = f"SELECT position, sample, label, writer, metadata {_FIRST}"
    table = select(db, query, dataset_id, count)
    positions = arrow.to_numpy(table["position"])
    ordered = (np.diff(positions) > 0).all()
    return _fields(table if ordered else table.take(arrow.numbers(np.argsort(positions))))


def append(db: Connection, dataset_id: str, held: int, ink: Ink) -> None:
    """After the `held` samples that the dataset has."""
    for rows in chunks(len(ink), WRITTEN):
        columns = _columns(ink.sliced(rows.start, rows.stop), held + rows.start)
        insert(db, "samples", columns, dataset=dataset_id)


def _load(db: Connection, rows: str, values: list[object]) -> Ink:
    # Sorting the points in DuckDB would copy them twice. Rows come as they were stored.
    table = select(db, f"SELECT * EXCLUDE (dataset, {', '.join(_POINTWISE)}) {rows}", *values)
    sizes, strokes = arrow.ragged(table["stroke_sizes"])
    stroke_offsets, positions = offsets_of(sizes), arrow.to_numpy(table["position"])
    xy, channels = np.empty((stroke_offsets[-1], 2)), {}
    if len(table):
        query = f"SELECT position, {', '.join(_POINTWISE)} {rows}"
        channels = _fill(db.sql(query, params=values), positions, stroke_offsets[strokes], xy)
    images = None if table["image"].null_count else np.fromiter(table["image"].to_pylist(), object)
    ink = Ink(xy, stroke_offsets, strokes, _fields(table), channels, images)
    return ink if (np.diff(positions) > 0).all() else ink.take(np.argsort(positions))


def _fill(
    result: Relation, positions: IntArray, offsets: IntArray, xy: FloatArray
) -> dict[str, FloatArray]:
    """Put each row's points in their place, and return the channels that any row has."""
    channels: dict[str, FloatArray] = {}
    done = 0
    for batch in result.to_arrow_reader(_READ):
        stop = done + len(batch)
        if not np.array_equal(arrow.to_numpy(batch["position"]), positions[done:stop]):
            raise RuntimeError("DuckDB gave the same rows in two orders.")
        points = slice(offsets[done], offsets[stop])
        for axis, name in enumerate("xy"):
            xy[points, axis] = arrow.to_numpy(pc.list_flatten(batch[name]))
        for name in CHANNELS:
            if batch[name].null_count < len(batch):
                if name not in channels:
                    channels[name] = np.full(len(xy), np.nan)
                known = arrow.to_numpy(pc.is_valid(batch[name]))
                known = np.repeat(known, np.diff(offsets[done : stop + 1]))
                channels[name][points][known] = arrow.to_numpy(pc.list_flatten(batch[name]))
        done = stop
    return {name: channels[name] for name in CHANNELS if name in channels}


def _fields(table: pa.Table) -> dict[str, TextArray]:
    fields = {"sample": texts(table["sample"].to_pylist())}
    for name in ("label", "writer"):
        distinct, codes = _encoded(table[name])
        fields[name] = texts(distinct)[codes]
    distinct, codes = _encoded(table["metadata"])
    records = [json.loads(text) for text in distinct]
    for name in dict.fromkeys(name for record in records for name in record):
        fields[name] = texts(record.get(name, "") for record in records)[codes]
    return fields


def _encoded(cells: pa.ChunkedArray) -> tuple[list[str], IntArray]:
    distinct = pc.unique(cells)
    return distinct.to_pylist(), arrow.to_numpy(pc.index_in(cells, distinct))


def _columns(ink: Ink, first: int) -> dict[str, pa.Array]:
    names = ink.metadata

    @cache
    def as_json(row: tuple[str, ...]) -> str:
        return json.dumps(dict(zip(names, row[1:], strict=True)), ensure_ascii=False)

    rows = zip([""] * len(ink), *(ink.fields[name] for name in names), strict=True)
    columns = {
        "position": arrow.numbers(first + np.arange(len(ink))),
        **{name: arrow.strings(ink.fields[name]) for name in IDENTITY},
        "metadata": arrow.strings(map(as_json, rows)),
        "stroke_sizes": arrow.lists(ink.stroke_sizes, ink.sample_offsets),
        **{name: arrow.lists(ink.xy[:, i], ink.point_offsets) for i, name in enumerate("xy")},
        **{
            name: arrow.optional_lists(each, ink.point_offsets)
            for name, each in ink.channels.items()
        },
    }
    if ink.images is not None:
        columns["image"] = arrow.blobs(list(ink.images))
    return columns
