"""Flags of the commands that read and write ink."""

from pathlib import Path

from core.cli.flags.common import Command, with_sources


def add(command: Command) -> None:
    inspect = with_sources(command("inspect", "ink:inspect", "count what the sources hold"))
    inspect.add_argument("--json", action="store_true", help="print JSON")

    convert = with_sources(
        command("convert", "ink:convert", "write ink as CSV, Parquet, JSON Lines or InkML")
    )
    convert.add_argument(
        "--out",
        type=Path,
        required=True,
        metavar="FILE",
        help="ending in .csv, .tsv, .parquet, .jsonl or .inkml",
    )

    load = with_sources(command("import", "ink:import_", "keep ink as a dataset"))
    load.add_argument("--name", required=True, help="a new dataset, or one to add to")

    download = command("download", "ink:download", "fetch UJI Pen Characters v2 as a dataset")
    download.add_argument("collection", nargs="?", choices=["uji-v2"], default="uji-v2")
    download.add_argument("--name", help="default: the collection's own")
    download.add_argument("--url", help="a mirror to fetch it from")
    download.add_argument("--sha256", help="the checksum to expect, if that copy differs")

    delete = command("delete", "deleting:delete", "delete a dataset, a collection or a writer")
    delete.add_argument("name", nargs="?", metavar="NAME", help="a dataset or a collection")
    delete.add_argument("--writer", metavar="ID", help="delete only this writer from it")
    delete.add_argument(
        "--everywhere", action="store_true", help="delete that writer from the whole workspace"
    )
    delete.add_argument("--yes", action="store_true", help="do not ask first")
