"""How long work says where it is."""

from collections.abc import Mapping
from typing import Protocol

Epoch = Mapping[str, float]  # "epoch", "training" and "validation" loss


class Progress(Protocol):
    """Told of each step. It may raise, which stops the work."""

    def __call__(self, stage: str, done: int, total: int, epoch: Epoch | None = None) -> None: ...


def silent(stage: str, done: int, total: int, epoch: Epoch | None = None) -> None:
    """Progress that nobody watches."""
