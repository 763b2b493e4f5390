"""Collecting a server's garbage without holding up its clicks.

Each click leaves reference cycles that hold its page's variables, tables and messages. Python's own
collector soon takes them for long-lived, and a full collection stops everything for half a second,
nearly all of it spent on the libraries' objects. So those are frozen, and the rest is swept often.
"""

import gc
import sys
import time
from collections.abc import Iterator
from itertools import count
from threading import Thread

_SECONDS = 10  # between sweeps
THOROUGH = 60  # Every so many sweeps, one also frees what was frozen along with a library.


def sweep_in_background() -> None:
    def sweep() -> None:
        for _ in sweeps():
            time.sleep(_SECONDS)

    Thread(target=sweep, daemon=True).start()


def sweeps() -> Iterator[None]:
    """Yields after each."""
    modules = 0
    for number in count(1):
        if not number % THOROUGH:
            gc.unfreeze()
            gc.collect()
            gc.freeze()
        elif modules != len(sys.modules):
            modules = len(sys.modules)
            gc.freeze()
        else:
            gc.collect()
        yield
