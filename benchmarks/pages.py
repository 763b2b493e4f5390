"""From a click to the new content on screen, in Chromium, with UNIPEN's lower-case letters."""

import subprocess
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
import psutil

from benchmarks.common import INKATLAS, LETTERS, LOWER_CASE, UNIPEN, show
from core.workspace.jobs import Job
from tests.dashboard import browsing, click, idle, serving
from tests.helpers import wait_until

# Acts, then waits until the script has run, `selector` matches a new element and a frame is drawn.
STOPWATCH = """async ([target, selector]) => {
  const all = (root) => [
    ...root.querySelectorAll(selector),
    ...[...root.querySelectorAll("[data-testid=stBidiComponentIsolated]")]
      .flatMap((host) => (host.shadowRoot ? all(host.shadowRoot) : [])),
  ];
  const frame = () => new Promise(requestAnimationFrame);
  const before = new Map(all(document).map((found) => [found, found.outerHTML]));
  const start = performance.now();
  if (target.type === "range") {
    for (const type of ["keydown", "keyup"])
      target.dispatchEvent(new KeyboardEvent(type, { key: "PageUp", bubbles: true }));
  } else target.click();
  while (
    !all(document).some((found) => before.get(found) !== found.outerHTML) ||
    !document.querySelector("[data-test-script-state=notRunning]")
  ) {
    if (performance.now() - start > 60000) throw new Error(`No new ${selector}`);
    await frame();
  }
  await frame();
  return (performance.now() - start) / 1000;
}"""
DOTS = ".vega-embed canvas, .vega-embed .mark-symbol > :first-child"
CONTENT = {
    "Data": ".about",
    "Train": "[data-testid=stRadio]",
    "Styles": ".tree",
    "Metrics": ".vega-embed .mark-rect",
    "Map": DOTS,
    "Curate": ".plates",
    "Audit": ".suspect, .st-key-audit",
    "Catalogue": "[data-testid=stFileUploader]",
    "Coverage": ".vega-embed .mark-line",
    "Profiles": ".pair",
    "Share": "[data-testid=stMain] iframe",
    "Draw": ".canvas",
    "Atlas": ".shares",
}


def main():
    with browsing() as browser:
        with tempfile.TemporaryDirectory() as folder:
            uploading(browser.new_page(), Path(folder))
        with tempfile.TemporaryDirectory() as name:
            places = ["--out", Path(name, "out"), "--workspace", Path(name, "workspace")]
            command = [*INKATLAS, "styles", UNIPEN, "--only", LOWER_CASE, *places]
            subprocess.run(command, check=True, capture_output=True)
            clicks(browser, Path(name))


def server():
    (process,) = (each for each in psutil.Process().children() if "serve" in each.cmdline())
    return process


def maps(folder):
    return map(Job, folder.glob("workspace/jobs/maps-*/"))


def uploading(page, folder):
    with serving(folder) as address:
        page.goto(address)
        page.locator(".card").first.wait_for()
        page.get_by_role("link", name="Data").click()
        idle(page)
        start = time.perf_counter()
        page.locator("input[type=file]").set_input_files(LETTERS)
        page.get_by_role("button", name="Import and find styles").click()
        page.locator(".card").first.wait_for()
        show("Uploading `letters` to its atlas", f"{time.perf_counter() - start:.1f} s")


def clicks(browser, folder):
    """On the workspace in that folder. The first round starts UMAP, which the others wait for."""
    page, taken = browser.new_page(viewport={"width": 1400, "height": 1000}), defaultdict(list)

    def timed(name, target, selector):
        taken[name].append(page.evaluate(STOPWATCH, [target.element_handle(), selector]))
        page.wait_for_timeout(700)

    def link(title):
        return page.get_by_test_id("stSidebar").get_by_role("link", name=title)

    with serving(folder) as address:
        start = time.perf_counter()
        page.goto(address)
        page.locator(".card").first.wait_for()
        show(
            "First visit to a server that has just started", f"{time.perf_counter() - start:.1f} s"
        )
        page.wait_for_timeout(3000)
        for _ in range(5):
            wait_until(lambda: not any(job.status().active for job in maps(folder)), 600)
            for title, selector in CONTENT.items():
                timed(f"Page: {title}", link(title), selector)
                if title == "Curate":
                    page.get_by_text("Average", exact=True).wait_for()
        for title, selector in (("Styles", ".tree"), ("Map", DOTS)):
            click(page, title, "link")
            for label in "etoinsrb" if title == "Styles" else "aetoinsr":
                timed(f"Character on {title}", page.locator(f"[data-pick={label}]"), selector)
                if title == "Styles":
                    timed("Threshold", page.get_by_role("slider"), ".tree")
        memory = server().memory_info()
        own, mapped = (memory.rss - memory.shared) / 2**30, memory.shared / 2**30
        show("The server's own memory, and what it maps of files", f"{own:.2f} GB, {mapped:.2f} GB")
    for name, values in taken.items():
        figures = values[0], np.median(values), max(values)
        show(f"{name}: first, median, slowest", "{:.2f} s, {:.2f} s, {:.2f} s".format(*figures))
