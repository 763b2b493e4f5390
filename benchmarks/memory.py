"""The server's memory over 2,000 clicks in Chromium, with `letters`.

A round opens each page and a few characters, and ends with a reload, which starts a new session.
"""

import subprocess
import tempfile
from collections.abc import Iterator
from itertools import count, cycle, islice
from pathlib import Path

import numpy as np

from benchmarks.common import INKATLAS, LETTERS, show
from benchmarks.pages import CONTENT, STOPWATCH, server
from tests.dashboard import browsing, serving

CLICKS, STEP = 2_000, 100
WARM = 500  # clicks, by which every page and character has been seen and the caches are full


def main(port=None):
    with tempfile.TemporaryDirectory() as name, browsing() as browser:
        folder = Path(name)
        places = ["--out", folder / "out", "--workspace", folder / "workspace"]
        subprocess.run([*INKATLAS, "styles", LETTERS, *places], check=True, capture_output=True)
        with serving(folder, port=port) as address:
            page = browser.new_page(viewport={"width": 1000, "height": 900})
            megabytes = {}
            for done, _ in enumerate(islice(clicks(page, address), CLICKS), 1):
                if not done % STEP:
                    megabytes[done] = server().memory_info().rss / 2**20
                    show(f"Server's memory after {done:,} clicks", f"{megabytes[done]:.0f} MB")
    warm = np.array([each for each in megabytes.items() if each[0] >= WARM])
    slope = np.polyfit(*warm.T, 1)[0]
    show(f"Growth in 1,000 clicks, after the first {WARM}", f"{1_000 * slope:+.1f} MB")


def clicks(page, address) -> Iterator[None]:
    """Yields once each click's new content is on screen."""

    def click(target, selector):
        page.evaluate(STOPWATCH, [target.element_handle(), selector])

    labels = cycle("bcdefghijklmnopqrstuvwxyz")
    for _ in count():
        page.goto(address)
        page.locator(".card").first.wait_for()
        yield
        for title, selector in CONTENT.items():
            yield click(page.locator("[data-testid=stSidebar] a", has_text=title), selector)
            if title in ("Styles", "Map"):
                for label in islice(labels, 6):
                    yield click(page.locator(f"[data-pick={label}]"), selector)
                    if title == "Styles":
                        yield click(page.locator("input[type=range]"), selector)
