"""Flags of the commands that find styles and work on a run."""

import argparse
from pathlib import Path

from core.cli.flags.cluster import add_scheduler, add_worker
from core.cli.flags.common import Command, add_settings, seed, with_sources
from core.styles.settings import SETTINGS


def add(command: Command) -> None:
    styles = with_sources(command("styles", "styles:styles", "find each character's styles"))
    styles.add_argument("--out", type=Path, required=True, metavar="DIR")
    styles.add_argument("--method", choices=list(SETTINGS), default="atlas")
    styles.add_argument("--catalogue", type=Path, metavar="FILE", help="sort into saved styles")
    add_scheduler(styles)
    add_settings(styles, SETTINGS)

    edit = with_sources(command("edit", "edit:edit", "name, regroup and correct by hand"))
    _add_edits(edit)

    catalogue = with_sources(command("catalogue", "insights:catalogue", "save styles to a file"))
    catalogue.add_argument("--out", type=Path, required=True, metavar="FILE")
    catalogue.add_argument("--name", help="default: the file's name")

    audit = with_sources(
        command("audit", "insights:audit", "rank mislabels, scribbles and duplicates")
    )
    audit.add_argument("--out", type=Path, required=True, metavar="FILE")

    split = with_sources(command("split", "insights:split", "split writers into train and test"))
    split.add_argument("--out", type=Path, required=True, metavar="FILE")
    split.add_argument("--test-share", type=float, default=0.2, metavar="SHARE")
    split.add_argument("--seed", type=seed, default=0, metavar="N")

    profiles = with_sources(command("profiles", "insights:profiles", "tabulate styles and writers"))
    profiles.add_argument("--out", type=Path, required=True, metavar="DIR")
    profiles.add_argument("--group", metavar="COLUMN", help="compare groups of writers")
    for on_a_run in (edit, catalogue, audit, split, profiles):
        on_a_run.add_argument("--run", type=int, metavar="N", help="default: the last asked for")
    add_worker(command)


def _add_edits(parser: argparse.ArgumentParser) -> None:
    one = parser.add_mutually_exclusive_group(required=True)
    one.add_argument("--name", nargs=3, metavar=("LABEL", "STYLE", "TEXT"))
    one.add_argument("--note", nargs=3, metavar=("LABEL", "STYLE", "TEXT"))
    one.add_argument("--merge", nargs=3, metavar=("LABEL", "STYLE", "STYLE"))
    one.add_argument("--split", nargs=2, metavar=("LABEL", "STYLE"), help="at its widest seam")
    one.add_argument("--move", nargs="+", metavar=("LABEL STYLE|new SAMPLE", "SAMPLE"))
    one.add_argument("--relabel", nargs="+", metavar=("LABEL SAMPLE", "SAMPLE"))
    for flag in ("--exclude", "--restore"):
        one.add_argument(flag, nargs="+", metavar="SAMPLE")
    for flag in ("--undo", "--redo", "--history"):
        one.add_argument(flag, action="store_true")
