"""The run that a command works on."""

import argparse
from pathlib import Path

from core.cli import sources
from core.cli.terminal import Ticker
from core.findings import Findings
from core.ink.reading import DEMO_NAME
from core.styles.settings import AtlasSettings, Settings
from core.workspace import datasets, edits, runs
from core.workspace.database import Workspace


def findings_for(
    args: argparse.Namespace, settings: Settings | None = None
) -> tuple[Findings, bool]:
    """The sources' run with its edits, and whether it came from the cache.

    Without settings it is the dataset's newest run, or else a new `atlas` run.
    """
    workspace = Workspace.at(args.workspace)
    first, *others = args.sources
    dataset = None if others or args.flip_y else sources.named_dataset(args, first)
    if dataset:
        ink = datasets.load_ink(workspace, dataset)
    else:
        reading = sources.require_ink(args, sources.read(args))
        name = DEMO_NAME if reading.files[0].name == DEMO_NAME else Path(first).resolve().name
        ink, dataset = reading.ink, datasets.dataset_with(workspace, reading, name)
    if settings is None:
        stored = (run for run in runs.list_runs(workspace) if run.dataset == dataset.id)
        settings = next((run.settings for run in stored), AtlasSettings())
    run, cached = runs.ensure_run(workspace, dataset, settings, lambda: ink, Ticker())
    found, log = runs.load_characters(workspace, run.id), edits.load_edits(workspace, dataset.id)
    return Findings.of(run, ink, found, log), cached
