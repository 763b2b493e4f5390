"""Flags of the commands that read and write ink."""

from pathlib import Path

from core.cli.flags.common import Command, with_sources


def add(command: Command) -> None:
    inspect = with_sources(command("inspect", "ink:inspect", "count what the sources hold"))
    inspect.add_argument("--json", action="store_true", help="print JSON")

    convert = with_sources(command("convert", "ink:convert", "write ink as CSV or Parquet"))
    convert.add_argument("--out", type=Path, required=True, metavar="FILE")

    load = with_sources(command("import", "ink:import_", "keep ink as a dataset"))
    load.add_argument("--name", required=True, help="a new dataset, or one to add to")
