"""The audit of a large dataset, which a job makes. Only the latest is kept."""

import json
import time
from dataclasses import dataclass

import numpy as np

from core import arrow
from core.findings import Findings
from core.insights.audit import Suspect, audit
from core.progress import Progress, silent
from core.workspace import datasets, edits, runs
from core.workspace.database import Workspace, insert

AS_A_JOB = 100_000  # samples. A page audits fewer by itself, within ten seconds.


@dataclass(frozen=True)
class Audit:
    edited: str  # as `Findings.edited` was
    suspects: list[Suspect]

    @classmethod
    def of(cls, findings: Findings, progress: Progress = silent) -> "Audit":
        return cls(findings.edited, audit(findings.ink, findings.included, progress))


def audit_run(
    workspace: Workspace, dataset: datasets.Dataset, run_id: str, progress: Progress
) -> None:
    found, log = runs.load_characters(workspace, run_id), edits.load_edits(workspace, dataset.id)
    run = next(each for each in runs.list_runs(workspace) if each.id == run_id)
    made = Audit.of(Findings.of(run, datasets.load_ink(workspace, dataset), found, log), progress)
    content = json.dumps([made.edited, [[*vars(each).values()] for each in made.suspects]])
    with workspace.transaction() as db:
        datasets.get_dataset(db, dataset.id)
        db.execute("DELETE FROM derived WHERE id LIKE 'audit %' AND sources = ?", [dataset.id])
        row = {
            "content": arrow.blobs([content.encode()]),
            "created": arrow.numbers(np.array([time.time()])),
        }
        insert(db, "derived", row, id=f"audit {run.samples}", sources=dataset.id)


def load_audit(workspace: Workspace, dataset_id: str, samples: int) -> Audit | None:
    """Of the dataset's first so many samples."""
    with workspace.transaction() as db:
        query = "SELECT content FROM derived WHERE id = ? AND sources = ?"
        row = db.execute(query, [f"audit {samples}", dataset_id]).fetchone()
    if row is None:
        return None
    edited, rows = json.loads(row[0])
    return Audit(edited, [Suspect(*each) for each in rows])
