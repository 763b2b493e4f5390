import os

import numpy as np
import pytest

from core.cli.main import run
from core.ink.demo import demo_ink
from core.ink.writing import write_ink
from core.workspace.database import Workspace
from tests.dashboard import CHROMIUM, browsing, serving
from tests.helpers import DATA


def pytest_make_parametrize_id(val, argname):
    """Packed bytes hold the time, and every process has to give a test the same name."""
    return argname if isinstance(val, bytes) else None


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
    with browsing() as launched:
        yield launched


@pytest.fixture
def page(browser, tmp_path):
    """A visitor to a fresh server. Nothing may be fetched from elsewhere, and nothing may fail."""
    with serving(tmp_path) as address:
        context = browser.new_context(base_url=address, viewport={"width": 1400, "height": 1200})
        requests, errors = [], []
        context.on("request", lambda request: requests.append(request.url))
        context.on("weberror", lambda error: errors.append(error.error))
        yield context.new_page()
        context.close()
    assert [url for url in requests if not url.startswith((address, "data:", "blob:"))] == []
    assert errors == []
    assert "Traceback" not in (tmp_path / "server.log").read_text()


@pytest.fixture
def three(cli, small, tmp_path):
    """A file of `small`, whose styles are in the workspace."""
    write_ink(small, tmp_path / "three.csv")
    cli("styles", tmp_path / "three.csv", "--out", tmp_path / "out")
    return tmp_path / "three.csv"
