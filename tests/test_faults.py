"""Whatever happens, the workspace is as it was before a change or as it is after it."""

import io
import shutil
import signal
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import duckdb
import numpy as np
import pytest

from core.curation.edits import Edit
from core.errors import InkatlasError
from core.faults import advice
from core.ink.writing import write_ink
from core.output import write_file
from core.styles.settings import AtlasSettings
from core.workspace import datasets, deleting, edits, jobs, runs, schema
from core.workspace.bundles.merging import open_bundle
from core.workspace.bundles.packing import pack
from core.workspace.database import Workspace
from tests import mishaps
from tests.helpers import as_reading, wait_until
from tests.mishaps import BEFORE, INSIDE, Child, command, fill_disk, job_for, scribbles, work

INCIDENTAL = "dataset|created|asked|seconds"
KILLS = {"training": 12, "restore": 6, "import": 16, "curation": 16, "deletion": 4}


def contents(workspace):
    """Every row, as the next user of the workspace finds it."""
    with workspace.transaction() as db:
        parts = []
        for (table,) in db.execute("SHOW TABLES").fetchall():
            skipped = INCIDENTAL + "|id" * (table == "datasets")
            rows = f"SELECT COLUMNS(lambda c: c NOT SIMILAR TO '{skipped}') FROM {table}"
            parts.append(f"SELECT '{table}', count(*), sum(hash(each)) FROM ({rows}) AS each")
        return sorted(db.execute(" UNION ALL ".join(parts)).fetchall())


def files(workspace):
    return {path.name: path.read_bytes() for path in workspace.folder.glob("*.duckdb*")}


def note(number):
    return Edit("note", "a", "", np.arange(40), text=f"note {number}")


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """A workspace with a run and an edit, beside ink to import and a bundle to restore."""
    folder = tmp_path_factory.mktemp("faults")
    first, other = Workspace(folder / "first"), Workspace(folder / "other")
    for workspace, name, ink in ((first, "Ink", scribbles(40)), (other, "Sent", scribbles(40, 1))):
        dataset, _ = datasets.import_ink(workspace, name, as_reading(ink))
        runs.ensure_run(workspace, dataset, AtlasSettings(), lambda ink=ink: ink)
        edits.add_edits(workspace, dataset.id, note(0))
    with (folder / "sent.inkatlas").open("wb") as file:
        pack(other, file)
    write_ink(scribbles(200, 2), folder / "more.jsonl")
    return folder


@pytest.fixture
def dataset(workspace, home):
    shutil.copytree(home / "first", workspace.folder)
    return datasets.list_datasets(workspace)[0]


def train(folder):
    workspace = Workspace(folder)
    (dataset,) = datasets.list_datasets(workspace)
    job = job_for(workspace, dataset, AtlasSettings(seed=1))
    work(job)
    print(job.status().stage)
    return int(job.status().state != "done")


def changes(home, folder):
    return {
        "import": partial(command, folder, "import", home / "more.jsonl", "--name", "Ink"),
        "training": partial(train, folder),
        "curation": partial(command, folder, "edit", "Ink", "--name", "a", "1", "Looped"),
        "restore": partial(command, folder, "bundle", "--open", home / "sent.inkatlas"),
        "deletion": partial(command, folder, "delete", "Ink", "--writer", "hand-1", "--yes"),
    }


def writes(home, workspace, dataset):
    """What the commands and the worker call, without all the reading that they do first."""
    ink = partial(scribbles, 40)
    return {
        "import": (datasets.import_ink, workspace, "Ink", as_reading(scribbles(200, 2), "more")),
        "training": (runs.ensure_run, workspace, dataset, AtlasSettings(seed=1), ink),
        "curation": (edits.add_edits, workspace, dataset.id, note(1), note(2)),
        "restore": (open_bundle, workspace, io.BytesIO((home / "sent.inkatlas").read_bytes())),
        "deletion": (deleting.delete, workspace, [dataset.id], "hand-1"),
    }


def watched(call, stop_at=None):
    """The child, once it is let into its transaction `stop_at`, else how long each one took."""
    phase = mishaps.FORKS.RawValue("b")
    child, reports = Child(partial(mishaps.tell_of_writes, phase), partial(mishaps.call, *call)), []
    try:
        while True:
            child.pipe.send(reports.append(child.pipe.recv()))
            if divmod(len(reports), 2) == (stop_at, 1):
                return child, phase
    except EOFError:
        assert child.end() == (0, "")
        return reports[1::2]


