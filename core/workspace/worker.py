"""The process that carries out one job: `python -m core.workspace.worker KIND FOLDER`."""

import os
import sys
import threading
import traceback
from contextlib import suppress
from pathlib import Path

from core.errors import InkatlasError
from core.progress import Losses, Progress
from core.styles.projection import mapped_samples, project
from core.styles.settings import settings_from
from core.workspace import datasets, runs
from core.workspace.jobs import Job, Status

_REPORT_SECONDS = 0.1


def find_styles(job: Job, progress: Progress) -> None:
    request, workspace = job.request(), job.workspace
    with workspace.transaction() as db:
        dataset = datasets.get_dataset(db, request["dataset"])
    settings = settings_from(request["settings"])
    runs.ensure_run(
        workspace, dataset, settings, lambda: datasets.load_ink(workspace, dataset), progress
    )


def draw_maps(job: Job, progress: Progress) -> None:
    """Most of the first map's time goes on compiling, so the other characters follow at once."""
    from threadpoolctl import threadpool_limits

    if hasattr(os, "nice"):
        os.nice(10)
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


def main(kind: str, job: Job) -> None:
    status = Status("running", started=job.status().started)
    finished = threading.Event()

    def progress(stage: str, done: int, total: int, losses: Losses | None = None) -> None:
        status.stage, status.done, status.total = stage, done, total
        if losses:
            status.losses = [*status.losses, losses]

    def watch() -> None:
        while not job.cancelled:
            with suppress(PermissionError):  # Windows refuses while a page reads the status.
                job.report(status)
            if finished.wait(_REPORT_SECONDS):
                return
        os._exit(0)  # Results are saved in one transaction, so any moment will do.

    with job.life:
        watcher = threading.Thread(target=watch, daemon=True)
        watcher.start()
        try:
            {"styles": find_styles, "maps": draw_maps}[kind](job, progress)
            status.state = "done"
        except InkatlasError as error:
            status.state, status.stage = "failed", str(error)
        except Exception as error:
            traceback.print_exc()
            status.state, status.stage = "failed", f"The job failed: {error!r}"
        finished.set()
        watcher.join()
        job.report(status)


if __name__ == "__main__":
    main(sys.argv[1], Job(Path(sys.argv[2])))
