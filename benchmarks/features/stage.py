"""What the rows share: a folder, a server, a browser, and a clock for each way in."""

import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from urllib.parse import urlencode

from playwright.sync_api import Locator

from benchmarks.common import INKATLAS, ROOT, seconds
from benchmarks.pages import STOPWATCH
from core.workspace.database import Workspace
from core.workspace.datasets import list_datasets
from core.workspace.jobs import Job
from core.workspace.pages import list_collections
from tests.dashboard import browsing, idle, serving
from tests.helpers import wait_until

SIZES = ("small", "usual", "large")


@dataclass(frozen=True)
class Feature:
    """`time` yields the seconds of the command, the dashboard and the baseline, or None."""

    name: str
    time: Callable[["Stage", int], Iterator[float | None]]
    baseline: str
    counts: tuple[int, int, int] = (0, 0, 0)
    unit: str = ""


@contextmanager
def staged():
    with tempfile.TemporaryDirectory() as folder, browsing() as browser, ExitStack() as stack:
        yield Stage(Path(folder), browser, stack)


class Stage:
    """Commands and the dashboard have a workspace each, so that neither finds the other's work."""

    def __init__(self, folder, browser, stack):
        self.folder, self.browser, self.stack = folder, browser, stack
        self.scripted, self.served = self.workspace("scripted"), self.workspace("workspace")

    def workspace(self, name):
        return Workspace(self.folder / name)

    def id_of(self, name, workspace=None):
        """Of the dataset or collection, if there is one of that name."""
        workspace = workspace or self.served
        held = [*list_datasets(workspace), *list_collections(workspace)]
        return next((each.id for each in held if each.name == name), None)

    @cached_property
    def page(self):
        """Of a server that has shown the demo and has loaded what it loads in the background."""
        address = self.stack.enter_context(serving(self.folder))
        (self.served.folder / "welcomed-to-scans").touch()
        self.command("styles", "demo", "--out", self.folder / "demo", on=self.served)
        page = self.browser.new_page(base_url=address, viewport={"width": 1400, "height": 1000})
        page.goto("/draw")
        page.locator(".sheet:has(.answer)").wait_for()
        page.wait_for_timeout(5000)
        return page

    def command(self, *arguments, on=None):
        return process(*INKATLAS, *arguments, "--workspace", (on or self.scripted).folder)

    def baseline(self, name, *arguments):
        return process(sys.executable, "-m", "benchmarks.baselines", name, *arguments)

    def open(self, path, **query):
        self.page.goto(f"/{path}?{urlencode(query)}")
        self.page.get_by_role("heading", level=1).first.wait_for()
        idle(self.page)

    def button(self, name, role="button"):
        return self.page.get_by_role(role, name=name).last

    def link(self, title):
        return self.page.get_by_test_id("stSidebar").get_by_role("link", name=title)

    def upload(self, path):
        self.page.locator("input[type=file]").set_input_files(path)

    def until(self, shown):
        """Waits for a locator, a text or a pattern, and for the script to end."""
        if not isinstance(shown, Locator):
            shown = self.page.get_by_text(shown)
        wait_for(self.page, shown)
        wait_for(self.page, self.page.locator("[data-test-script-state=notRunning]"))

    def timed(self, act, shown):
        return seconds(lambda: (act(), self.until(shown)))

    def clicked(self, target, selector):
        """By the browser's own clock, for what takes only a moment."""
        return self.page.evaluate(STOPWATCH, [target.element_handle(), selector])

    def downloaded(self, button):
        def download():
            with self.page.expect_download(timeout=300_000) as started:
                self.button(button).click()
            started.value.path()

        return seconds(download)

    def stop_jobs(self):
        """What one row leaves running would slow the next."""
        for job in map(Job, self.served.folder.glob("jobs/*/")):
            job.cancel()
            wait_until(lambda job=job: not job.status().active)


def process(*command):
    def run():
        ended = subprocess.run(list(map(str, command)), cwd=ROOT, capture_output=True, text=True)
        if ended.returncode:
            raise RuntimeError(ended.stderr)

    return seconds(run)


def wait_for(page, locator):
    """Playwright's own waiting looks only twice a second."""
    errors = page.get_by_test_id("stException").or_(page.get_by_test_id("stAlertContentError"))
    wait_until(locator.or_(errors).count, 300)
    if errors.count():
        raise RuntimeError(errors.first.inner_text())
