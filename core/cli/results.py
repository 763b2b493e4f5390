"""The dataset and the run that a command works on."""

import argparse
from pathlib import Path

from core.arrays import FloatArray
from core.cli import sources
from core.cli.terminal import Ticker, say
from core.errors import InkatlasError
from core.findings import Findings
from core.ink.collection import Ink
from core.ink.reading import DEMO_NAME
from core.styles.projection import PROJECTIONS
from core.styles.settings import AtlasSettings, StyleSettings
from core.workspace import datasets, edits, runs
from core.workspace.database import Workspace


def findings_for(
    args: argparse.Namespace, settings: StyleSettings | None = None
) -> tuple[Findings, bool]:
    """The sources' run with its edits, and whether it came from the cache.

    Without settings it is `--run`, else the one last asked for, else a new `atlas` run.
    """
    workspace, (dataset, ink) = Workspace.at(args.workspace), dataset_for(args)
    run = None if settings else _stored_run(workspace, dataset, args.run)
    if run:
        cached = True
        if run.samples < dataset.samples:
            say(f"Run {run.number} leaves out the newer samples. `inkatlas styles` takes them in.")
    else:
        chosen = settings or AtlasSettings()
        run, cached = runs.ensure_run(workspace, dataset, chosen, lambda: ink, Ticker())
    found, log = runs.load_characters(workspace, run.id), edits.load_edits(workspace, dataset.id)
    return Findings.of(run, ink, found, log), cached


def maps_of(args: argparse.Namespace, findings: Findings) -> dict[str, FloatArray]:
    """The UMAP layouts that the Map page has worked out."""
    return runs.load_maps(Workspace.at(args.workspace), findings.run.id, PROJECTIONS[0])


def dataset_for(args: argparse.Namespace) -> tuple[datasets.Dataset, Ink]:
    """The dataset that the sources name or hold. Ink that is in none yet becomes one."""
    workspace = Workspace.at(args.workspace)
    first, *others = args.sources
    if dataset := None if others or args.flip_y else sources.named_dataset(args, first):
        return dataset, datasets.load_ink(workspace, dataset)
    reading = sources.require_ink(args, sources.read(args))
    # Under the file's own name, the dataset would stand in for the file once that had moved.
    name = " ".join(
        ["Ink from", Path(first).resolve().name, *args.only, *["and more"] * bool(others)]
    )
    name = DEMO_NAME if reading.ink.synthetic == "all" and first == "demo" else name
    return datasets.dataset_with(workspace, reading, name), reading.ink


def _stored_run(
    workspace: Workspace, dataset: datasets.Dataset, number: int | None
) -> runs.Run | None:
    stored = [run for run in runs.list_runs(workspace) if run.dataset == dataset.id]
    if number is not None:
        stored = [run for run in stored if run.number == number]
        if not stored:
            raise InkatlasError(f'"{dataset.name}" has no run {number}.')
    return max(stored, key=lambda run: run.asked, default=None)
