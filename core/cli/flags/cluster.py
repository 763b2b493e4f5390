"""Flags for working on a Dask cluster."""

import argparse

from core.cli.flags.common import Command


def add_worker(command: Command) -> None:
    worker = command("worker", "cluster:worker", "lend this machine to a Dask cluster")
    worker.add_argument("address", metavar="ADDRESS", help="the scheduler's, as HOST:PORT")
    worker.add_argument("--threads", type=count, metavar="N", help="default: one for each core")


def add_scheduler(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--scheduler", metavar="ADDRESS", help="work on this Dask cluster")


def count(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)
