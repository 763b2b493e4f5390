"""The ways of comparing two documents. A new one is a subclass of `Method` and a line here."""

from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from core.writers.methods.base import Method


@dataclass(frozen=True)
class Entry:
    place: str
    summary: str
    quick: bool = False  # whether it trains in seconds


METHODS = {
    "fused": Entry(
        "fused:Fused", "The default: the curves of the outlines and the shapes round them.", True
    ),
    "hinge": Entry("hinge:Hinge", "The classic measure of slant and curvature.", True),
    "texture-cnn": Entry("convolutional:TextureCnn", "A network that judges two hinge maps."),
    "grapheme-cnn": Entry(
        "convolutional:GraphemeCnn", "A network that judges the use of letter fragments."
    ),
    "texture-siamese": Entry("convolutional:TextureSiamese", "Twin networks on hinge maps."),
    "grapheme-siamese": Entry(
        "convolutional:GraphemeSiamese", "Twin networks on letter fragments."
    ),
    "cnn-rnn": Entry(
        "recurrent:CnnRnn", "A network that reads patches of the page. It trains for minutes."
    ),
    "pso": Entry("swarm:Swarm", "A small network on hinges, trained by a particle swarm."),
    "letters": Entry(
        "letters:Letters", "For pen ink: styles, and DTW between like characters.", True
    ),
}
FOR_INK = "letters"
FOR_PAGES = [name for name in METHODS if name != FOR_INK]


def method_called(name: str) -> "Method":
    module, kind = METHODS[name].place.split(":")
    return getattr(import_module(f"core.writers.methods.{module}"), kind)()
