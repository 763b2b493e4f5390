"""Flags of the commands that write reports, exports and bundles."""

from core.cli.flags.common import Command


def add(command: Command) -> None:
    pass
