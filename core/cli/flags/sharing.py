"""Flags of the commands that write reports, exports and bundles."""

import argparse
from pathlib import Path
from typing import Any

from core.cli.flags.common import Command, with_sources
from core.report.choices import FIGURE_FORMATS, SECTIONS, TABLE_FORMATS, TABLES

_SEVERAL: dict[str, Any] = {"nargs": "+", "action": "extend"}


def add(command: Command) -> None:
    report = with_sources(command("report", "sharing:report", "write a report for other people"))
    report.add_argument("--out", type=Path, required=True, metavar="FILE")
    add_words(report)
    report.add_argument("--sections", choices=list(SECTIONS), help="default: all", **_SEVERAL)
    report.add_argument("--groups", metavar="COLUMN", help="what to group writers by", **_SEVERAL)
    report.add_argument("--style-notes", action="store_true", help="show the notes on styles")
    report.add_argument("--key", type=Path, metavar="FILE", help="a table of who is who, to keep")

    export = with_sources(command("export", "sharing:export", "write tables and figures"))
    export.add_argument("--out", type=Path, required=True, metavar="DIR")
    kinds = [*TABLE_FORMATS, *FIGURE_FORMATS]
    export.add_argument("--as", dest="kinds", choices=kinds, help="default: xlsx svg", **_SEVERAL)
    export.add_argument("--tables", choices=list(TABLES), help="default: all but codes", **_SEVERAL)

    select = with_sources(command("select", "sharing:select", "write some of the samples as ink"))
    select.add_argument("--out", type=Path, required=True, metavar="FILE")
    select.add_argument("--style", nargs=2, action="append", metavar=("LABEL", "STYLE"))
    select.add_argument("--writers", metavar="ID", **_SEVERAL)
    select.add_argument("--samples", metavar="ID", **_SEVERAL)

    for on_a_run in (report, export, select):
        on_a_run.add_argument("--run", type=int, metavar="N", help="default: the last asked for")
        on_a_run.add_argument("--characters", metavar="LABEL", help="default: all", **_SEVERAL)
        add_real_ids(on_a_run)

    bundle = command("bundle", "bundles:bundle", "pack datasets or the workspace, or open a bundle")
    bundle.add_argument(
        "names", nargs="*", metavar="NAME", help="a dataset or collection (default: everything)"
    )
    one = bundle.add_mutually_exclusive_group(required=True)
    one.add_argument("--out", type=Path, metavar="FILE", help="write a bundle or a backup")
    one.add_argument("--open", type=Path, metavar="FILE", help="add one to the workspace")


def add_words(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--title", default="", metavar="TEXT")
    parser.add_argument("--notes", default="", metavar="TEXT", help="for the first page")
    parser.add_argument("--credits", default="", metavar="TEXT", help="for the handwriting")


def add_real_ids(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--real-ids", action="store_true", help="name writers, samples and files as they are"
    )
