"""`worker`, and the commands' `--scheduler`."""

import argparse
from collections.abc import Callable
from functools import wraps

from core.cli.terminal import say

_Handler = Callable[[argparse.Namespace], None]


def worker(args: argparse.Namespace) -> None:
    import numba

    from core.cluster import work_for

    threads = args.threads or numba.config.NUMBA_NUM_THREADS
    work_for(args.address, threads, lambda: say(f"Working for {args.address}. Ctrl+C stops it."))


def on_cluster(handler: _Handler) -> _Handler:
    """The command's characters or pages go to `--scheduler`, if that is given."""

    @wraps(handler)
    def handle(args: argparse.Namespace) -> None:
        if not args.scheduler:
            return handler(args)
        from core.cluster import connected

        with connected(args.scheduler):
            return handler(args)

    return handle
