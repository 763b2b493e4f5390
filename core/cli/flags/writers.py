"""Flags of the `writers` commands."""

from pathlib import Path

from core.cli.flags.cluster import add_scheduler
from core.cli.flags.common import Command, seed, with_sources
from core.cli.flags.sharing import add_real_ids, add_words
from core.writers.methods import METHODS


def add(command: Command) -> None:
    enrol = with_sources(command("enrol", "writers:enrol", "keep pages as a collection"))
    enrol.add_argument("--name", required=True, help="a new collection, or one to add to")
    enrol.add_argument("--writer", metavar="ID", help="who wrote all of these pages")

    score = with_sources(command("score", "writers:score", "score every pair of documents"))
    compare = with_sources(command("compare", "writers:compare", "weigh one against known ones"))
    identify = with_sources(command("identify", "writers:identify", "rank the known writers"))
    evaluate = with_sources(command("evaluate", "writers:evaluate", "measure methods' errors"))
    for parser in (compare, identify):
        parser.add_argument("--known", nargs="+", action="extend", required=True, metavar="SOURCE")
    compare.add_argument("--out", type=Path, metavar="FILE", help="write a report, as HTML")
    add_words(compare)
    add_real_ids(compare)
    compare.add_argument(
        "--no-excerpts", action="store_true", help="with --real-ids: hide the first lines"
    )
    for parser in (enrol, score, compare, identify, evaluate):
        add_scheduler(parser)
    for parser in (score, identify, evaluate):
        parser.add_argument("--out", type=Path, required=True, metavar="FILE")
    for parser in (score, compare, identify, evaluate):
        parser.add_argument(
            "--reference",
            nargs="+",
            action="extend",
            metavar="SOURCE",
            help="documents by other writers, to train and calibrate on",
        )
        parser.add_argument("--seed", type=seed, default=0, metavar="N")
        parser.add_argument(
            "--method",
            choices=list(METHODS),
            action="append" if parser is evaluate else "store",
            metavar="M",
            help=f"{', '.join(METHODS)} (default: fused for pages, and letters for ink)",
        )
