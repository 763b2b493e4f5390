"""Synthetic handwriting for a-z and 0-9, with planted styles as ground truth."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.random import Generator
from threadpoolctl import threadpool_limits

from core.arrays import (
    BoolArray,
    FloatArray,
    IntArray,
    TextArray,
    encode,
    members,
    offsets_of,
    texts,
)
from core.errors import InkatlasError
from core.ink.collection import Ink
from core.ink.hand import FRAMES, Hands, Movement, plan, record, write

LETTERS = Path(__file__).resolve().parents[2] / "data" / "demo_letters.toml"
LEFT_HANDED = 0.13
LAPSES = 0.05  # the share of samples that are not in their writer's preferred style


@dataclass(frozen=True)
class Template:
    """One planted style. `LETTERS` describes the fields and the notation."""

    label: str
    name: str
    movements: tuple[Movement, ...]
    share: int
    cursive: float = 0
    left: bool = False


@cache
def templates() -> dict[str, list[Template]]:
    """Each character's planted styles."""
    return {
        label: [
            Template(label, name, tuple(map(_movement, style.pop("strokes"))), **style)
            for name, style in styles.items()
        ]
        for label, styles in tomllib.loads(LETTERS.read_text(encoding="utf-8")).items()
    }


def _movement(stroke: str) -> Movement:
    words = stroke.removeprefix("~").split()
    knots = np.array([complex(*map(float, word.rstrip("!").split(","))) for word in words])
    stops = [0, *(i for i, word in enumerate(words) if word.endswith("!")), len(words) - 1]
    return plan([knots[a : b + 1] for a, b in pairwise(stops)], loose=stroke.startswith("~"))


def demo_ink(seed: int = 0, writers: int = 60, repeats: int = 2) -> Ink:
    """Every character, written `repeats` times by each of some invented writers.

    Samples come by character, then writer. `planted_style` names a sample's style within its
    character, and `hand` is its writer's. Coordinates are in millimetres, with the baseline at 0.
    """
    if writers < 1 or repeats < 1:
        raise InkatlasError(
            f"The demo needs at least 1 writer and 1 repeat, but got {writers} and {repeats}."
        )
    rng = np.random.default_rng(seed)
    left, leaning, hands = invent_writers(writers, rng)
    planted = [
        styles[choice]
        for styles in templates().values()
        for choice in _choices(styles, preferences(styles, leaning, left, rng), repeats, rng)
    ]
    writer = np.arange(len(planted)) // repeats % writers
    with threadpool_limits(1):  # On a busy machine, threads make these small products far slower.
        return _ink(planted, writer, hands, _fields(planted, writer, left, repeats), rng)


def invent_writers(count: int, rng: Generator) -> tuple[BoolArray, FloatArray, Hands]:
    """Who is left-handed, how far each leans to joining up, and their hands."""
    left = rng.permutation(count) < round(LEFT_HANDED * count)
    return left, rng.normal(size=count), Hands.random(left, rng)


def preferences(
    styles: Sequence[Template], leaning: FloatArray, left: BoolArray, rng: Generator
) -> IntArray:
    """Each writer's usual style. Shares are quotas, so that no seed leaves a style out."""
    *rarer, commonest = np.argsort([style.share for style in styles], kind="stable")
    preferred = np.full(len(leaning), commonest)
    for index in sorted(rarer, key=lambda i: (not styles[i].left, -abs(styles[i].cursive))):
        style = styles[index]
        appeal = (style.cursive - styles[commonest].cursive) * leaning + 3 * style.left * left
        appeal += rng.normal(scale=0.7, size=len(leaning))
        free = np.flatnonzero(preferred == commonest)
        quota = round(style.share * len(leaning) / 100)
        preferred[free[np.argsort(-appeal[free])[:quota]]] = index
    return preferred


def _choices(
    styles: Sequence[Template], preferred: IntArray, repeats: int, rng: Generator
) -> list[int]:
    """Each sample's style. A writer's first never lapses, which keeps the quotas filled."""
    choices = np.tile(preferred[:, None], repeats)
    if len(styles) > 1 and repeats > 1:
        later = choices[:, 1:]
        lapses = rng.random(later.shape) < LAPSES * repeats / (repeats - 1)
        later += lapses * rng.integers(1, len(styles), later.shape)
    return (choices.ravel() % len(styles)).tolist()


def _fields(
    planted: Sequence[Template], writer: IntArray, left: BoolArray, repeats: int
) -> dict[str, TextArray]:
    digits = max(2, len(str(len(left))))
    names = texts(f"synthetic-{number:0{digits}}" for number in range(1, len(left) + 1))[writer]
    labels = texts(template.label for template in planted)
    return {
        "sample": texts(f"{names[i]}-{labels[i]}-{i % repeats + 1}" for i in range(len(planted))),
        "label": labels,
        "writer": names,
        "planted_style": texts(template.name for template in planted),
        "hand": texts("left" if flag else "right" for flag in left)[writer],
    }


def _ink(
    planted: Sequence[Template],
    writer: IntArray,
    hands: Hands,
    fields: dict[str, TextArray],
    rng: Generator,
) -> Ink:
    counts = np.array([len(template.movements) for template in planted])
    offsets = offsets_of(counts)
    paths = np.empty((offsets[-1], FRAMES), np.complex128)
    for samples in members(encode(fields["label"] + fields["planted_style"])[1]):
        template = planted[samples[0]]
        strokes = offsets[samples, None] + np.arange(len(template.movements))
        paths[strokes] = write(
            template.movements, hands, writer[samples], template.label.isdigit(), rng
        )
    seconds = np.array([move.seconds for template in planted for move in template.movements])
    points, sizes, t, pressure = record(
        paths, seconds, counts, hands.take(writer.repeat(counts)), rng
    )
    xy = np.column_stack([points.real, -points.imag]).round(2) + 0.0
    channels = {"t": t.round(3), "pressure": pressure.round(3)}
    return Ink(xy, offsets_of(sizes), offsets, fields, channels)
