"""Messages and progress on standard error."""

import sys
import time

from core.progress import Losses

_QUIET_SECONDS = 1.0


def printable(message: object) -> str:
    """Control characters in users' text are shown, not obeyed."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(message))


def say(message: object) -> None:
    print(printable(message), file=sys.stderr, flush=True)


class Ticker:
    """Progress as a line a second at most, or a line an epoch. Short work says nothing."""

    def __init__(self) -> None:
        self.last = time.monotonic()

    def __call__(self, stage: str, done: int, total: int, losses: Losses | None = None) -> None:
        if losses:
            say(f"Epoch {done}: training loss {losses[0]:.5f}, validation loss {losses[1]:.5f}")
        elif time.monotonic() > self.last + _QUIET_SECONDS:
            say(f"{stage}: {done:,} of {total:,}" if total > 1 else stage)
            self.last = time.monotonic()
