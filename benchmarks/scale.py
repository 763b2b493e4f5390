"""A million samples, in commands and on pages, and a dataset that grows.

The inputs are synthetic: real ink, varied by seed. docs/scale.md has the figures.
"""

import subprocess
import sys
import tempfile
import time
import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.common import _MEASURED, INKATLAS, UNIPEN, ink, show
from benchmarks.crowds import distorted, lopsided
from benchmarks.pages import clicks
from core.ink.collection import Ink
from core.ink.writing import write_ink
from core.styles.metrics import writer_agreement
from core.styles.pipeline import find_styles
from core.styles.settings import AtlasSettings, CatalogueSettings
from core.workspace import catalogues, datasets, jobs, runs
from core.workspace.database import Workspace
from tests.dashboard import browsing
from tests.sameness import assert_same_styles

MILLION, ADDITIONS = 1_000_000, 5
ATLAS = AtlasSettings()


def main():
    real = ink(UNIPEN, "*/data/1[abc]/*")
    with tempfile.TemporaryDirectory() as name, browsing() as browser:
        folder = Path(name)
        whole_command(real, folder)
        clicks(browser, folder / str(MILLION))
        growing(real, folder)
    agreement(real)
    rare_styles(real)


def home(folder, samples):
    return folder / str(samples) / "workspace"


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
        cost = measured(home(folder, total), "styles", source, "--out", folder / "out")
        times.append(show_cost(f"`styles`, {total:,} samples from Parquet", cost))
    show("  ten times the samples", f"{times[1] / times[0]:.1f}× the time")
    sizes = (Workspace(home(folder, MILLION)).file, *(folder / "out").iterdir())
    show("  on disk, in MB", {path.name: path.stat().st_size // 2**20 for path in sizes})
    tenth, out = folder / f"{MILLION // 10}.parquet", ["--out", folder / "other"]
    for flags in (["--by", "looks"], ["--method", "lstm", "--epochs", "1"]):
        cost = measured(home(folder, MILLION // 10), "styles", tenth, *flags, *out)
        show_cost(f"`styles {' '.join(flags)}`, a tenth", cost)
    cost = measured(home(folder, MILLION // 10), "audit", tenth, "--out", folder / "audit.csv")
    show_cost("`audit`, a tenth", cost)


def growing(real, folder):
    """A full run is what it takes without the earlier one, on the same grown dataset."""
    workspace = Workspace(home(folder, MILLION))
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

    def command():
        flags = ["--catalogue", file, "--out", out]
        return measured(workspace.folder, "styles", dataset.name, *flags)[0]

    def forget():
        for each in runs.list_runs(workspace):
            if each.settings == settings:
                runs.delete_run(workspace, each)

    whole = command()
    imports, shorts = np.transpose([(add(seed), job()[0]) for seed in range(1, ADDITIONS + 1)])
    add(ADDITIONS + 1)
    again, grown = command(), runs.load_characters(workspace, runs.list_runs(workspace)[0].id)
    forget()
    full, run = job()
    assert_same_styles(grown, runs.load_characters(workspace, run.id), 1e-3)
    show("1% more, each time: importing it", f"{imports.round(1)} s")
    show("  the worker's job", f"{shorts.round(1)} s")
    show("  the job from nothing, with equal results", f"{full:.1f} s: {full / shorts.mean():.1f}×")
    show("  `styles --catalogue`, which writes every row again", f"{again:.1f} s, not {whole:.1f}")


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
