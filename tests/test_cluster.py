"""A real Dask scheduler and two worker processes, all on loopback."""

import json
import os
import pickle
import socket
import subprocess
import sys
import time
from contextlib import ExitStack

import cloudpickle
import pytest

from core import cluster, parallel
from core.errors import InkatlasError
from core.ink.writing import write_ink
from core.progress import silent
from core.scans.demo import demo_pages
from core.styles.matching import build_catalogue
from core.styles.pipeline import find_styles
from core.styles.settings import AtlasSettings, CatalogueSettings, LstmSettings
from core.workspace import pages
from tests.helpers import ROOT, wait_until
from tests.sameness import assert_same_styles


def started(stack, folder, *command):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    environment = os.environ | {"DASK_TEMPORARY_DIRECTORY": str(folder), "PYTHONPATH": ""}
    process = subprocess.Popen([sys.executable, *command], cwd=folder, env=environment, **quiet)
    stack.enter_context(process)
    stack.callback(process.kill)
    return process


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    """The scheduler's address, its process and the workers'. None runs in the checkout."""
    folder = tmp_path_factory.mktemp("dask")
    with ExitStack() as stack:
        places = ["--host", "127.0.0.1", "--port", "0", "--dashboard-address", "127.0.0.1:0"]
        flags = [*places, "--no-dashboard", "--scheduler-file", "address.json"]
        scheduler = started(stack, folder, "-m", "distributed.cli.dask_scheduler", *flags)
        file = folder / "address.json"
        address = json.loads(wait_until(lambda: file.exists() and file.read_text()))["address"]
        command = (ROOT / "launch.py", "worker", address, "--threads", "1")
        workers = [started(stack, folder, *command) for _ in range(2)]
        with cluster.distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        yield address, scheduler, workers


def test_the_command_writes_the_same_files_on_a_cluster(dask, cli, small, tmp_path):
    write_ink(small, source := tmp_path / "three.csv")
    for place, flags in (("here", []), ("there", ["--scheduler", dask[0]])):
        folders = ["--out", tmp_path / place, "--workspace", tmp_path / f"{place}-workspace"]
        assert cli("styles", source, *folders, *flags)[0] == 0
    for name in ("assignments.csv", "codes.csv", "metrics.csv"):
        assert (tmp_path / "here" / name).read_bytes() == (tmp_path / "there" / name).read_bytes()


def test_enrolled_pages_score_the_same_on_a_cluster(dask, cli, tmp_path):
    for place, flags in (("here", []), ("there", ["--scheduler", dask[0]])):
        workspace = pages.Workspace(tmp_path / place)
        pages.enrol(workspace, "Known", demo_pages(1, 2, 2))
        flags += ["--out", tmp_path / f"{place}.csv", "--workspace", workspace.folder]
        assert cli("writers", "score", "Known", *flags)[0] == 0
    assert (tmp_path / "here.csv").read_text() == (tmp_path / "there.csv").read_text()


def test_a_worker_is_killed_and_the_results_are_the_same(dask, demo):
    address, _, workers = dask
    local, _ = find_styles(demo, AtlasSettings())

    def kill_midway(stage, done, total, losses=None):
        if done == 4:
            workers[0].kill()

    with cluster.connected(address):
        ran_in = parallel.map_tasks(lambda _: time.sleep(0.05) or os.getpid(), [0] * 8, silent, "")
        assert set(ran_in) == {worker.pid for worker in workers}
        assert_same_styles(find_styles(demo, AtlasSettings(), None, kill_midway)[0], local)
    assert workers[0].wait(10) != 0


def test_a_catalogue_and_a_trained_model_work_on_a_cluster(dask, small):
    catalogue = build_catalogue("", small, find_styles(small, AtlasSettings())[0].values(), "looks")
    jobs = (CatalogueSettings(catalogue=""), catalogue), (LstmSettings(epochs=1, hidden=8), None)
    for job in jobs:
        with cluster.connected(dask[0]):
            found, _ = find_styles(small, *job)
        assert_same_styles(found, find_styles(small, *job)[0])


def test_a_task_holds_its_own_characters_ink_and_no_ids(small):
    sent = []

    def by_pickle(work, items):
        sent.extend(map(cloudpickle.dumps, items))
        return enumerate(work(pickle.loads(each)) for each in sent)

    token = parallel.elsewhere.set(by_pickle)
    find_styles(small, AtlasSettings())
    parallel.elsewhere.reset(token)
    assert sum(map(len, sent)) < 1.2 * small.xy.nbytes
    assert not any(small.fields["writer"][0].encode() in each for each in sent)
    assert [len(pickle.loads(each).ink.characters) for each in sent] == [1, 1, 1]


def test_a_worker_of_another_release_is_refused(dask, monkeypatch):
    monkeypatch.setattr(cluster, "_code", lambda: "another")
    with cluster.connected(dask[0]), pytest.raises(InkatlasError, match="another release"):
        parallel.map_tasks(abs, [1], silent, "")


def test_losing_every_worker_and_then_the_scheduler_gives_the_cause(dask, monkeypatch):
    address, scheduler, workers = dask
    monkeypatch.setattr(cluster, "WORKER_SECONDS", 0)
    with cluster.connected(address):
        for worker in workers:
            worker.kill()
        with pytest.raises(InkatlasError, match="has no workers"):
            parallel.map_tasks(abs, [1], silent, "")
        scheduler.kill()
        scheduler.wait()
        with pytest.raises(InkatlasError, match="was lost"):
            parallel.map_tasks(abs, [1], silent, "")


def test_a_closed_port_gives_one_line(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{held.getsockname()[1]}"
        status, _, said = cli("styles", "demo", "--out", tmp_path, "--scheduler", address)
    assert (status, said.count("\n")) == (1, 1)
    assert f"No Dask scheduler answers at {address}" in said


def test_a_missing_extra_gives_one_line(cli, tmp_path, monkeypatch):
    monkeypatch.delitem(sys.modules, "core.cluster")
    monkeypatch.setitem(sys.modules, "distributed", None)
    status, _, said = cli("styles", "demo", "--out", tmp_path, "--scheduler", "127.0.0.1:1")
    assert (status, said.count("\n")) == (1, 1)
    assert "pip install" in said
