"""Each dataset's edit log. Rows are only ever added or marked undone, so no edit overwrites one."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from core import arrow
from core.arrays import IntArray
from core.curation.edits import Edit
from core.curation.labels import corrected
from core.ink.collection import Ink
from core.workspace.database import Connection, Workspace, insert, select
from core.workspace.datasets import Dataset, get_dataset, load_ink


def add_edits(workspace: Workspace, dataset_id: str, *edits: Edit) -> None:
    with workspace.transaction() as db:
        get_dataset(db, dataset_id)
        ((last,),) = db.execute("SELECT coalesce(max(id), 0) FROM edits").fetchall()
        now = time.time()
        numbered = [
            replace(edit, id=number, batch=last + 1, created=now, undone=0.0)
            for number, edit in enumerate(edits, last + 1)
        ]
        write_edits(db, dataset_id, numbered)


def write_edits(db: Connection, dataset_id: str, log: Sequence[Edit]) -> None:
    makers: dict[Callable[[Any], pa.Array], tuple[str, ...]] = {
        arrow.strings: ("kind", "label", "run", "text"),
        arrow.list_column: ("samples", "others"),
        lambda values: arrow.numbers(np.array(values)): (
            "known",
            "id",
            "batch",
            "created",
            "undone",
        ),
    }
    if log:
        columns = {
            name: make([getattr(edit, name) for edit in log])
            for make, names in makers.items()
            for name in names
        }
        insert(db, "edits", columns, dataset=dataset_id)


def without(log: Sequence[Edit], gone: IntArray) -> list[Edit]:
    """The edits that still make sense once the samples at these rising positions are taken out."""

    def moved(samples: IntArray) -> IntArray:
        kept = samples[~np.isin(samples, gone)]
        return kept - np.searchsorted(gone, kept)

    left = []
    for edit in log:
        samples, others = moved(edit.samples), moved(edit.others)
        homeless = edit.kind in ("merge", "move") and not len(others)
        if (len(samples) and not homeless) or (edit.kind == "recut" and len(others)):
            known = edit.known - int(np.searchsorted(gone, edit.known))
            left.append(replace(edit, samples=samples, others=others, known=known))
    return left


def set_undone(workspace: Workspace, edit: Edit, undone: bool) -> None:
    """Undo or redo that very edit's action, whatever another tab has done since."""
    with workspace.transaction() as db:
        when = time.time() if undone else 0
        db.execute("UPDATE edits SET undone = ? WHERE batch = ?", [when, edit.batch])


def load_edits(workspace: Workspace, dataset_id: str) -> list[Edit]:
    with workspace.transaction() as db:
        return read_edits(db, dataset_id)


def read_edits(db: Connection, dataset_id: str) -> list[Edit]:
    rows = select(
        db, "SELECT * EXCLUDE dataset FROM edits WHERE dataset = ? ORDER BY id", dataset_id
    )
    records = rows.drop_columns(["samples", "others"]).to_pylist()
    for name in ("samples", "others"):
        for record, samples in zip(records, arrow.rows_of(rows[name]), strict=True):
            record[name] = samples
    return [Edit(**record) for record in records]


def exclude_sample(workspace: Workspace, dataset_id: str, label: str, position: int) -> None:
    """As on Curate, so that it can be undone, but without a run on show."""
    add_edits(workspace, dataset_id, Edit("exclude", label, "", np.array([position])))


def load_corrected(workspace: Workspace, dataset: Dataset) -> Ink:
    """The dataset's ink after the edits to its labels."""
    return corrected(load_ink(workspace, dataset), load_edits(workspace, dataset.id))
