"""Each dataset's edit log. Rows are only ever added or marked undone, so no edit overwrites one."""

import time

import numpy as np

from core import arrow
from core.curation.edits import Edit
from core.curation.labels import corrected
from core.ink.collection import Ink
from core.workspace.database import Workspace, insert, select
from core.workspace.datasets import Dataset, get_dataset, load_ink


def add_edits(workspace: Workspace, dataset_id: str, *edits: Edit) -> None:
    with workspace.transaction() as db:
        get_dataset(db, dataset_id)
        ((last,),) = db.execute("SELECT coalesce(max(id), 0) FROM edits").fetchall()
        columns = {
            name: arrow.strings(getattr(edit, name) for edit in edits)
            for name in ("kind", "label", "run", "text")
        }
        for name in ("samples", "others"):
            columns[name] = arrow.list_column([getattr(edit, name) for edit in edits])
        columns["known"] = arrow.numbers(np.array([edit.known for edit in edits]))
        columns["id"] = arrow.numbers(last + 1 + np.arange(len(edits)))
        columns["batch"] = arrow.numbers(np.full(len(edits), last + 1))
        columns["created"] = arrow.numbers(np.full(len(edits), time.time()))
        insert(db, "edits", columns, dataset=dataset_id)


def set_undone(workspace: Workspace, edit: Edit, undone: bool) -> None:
    """Undo or redo that very edit's action, whatever another tab has done since."""
    with workspace.transaction() as db:
        when = time.time() if undone else 0
        db.execute("UPDATE edits SET undone = ? WHERE batch = ?", [when, edit.batch])


def load_edits(workspace: Workspace, dataset_id: str) -> list[Edit]:
    with workspace.transaction() as db:
        query = "SELECT * EXCLUDE dataset FROM edits WHERE dataset = ? ORDER BY id"
        rows = select(db, query, dataset_id)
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
