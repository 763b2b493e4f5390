"""How the cutter that ships is made: `python -m core.segmenting.recipe DATA`.

The first round never sees the four contributors whose words UNIPEN marks, so those can test it.
The second takes their words in.
"""

import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator

from core.arrays import BoolArray
from core.ink.collection import Ink
from core.output import write_file
from core.progress import Progress, silent
from core.recognition.starter import read_collection
from core.segmenting.composing import Line, compose
from core.segmenting.network import FILE, Network
from core.segmenting.signs import NUMBERS, sign_of
from core.segmenting.training import train
from core.segmenting.truth import Truth
from core.segmenting.typecase import Typecase

_MARKED = ("art", "cea", "ceb", "kai")
_FLOWING = ("imp", "lav", "lou", "mot", "sie", "cea", "ceb", "kai")  # who wrote cursive forms
_FIRST, _SECOND = (6000, 0.007), (1500, 0.002)  # steps, and the learning rate
_REAL = 0.25  # the share of real words in the second round


@dataclass
class Recipe:
    data: Path
    progress: Progress = silent

    @cached_property
    def truth(self) -> Truth:
        return Truth.of(*(self._read("unipen.zip", f"*/data/{part}/*") for part in "63"))

    def first_round(self) -> Network:
        cases = self._typecases(without=_MARKED)
        with torch.random.fork_rng([]):
            torch.manual_seed(0)
            network = Network()
        return train(network, lambda random: compose(*cases, random), *_FIRST, self.progress)

    def second_round(self, network: Network) -> Network:
        cases, words = self._typecases(without=()), self.truth.words
        # Joined-up words teach the most, and a new writer more than one more word.
        letters = np.array([len(text) for text in words.fields["label"]])
        chances = (letters / words.stroke_counts).clip(0.7, 3) ** 2
        chances /= np.bincount(words.writer_codes)[words.writer_codes] ** 0.5
        bounds = np.cumsum(chances / chances.sum())[:-1]

        def line(random: Generator) -> Line:
            if random.random() > _REAL:
                return compose(*cases, random)
            return self._real_line(int(np.searchsorted(bounds, random.random())))

        return train(network, line, *_SECOND, self.progress)

    def _real_line(self, word: int) -> Line:
        ink = self.truth.words.take(np.array([word]))
        owners = np.full(len(ink.xy), -1)
        for number, points in self.truth.marked[word].items():
            owners[points] = number
        signs = np.array([NUMBERS[sign_of(character)] for character in ink.fields["label"][0]])
        return Line(ink.xy, ink.stroke_offsets, owners, signs, np.arange(len(signs)) == 0)

    def _typecases(self, without: tuple[str, ...]) -> tuple[Typecase, Typecase]:
        letters = self._read("unipen.zip", "*/data/1[abc]/*")
        kept, flowing = ~_by(letters, without), _by(letters, _FLOWING)
        foreign = self._read("omniglot-strokes.zip", "*/[BEGK]*/character*")
        printed = [letters.take(np.flatnonzero(kept & ~flowing)), foreign]
        joined = [letters.take(np.flatnonzero(kept & flowing)), self._read("uji-v1")]
        return Typecase(Ink.join(printed)), Typecase(Ink.join(joined))

    def _read(self, name: str, *only: str) -> Ink:
        return read_collection(self.data, f"ink/{name}", *only)


def _by(ink: Ink, contributors: tuple[str, ...]) -> BoolArray:
    return np.array([writer.split("/")[0] in contributors for writer in ink.fields["writer"]])


if __name__ == "__main__":
    from core.cli.terminal import Ticker

    recipe = Recipe(Path(sys.argv[1]), Ticker())
    write_file(FILE, recipe.second_round(recipe.first_round()).to_bytes())
