"""Flags of `segment`."""

from core.cli.flags.common import Command


def add(command: Command) -> None:
    pass
