"""The ink table, one row a point, from columns of any origin.

Neighbouring rows with the same text form a run, most often a stroke. Samples are made of runs.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from core import arrow
from core.arrays import BoolArray, FloatArray, IntArray, TextArray, offsets_of, ranges, texts
from core.errors import BadFileError
from core.ink.collection import CHANNELS, IDENTITY, Ink
from core.ink.files import Files
from core.ink.formats import recordings, synonyms
from core.ink.formats.cells import (
    Column,
    Rows,
    cell_changes,
    cells_at,
    changes,
    check_marks,
    last_where,
    numbers,
)
from core.ink.formats.columns import Layout, layout_of

CHOSEN, HEADINGS, REMARKS = "chosen columns", "headings", "remarks"  # in `Files.noted`
KEYS = (
    *IDENTITY,
    "stroke",
    "document",
)  # They repeat, and are best read as dictionaries.


def chosen_columns(files: Files) -> Mapping[str, str]:
    return files.noted.get(CHOSEN, {})


def layout_for(headers: Sequence[str], files: Files) -> Layout:
    """The headings are noted, so that the user can be asked about them."""
    files.noted.setdefault(HEADINGS, {}).update(
        dict.fromkeys(filter(None, map(str.strip, headers)))
    )
    remarks = files.noted.setdefault(REMARKS, {})
    return replace(layout_of(headers, chosen_columns(files)), remarks=remarks)


def to_ink(rows: Rows, layout: Layout, file: str) -> Ink:
    """The columns of `rows` have the layout's names."""
    if not len(rows.cells):
        raise BadFileError("the table has a header but no rows.")
    ink = _to_ink(*synonyms.renamed(rows, layout), file)
    if "label" not in layout.names:
        ink = synonyms.adopted(ink, "label", layout.names)
    for remark in synonyms.remarks(ink, rows, layout):
        layout.remarks.setdefault(remark, file)
    return ink


def _to_ink(rows: Rows, layout: Layout, file: str) -> Ink:
    if rows.decimal_comma:
        check_marks(rows, "xy")
    runs, columns = _runs(rows, layout)
    xy, channels = np.empty((len(rows.cells), 2)), {}
    for name in layout.numeric:
        if name in CHANNELS:
            channels[name] = numbers(rows, name, True, name == "t")
        else:
            numbers(rows, name, out=xy[:, "xy".index(name)])
    xy += 0.0  # which makes -0.0 plain 0
    assemble = partial(_assemble, rows, runs, xy, channels, file)
    ink, order = assemble(columns, layout.ends)
    for name in layout.ends:
        # It gives the samples their ids too, if it parts them by itself and is as strict as ids.
        if (changes(ink.field(name)) | changes(ink.fields["writer"])).all():
            with suppress(BadFileError):
                ink, order = assemble({"sample" if k == name else k: v for k, v in columns.items()})
                break
    return recordings.interpreted(ink, rows, layout, order)


def _runs(rows: Rows, layout: Layout) -> tuple[IntArray, dict[str, Column]]:
    """The row at which each run starts, and the text columns with a cell for each run."""
    taken = ("", *layout.numeric, *layout.given.values())
    changed = {name: cell_changes(rows.cells[name]) for name in layout.names if name not in taken}
    # A column that changes at nearly every row is a measurement, and would only break up the runs.
    keys = [name for name in changed if name in KEYS or name in layout.ends]
    most = 2 * sum(int(changed[name].sum()) for name in keys) + 2
    kept = [name for name in changed if name in keys or _may_be_constant(rows, name, changed, most)]
    starts = np.zeros(len(rows.cells), bool)
    starts[0] = True
    for name in kept:
        starts |= changed[name]
    runs = np.flatnonzero(starts)
    return runs, {name: Column.of(cells_at(rows.cells[name], runs)) for name in kept}


def _may_be_constant(rows: Rows, name: str, changed: Mapping[str, BoolArray], most: int) -> bool:
    """Blanks and spaces aside, metadata changes no more often than the samples do."""
    if np.count_nonzero(changed[name]) <= most:
        return True
    starts = arrow.numbers(np.flatnonzero(changed[name])[: 4 * most])
    return int(changes(Column.of(rows.cells[name].take(starts)).filled()).sum()) <= most


