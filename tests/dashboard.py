"""A real server and a real browser, for tests and benchmarks."""

import os
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager
from urllib.parse import parse_qs, urlsplit

import numpy as np
from playwright.sync_api import expect, sync_playwright

from tests.helpers import ROOT, wait_until

SERVE = (sys.executable, ROOT / "launch.py", "serve")
CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
LIGHT = ["--disable-gpu"]  # Painting takes time from the server.
# The unseen toolbar is a web page, which costs a second for each window. This list replaces
# Playwright's, so its last two lines repeat what matters of that.
OFF = (
    "InitialWebUI,WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,WebUIReloadButton,"
    "PreloadTopChromeWebUI,SpareRendererForSitePerProcess,"
    "AimEnabled,HttpsFirstBalancedModeAutoEnable,HttpsUpgrades,LensOverlay,MediaRouter,"
    "NetworkTimeServiceQuerying,OptimizationHints,PaintHolding,PreconnectToSearch"
)
# A page lives too briefly to repay optimising its scripts.
THRIFTY = "--js-flags=--no-turbofan --no-maglev --min-semi-space-size=64"
# A spinner is painted sixty times a second for as long as a job runs.
STILL = """{
    const still = new CSSStyleSheet();
    still.replaceSync(`*, ::before, ::after {
        animation-duration: 0s !important; transition-duration: 0s !important }`);
    document.adoptedStyleSheets.push(still);
}"""
# Browsers trust loopback addresses as they do HTTPS. Under this name, one is plain HTTP to them.
LAN, LAN_NAME = "127.0.0.2", "desk.test"

expect.set_options(timeout=180_000)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def serving(folder, command=(*SERVE, "--port"), host="127.0.0.1", port=None):
    """The dashboard's address. The server runs in `folder`, and its workspace lies there too."""
    port = port or free_port()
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
            return client.connect_ex((host, port)) == 0 and "Ctrl+C" in log.read_text()

    try:
        wait_until(listening)
        yield f"http://{host}:{port}"
    finally:
        server.terminate()
        server.wait()
        for job in folder.glob("workspace/jobs/*/"):
            (job / "cancel").touch()


@contextmanager
def browsing(*flags):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=CHROMIUM,
            args=[
                *QUIET,
                *LIGHT,
                *flags,
                f"--disable-features={OFF}",
                "--no-proxy-server",
                f"--host-resolver-rules=MAP {LAN_NAME} {LAN}",
            ],
        )


@contextmanager
def new_visitor(browser, **options):
    """A page in a browser profile of its own, without animations."""
    with browser.new_context(reduced_motion="reduce", **options) as context:
        context.add_init_script(STILL)
        yield context.new_page()


@contextmanager
def visiting(browser, address, log):
    """A page for which nothing may be fetched from elsewhere, and nothing may fail."""
    requests, errors, logged = [], [], log.stat().st_size
    with new_visitor(browser, base_url=address, viewport={"width": 1400, "height": 1200}) as page:
        page.context.on("request", lambda request: requests.append(request.url))
        page.context.on("weberror", lambda error: errors.append(error.error))
        yield page
    assert [url for url in requests if not url.startswith((address, "data:", "blob:"))] == []
    assert errors == []
    assert "Traceback" not in log.read_bytes()[logged:].decode()


def idle(page):
    page.wait_for_timeout(200)
    expect(page.locator("[data-test-script-state=notRunning]")).to_be_attached()
    expect(page.get_by_test_id("stException")).to_have_count(0, timeout=1000)


def query(page):
    return {name: values[0] for name, values in parse_qs(urlsplit(page.url).query).items()}


def shows(page, text):
    expect(page.get_by_text(text).first).to_be_visible()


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


def replay(page, strokes, device="mouse", before_stroke=lambda: None):
    """Write strokes on the canvas through the browser's own input, as that kind of pointer."""
    box = page.locator(".canvas svg").bounding_box()
    points = np.concatenate(strokes)
    low, high = points.min(axis=0), points.max(axis=0)
    scale = 0.6 * box["width"] / max((high - low).max(), 1e-9)
    centre = np.array([box["x"] + box["width"] / 2, box["y"] + box["height"] / 2])
    browser = page.context.new_cdp_session(page)
    for stroke in strokes:
        before_stroke()
        placed = ((stroke - (low + high) / 2) * scale + centre).tolist()
        for phase, (x, y) in zip(
            [0, *[1] * (len(placed) - 1), 2], [*placed, placed[-1]], strict=True
        ):
            browser.send(*_input(device, phase, x, y))
    browser.detach()


def _input(device, phase, x, y):
    if device == "touch":
        kind, fingers = ("touchStart", "touchMove", "touchEnd")[phase], [{"x": x, "y": y}]
        return "Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers * (phase < 2)}
    kind = ("mousePressed", "mouseMoved", "mouseReleased")[phase]
    held = {
        "button": "left",
        "buttons": int(phase < 2),
        "clickCount": 1,
        "force": 0.7 * (phase < 2),
    }
    return "Input.dispatchMouseEvent", {"type": kind, "x": x, "y": y, "pointerType": device, **held}