def afresh(workspace, home):
    shutil.rmtree(workspace.folder, ignore_errors=True)
    shutil.copytree(home / "first", workspace.folder)


def for_each_kind(check, folder):
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda kind: check(kind, Workspace(folder / kind)), KILLS))


def test_kill_9_inside_a_write_leaves_all_of_it_or_none(home, workspace, dataset, tmp_path):
    """Every other moment comes after the commit has begun. One that comes late is not counted."""
    before = contents(workspace)

    def check(kind, workspace):
        afresh(workspace, home)
        call = writes(home, workspace, dataset)[kind]
        (*earlier, seconds), after = watched(call), contents(workspace)
        assert after != before
        rng, log = np.random.default_rng(list(kind.encode())), Path(f"{workspace.file}.wal")
        hits, logged, committing = 0, 0, False
        while hits < KILLS[kind] or not logged:
            afresh(workspace, home)
            child, phase = watched(call, len(earlier))
            while phase.value == BEFORE or (
                committing and phase.value == INSIDE and not log.exists()
            ):
                time.sleep(5e-4)
            time.sleep(rng.uniform(0, seconds / 4 if committing else seconds))
            child.kill()
            inside, committing = phase.value == INSIDE, not committing
            hits, logged = hits + inside, logged + log.exists()
            seconds *= 1 if inside else 0.7
            found = contents(workspace)
            assert found == after or (inside and found == before), kind
            if kind == "deletion" and found == after:
                assert not any(b"hand-1" in content for content in files(workspace).values())

    for_each_kind(check, tmp_path)


def test_a_full_disk_is_explained_and_loses_nothing(home, workspace, dataset, tmp_path):
    before = contents(workspace)

    def check(kind, workspace):
        afresh(workspace, home)
        status, said = Child(partial(fill_disk, 600), changes(home, workspace.folder)[kind]).end()
        assert (status, "The disk is full. Free some space" in said) == (1, True), said
        assert contents(workspace) == before

    for_each_kind(check, tmp_path)


def test_changes_that_fit_only_in_the_log_are_kept_and_wiped_later(home, workspace, dataset):
    full, change = partial(fill_disk, 300_000), changes(home, workspace.folder)
    status, said = Child(full, change["curation"], change["deletion"]).end()
    assert (status, "deleted, but not yet wiped" in said) == (1, True), said
    (left,) = datasets.list_datasets(workspace)
    assert [edit.text for edit in edits.load_edits(workspace, left.id)] == ["note 0", "Looped"]
    assert [b"hand-1" in content for content in files(workspace).values()] == [False]


def test_a_result_that_does_not_fit_leaves_the_old_file(home, tmp_path):
    write_file(out := tmp_path / "out/ink.csv", b"old")
    convert = partial(command, tmp_path, "convert", home / "more.jsonl", "--out", out)
    status, said = Child(partial(fill_disk, 600), convert).end()
    assert (status, "The disk is full" in said) == (1, True)
    assert [path.read_bytes() for path in out.parent.iterdir()] == [b"old"]


def start_job(folder):
    try:
        jobs.start_styles(Workspace(folder), "id", "digest", AtlasSettings())
    except InkatlasError as error:
        print(error)
        return 1


@pytest.mark.parametrize("file_mode", [0o444, 0o666])
def test_a_read_only_folder_is_explained(home, file_mode):
    with tempfile.TemporaryDirectory() as name:  # pytest's own are closed to other users
        workspace = Workspace(shutil.copytree(home / "first", Path(name), dirs_exist_ok=True))
        before = files(workspace)
        for path in (*workspace.folder.iterdir(), workspace.folder):
            path.chmod(0o555 if path.is_dir() else file_mode)
        for change in (changes(home, name)["curation"], partial(start_job, workspace.folder)):
            status, said = Child(mishaps.drop_privileges, change).end()
            assert (status, "Change the permissions" in said) == (1, True), said
        workspace.folder.chmod(0o700)
        assert files(workspace) == before


def test_a_worker_out_of_memory_says_so_also_when_it_is_killed_for_it(workspace, dataset):
    before, job = contents(workspace), job_for(workspace, dataset, AtlasSettings(seed=1))
    Child(mishaps.run_out_of_memory, partial(work, job)).end()
    assert job.status().state == "failed"
    assert job.status().stage.startswith("There is not enough memory")
    child = Child(mishaps.pause_training, partial(work, job))
    child.pipe.recv()
    wait_until(lambda: job.status().state == "running")
    child.kill()
    assert (job.status().state, "out of memory" in job.status().stage) == ("failed", True)
    assert contents(workspace) == before