def _assemble(
    rows: Rows,
    runs: IntArray,
    xy: FloatArray,
    channels: dict[str, FloatArray],
    file: str,
    columns: dict[str, Column],
    ends: Sequence[str] = (),
) -> tuple[Ink, IntArray | slice]:
    """The ink, and the row of each of its points. `columns` have a cell for each run."""
    lengths = np.diff(runs, append=len(rows.cells))
    blank = Column(texts([""]), np.zeros(len(runs), np.int32))
    columns = dict.fromkeys((*IDENTITY, "stroke"), blank) | columns
    keys = _sample_keys(columns, lengths, ends)
    order = np.argsort(keys, kind="stable")
    new_sample = changes(keys[order])
    strokes = columns.pop("stroke").filled()[order]
    new_stroke = new_sample | changes(strokes)
    if (run := _reused_stroke(order, new_sample, new_stroke, strokes)) is not None:
        raise rows.error(
            runs[run],
            "this sample's id and stroke were used further up, before other samples. Give "
            "each sample its own id, and keep the rows of a stroke together.",
        )
    starts = np.flatnonzero(new_sample)
    sizes = np.diff(starts, append=len(order))

    fields = {}
    for name, column in columns.items():
        codes = column.codes[order]
        value = np.maximum.reduceat(codes, starts)
        differs = (codes > 0) & (codes != np.repeat(value, sizes))
        if not differs.any():
            fields[name] = column.values[value]
        elif name == "label":
            sample = np.searchsorted(starts, differs.argmax(), side="right") - 1
            raise _two_labels(rows, runs, columns, order[starts[sample] :][: sizes[sample]])
    fields["sample"] = _names(fields["sample"], fields["writer"], file)

    points = slice(None) if (np.diff(order) == 1).all() else ranges(runs[order], lengths[order])
    return Ink(
        xy[points],
        offsets_of(lengths[order])[np.append(new_stroke, True)],
        np.append(np.flatnonzero(new_sample[new_stroke]), new_stroke.sum()),
        {name: each for name, each in fields.items() if name in IDENTITY or any(each)},
        {name: channels[name][points] + 0.0 for name in CHANNELS if name in channels},
    ), points


def _sample_keys(columns: dict[str, Column], lengths: IntArray, ends: Sequence[str]) -> IntArray:
    """A number for each run's sample, rising in the order in which samples first appear."""
    sample, label, writer = (columns[name] for name in IDENTITY)
    if not sample.codes.any():
        # Codes rise as values first appear, so a fall is a stroke count that starts again.
        restarts = np.diff(columns["stroke"].filled(), prepend=0) < 0
        named = label.codes > 0
        ended = np.any([changes(columns[name].filled()) for name in ends], axis=0)
        if named.any() and not (named[1:] & named[:-1]).any() and (lengths[named] == 1).all():
            # A label on each first row only.
            return np.cumsum(named | changes(writer.filled()) | ended)
        return np.cumsum(changes(label.codes) | changes(writer.codes) | restarts | ended)
    ids = sample.filled().astype(np.int64)
    # Ids may start again for each writer and document. A blank is the one named just above it.
    pairs = ids
    for scope in (writer, *([columns["document"]] if "document" in columns else [])):
        pairs = (
            pairs * len(scope.values) + scope.codes[last_where((scope.codes > 0) | changes(ids))]
        )
    new_run = changes(pairs)
    _, first, inverse = np.unique(pairs[new_run], return_index=True, return_inverse=True)
    return first[inverse][np.cumsum(new_run) - 1]


def _reused_stroke(
    order: IntArray, new_sample: BoolArray, new_stroke: BoolArray, strokes: IntArray
) -> int | None:
    """A sample may come back for a late dot or bar. With an old stroke, it may be another."""
    returns = ~new_sample & (np.diff(order, prepend=0) != 1)
    if returns.any():
        starts = np.flatnonzero(new_stroke | returns)
        pairs = np.cumsum(new_sample)[starts] * (int(strokes.max()) + 1) + strokes[starts]
        repeats = np.delete(starts, np.unique(pairs, return_index=True)[1])
        if len(repeats := repeats[returns[repeats]]):
            return int(order[repeats].min())
    return None


def _names(ids: TextArray, writers: TextArray, file: str) -> TextArray:
    names = [name or f"{file}:{i}" for i, name in enumerate(ids.tolist())]
    if len(set(names)) < len(names):
        names = [f"{writer}/{name}" for writer, name in zip(writers, names, strict=True)]
    return texts(names)


def _two_labels(
    rows: Rows, runs: IntArray, columns: dict[str, Column], sample_runs: IntArray
) -> BadFileError:
    label, sample = columns["label"], columns["sample"]
    labelled = sample_runs[label.codes[sample_runs] > 0]
    first, other = labelled[0], labelled[changes(label.codes[labelled])][1]
    here, there = label.values[label.codes[[other, first]]]
    return rows.error(
        runs[other],
        f'sample "{sample.values[sample.filled()[other]]}" is labelled "{here[:40]}" here but '
        f'"{there[:40]}" in {rows.unit} {rows.place(runs[first])}. Give each sample its own id.',
    )
