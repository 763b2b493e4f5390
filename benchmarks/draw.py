"""From pen-up to the answer on screen, and `classify` as a whole process."""

import string
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.common import DATA, LETTERS, LOWER_CASE, UNIPEN, command_seconds, ink, show
from tests.dashboard import browsing, click, idle, replay, serving

# The clock stops at the frame after the answer has changed.
WATCH = """answer => {
    window.addEventListener("pointerup", (event) => (window.lifted = event.timeStamp), true);
    new MutationObserver(() => requestAnimationFrame(() => {
        if (answer.querySelector(".best")) window.taken = performance.now() - window.lifted;
    })).observe(answer, { childList: true });
}"""


def latencies(page, labels):
    """Milliseconds for each of these characters, on an open Draw page."""
    uji, taken = ink(DATA / "ink/uji-v1"), []
    page.locator(".sheet:has(.answer)").evaluate(WATCH)

    def settle():
        idle(page)
        page.evaluate("window.taken = 0")

    for label in labels:
        replay(page, uji.strokes(uji.characters[label][0]), "pen", before_stroke=settle)
        taken.append(page.wait_for_function("window.taken").json_value())
        click(page, "Clear")
    return taken


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        places = ("--workspace", folder / "workspace", "--out", folder / "out")
        for title, *source in (
            ("letters", LETTERS),
            ("61,360 letters", UNIPEN, "--only", LOWER_CASE),
        ):
            show(
                f"`classify` on {title}, whole process",
                f"{command_seconds('classify', *source, *places):.1f} s",
            )
        (folder / "out").unlink()
        command_seconds("styles", UNIPEN, "--only", LOWER_CASE, *places)
        with serving(folder) as address, browsing() as browser:
            page = browser.new_page(viewport={"width": 1400, "height": 1000})
            page.goto(f"{address}/draw")
            page.wait_for_timeout(7000)
            taken = latencies(page, string.ascii_lowercase)
    show(
        "Pen-up to answer, with 61,360 letters on show",
        f"median {np.median(taken):.0f} ms, slowest {max(taken):.0f} ms",
    )