def test_libraries_own_ways_of_running_out_of_memory_are_known():
    import torch

    with pytest.raises(RuntimeError) as tensor:
        torch.empty(2**60, dtype=torch.uint8)
    with duckdb.connect(config={"memory_limit": "1MB"}) as db, pytest.raises(duckdb.Error) as query:
        db.execute("SELECT list(range) FROM range(10_000_000)").fetchall()
    assert advice(tensor.value) == advice(query.value) == advice(MemoryError())
    assert advice(RuntimeError("something else")) is None


def test_a_page_a_worker_and_two_commands_write_at_once(workspace, home, dataset):
    job = job_for(workspace, dataset, AtlasSettings(seed=1))
    worker = Child(mishaps.pause_training, partial(work, job))
    worker.pipe.send(worker.pipe.recv())
    load = partial(command, workspace.folder, "import", home / "more.jsonl", "--name", "More")
    children = [worker, Child(load), Child(changes(home, workspace.folder)["curation"])]
    notes = 1
    while notes < 4 or any(child.process.is_alive() for child in children):
        edits.add_edits(workspace, dataset.id, note(notes))
        notes += 1
        time.sleep(0.01)
    assert [child.end()[0] for child in children] == [0, 0, 0]
    log = edits.load_edits(workspace, dataset.id)
    assert sorted(e.text for e in log) == sorted(["Looped", *(f"note {n}" for n in range(notes))])
    assert len({edit.id for edit in log}) == len(log)
    assert [each.samples for each in datasets.list_datasets(workspace)] == [200, 40]
    assert (job.status().state, len(runs.list_runs(workspace))) == ("done", 2)


def test_an_outside_client_is_explained_and_a_worker_waits_for_it(workspace, dataset):
    job = job_for(workspace, dataset, AtlasSettings(seed=1))
    worker = Child(mishaps.pause_training, partial(work, job))
    worker.pipe.recv()
    client = Child(partial(mishaps.hold, workspace.file))
    worker.pipe.send(client.pipe.recv())
    with pytest.raises(InkatlasError, match=r"another program has it open\. Close that program"):
        edits.add_edits(workspace, dataset.id, note(1))
    wait_until(lambda: job.status().stage.startswith("Waiting for you to close"))
    client.pipe.send("let go")
    assert client.end()[0] == worker.end()[0] == 0
    assert (job.status().state, len(runs.list_runs(workspace))) == ("done", 2)


@pytest.mark.parametrize("writer", [None, "hand-1"])
def test_deleting_ends_the_datasets_job_and_stale_holders_are_told(workspace, dataset, writer):
    job = job_for(workspace, dataset, AtlasSettings(seed=1))
    worker = Child(mishaps.pause_training, partial(work, job))
    worker.pipe.recv()
    deleting.delete(workspace, [dataset.id], writer)
    assert worker.end() == (0, "")
    assert (job.request(), runs.list_runs(workspace)) == ({}, [])
    with pytest.raises(InkatlasError, match="has been deleted"):
        edits.add_edits(workspace, dataset.id, note(1))


def test_a_newer_workspace_is_untouched_even_with_a_log(cli, workspace, dataset):
    Child(partial(mishaps.leave_in_the_log, workspace.file, "UPDATE format SET version = 99")).end()
    (workspace.folder / "unerased").touch()
    before = files(workspace)
    for arguments in (("inspect", "Ink"), ("delete", "Ink", "--yes")):
        status, _, said = cli(*arguments)
        assert (status, "Upgrade Inkatlas" in said) == (1, True)
    assert (files(workspace), len(before)) == (before, 2)


def test_a_migration_has_a_whole_backup_or_does_not_begin(workspace, dataset):
    backup = workspace.folder / f"backup-format-{len(schema.MIGRATIONS)}.duckdb"
    migrate = mishaps.add_migration, partial(command, workspace.folder, "inspect", "Ink")
    assert "The disk is full" in Child(partial(fill_disk, 100_000), *migrate).end()[1]
    assert Child(partial(fill_disk, 100_000, True), *migrate).end()[0] == -signal.SIGXFSZ
    assert not backup.exists()
    Child(partial(mishaps.leave_in_the_log, workspace.file, "UPDATE edits SET text = 'late'")).end()
    assert Child(*migrate).end()[0] == 0
    assert sorted(files(workspace)) == [backup.name, workspace.file.name]
    backup.replace(workspace.file)
    assert [edit.text for edit in edits.load_edits(workspace, dataset.id)] == ["late"]
