"""Background jobs. Each is a folder and a worker process, so it outlives a reload or a restart.

The worker holds a file lock for as long as it lives, and replaces `status.json` as it goes.
"""

import hashlib
import json
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

import filelock

from core.access.roles import Role
from core.output import write_file
from core.progress import Losses
from core.settings import Settings
from core.styles.settings import StyleSettings
from core.workspace.database import Workspace

_ROOT = Path(__file__).parents[2]
_START_SECONDS = 60  # A worker that has not taken its lock by then never will.
_STOPPED = (
    "The job stopped before it finished, so nothing was saved. The computer may have run out of "
    "memory or disk space. Close other programs or free some space, then start it again."
)


@dataclass
class Status:
    state: Literal["starting", "running", "done", "cancelled", "failed"] = "starting"
    stage: str = "Starting"  # or, on failure, the cause
    done: int = 0
    total: int = 1
    losses: list[Losses] = field(default_factory=list)
    started: float = field(default_factory=time.time)

    @property
    def active(self) -> bool:
        return self.state in ("starting", "running")


@dataclass(frozen=True)
class Job:
    folder: Path
    role: Role = field(default=Role.OWNER, compare=False)  # of whoever holds it

    @property
    def workspace(self) -> Workspace:
        return Workspace(self.folder.parents[1], self.role)

    @property
    def life(self) -> filelock.BaseFileLock:
        return filelock.FileLock(self.folder.with_suffix(".lock"))

    @property
    def cancelled(self) -> bool:
        return (self.folder / "cancel").exists()

    @property
    def wanted(self) -> bool:
        """Neither cancelled nor removed."""
        return (self.folder / "request.json").exists() and not self.cancelled

    def request(self) -> dict[str, Any]:
        """Empty once the job has been dismissed."""
        return self._read("request.json")

    def status(self) -> Status:
        self.workspace.require(self.role.may_read)
        alive = self._is_alive()  # first, since a worker reports its end before it lets go
        status = Status(**self._read("status.json") or {"state": "done"})
        waiting = status.state == "starting" and time.time() < status.started + _START_SECONDS
        if status.active and self.cancelled and not alive:
            status.state = "cancelled"
        elif status.active and not alive and not waiting:
            status.state = "failed"
            status.stage = _STOPPED
        status.stage = self.workspace.worded(status.stage)
        return status

    def report(self, status: Status) -> None:
        self._write("status.json", asdict(status))

    def cancel(self) -> None:
        self.workspace.require_edit()
        with self.workspace.explaining(), suppress(FileNotFoundError):
            (self.folder / "cancel").touch()

    def dismiss(self) -> None:
        """Forget a job that has ended."""
        self.workspace.require_edit()
        with _starting(self.workspace):
            if not self.status().active:
                shutil.rmtree(self.folder, ignore_errors=True)

    def _is_alive(self) -> bool:
        # Lookers take turns, or one would mistake another's brief hold for the worker's.
        with self.workspace.explaining(), filelock.FileLock(self.folder.parent / "looking.lock"):
            try:
                with self.life.acquire(blocking=False):
                    return False
            except filelock.Timeout:
                return True

    def _read(self, name: str) -> dict[str, Any]:
        try:
            return json.loads((self.folder / name).read_bytes())
        except FileNotFoundError:
            return {}

    def _write(self, name: str, content: dict[str, Any]) -> None:
        self.workspace.require_edit()
        write_file(self.folder / name, json.dumps(content).encode())


def start_styles(
    workspace: Workspace, dataset_id: str, digest: str, settings: StyleSettings
) -> Job:
    run_id = settings.run_key(digest)
    request = {"dataset": dataset_id, "run": run_id, "settings": settings.to_dict()}
    return _start(_job(workspace, "styles", dataset_id, run_id), "styles", request)


def start_training(workspace: Workspace, dataset_id: str, key: str, settings: Settings) -> Job:
    request = {"dataset": dataset_id, "recogniser": key, "settings": asdict(settings)}
    return _start(_job(workspace, "recogniser", key), "recogniser", request)


def start_audit(workspace: Workspace, dataset_id: str, run_id: str) -> Job:
    request = {"dataset": dataset_id, "run": run_id}
    return _start(_job(workspace, "audit", dataset_id, run_id), "audit", request)


def start_maps(workspace: Workspace, run_id: str, projection: str, label: str, seed: int) -> Job:
    """Map every character of a run, `label` next."""
    request = {"run": run_id, "projection": projection, "label": label, "seed": seed}
    return _start(maps_job(workspace, run_id, projection), "maps", request)


def writers_job(workspace: Workspace, *identity: str) -> Job:
    return _job(workspace, "writers", *identity)


def start_writers(job: Job, kind: str, methods: list[str], reference: str, tested: str = "") -> Job:
    """Train a verifier on the stored source `reference`, or evaluate methods on `tested`."""
    return _start(job, kind, {"methods": methods, "reference": reference, "tested": tested})


def maps_job(workspace: Workspace, run_id: str, projection: str) -> Job:
    return _job(workspace, "maps", run_id, projection)


def jobs_of(workspace: Workspace, dataset_id: str, kind: str = "*") -> list[Job]:
    """Those that are running or have not been dismissed."""
    requests = sorted(workspace.folder.glob(f"jobs/{kind}-*/request.json"))
    jobs = (Job(path.parent, workspace.role) for path in requests)
    return [job for job in jobs if job.request().get("dataset") == dataset_id]


def remove_jobs(workspace: Workspace, ids: Collection[str]) -> None:
    """Those on these datasets, collections or runs, with their logs. Their workers then end."""
    workspace.require_edit()
    for path in list(workspace.folder.glob("jobs/*/request.json")):
        request = Job(path.parent).request()
        on = [request.get(key) for key in ("reference", "tested")]
        if any(each in ids for each in (*on, request.get("dataset", request.get("run")))):
            with _starting(workspace):
                shutil.rmtree(path.parent, ignore_errors=True)


def _job(workspace: Workspace, kind: str, *identity: str) -> Job:
    digest = hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:16]
    return Job(workspace.folder / "jobs" / f"{kind}-{digest}", workspace.role)


@contextmanager
def _starting(workspace: Workspace) -> Iterator[None]:
    with workspace.explaining(), filelock.FileLock(workspace.folder / "jobs" / "starting.lock"):
        yield


def _start(job: Job, kind: str, request: dict[str, Any]) -> Job:
    """Start a worker, or hand the request to the one that is already at it."""
    with _starting(job.workspace):
        job._write("request.json", request)
        if job.status().active:
            return job
        (job.folder / "cancel").unlink(missing_ok=True)
        job.report(Status())
        with (job.folder / "log.txt").open("wb") as log:
            worker = subprocess.Popen(
                [sys.executable, "-m", "core.workspace.worker", kind, str(job.folder)],
                cwd=_ROOT,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                # Not a new session: Linux shares time evenly among those, whatever their niceness.
                process_group=0,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
    threading.Thread(target=worker.wait, daemon=True).start()
    return job
