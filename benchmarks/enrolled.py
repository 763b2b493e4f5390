"""One page against 10,000 enrolled ones: in the library, by the command and on the dashboard.

The enrolled pages are synthetic: real pages over and over, whose stored descriptions have 1% of
noise. The baseline is the first command, which reads those descriptions out of DuckDB.
"""

import csv
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.common import command_seconds, seconds, show
from benchmarks.writers import REFERENCE, TEST, pages
from core import arrow
from core.arrays import offsets_of, picked
from core.workspace import pages as enrolled
from core.workspace import profiles, verifiers
from core.workspace.database import Workspace, insert
from core.writers.documents import page_documents
from core.writers.identification import identify
from tests.dashboard import browsing, idle, serving

PAGES = 10_000


def main():
    with tempfile.TemporaryDirectory() as name:
        folder, (asked, *real) = Path(name), pages(TEST)
        workspace = Workspace(folder / "workspace")
        reference = enrolled.enrol(workspace, "Reference", pages(REFERENCE))[0]
        source = verifiers.stored_source(workspace, reference.id)
        verifier = verifiers.ensure_verifier(workspace, "fused", source)
        verifiers.ensure_codebook(workspace, source)
        crowd = crowd_of_pages(workspace, verifier, real)
        by_command(workspace, asked, folder / "ranking.csv")
        in_memory(workspace, verifier, crowd, asked)
        on_the_dashboard(folder, crowd.id, reference.id)


def crowd_of_pages(workspace, verifier, real):
    """Each is a real page's file in a box that differs by a hair, and so is a page of its own."""
    collection = enrolled.enrol(workspace, "Known", real)[0]
    listed = [each for each in enrolled.list_pages(workspace, collection.id) if not each.problem]
    described = verifier.profile(enrolled.documents_of(workspace, listed))[1]
    rounds, models = np.divmod(np.arange(PAGES), len(listed))
    copied, boxes = picked(listed, models), np.tile([0.0, 0, 1, 1], (PAGES, 1))
    boxes[:, 0] = rounds * 1e-9
    columns = dict.fromkeys(("id", "name"), arrow.strings(f"synthetic{i:05}" for i in range(PAGES)))
    columns |= {
        "writer": arrow.strings(f"{p.writer}-{n}" for p, n in zip(copied, rounds, strict=True)),
        "hash": arrow.strings(page.hash for page in copied),
        "frame": arrow.numbers(np.zeros(PAGES, int)),
        "box": arrow.lists(boxes, offsets_of([4] * PAGES)),
    }
    with workspace.transaction() as db:
        db.execute("DELETE FROM pages WHERE collection = ?", [collection.id])
        insert(db, "pages", columns, collection=collection.id, problem="")
    crowd, random = verifiers.stored_source(workspace, collection.id), np.random.default_rng(0)
    for rows in np.array_split(np.arange(PAGES), 10):
        part = described[models[rows]]
        part.descriptions[:] *= random.normal(1, 0.01, part.descriptions.shape)
        profiles.save(workspace, verifier, picked(crowd.documents, rows), part)
    return crowd


def by_command(workspace, asked, out):
    flags = ["--known", "Known", "--reference", "Reference", "--workspace", workspace.folder]
    times, rankings = [], set()
    for _ in range(6):
        times.append(
            command_seconds("writers", "identify", TEST / asked.name, *flags, "--out", out)
        )
        rankings.add(out.read_text())
    (ranking,) = rankings
    assert next(csv.DictReader(ranking.splitlines()))["writer"].startswith(f"{asked.writer}-")
    show(f"`writers identify`, {PAGES:,} enrolled pages: the first time", f"{times[0]:.2f} s")
    show("  from then on, with the same ranking", f"{np.median(times[1:]):.2f} s")


def in_memory(workspace, verifier, crowd, asked):
    def one():
        questioned = verifier.profile(page_documents([asked]))[1]
        documents, known, _ = profiles.profiles_of(workspace, verifier, crowd.documents)
        identify(verifier, questioned, known, documents).ranking(0)

    taken = np.median([seconds(one) for _ in range(9)])
    show("  in a running process, from the page's file to the ranking", f"{taken:.2f} s")


def on_the_dashboard(folder, crowd, reference):
    with browsing() as browser, serving(folder) as address:
        page = browser.new_page(viewport={"width": 1400, "height": 1000})

        def timed(name, act, shown):
            start = time.perf_counter()
            act()
            shown.first.wait_for(timeout=120_000)
            show(name, f"{time.perf_counter() - start:.2f} s")
            idle(page)

        def choose(title, name):
            """Typed beforehand, so that what is timed starts with the key that chooses it."""
            page.get_by_role("combobox", name=title).fill(name)
            page.get_by_role("option", name=name).wait_for()
            return lambda: page.keyboard.press("Enter")

        page.goto(f"{address}/writers?collection={crowd}&reference={reference}")
        page.get_by_role("button", name="Report").wait_for(timeout=120_000)
        idle(page)
        tab = page.get_by_role("tab", name="Identify")
        timed("Writers: the first identification", tab.click, page.get_by_text("The whole ranking"))
        for name in ("synthetic04321", "synthetic09876"):
            act, shown = (
                choose("Questioned document", name),
                page.get_by_text(f"Questioned: {name}"),
            )
            timed("  another page, with the pictures of the five nearest", act, shown)
        link = page.get_by_test_id("stSidebar").get_by_role("link", name="Scans")
        timed("Scans: opening it", link.click, page.get_by_text(f"{PAGES:,} pages"))
