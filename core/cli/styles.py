"""`styles`."""

import argparse
from pathlib import Path

from core.cli import sources
from core.cli.terminal import Ticker, say
from core.errors import InkatlasError
from core.ink.reading import DEMO_NAME
from core.report.exports import Findings, write_all
from core.report.wording import contents, count
from core.styles.settings import SETTINGS, Settings
from core.workspace import datasets, runs
from core.workspace.database import Workspace


def styles(args: argparse.Namespace) -> None:
    settings = _settings(args)
    workspace = Workspace.at(args.workspace)
    first, *others = args.sources
    dataset = None if others or args.flip_y else sources.named_dataset(args, first)
    if dataset:
        ink = datasets.load_ink(workspace, dataset)
    else:
        reading = sources.require_ink(args, sources.read(args))
        name = DEMO_NAME if first == "demo" else Path(first).absolute().name
        ink, dataset = reading.ink, datasets.dataset_with(workspace, reading, name)
    args.out.mkdir(parents=True, exist_ok=True)
    run, cached = runs.ensure_run(workspace, dataset, settings, lambda: ink, Ticker())
    write_all(Findings(run, ink, runs.load_characters(workspace, run.id)), args.out)
    held = contents(dataset.samples, dataset.labels, dataset.writers)
    say(f"Found {count(run.styles, 'style')} in {held}{' (from the cache)' * cached}.")
    say(f"Open {args.out / 'report.html'} to see them.")


def _settings(args: argparse.Namespace) -> Settings:
    kind = SETTINGS[args.method]
    names = {name for each in SETTINGS.values() for name in each.options()}
    given = {name: getattr(args, name) for name in names if getattr(args, name) is not None}
    for name in given.keys() - kind.options():
        args.usage_error(f"--{name.replace('_', '-')} is not a setting of --method {args.method}")
    try:
        return kind(**given)
    except InkatlasError as error:
        return args.usage_error(str(error))
