import os

import numpy as np
import pytest

from core.cli.main import run
from core.ink.demo import demo_ink
from core.ink.writing import write_ink
from core.workspace.database import Workspace
from core.workspace.jobs import Job
from tests.dashboard import CHROMIUM, THRIFTY, browsing, serving, visiting
from tests.helpers import DATA, wait_until

LONG = [
    f"test_{name}"
    for name in (
        *("browser", "jobs", "writers_page", "draw_page", "live", "links", "views", "writers"),
        *("writers_cli", "faults", "cluster", "scale", "segmenting", "review", "labelling"),
    )
]


def pytest_make_parametrize_id(val, argname):
    """Packed bytes hold the time, and every process has to give a test the same name."""
    return argname if isinstance(val, bytes) else None


def pytest_collection_modifyitems(items):
    """The long files go first, so that the short ones can even out the cores at the end."""
    items.sort(key=lambda item: LONG.index(item.path.stem) if item.path.stem in LONG else len(LONG))


def require(condition, reason):
    """Skip on a user's machine, and fail in CI."""
    if not condition:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def data():
    require(DATA.is_dir(), f"the real collections are not in {DATA}")
    return DATA


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    monkeypatch.setenv("INKATLAS_HOME", str(tmp_path / "workspace"))
    return Workspace.at()


@pytest.fixture(scope="session")
def demo():
    return demo_ink()


@pytest.fixture(scope="session")
def small(demo):
    """Three characters of the synthetic demo."""
    return demo.take(np.concatenate([demo.characters[c] for c in "bsz"]))


@pytest.fixture
def cli(capsys):
    """Run a command, and give its exit status, output and messages."""

    def call(*arguments):
        try:
            status = run([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return call


@pytest.fixture(scope="module")
def browser():
    require(CHROMIUM, "Chromium is not on the PATH")
    with browsing(THRIFTY) as launched:
        yield launched


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One for all tests, as loading its libraries takes longer than most of them do."""
    folder = tmp_path_factory.mktemp("server")
    (folder / "workspace").symlink_to(tmp_path_factory.mktemp("unused"))
    with serving(folder) as address:
        yield address, folder


@pytest.fixture
def page(browser, server, workspace):
    """A new visitor to the server, whose workspace is now this test's."""
    address, folder = server
    workspace.folder.mkdir(exist_ok=True)
    (folder / "workspace").unlink()
    (folder / "workspace").symlink_to(workspace.folder)
    with visiting(browser, address, folder / "server.log") as page:
        yield page
    for request in workspace.folder.glob("jobs/*/request.json"):
        job = Job(request.parent)
        job.cancel()
        wait_until(lambda job=job: not job.status().active)


@pytest.fixture
def first_page(browser, tmp_path):
    """The first visitor to a server that has just started."""
    with serving(tmp_path) as address, visiting(browser, address, tmp_path / "server.log") as page:
        yield page


@pytest.fixture
def three(cli, small, tmp_path):
    """A file of `small`, whose styles are in the workspace."""
    write_ink(small, tmp_path / "three.csv")
    cli("styles", tmp_path / "three.csv", "--out", tmp_path / "out")
    return tmp_path / "three.csv"
