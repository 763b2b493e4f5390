"""A million samples, a dataset that grows, and 10,000 enrolled pages. The large inputs are
synthetic: real ink and real pages' descriptions, varied by seed. docs/scale.md has the figures.
"""

import subprocess
import sys
import tempfile
import time
import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.common import _MEASURED, INKATLAS, UNIPEN, ink, seconds, show
from benchmarks.crowds import distorted, lopsided
from benchmarks.writers import REFERENCE, TEST, pages
from core import arrow
from core.ink.collection import Ink
from core.ink.writing import write_ink
from core.styles.metrics import writer_agreement
from core.styles.pipeline import find_styles
from core.styles.settings import AtlasSettings, CatalogueSettings
from core.workspace import catalogues, datasets, jobs, profiles, runs, verifiers
from core.workspace import pages as enrolled
from core.workspace.database import Workspace, insert
from core.writers.documents import page_documents
from core.writers.identification import identify
from tests.sameness import assert_same_styles

MILLION, PAGES = 1_000_000, 10_000
ATLAS = AtlasSettings()


def main():
    real = ink(UNIPEN, "*/data/1[abc]/*")
    with tempfile.TemporaryDirectory() as folder:
        whole_command(real, Path(folder))
        growing(real, Path(folder))
    agreement(real)
    rare_styles(real)
    with tempfile.TemporaryDirectory() as folder:
        identifying(Path(folder))


def measured(workspace, *arguments):
    """Seconds and peak gigabytes of one command."""
    command = [sys.executable, "-c", _MEASURED, *INKATLAS, *arguments, "--workspace", workspace]
    taken, kilobytes = map(float, subprocess.check_output(command).split())
    return taken, kilobytes / 2**20


def show_cost(name, cost):
    show(name, "{:.1f} s, {:.2f} GB".format(*cost))
    return cost[0]


