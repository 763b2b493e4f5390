"""The recogniser that ships, and its recipe: `python -m core.recognition.starter DATA`."""

import string
import sys
from collections.abc import Iterable
from functools import cache, partial
from pathlib import Path

import numpy as np

from core.arrays import texts
from core.errors import InkatlasError
from core.ink.collection import Ink
from core.ink.reading import read_sources
from core.output import write_file
from core.progress import Progress, silent
from core.recognition.alphabets import STARTER_LABELS
from core.recognition.evaluation import Evaluation
from core.recognition.recogniser import Recogniser
from core.recognition.settings import RecogniserSettings

FILE = Path(__file__).parents[2] / "data/starter.safetensors"

_SETTINGS = RecogniserSettings(effort=3.0, width=1.5, held_out=0.06)
_BARS = {"q": 0.72, "z": 0.5, "Z": 0.5, "7": 0.52}  # how far down each is crossed


@cache
def starter() -> Recogniser:
    return Recogniser.from_bytes(FILE.read_bytes())


def build(
    data: Path, uji: bool = True, progress: Progress = silent
) -> tuple[Recogniser, Evaluation]:
    """From the collections that `data/starter.md` lists. Without UJI, that can serve as a test."""
    from core.recognition.training import train

    read = partial(read_collection, data)
    latin = read("ink/omniglot-strokes.zip", "*/Latin/*")
    letters = texts(string.ascii_lowercase[int(name[-2:]) - 1] for name in latin.fields["label"])
    parts = [
        read("ink/unipen.zip", "*/data/1[abc]/*"),
        read("ink/pendigits"),
        latin.with_fields(label=letters),
    ]
    if uji:  # Version 2 repeats the digits of version 1.
        parts += [_only(read("ink/uji-v1"), string.ascii_letters), read("ink/uji-v2-digits.txt")]
    strangers = Ink.join([read("ink/omniglot-strokes.zip", "*/Balinese/*"), _dots_and_dashes()])
    ink = _only(Ink.join(parts), STARTER_LABELS)
    return train(Ink.join([ink, _barred(ink)]), _SETTINGS, progress, strangers)


def read_collection(data: Path, name: str, *only: str) -> Ink:
    if not (data / name).exists():
        raise InkatlasError(f"{data / name} is missing. data/starter.md says what goes there.")
    return read_sources([data / name], only).ink


def _only(ink: Ink, labels: Iterable[str]) -> Ink:
    return ink.take(np.concatenate([ink.characters[label] for label in labels]))


def _barred(ink: Ink) -> Ink:
    """Synthetic copies with the crossbar that much of Europe writes and UNIPEN seldom has."""
    random = np.random.default_rng(0)
    samples = np.concatenate([random.permutation(ink.characters[label])[:150] for label in _BARS])
    part = ink.take(samples[ink.stroke_counts[samples] == 1])
    drawn = []
    for sample, label in enumerate(part.fields["label"]):
        (line,) = part.strokes(sample)
        top, height = line[:, 1].min(), np.ptp(line[:, 1])
        y = top + height * random.normal(_BARS[label], 0.04)
        x = line[np.abs(line[:, 1] - y).argmin(), 0]
        left, right = height * random.uniform(0.15, 0.4, 2)
        drawn.append(
            [line, np.linspace((x - left, y), (x + right, y - random.uniform(0, right / 2)), 8)]
        )
    return Ink.from_strokes(
        drawn, **{name: part.fields[name].tolist() for name in ("label", "writer")}
    )


def _dots_and_dashes() -> Ink:
    """UNIPEN has some under letters' names, where the rest of the letter was lost."""
    dash = np.column_stack((np.arange(20.0), np.zeros(20)))
    return Ink.from_strokes([[dash[:1]], [dash]] * 60)


if __name__ == "__main__":
    from core.cli.terminal import Ticker, say

    built, tested = build(Path(sys.argv[1]), progress=Ticker())
    write_file(FILE, built.to_bytes())
    say(f"Wrote {FILE}. It read {tested.accuracy:.1%} right of {tested.writers} held-out writers.")
