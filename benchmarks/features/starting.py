"""Asking for help, and the very first launch."""

import shutil
import sys
import time
from functools import partial
from statistics import median

from benchmarks.common import INKATLAS, ROOT
from benchmarks.features.stage import Feature, process, wait_for
from tests.dashboard import serving

_EMPTY = 'import streamlit as st\nprint("Ctrl+C", flush=True)\napp = st.App(lambda: st.title("Hi"))'


def help_of(command, stage, _):
    yield median(process(*INKATLAS, *command, "--help") for _ in range(5))
    yield None
    yield median(process(sys.executable, "-c", "pass") for _ in range(5))


def launch(folder, browser, selector, *command):
    folder.mkdir()
    with browser.new_page() as page:
        start = time.perf_counter()
        with serving(folder, (sys.executable, *command)) as address:
            page.goto(address)
            wait_for(page, page.locator(selector))
            return time.perf_counter() - start


def first_launch(compiled, stage, _):
    """A copy of the project starts without `.pyc` files, and without numba's kernels."""
    folder, root = stage.folder / f"launch-{compiled}", stage.folder / "project"
    if not root.exists():
        for name in ("core", "pages", "data", ".streamlit"):
            shutil.copytree(ROOT / name, root / name, ignore=shutil.ignore_patterns("__pycache__"))
        for name in ("launch.py", "app.py"):
            shutil.copy(ROOT / name, root)
    command = root / "launch.py", "styles", "demo", "--out", folder / "out", "--workspace", folder
    if compiled:
        process(sys.executable, *command)
    folder.mkdir(exist_ok=True)
    yield None
    yield launch(folder / "ours", stage.browser, ".card", root / "launch.py", "serve", "--port")
    (script := root / "empty.py").write_text(_EMPTY)
    run = "-m", "streamlit", "run", script, "--server.port"
    yield launch(folder / "empty", stage.browser, "h1", *run)


FEATURES = [
    Feature("Start: `--help`", partial(help_of, []), "Python doing nothing"),
    Feature("Start: `styles --help`", partial(help_of, ["styles"]), "Python doing nothing"),
    Feature("Start: first launch to the atlas", partial(first_launch, False), "An empty app"),
    Feature("Start: the same, once compiled", partial(first_launch, True), "An empty app"),
]
