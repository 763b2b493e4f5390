"""What a SOURCE on the command line stands for."""

import argparse
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from core.cli.terminal import Ticker, say
from core.errors import InkatlasError
from core.ink.reading import InkFile, Reading, Rejection, demo_file, read_sources

if TYPE_CHECKING:
    from core.workspace.datasets import Dataset

_DEMO = re.compile(r"demo(?::([0-9]{1,9}))?")


def read(args: argparse.Namespace) -> Reading:
    """A source is `demo`, else a path if there is one, else a dataset's name."""
    paths = [Path(source) for source in args.sources if is_path(source)]
    others = [_stored(args, source) for source in args.sources if not is_path(source)]
    reading = read_sources(paths, args.only, Ticker())
    reading.files += others
    for rejection in reading.rejected:
        say(rejection)
    return reading.flipped() if args.flip_y else reading


def require_ink(args: argparse.Namespace, reading: Reading) -> Reading:
    if not reading.files:
        raise InkatlasError("No ink was read, so there is nothing to do.")
    check_strict(args, reading.rejected)
    return reading


def check_strict(args: argparse.Namespace, rejected: Sequence[Rejection]) -> None:
    if rejected and args.strict:
        raise InkatlasError("A file was rejected, and --strict makes that fatal.")


def check_out(args: argparse.Namespace, *more_sources: str) -> None:
    """A result never takes the place of what it was made from."""
    out, given = args.out.resolve(), [*args.sources, *more_sources]
    if out.is_dir() or (out.exists() and any(out.is_relative_to(Path(s).resolve()) for s in given)):
        raise InkatlasError(f"{args.out} is a folder or one of the sources. Choose another --out.")


def check_out_folder(args: argparse.Namespace) -> None:
    if args.out.is_file():
        raise InkatlasError(f"{args.out} is a file, but --out has to name a folder.")


def named_dataset(args: argparse.Namespace, source: str) -> "Dataset | None":
    from core.workspace.database import Workspace
    from core.workspace.datasets import list_datasets

    workspace = Workspace.at(args.workspace)
    if is_path(source) or _DEMO.fullmatch(source) or not workspace.file.exists():
        return None
    return next((found for found in list_datasets(workspace) if found.name == source), None)


def is_path(source: str) -> bool:
    """`demo` is never one, or `styles demo --out demo` would work only once. `./demo` is."""
    return not _DEMO.fullmatch(source) and os.path.exists(source)  # noqa: PTH110, which raises on long names


def _stored(args: argparse.Namespace, source: str) -> InkFile:
    from core.workspace.database import Workspace
    from core.workspace.datasets import load_ink

    if dataset := named_dataset(args, source):
        return InkFile(
            dataset.name, dataset.digest, load_ink(Workspace.at(args.workspace), dataset)
        )
    if demo := _DEMO.fullmatch(source):
        say("The demo is synthetic handwriting.")
        return demo_file(int(demo[1] or 0))
    raise InkatlasError(f"{source}: there is no such file, folder or dataset.")
