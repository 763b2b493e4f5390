"""What a SOURCE on the command line stands for."""

import argparse
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from core.cli.terminal import Ticker, say
from core.errors import InkatlasError
from core.ink.formats.columns import parse_choices
from core.ink.orientation import likely_turn
from core.ink.reading import Hints, InkFile, Reading, Rejection, demo_file, read_sources

if TYPE_CHECKING:
    from core.workspace.datasets import Dataset

_DEMO = re.compile(r"demo(?::([0-9]{1,9}))?")
_FOR_FILES = ("turn", "columns", "names", "labels")


def read(args: argparse.Namespace) -> Reading:
    """A source is `demo`, else a path if there is one, else a dataset's name."""
    paths = [Path(source) for source in args.sources if is_path(source)]
    others = [_stored(args, source) for source in args.sources if not is_path(source)]
    hints = Hints(parse_choices(args.columns), args.names, args.labels)
    reading = read_sources(paths, args.only, Ticker(), hints if paths else None)
    for message in (*reading.rejected, *reading.notes):
        say(message)
    if args.turn:
        reading = reading.turned(args.turn)
    elif turn := likely_turn([file.ink for file in reading.files]):
        say(f"The writing runs down the page. If the tablet lay on its side, add --turn {turn}.")
    reading.files += others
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
    out, given = args.out.resolve(), [*args.sources, *more_sources, *getattr(args, "labels", ())]
    if out.is_dir() or (out.exists() and any(out.is_relative_to(Path(s).resolve()) for s in given)):
        raise InkatlasError(f"{args.out} is a folder or one of the sources. Choose another --out.")


def check_report(args: argparse.Namespace, *more_sources: str) -> None:
    check_out(args, *more_sources)
    if args.out.suffix.lower() not in (".html", ".htm"):
        args.usage_error("--out has to end in .html. For a PDF, open that file and print it.")


def check_out_folder(args: argparse.Namespace) -> None:
    if args.out.is_file():
        raise InkatlasError(f"{args.out} is a file, but --out has to name a folder.")


def named_dataset(args: argparse.Namespace, source: str) -> "Dataset | None":
    from core.workspace.database import Workspace
    from core.workspace.datasets import list_datasets

    workspace = Workspace.at(args.workspace)
    if is_path(source) or _DEMO.fullmatch(source) or not workspace.file.exists():
        return None
    dataset = next((found for found in list_datasets(workspace) if found.name == source), None)
    if dataset and (flags := given_flags(args, *_FOR_FILES)):
        say(f'"{source}" is a dataset and stays as it is. Only files take {flags}.')
    return dataset


def given_flags(args: argparse.Namespace, *names: str) -> str:
    """Those of them that were given, in words."""
    given = (name for name in names if getattr(args, name, None))
    return " and ".join(f"--{name.replace('_', '-')}" for name in given)


def is_path(source: str) -> bool:
    """`demo` is never one, or `styles demo --out demo` would work only once. `./demo` is."""
    return not _DEMO.fullmatch(source) and os.path.exists(source)  # noqa: PTH110, which raises on long names


def _stored(args: argparse.Namespace, source: str) -> InkFile:
    """A dataset comes with the labels that were given or corrected by hand."""
    from core.curation.labels import as_it_stands
    from core.workspace.database import Workspace
    from core.workspace.datasets import load_ink
    from core.workspace.edits import load_edits

    if dataset := named_dataset(args, source):
        workspace = Workspace.at(args.workspace)
        imported = load_ink(workspace, dataset)
        ink = as_it_stands(imported, load_edits(workspace, dataset.id))
        return InkFile(dataset.name, dataset.digest if ink is imported else ink.digest, ink)
    if demo := _DEMO.fullmatch(source):
        say("The demo is synthetic handwriting.")
        return demo_file(int(demo[1] or 0))
    raise InkatlasError(f"{source}: there is no such file, folder or dataset.")
