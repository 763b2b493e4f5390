"""Write ink as the ink table or as InkML. Nothing in it is altered, so it reads back the same."""

import json
import re
from collections.abc import Iterator, Sequence
from html import escape
from itertools import pairwise
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy.typing import ArrayLike

from core import arrow
from core.arrays import IntArray
from core.errors import InkatlasError
from core.ink.collection import IDENTITY, Ink
from core.ink.formats import inkml
from core.output import replacing

_TEXT = (".csv", ".tsv", ".jsonl", ".inkml")
SUFFIXES = (*_TEXT, *(f"{suffix}.gz" for suffix in _TEXT), ".parquet")

_POINTS_AT_ONCE = 500_000
_INKML_CHANNELS = {"t": 'name="T" units="s" respectTo="#start"', "pressure": 'name="F"'}
_NOT_XML = re.compile("[\0-\x08\x0b-\x1f\ufffe\uffff]")


def check_suffix(path: Path) -> None:
    if not path.name.lower().endswith(SUFFIXES):
        raise InkatlasError(
            f"{path.name}: the name has to end in .parquet, or in one of {', '.join(_TEXT)}, "
            "with .gz after it to compress the file."
        )


def write_ink(ink: Ink, path: Path) -> None:
    _check(ink, path)
    with replacing(path) as draft:
        _write(ink, path.name.lower(), draft)


def ink_bytes(ink: Ink, name: str) -> bytes:
    """What `write_ink` would write under that name. Nothing touches the disk."""
    _check(ink, Path(name))
    _write(ink, name.lower(), sink := pa.BufferOutputStream())
    return sink.getvalue().to_pybytes()


def _check(ink: Ink, path: Path) -> None:
    check_suffix(path)
    if ink.images is not None:
        raise InkatlasError("Letter crops have no pen points to write as an ink table.")


def _write(ink: Ink, name: str, sink: Path | pa.NativeFile) -> None:
    kind = name.removesuffix(".gz").rpartition(".")[2]
    with pa.output_stream(sink, "gzip" if name.endswith(".gz") else None) as stream:
        if kind in ("jsonl", "inkml"):
            for text in _json_lines(ink) if kind == "jsonl" else _inkml(ink):
                stream.write(text.encode())
        else:
            _write_table(ink, stream, kind)


def to_table(ink: Ink) -> pa.Table:
    """One row a point."""
    sample = _owners(ink)
    text = {name: arrow.strings(values).take(sample) for name, values in ink.fields.items()}
    columns = {name: text.pop(name).cast(pa.string()) for name in IDENTITY}
    columns["stroke"] = arrow.numbers(ink.stroke_numbers())
    columns |= {"x": arrow.numbers(ink.xy[:, 0]), "y": arrow.numbers(ink.xy[:, 1])}
    columns |= {name: arrow.optional(values) for name, values in ink.channels.items()}
    columns |= {name: values.cast(pa.string()) for name, values in text.items()}
    return pa.Table.from_arrays([*columns.values()], [*columns])


def _owners(ink: Ink) -> pa.Array:
    return arrow.numbers(np.repeat(np.arange(len(ink)), np.diff(ink.point_offsets)))


def _parts(ink: Ink) -> Iterator[Ink]:
    """Whole samples, few enough at a time to spell out in memory."""
    batches = ink.point_offsets[:-1] // _POINTS_AT_ONCE
    for start, stop in pairwise([*np.flatnonzero(np.diff(batches, prepend=-1)), len(ink)]):
        yield ink.take(np.arange(start, stop))


def _write_table(ink: Ink, stream: pa.NativeFile, kind: str) -> None:
    schema = to_table(ink.take(np.arange(0))).schema
    if kind == "parquet":
        from pyarrow.parquet import ParquetWriter

        writer = ParquetWriter(stream, schema, compression="zstd")
    else:
        options = pyarrow.csv.WriteOptions(delimiter="\t" if kind == "tsv" else ",")
        writer = pyarrow.csv.CSVWriter(stream, schema, write_options=options)
    with writer:
        for part in _parts(ink):
            writer.write_table(to_table(part))


