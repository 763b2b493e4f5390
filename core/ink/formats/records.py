"""The ink table as JSON Lines, or as one JSON list.

A record is a point, with the table's columns as keys, or else a sample or stroke that holds lists.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa

from core import arrow
from core.errors import BadFileError
from core.ink.collection import Ink
from core.ink.files import Files, decode
from core.ink.formats import table
from core.ink.formats.cells import Rows
from core.ink.formats.columns import ADVICE, ColumnsError, column_name, names_axes

Record = dict[str, Any]
Block = dict[str, list[Any]]  # equally long columns

_START = re.compile(r'\s*(\[\s*)?\{\s*"')
_SPACE = re.compile(r"\s*")
_HOLDERS = ("strokes", "traces", "points", "ink", "drawing", "trajectory", "data")
_FURTHER = ("[3]", "[4]")  # the numbers of a point such as [x, y, time, pressure]
_DEEPEST = 4
_MOST_KEYS = 200
# Numbers stay as they were written, so that the labels 1 and 1.0 differ.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str)


@dataclass(frozen=True)
class _Bare:
    """Strokes that are lists of lists: [[x, y], ...], or else by column [[x, ...], [y, ...]]."""

    by_column: bool = False
    shapes: set[tuple[int, int]] = field(default_factory=set)  # of those met so far

    def block(self, lists: list[list[Any]], line: int) -> Block:
        if len(set(map(len, lists))) > 1 or max(len(lists), len(lists[0])) < 2:
            raise BadFileError(
                "each point of a stroke needs the same numbers, from `x` and `y` on.", line
            )
        self.shapes.add((len(lists), len(lists[0])))
        columns = lists if self.by_column else [list(each) for each in zip(*lists, strict=True)]
        return dict(zip(("x", "y", *_FURTHER), columns, strict=False))

    def were_columns(self) -> bool:
        """A short stroke could be either, so the whole file decides."""
        counts, lengths = ({shape[side] for shape in self.shapes} for side in (0, 1))
        long = len(counts) == 1 and max(lengths) > 5
        return counts <= {2, 3, 4} and (long or len(lengths) > len(counts))


def recognises(head: str) -> bool:
    return _START.match(head) is not None


def read(data: bytes, name: str, files: Files) -> Ink:
    with suppress(ValueError, RecursionError, pa.ArrowException, BadFileError):
        if (cells := _uniform_points(data, files)) is not None:
            return _to_ink(cells, None, name, files)
    columns, places = _columns(text := decode(data), name, bare := _Bare())
    if bare.were_columns():
        columns, places = _columns(text, name, _Bare(by_column=True))
    if not places:
        raise BadFileError("it is JSON, but it holds no points with `x` and `y`.")
    _name_further(columns)
    arrays = (
        arrow.strings([*map(_text, column), *[""] * (len(places) - len(column))])
        for column in columns.values()
    )
    return _to_ink(pa.Table.from_arrays([*arrays], [*map(_text, columns)]), places, name, files)


def _columns(text: str, name: str, bare: _Bare) -> tuple[Block, list[int]]:
    """The cells under each key, and the line of each point."""
    columns: Block = {}
    places: list[int] = []
    for number, (line, record) in enumerate(_records(text)):
        for block in _blocks(record, line, f"{name}:{number}", bare):
            size = len(next(iter(block.values()), []))
            for key, values in block.items():
                column = columns.setdefault(key, [])
                column += [None] * (len(places) - len(column)) + values
            places += [line] * size
            if len(columns) > _MOST_KEYS:
                raise BadFileError(f"the records have over {_MOST_KEYS} different keys.", line)
    return columns, places


def _to_ink(cells: pa.Table, lines: list[int] | None, name: str, files: Files) -> Ink:
    layout = table.layout_for(cells.column_names, files)
    rows = Rows(cells.rename_columns(layout.names), np.array(lines) if lines else None, "line")
    return table.to_ink(rows, layout, name)


def _uniform_points(data: bytes, files: Files) -> pa.Table | None:
    """One point a line, each key with the type that it has in the first: parsed on all cores."""
    import pyarrow.json

    first = json.loads(data[: data.find(b"\n")])
    if not isinstance(first, dict) or any(isinstance(v, list | dict) for v in first.values()):
        return None
    layout = table.layout_for(list(first), files)
    schema = [
        (
            key,
            pa.float64()
            if name in layout.numeric
            else pa.int64()
            if type(value) is int
            else pa.string(),
        )
        for (key, value), name in zip(first.items(), layout.names, strict=True)
    ]
    options = pyarrow.json.ParseOptions(pa.schema(schema), unexpected_field_behavior="error")
    cells = pyarrow.json.read_json(pa.BufferReader(data), parse_options=options)
    cells.validate(full=True)
    return cells


def _records(text: str) -> Iterator[tuple[int, Record]]:
    """Each record, and the line on which it or its list starts."""
    at, line, counted = _skip_space(text, 0), 1, 0
    while at < len(text):
        line, counted = line + text.count("\n", counted, at), at
        try:
            value, at = _DECODER.raw_decode(text, at)
        except json.JSONDecodeError as error:
            cut = text.find("\n", counted) < error.pos and text.startswith("{", error.pos)
            cause = f"the JSON is not valid ({error.msg.lower()})."
            raise BadFileError(cause, line if cut else error.lineno) from error
        except RecursionError as error:
            raise BadFileError("the JSON is nested too deeply.", line) from error
        if isinstance(value, dict) and isinstance(value.get("samples"), list):
            shared = _facts(value)
            value = [shared | each if isinstance(each, dict) else each for each in value["samples"]]
        for record in value if isinstance(value, list) else [value]:
            if not isinstance(record, dict):
                raise BadFileError("expected an object with `x` and `y`, or with `strokes`.", line)
            yield line, record
        at = _skip_space(text, at)


def _skip_space(text: str, at: int) -> int:
    found = _SPACE.match(text, at)
    return found.end() if found else at


def _facts(record: Record) -> Record:
    return {key: value for key, value in record.items() if not isinstance(value, list | dict)}


def _blocks(record: Record, line: int, default_id: str, bare: _Bare) -> Iterator[Block]:
    facts = _facts(record)
    strokes = [] if len(facts) == len(record) else list(_strokes(record, line, 0, bare))
    if not strokes:
        if len(facts) == len(record) or names_axes(list(facts)):
            yield {key: [value] for key, value in facts.items()}
        elif not any(record.get(key) == [] for key in (*_HOLDERS, "x")):
            raise ColumnsError(f"the record has neither `x` and `y` nor `strokes`. {ADVICE}", line)
        return
    for nested in ("metadata", "meta_data", "meta"):
        facts |= _facts(record[nested]) if isinstance(record.get(nested), dict) else {}
    facts = {column_name(key): value for key, value in facts.items()}
    if "sample" not in facts and "stroke" not in facts:
        facts["sample"] = facts.pop("id", default_id)
    for number, stroke in enumerate(strokes):
        size = len(next(iter(stroke.values())))
        counted = {"stroke": str(number)} if len(strokes) > 1 else {}
        spread = {key: [value] * size for key, value in (counted | facts).items()}
        yield spread | {column_name(key): values for key, values in stroke.items()}


def _strokes(node: Any, line: int, depth: int, bare: _Bare) -> Iterator[Block]:
    """The runs of points in a record, however they are wrapped."""
    if not node or depth > _DEEPEST or not isinstance(node, list | dict):
        return
    if isinstance(node, dict):
        lists = {key: value for key, value in node.items() if isinstance(value, list)}
        inner = next((node[key] for key in node if key.lower() in _HOLDERS and node[key]), None)
        if isinstance(inner, list | dict) and not names_axes(list(lists)):
            yield from _strokes(inner, line, depth + 1, bare)
        elif len(lists) > 1:
            yield from _parallel(lists, line, depth, bare)
    elif all(isinstance(each, dict) and len(_facts(each)) == len(each) for each in node):
        keys = dict.fromkeys(key for point in node for key in point)
        if keys:
            yield {key: [point.get(key) for point in node] for key in keys}
    elif all(isinstance(each, list) and each and isinstance(each[0], str) for each in node):
        yield bare.block(node, line)
    else:
        for each in node:
            yield from _strokes(each, line, depth + 1, bare)


def _parallel(lists: Block, line: int, depth: int, bare: _Bare) -> Iterator[Block]:
    """A list for each column, or for each column a list of strokes."""
    lead = next((lists[key] for key in lists if key.lower() == "x"), max(lists.values(), key=len))
    for key, values in lists.items():
        if key.lower() in ("y", "t", "pressure") and values and len(values) != len(lead):
            raise BadFileError(f"`x` has {len(lead)} values but `{key}` has {len(values)}.", line)
    lists = {key: values for key, values in lists.items() if len(values) == len(lead)}
    if lead and isinstance(lead[0], list):
        for parts in zip(*lists.values(), strict=True):
            yield from _strokes(dict(zip(lists, parts, strict=True)), line, depth + 1, bare)
    elif lead:
        yield lists


def _name_further(columns: Block) -> None:
    """Tell a point's third and fourth numbers by how they behave over the whole file."""
    for key in filter(columns.__contains__, _FURTHER):
        values = columns.pop(key)
        with suppress(TypeError, ValueError):
            numbers = np.array(values, np.float64).reshape(len(values))
            steps = np.diff(numbers)
            if set(numbers.tolist()) <= {0, 1}:
                role = "up" if numbers.mean() < 0.5 else "down"
            else:
                role = "time" if (steps > 0).sum() > 2 * (steps < 0).sum() else "force"
            columns.setdefault(role, values)


def _text(value: Any) -> str:
    """A lone surrogate, which JSON can spell, becomes a question mark."""
    if isinstance(value, str):
        return value if value.isascii() else value.encode(errors="replace").decode()
    return "" if value is None else str(value).lower() if isinstance(value, bool) else "[…]"
