"""Commands and workers in child processes to which something happens.

The children are forked from a server that has imported this module, so each starts in moments.
"""

import multiprocessing
import os
import resource
import signal
import sys
import tempfile
import time
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

import duckdb
import numpy as np
import psutil

from core.cli.main import run
from core.ink.collection import Ink
from core.styles.pipeline import find_styles
from core.styles.settings import AtlasSettings
from core.workspace import jobs, schema, worker
from core.workspace.database import Workspace

FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(["pytest", __name__])
NOBODY = 65534
BEFORE, INSIDE, AFTER = range(3)  # a transaction


def scribbles(count, seed=0, writers=4):
    """Synthetic samples of one label, by writers who take turns."""
    rng = np.random.default_rng(seed)
    return Ink.from_strokes(
        [[rng.normal(size=(12, 2)).cumsum(axis=0)] for _ in range(count)],
        sample=[f"s{seed}-{i}" for i in range(count)],
        label=["a"] * count,
        writer=[f"hand-{i % writers}" for i in range(count)],
    )


class Child:
    """Calls each step in turn. The last one's result is its exit status."""

    def __init__(self, *steps):
        self.scratch = tempfile.TemporaryDirectory()
        self.pipe, theirs = FORKS.Pipe()
        self.process = FORKS.Process(
            target=_live, args=(steps, self.scratch.name, theirs), daemon=True
        )
        self.process.start()
        theirs.close()

    def kill(self):
        self.process.kill()
        self.end()

    def end(self):
        """Its exit status, and what it said."""
        self.process.join(120)
        with self.scratch as folder:
            return self.process.exitcode, Path(folder, "log").read_text()


def _live(steps, scratch, pipe):
    global parent
    parent, tempfile.tempdir = pipe, scratch
    sys.stdout = sys.stderr = Path(scratch, "log").open("w", buffering=1)  # noqa: SIM115
    os._exit([step() for step in steps][-1] or 0)


def command(folder, *arguments):
    return run([*map(str, arguments), "--workspace", str(folder)])


def call(function, *arguments):
    function(*arguments)


def work(job):
    worker.main("styles", job)


def job_for(workspace, dataset, settings):
    """As `jobs.start_styles` leaves it, for `work` to carry out."""
    job = jobs._job(workspace, "styles", dataset.id, settings.run_key(dataset.digest))
    job._write("request.json", {"dataset": dataset.id, "settings": settings.to_dict()})
    job.report(jobs.Status())
    return job


def pause_training():
    """Until the parent says so."""
    pipeline = import_module("core.styles.pipeline")

    def paused(*arguments):
        parent.send("training")
        parent.recv()
        return find_styles(*arguments)

    pipeline.find_styles = paused


def tell_of_writes(phase):
    """Send each transaction's start and end, and wait for the word to go on."""
    locked = Workspace._locked

    @contextmanager
    def told(workspace):
        with locked(workspace):
            phase.value = BEFORE
            parent.send(None)
            parent.recv()
            phase.value, start = INSIDE, time.perf_counter()
            yield
            phase.value = AFTER
            parent.send(time.perf_counter() - start)
            parent.recv()

    Workspace._locked = told


def fill_disk(room, fatal=False):
    """No file can be written past this byte. If `fatal`, the process ends in that very write."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL if fatal else signal.SIG_IGN)


def run_out_of_memory():
    """Training asks for a gigabyte, and the process may have only half of one more."""
    pipeline = import_module("core.styles.pipeline")

    def greedy(*arguments):
        most = psutil.Process().memory_info().vms + 2**29
        resource.setrlimit(resource.RLIMIT_AS, (most, most))
        return np.ones(2**30, np.uint8)

    pipeline.find_styles = greedy


def drop_privileges():
    """Root may write anywhere."""
    if os.getuid() == 0:
        os.setgid(NOBODY)
        os.setuid(NOBODY)


def add_migration():
    schema.MIGRATIONS += ("CREATE TABLE later AS FROM range(1000)",)


def leave_in_the_log(file, statement):
    """As a process does that is killed between committing and closing."""
    db = duckdb.connect(file)
    db.execute(statement)
    os._exit(0)


def hold(file):
    """As an outside DuckDB client."""
    with duckdb.connect(file):
        parent.send("held")
        parent.recv()


def _warm_up():
    for name in ("ink", "styles", "edit", "bundles", "deleting"):
        import_module(f"core.cli.{name}")
    find_styles(scribbles(40), AtlasSettings())


if "forkserver" in " ".join(sys.orig_argv):
    _warm_up()