def _json_lines(ink: Ink) -> Iterator[str]:
    def members(part: Ink, names: Sequence[str]) -> list[str]:
        rows = ({name: part.fields[name][i] for name in names} for i in range(len(part)))
        return [json.dumps(row, ensure_ascii=False, separators=(",", ":"))[1:-1] for row in rows]

    for part in _parts(ink):
        owners = _owners(part)
        cells = [arrow.strings("{" + each for each in members(part, IDENTITY)).take(owners)]
        numbers = {"stroke": part.stroke_numbers(), "x": part.xy[:, 0], "y": part.xy[:, 1]}
        for name, values in (*numbers.items(), *part.channels.items()):
            cells += [_word(f',"{name}":'), _spelled(values, "null")]
        ends = ("," * bool(each) + each + "}\n" for each in members(part, part.metadata))
        lines = pc.binary_join_element_wise(*cells, arrow.strings(ends).take(owners), _word(""))
        yield from _joined(lines, np.array([0, len(lines)]), "")


def _inkml(ink: Ink) -> Iterator[str]:
    """A group for each sample. Only an intermittent channel may have gaps, and those come last."""
    gaps = [name for name, values in ink.channels.items() if np.isnan(values).any()]
    whole = [name for name in ink.channels if name not in gaps]

    def declared(channels: Sequence[str]) -> str:
        return "".join(f'<channel {each} type="double"/>' for each in channels)

    regular = declared(['name="X"', 'name="Y"', *(_INKML_CHANNELS[name] for name in whole)])
    intermittent = declared([_INKML_CHANNELS[name] for name in gaps])
    yield (
        '<?xml version="1.0" encoding="UTF-8"?>\n<ink xmlns="http://www.w3.org/2003/InkML">\n'
        f"<context>\n<traceFormat>{regular}"
        + (intermittent and f"<intermittentChannels>{intermittent}</intermittentChannels>")
        + '</traceFormat>\n<timestamp xml:id="start" time="0"/>\n</context>\n'
    )
    kinds = {name: _annotation_type(name) for name in ink.fields}
    for part in _parts(ink):
        columns = [*part.xy.T, *(part.channels[name] for name in (*whole, *gaps))]
        points = pc.binary_join_element_wise(*(_spelled(c, "?") for c in columns), _word(" "))
        traces = _joined(points, part.stroke_offsets, ", ")
        lines = []
        for i, (first, last) in enumerate(pairwise(part.sample_offsets.tolist())):
            lines.append("<traceGroup>\n")
            lines += [_annotation(kinds[k], v[i]) for k, v in part.fields.items() if v[i]]
            lines += [f"  <trace>{trace}</trace>\n" for trace in traces[first:last]]
            lines.append("</traceGroup>\n")
        yield "".join(lines)
    yield "</ink>\n"


def _annotation_type(name: str) -> str:
    kind = "truth" if name == "label" else name
    return escape(kind if inkml.field_name(kind) == name else inkml.VERBATIM + kind)


def _annotation(kind: str, value: str) -> str:
    """Text that XML cannot hold, or that a reader would trim, is spelled as in JSON."""
    encoding = ""
    if value != value.strip() or _NOT_XML.search(value):
        encoding, value = ' encoding="JSON"', json.dumps(value)
    kind = _NOT_XML.sub(" ", kind)
    return f'  <annotation type="{kind}"{encoding}>{escape(value, quote=False)}</annotation>\n'


def _spelled(values: ArrayLike, gap: str) -> pa.Array:
    """The fewest digits that give each number back exactly."""
    return pc.coalesce(arrow.optional(values).cast(pa.large_string()), _word(gap))


def _joined(cells: pa.Array, offsets: IntArray, separator: str) -> list[str]:
    runs = pa.LargeListArray.from_arrays(arrow.numbers(offsets.astype(np.int64)), cells)
    return pc.binary_join(runs, _word(separator)).to_pylist()


def _word(text: str) -> pa.Scalar:
    return arrow.strings([text])[0]
