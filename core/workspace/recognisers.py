"""Trained recognisers. Like a run, one never changes, and the same request gets the stored one."""

import hashlib
import json
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from core.arrays import texts
from core.curation.edits import Edit
from core.curation.labels import LABEL_EDITS, corrected
from core.errors import InkatlasError
from core.ink.collection import Ink
from core.progress import Progress, silent
from core.recognition.evaluation import Evaluation
from core.recognition.settings import RecogniserSettings
from core.workspace.database import Connection, Workspace
from core.workspace.datasets import Dataset, get_dataset
from core.workspace.edits import load_edits


@dataclass(frozen=True)
class Trained:
    id: str
    dataset: str
    number: int  # within its dataset
    settings: RecogniserSettings
    samples: int
    accuracy: float
    seconds: float
    created: float


def recogniser_key(dataset: Dataset, log: Sequence[Edit], settings: RecogniserSettings) -> str:
    """It changes with the ink, with edits to its labels, and with the settings."""
    edits = [
        (edit.kind, edit.text, edit.samples.tolist())
        for edit in log
        if edit.kind in LABEL_EDITS and not edit.undone
    ]
    digest = hashlib.sha256(json.dumps([dataset.id, dataset.digest, edits]).encode())
    return settings.run_key(digest.hexdigest())


def list_recognisers(workspace: Workspace) -> list[Trained]:
    """The newest first."""
    with workspace.transaction() as db:
        return _listed(db)


def ensure_recogniser(
    workspace: Workspace,
    dataset: Dataset,
    settings: RecogniserSettings,
    ink: Callable[[], Ink],
    progress: Progress = silent,
) -> tuple[Trained, bool]:
    """The recogniser of the dataset as it has been edited, and whether it came from the cache."""
    log = load_edits(workspace, dataset.id)
    key = recogniser_key(dataset, log, settings)
    with workspace.transaction() as db:
        if found := _find(db, key):
            return found, True

    from core.recognition.training import train

    started = time.perf_counter()
    labelled = corrected(ink(), log)
    recogniser, tested = train(labelled, settings, progress)
    row = {
        "id": key,
        "dataset": dataset.id,
        "settings": json.dumps(asdict(settings)),
        "samples": int(np.count_nonzero(labelled.fields["label"] != "")),
        "accuracy": tested.accuracy,
        "seconds": time.perf_counter() - started,
        "created": time.time(),
        "evaluation": json.dumps(asdict(tested), default=np.ndarray.tolist),
        "safetensors": recogniser.to_bytes(),
    }
    with workspace.transaction() as db:
        get_dataset(db, dataset.id)
        if not _find(db, key):
            db.execute(
                """
                INSERT INTO recognisers SELECT $id, $dataset, coalesce(max(number), 0) + 1,
                    $settings, $samples, $accuracy, $seconds, $created, $evaluation, $safetensors
                FROM recognisers WHERE dataset = $dataset
                """,
                row,
            )
        return next(each for each in _listed(db) if each.id == key), False


def recogniser_file(workspace: Workspace, recogniser_id: str) -> bytes:
    return _cell(workspace, "safetensors", recogniser_id)


def load_evaluation(workspace: Workspace, recogniser_id: str) -> Evaluation:
    stored = json.loads(_cell(workspace, "evaluation", recogniser_id))
    stored |= {name: np.array(stored[name]) for name in ("samples", "probabilities")}
    return Evaluation(**stored | {name: texts(stored[name]) for name in ("labels", "predicted")})


def delete_recogniser(workspace: Workspace, recogniser_id: str) -> None:
    with workspace.transaction() as db:
        db.execute("DELETE FROM recognisers WHERE id = ?", [recogniser_id])


def _cell(workspace: Workspace, column: str, recogniser_id: str) -> Any:
    with workspace.transaction() as db:
        query = f"SELECT {column} FROM recognisers WHERE id = ?"
        if row := db.execute(query, [recogniser_id]).fetchone():
            return row[0]
    raise InkatlasError("The recogniser has been deleted.")


def _listed(db: Connection) -> list[Trained]:
    query = "SELECT * EXCLUDE (evaluation, safetensors) FROM recognisers ORDER BY created DESC"
    return [
        Trained(key, dataset, number, RecogniserSettings(**json.loads(settings)), *rest)
        for key, dataset, number, settings, *rest in db.execute(query).fetchall()
    ]


def _find(db: Connection, key: str) -> Trained | None:
    return next((each for each in _listed(db) if each.id == key), None)
