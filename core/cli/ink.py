"""`inspect`, `convert`, `import` and `download`."""

import argparse
import json
from dataclasses import asdict, replace

import numpy as np

from core.arrays import picked, thinned
from core.cli import sources
from core.cli.terminal import Ticker, say
from core.ink.extent import is_writing
from core.report.wording import contents, count


def inspect(args: argparse.Namespace) -> None:
    reading = sources.read(args)
    counts = reading.ink.counts()
    if args.json:
        print(json.dumps(counts | {"rejected": [asdict(each) for each in reading.rejected]}))
    else:
        for name, number in (counts | {"rejected": len(reading.rejected)}).items():
            print(f"{name:<9}{number:>12,}")
    sources.require_ink(args, reading)


def convert(args: argparse.Namespace) -> None:
    from core.ink.writing import check_suffix, write_ink

    check_suffix(args.out)
    sources.check_out(args)
    ink = sources.require_ink(args, sources.read(args)).ink
    write_ink(ink, args.out)
    say(f"Wrote {count(len(ink), 'sample')} to {args.out}.")


def import_(args: argparse.Namespace) -> None:
    from core.workspace.database import Workspace
    from core.workspace.datasets import import_ink

    reading = sources.require_ink(args, sources.read(args))
    dataset, added = import_ink(Workspace.at(args.workspace), args.name, reading)
    news = f"Added {count(added, 'sample')}" if added else "These files were already imported"
    if (args.flip_y or args.turn) and not added:
        news += ", and stay as they were. To turn them, import under a new name"
    held = contents(dataset.samples, dataset.labels, dataset.writers)
    some = picked(reading.files, thinned(np.arange(len(reading.files)), 25))
    if 2 * sum(is_writing(file.ink, np.arange(len(file.ink))) for file in some) > len(some):
        held = count(dataset.samples, "piece") + " of writing"
        held += f" by {count(dataset.writers, 'writer')}" * bool(dataset.writers)
        held += ", which `inkatlas segment` cuts into characters"
    say(f'{news}. "{dataset.name}" holds {held}.')


def download(args: argparse.Namespace) -> None:
    from core.ink.download import UJI, download
    from core.workspace.database import Workspace
    from core.workspace.datasets import checked_name, dataset_with

    wanted = replace(UJI, url=args.url or UJI.url, sha256=args.sha256 or UJI.sha256)
    name = checked_name(args.name or wanted.name)
    say(f"Downloading {wanted.url}")
    reading = download(wanted, Ticker())
    dataset = dataset_with(Workspace.at(args.workspace), reading, name)
    held = contents(dataset.samples, dataset.labels, dataset.writers)
    say(f'The checksum is right. "{dataset.name}" holds {held}. {wanted.credit}')
