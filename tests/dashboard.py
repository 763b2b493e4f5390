"""A real server and a real browser, for tests and benchmarks."""

import os
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from tests.helpers import ROOT, wait_until

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]

expect.set_options(timeout=60_000)


@contextmanager
def serving(folder, command=(sys.executable, ROOT / "launch.py", "serve", "--port")):
    """The dashboard's address. The server runs in `folder`, and its workspace lies there too."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    settings = {"INKATLAS_HOME": str(folder / "workspace"), "STREAMLIT_SERVER_HEADLESS": "true"}
    log = folder / "server.log"
    with log.open("wb") as output:
        server = subprocess.Popen(
            [*command, str(port)],
            cwd=folder,
            env=os.environ | settings,
            stdout=output,
            stderr=output,
        )

    def listening():
        assert server.poll() is None, log.read_text()
        with socket.socket() as client:
            return client.connect_ex(("127.0.0.1", port)) == 0

    try:
        wait_until(listening)
        yield f"http://127.0.0.1:{port}"
    finally:
        server.terminate()
        server.wait()
        for job in folder.glob("workspace/jobs/*/"):
            (job / "cancel").touch()


@contextmanager
def browsing():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)


def idle(page):
    page.wait_for_timeout(200)
    expect(page.locator("[data-test-script-state=notRunning]")).to_be_attached()
    expect(page.get_by_test_id("stException")).to_have_count(0, timeout=1000)


def visit(page, title):
    page.get_by_test_id("stSidebar").get_by_role("link", name=title).click()
    expect(page.get_by_role("heading", name=title, level=1)).to_be_visible()
    idle(page)


def click(page, name, role="button"):
    page.get_by_role(role, name=name).last.click()
    idle(page)


def select(page, label, option):
    page.get_by_role("combobox", name=label).click()
    page.get_by_role("option", name=option).click()
    idle(page)
