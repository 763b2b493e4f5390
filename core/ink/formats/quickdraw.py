"""Quick, Draw! ndjson: a drawing a line, each stroke as lists of x, y and, if raw, milliseconds."""

import json
import math
import re
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core import arrow, limits
from core.arrays import IntArray, TextArray, offsets_of, ranges, texts
from core.errors import BadFileError
from core.ink.collection import Ink
from core.ink.files import Files, decode, parse_json
from core.ink.formats.samples import NO_STROKES

_START = re.compile(r'\s*+\[?\s*+\{(?=[^{}]*?"(?:word|key_id)"\s*:)[^{}]*?"drawing"\s*:\s*\[')
_FIELDS = {
    "key_id": "sample",
    "word": "label",
    "countrycode": "country",
    "timestamp": "drawn_at",
    "recognized": "recognized",
}
_BLOCK = 2**24  # bytes, and so the longest line


def recognises(head: str) -> bool:
    return _START.match(head) is not None


def read(data: bytes, name: str, files: Files) -> Ink:
    if not data.isascii() or b"\0" in data[:4]:
        data = decode(data).encode()
    if data.count(b",") > 3 * limits.POINTS_PER_FILE:
        raise BadFileError(f"it has more than {limits.POINTS_PER_FILE:,} points. Give it in parts.")
    if re.match(rb"\s*\[", data):  # one JSON list, as scripts save the drawings again
        data = "\n".join(map(json.dumps, parse_json(data))).encode()
    table = _parse(data)
    strokes = pc.list_flatten(table["drawing"])
    lists = pc.list_flatten(strokes)
    numbers = pc.list_flatten(lists)
    if any(each.null_count for each in (table["drawing"], strokes, lists, numbers)):
        raise _fault(data)
    values, starts = arrow.to_numpy(numbers), offsets_of(_lengths(lists))
    widths = _lengths(strokes)
    first = offsets_of(widths)[:-1]
    if not np.isin(widths, (2, 3)).all() or not np.isfinite(values).all():
        raise _fault(data)
    sizes = np.diff(starts)[first]
    if not np.array_equal(np.diff(starts), np.repeat(sizes, widths)):
        raise _fault(data)
    if not len(values):
        raise BadFileError(NO_STROKES)

    places, steps = ranges(starts[first], sizes), np.repeat(sizes, sizes)
    xy = np.column_stack((values[places], values[places + steps])) + 0.0
    channels = {}
    if (timed := widths == 3).any():
        channels["t"] = values.take(places + 2 * steps, mode="clip") / 1000
        channels["t"][np.repeat(~timed, sizes)] = np.nan

    drawings = np.repeat(np.arange(len(table)), _lengths(table["drawing"]))
    counts = np.bincount(drawings[sizes > 0], minlength=len(table))
    fields = {field: _texts(table[key])[counts > 0] for key, field in _FIELDS.items()}
    ids = texts(given or f"{name}:{i}" for i, given in enumerate(fields.pop("sample")))
    identity = {"sample": ids, "label": fields.pop("label"), "writer": np.full_like(ids, "")}
    described = identity | {field: each for field, each in fields.items() if any(each)}
    return Ink(
        xy, offsets_of(sizes[sizes > 0]), offsets_of(counts[counts > 0]), described, channels
    )


def _parse(data: bytes) -> pa.Table:
    from pyarrow.json import ParseOptions, ReadOptions, read_json

    kinds = dict.fromkeys(_FIELDS, pa.string()) | {"recognized": pa.bool_()}
    kinds["drawing"] = pa.list_(pa.list_(pa.list_(pa.float64())))
    if re.search(rb'"key_id"\s*:\s*[0-9]', data[: 2**16]):
        kinds["key_id"] = pa.uint64()
    options = ParseOptions(pa.schema(kinds), unexpected_field_behavior="ignore")
    try:
        return read_json(pa.BufferReader(data), ReadOptions(block_size=_BLOCK), options)
    except pa.ArrowException as error:
        raise _fault(data) from error


def _lengths(lists: pa.ChunkedArray) -> IntArray:
    return arrow.to_numpy(pc.list_value_length(lists)).astype(np.int64)


def _texts(cells: pa.ChunkedArray) -> TextArray:
    return texts(value or "" for value in cells.cast(pa.string()).to_pylist())


def _fault(data: bytes) -> BadFileError:
    """Find the line, which the quick way of reading does not tell."""
    for number, line in enumerate(data.split(b"\n"), 1):
        if line.strip() and not _is_drawing(line):
            cause = "expected a whole drawing whose strokes are equally long lists of numbers."
            return BadFileError(cause, number)
    return BadFileError("`word` or another field is not as Quick, Draw! writes it.")


def _is_drawing(line: bytes) -> bool:
    with suppress(ValueError, TypeError, LookupError, OverflowError, RecursionError):
        return all(
            len(stroke) in (2, 3)
            and all(len(each) == len(stroke[0]) for each in stroke)
            and all(math.isfinite(value) for each in stroke for value in each)
            for stroke in json.loads(line)["drawing"]
        )
    return False
