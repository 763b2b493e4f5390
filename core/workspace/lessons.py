"""What people have taught a recogniser.

Lessons belong to the starter or to a dataset, so that they outlast training again.
"""

import hashlib
import json
import time

import numpy as np

from core import arrow, limits
from core.curation.edits import LONGEST
from core.errors import InkatlasError
from core.ink.collection import Ink
from core.workspace.database import Workspace, insert
from core.workspace.datasets import get_dataset

STARTER = ""  # in place of a dataset's id


def teach(workspace: Workspace, dataset_id: str, ink: Ink) -> None:
    """Teaching the same drawing again replaces its label."""
    if ink.images is not None:
        raise InkatlasError("Only pen ink can be taught. Train a recogniser on images instead.")
    if not all(0 < len(label) <= LONGEST["relabel"] for label in ink.characters):
        raise InkatlasError(f"Each example needs a label of 1 to {LONGEST['relabel']} characters.")
    too_many = InkatlasError(
        f"A recogniser can be taught {limits.LESSONS:,} examples at most. Train it on them instead."
    )
    if len(ink) > limits.LESSONS:
        raise too_many
    drawings = (drawing(ink, sample) for sample in range(len(ink)))
    labels = dict(zip(drawings, ink.fields["label"], strict=True))
    ids = list(map(lesson_id, labels))
    columns = {
        "id": arrow.strings(ids),
        "label": arrow.strings(labels.values()),
        "strokes": arrow.strings(labels),
        "created": arrow.numbers(np.full(len(ids), time.time())),
    }
    with workspace.transaction() as db:
        if dataset_id != STARTER:
            get_dataset(db, dataset_id)
        db.execute(_DELETE, [dataset_id, ids])
        insert(db, "lessons", columns, dataset=dataset_id)
        query = "SELECT count(*) FROM lessons WHERE dataset = ?"
        if db.execute(query, [dataset_id]).fetchall()[0][0] > limits.LESSONS:
            raise too_many


def drawing(ink: Ink, sample: int) -> str:
    return json.dumps(ink.strokes(sample), default=np.ndarray.tolist)


def lesson_id(drawn: str) -> str:
    return hashlib.sha256(drawn.encode()).hexdigest()[:16]


def forget(workspace: Workspace, dataset_id: str, ids: list[str]) -> None:
    with workspace.transaction() as db:
        db.execute(_DELETE, [dataset_id, ids])


def load_lessons(workspace: Workspace, dataset_id: str) -> Ink:
    """Oldest first. A sample's name is its lesson's id."""
    rows = []
    if workspace.file.exists():
        with workspace.transaction() as db:
            query = "SELECT id, label, strokes FROM lessons WHERE dataset = ? ORDER BY created, id"
            rows = db.execute(query, [dataset_id]).fetchall()
    return Ink.from_strokes(
        [[np.array(stroke) for stroke in json.loads(row[2])] for row in rows],
        sample=[row[0] for row in rows],
        label=[row[1] for row in rows],
    )


_DELETE = "DELETE FROM lessons WHERE dataset = ? AND id IN (SELECT unnest(?))"
