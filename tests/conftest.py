import os

import numpy as np
import pytest

from core.cli.main import run
from core.ink.demo import demo_ink
from core.workspace.database import Workspace
from tests.helpers import DATA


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
