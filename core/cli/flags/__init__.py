"""The commands and their flags, a module for each group. None of them imports anything heavy."""

import argparse

from core.cli.flags import ink, recognition, segment, serve, sharing, styles, writers
from core.cli.flags.common import adder


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="inkatlas", description="See how people write. With no command, opens the dashboard."
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for group in (serve, ink, segment, styles, recognition, sharing):
        group.add(adder(commands))
    nested = commands.add_parser("writers", help="compare and identify writers")
    writers.add(adder(nested.add_subparsers(metavar="COMMAND", required=True)))
    return parser
