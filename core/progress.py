"""How long work says where it is."""

from typing import Protocol

Losses = tuple[float, float]  # of one epoch: training, validation


class Progress(Protocol):
    """Told of each step, often, so it has to be quick."""

    def __call__(self, stage: str, done: int, total: int, losses: Losses | None = None) -> None: ...


def silent(stage: str, done: int, total: int, losses: Losses | None = None) -> None:
    """Progress that nobody watches."""
