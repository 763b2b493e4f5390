"""Columns that stand in for `sample`, `label` or `writer`, where a table lacks its own."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from core.ink.collection import Ink
from core.ink.formats.cells import Column, Rows, cell_changes
from core.ink.formats.columns import ColumnsError, Layout, plain

_COUNT = "(id|idx|index|no|nr|num|number)"
_SIGN = "(character|char|letter|symbol|glyph|grapheme|digit)"
_ANY_ID = "id|uid|uuid"  # of a sample, a stroke or a writer
_MEANS = {
    "sample": "(sample|trial|instance|example|item|drawing|recording|sequence|seq|repetition|rep"
    f"|attempt)({_COUNT}|name)?|{_SIGN}{_COUNT}|keyid|{_ANY_ID}",
    "label": f"{_SIGN}(label|name)?|(ground)?truth|transcription|(class|true)label"
    "|label(s|id|name|text)",
    "writer": "(writer|subject|subj|participant|author|user|person|pupil|student|child|patient)"
    f"({_COUNT}|name|code)?",
}
_MAY_LABEL = f"(class|category|target|text|word|prompt|stimulus)({_COUNT}|name)?"
_COUNTING = 0.9  # the share of rows at which a column changes if it numbers the points
_FEWEST_POINTS = 4  # of a usual sample


def meaning(role: str, names: Iterable[str]) -> list[str]:
    return [name for name in names if re.fullmatch(_MEANS[role], plain(name))]


def renamed(rows: Rows, layout: Layout) -> tuple[Rows, Layout]:
    """With the writer and the label under those names, and with what ends a sample."""
    names = layout.names
    unparted = {"sample", "label"}.isdisjoint(names)
    # Within given samples, a character may change from point to point. `adopted` sees to those.
    for role in ("writer",) if "sample" in names else ("writer", "label"):
        found = [] if role in names else meaning(role, _free(layout))
        if len(found) == 1:
            names = [role if name == found[0] else name for name in names]
        elif found and unparted:
            raise ColumnsError(_either(found, role))
    ends = [] if "sample" in names else meaning("sample", _free(layout))
    ends = [name for name in ends if _parts_samples(rows, name)]
    if ends and all(re.fullmatch(_ANY_ID, plain(name)) for name in ends):
        pen = {"down", "up", "pressure"} & {*layout.likely, *layout.given, *names}
        if not pen and {"label", "stroke"}.isdisjoint(names):
            raise ColumnsError(
                f"`{ends[0]}` may number its samples or its strokes. {_how('sample', ends[0])}"
            )
    if names != layout.names:
        rows = replace(rows, cells=rows.cells.rename_columns(names))
    return rows, replace(layout, names=names, ends=ends)


def adopted(ink: Ink, role: str, names: Iterable[str]) -> Ink:
    """If no sample has this field, the one among these that means the same takes its place."""
    found = meaning(role, (name for name in names if name in ink.fields))
    if len(found) != 1 or any(ink.fields[role]):
        return ink
    fields = {name: values for name, values in ink.fields.items() if name != found[0]}
    return replace(ink, fields=fields | {role: ink.fields[found[0]]})


def remarks(ink: Ink, rows: Rows, layout: Layout) -> Iterator[str]:
    """What was taken for what, and what might have been. `layout` is as the headings gave it."""
    free, taken = _free(layout), []
    for role in (role for role in ("label", "writer") if role not in layout.names):
        found = meaning(role, free)
        if any(ink.fields[role]):
            taken.append(f"`{found[0]}` as the {role}")
        elif len(found) > 1:
            yield _either(found, role)
    if taken:
        yield f"read {' and '.join(taken)}."
    if "label" not in layout.names and not any(ink.fields["label"]):
        for name in free:
            may_label = re.fullmatch(_MAY_LABEL, plain(name))
            if may_label or (name not in ink.fields and _lost(rows, name, ink, layout)):
                yield f"its samples have no labels. Are those in `{name}`? {_how('label', name)}"
                break


def _free(layout: Layout) -> list[str]:
    used = {"", "sample", "label", "writer", "stroke", *layout.numeric}
    used |= {*layout.likely.values(), *layout.given.values()}
    return [name for name in layout.names if name not in used]


def _parts_samples(rows: Rows, name: str) -> bool:
    """Not if it stays the same, numbers the points, or numbers strokes whose own count restarts."""
    changed = np.diff(Column.of(rows.cells[name]).filled()) != 0
    if not changed.any() or changed.mean() > _COUNTING:
        return False
    if "stroke" not in rows.cells.column_names:
        return True
    steps = np.diff(Column.of(rows.cells["stroke"]).filled())
    return not ((steps < 0).any() and changed[steps != 0].all())


def _lost(rows: Rows, name: str, ink: Ink, layout: Layout) -> bool:
    """Whether it holds words that change as samples would, in a table that nothing else parts."""
    first = str(rows.cells[name][0])
    if "sample" in layout.names or len(ink) > 1 or not any(map(str.isalpha, first)):
        return False
    return 1 < cell_changes(rows.cells[name]).sum() <= max(2, len(rows.cells) / _FEWEST_POINTS)


def _either(found: list[str], role: str) -> str:
    return f"`{found[0]}` and `{found[1]}` may each be the {role}. {_how(role, found[0])}"


def _how(role: str, name: str) -> str:
    return f"Choose under “Columns” on the Data page, or with a flag: --columns '{role}={name}'."
