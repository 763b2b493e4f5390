"""The process that carries out one job: `python -m core.workspace.worker KIND FOLDER`."""

import gc
import os
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from core.errors import InkatlasError
from core.faults import advice
from core.ink.collection import Ink
from core.progress import Losses, Progress
from core.recognition.settings import RecogniserSettings
from core.styles.projection import mapped_samples, project
from core.styles.settings import settings_from
from core.workspace import datasets, recognisers, runs
from core.workspace.database import Connection, HeldError, Workspace
from core.workspace.jobs import Job, Status

_REPORT_SECONDS, _RETRY_SECONDS = 0.1, 0.3


def find_styles(job: Job, progress: Progress) -> None:
    dataset, ink = _dataset(job)
    runs.ensure_run(job.workspace, dataset, settings_from(job.request()["settings"]), ink, progress)


def train_recogniser(job: Job, progress: Progress) -> None:
    dataset, ink = _dataset(job)
    settings = RecogniserSettings(**job.request()["settings"])
    recognisers.ensure_recogniser(job.workspace, dataset, settings, ink, progress)


def audit(job: Job, progress: Progress) -> None:
    from core.workspace.audits import audit_run

    audit_run(job.workspace, _dataset(job)[0], job.request()["run"], progress)


def train_verifier(job: Job, progress: Progress) -> None:
    from core.workspace import verifiers

    request = job.request()
    reference = verifiers.stored_source(job.workspace, request["reference"]).remembered()
    verifiers.ensure_verifier(job.workspace, request["methods"][0], reference, 0, progress)
    if not reference.is_ink:
        verifiers.ensure_codebook(job.workspace, reference, progress)


def evaluate_methods(job: Job, progress: Progress) -> None:
    from core.workspace import verifiers

    request, load = job.request(), partial(verifiers.stored_source, job.workspace)
    tested = load(request["tested"]).remembered()
    reference = load(request["reference"]).remembered() if request["reference"] else None
    for method in request["methods"]:
        verifiers.ensure_result(job.workspace, method, tested, reference, 0, progress)


def _dataset(job: Job) -> tuple[datasets.Dataset, Callable[[], Ink]]:
    with job.workspace.transaction() as db:
        dataset = datasets.get_dataset(db, job.request()["dataset"])
    return dataset, partial(datasets.load_ink, job.workspace, dataset)


def draw_maps(job: Job, progress: Progress) -> None:
    """Most of the first map's time goes on compiling, so the other characters follow at once."""
    from threadpoolctl import threadpool_limits

    request = job.request()
    run_id, projection = request["run"], request["projection"]
    characters = runs.load_characters(job.workspace, run_id)
    done = runs.load_maps(job.workspace, run_id, projection)
    left = [label for label in characters if label not in done]
    while left:
        progress(projection, len(characters) - len(left), len(characters))
        wanted = job.request()["label"]
        label = left.pop(left.index(wanted) if wanted in left else 0)
        codes = characters[label].clustering.codes
        with threadpool_limits(1):
            places = project(codes[mapped_samples(len(codes))], projection, request["seed"])
        if not runs.save_map(job.workspace, run_id, projection, label, places):
            return


_KINDS = {
    "styles": find_styles,
    "maps": draw_maps,
    "audit": audit,
    "recogniser": train_recogniser,
    "verifier": train_verifier,
    "evaluation": evaluate_methods,
}


@dataclass(frozen=True, kw_only=True)
class _PatientWorkspace(Workspace):
    """Waits for an outside program to let go, since giving up could lose hours of training."""

    progress: Progress

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        with ExitStack() as stack:
            while True:
                try:
                    db = stack.enter_context(super().transaction())
                    break
                except HeldError:
                    self.progress(
                        "Waiting for you to close the program that has the workspace open", 0, 1
                    )
                    time.sleep(_RETRY_SECONDS)
            yield db


@dataclass(frozen=True, kw_only=True)
class _PatientJob(Job):
    progress: Progress

    @property
    def workspace(self) -> Workspace:
        return _PatientWorkspace(super().workspace.folder, progress=self.progress)


def main(kind: str, job: Job) -> None:
    status = Status("running", started=job.status().started)
    finished = threading.Event()

    def progress(stage: str, done: int, total: int, losses: Losses | None = None) -> None:
        status.stage, status.done, status.total = stage, done, total
        if losses:
            status.losses = [*status.losses, losses]

    def watch() -> None:
        while job.wanted:
            with suppress(OSError):  # The disk is full, or Windows refuses while a page reads.
                job.report(status)
            if finished.wait(_REPORT_SECONDS):
                return
        os._exit(0)  # Results are saved in one transaction, so any moment will do.

    with job.life:
        watcher = threading.Thread(target=watch, daemon=True)
        watcher.start()
        try:
            _KINDS[kind](_PatientJob(job.folder, progress=progress), progress)
            status.state = "done"
        except InkatlasError as error:
            status.state, status.stage = "failed", str(error)
        except Exception as error:
            traceback.print_exc()
            status.state, status.stage = "failed", advice(error) or f"The job failed: {error!r}"
        finished.set()
        watcher.join()
        if job.request():
            job.report(status)


if __name__ == "__main__":
    if hasattr(os, "nice"):  # Pages come first, and maps, which have a stand-in, last.
        os.nice(10 if sys.argv[1] == "maps" else 3)
    gc.set_threshold(200_000)  # as in launch.py
    main(sys.argv[1], Job(Path(sys.argv[2])))