def whole_command(real, folder):
    times = []
    for total in (MILLION // 10, MILLION):
        write_ink(lopsided(real, total), source := folder / f"{total}.parquet")
        cost = measured(folder / str(total), "styles", source, "--out", folder / "out")
        times.append(show_cost(f"`styles`, {total:,} samples from Parquet", cost))
    show("  ten times the samples", f"{times[1] / times[0]:.1f}× the time")
    sizes = (Workspace(folder / str(MILLION)).file, *(folder / "out").iterdir())
    show("  on disk, in MB", {path.name: path.stat().st_size // 2**20 for path in sizes})
    tenth, out = folder / f"{MILLION // 10}.parquet", ["--out", folder / "other"]
    for flags in (["--by", "looks"], ["--method", "lstm", "--epochs", "1"]):
        cost = measured(folder / str(MILLION // 10), "styles", tenth, *flags, *out)
        show_cost(f"`styles {' '.join(flags)}`, a tenth", cost)
    cost = measured(folder / str(MILLION // 10), "audit", tenth, "--out", folder / "audit.csv")
    show_cost("`audit`, a tenth", cost)


def growing(real, folder):
    """A full run is what it takes without the earlier one, on the same grown dataset."""
    workspace = Workspace(folder / str(MILLION))
    (dataset,) = datasets.list_datasets(workspace)
    file, out = folder / "catalogue.json", folder / "out"
    show_cost("`catalogue`", measured(workspace.folder, "catalogue", dataset.name, "--out", file))
    settings = CatalogueSettings(catalogue=catalogues.list_catalogues(workspace)[0].id)

    def add(seed):
        write_ink(lopsided(real, MILLION // 100, seed), more := folder / f"{seed}.parquet")
        return measured(workspace.folder, "import", more, "--name", dataset.name)[0]

    def job():
        (now,) = datasets.list_datasets(workspace)
        start, started = (
            time.perf_counter(),
            jobs.start_styles(workspace, now.id, now.digest, settings),
        )
        while started.status().active:
            time.sleep(0.05)
        run = runs.list_runs(workspace)[0]
        assert (run.settings, run.samples) == (settings, now.samples)
        return time.perf_counter() - start, run

    first = job()[1]
    importing, (short, run) = add(1), job()
    grown = runs.load_characters(workspace, run.id)
    for each in (first, run):
        runs.delete_run(workspace, each)
    full, run = job()
    assert_same_styles(grown, runs.load_characters(workspace, run.id), 1e-3)
    show("1% more: importing it", f"{importing:.1f} s")
    show(
        "  the worker's job, with equal results",
        f"{short:.1f} s, not {full:.1f}: {full / short:.1f}×",
    )
    add(2)
    cost = measured(workspace.folder, "styles", dataset.name, "--catalogue", file, "--out", out)
    show_cost("  `styles --catalogue`, which writes every sample's rows again", cost)


def agreement(real):
    """On the characters that are well past the landmarks, and the writers not used for tuning."""
    part = real.take(np.concatenate([s for s in real.characters.values() if len(s) >= 1500]))
    unseen = np.array([zlib.crc32(name.encode()) % 2 for name in part.fields["writer"]])
    writers = np.where(unseen, part.writer_codes, -1)
    for name, landmarks in (("all pairs", 10_000), ("landmarks", ATLAS.landmarks)):
        found = find_styles(part, replace(ATLAS, landmarks=landmarks))[0].values()
        scores = [
            [
                writer_agreement(cut.styles, writers[each.samples])
                for cut in (each.clustering, *map(each.clustering.with_styles, (4, 10)))
            ]
            for each in found
        ]
        means = "{:.3f}, {:.3f}, {:.3f}".format(*np.mean(scores, axis=0))
        show(f"Agreement with {name}: automatic, at 4, at 10", means)


def rare_styles(real, total=100_000):
    """A small letter, of which 1% are written as the commonest style of its capital."""
    random, count, parts = np.random.default_rng(0), total // 100, []
    for letter in "bfgq":
        capitals = real.take(real.characters[letter.upper()])
        (found,) = find_styles(capitals, ATLAS)[0].values()
        rare = distorted(capitals, random.choice(found.members(0), count), random)
        usual = distorted(real, random.choice(real.characters[letter], total - count), random)
        parts.append(Ink.join([rare, usual]).with_fields(label=np.full(total, letter, object)))
    for letter, found in find_styles(Ink.join(parts), ATLAS)[0].items():
        styles = found.clustering.styles
        own = styles == np.bincount(styles[:count]).argmax()
        shares = f"{own[:count].mean():.0%}, {own[:count].sum() / own.sum():.0%}"
        show(f'1% of {total:,} "{letter}": in one style, and their share of it', shares)


def identifying(folder):
    workspace, real = Workspace(folder / "workspace"), pages(TEST)
    reference = enrolled.enrol(workspace, "Reference", pages(REFERENCE))[0]
    verifier = verifiers.ensure_verifier(
        workspace, "fused", verifiers.stored_source(workspace, reference.id)
    )
    documents = crowd_of_pages(workspace, verifier, real[1:])
    start = time.perf_counter()
    _, known, _ = profiles.profiles_of(workspace, verifier, documents)
    show(f"{PAGES:,} enrolled pages: loading them, once", f"{time.perf_counter() - start:.2f} s")

    def one():
        found = identify(verifier, verifier.profile(page_documents(real[:1]))[1], known, documents)
        assert found.writers[found.ranking(0)[0]].startswith(f"{real[0].writer}-")

    taken = np.median([seconds(one) for _ in range(9)])
    show("  from one page's file to the ranking", f"{taken:.2f} s")
    flags = ["--known", "Known", "--reference", "Reference", "--out", folder / "ranking.csv"]
    cost = measured(workspace.folder, "writers", "identify", TEST / real[0].name, *flags)
    show_cost("  `writers identify`, whole process", cost)


def crowd_of_pages(workspace, verifier, real):
    """Pages without files, whose stored descriptions are real ones with 1% of noise."""
    random, (read, described, _) = np.random.default_rng(0), verifier.profile(page_documents(real))
    collection = enrolled.Collection("crowd", "Known", True, time.time())
    names = [f"synthetic-{i:05}" for i in range(PAGES)]
    writers = [f"{read[i % len(read)].writer}-{i // len(read)}" for i in range(PAGES)]
    columns = dict.fromkeys(("id", "name", "hash"), arrow.strings(names))
    columns |= {"writer": arrow.strings(writers), "frame": arrow.numbers(np.zeros(PAGES, int))}
    with workspace.transaction() as db:
        db.execute("INSERT INTO collections VALUES (?, ?, ?, ?)", [*vars(collection).values()])
        insert(db, "pages", columns, collection=collection.id, problem="")
    documents = verifiers.stored_source(workspace, collection.id).documents
    for rows in np.array_split(np.arange(PAGES), 10):
        part = described[rows % len(read)]
        part.descriptions[:] *= random.normal(1, 0.01, part.descriptions.shape)
        profiles.save(workspace, verifier, documents[rows[0] : rows[-1] + 1], part)
    return documents
