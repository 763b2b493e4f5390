"""Synthetic scribbles, from which a recogniser learns to say that it knows nothing like this."""

import numpy as np
from numpy.random import Generator

from core.arrays import FloatArray
from core.ink.collection import Ink


def scribbles(count: int, random: Generator) -> Ink:
    kinds = (_wander, _tangle, _zigzag, _wave, _coil, _sticks, _mixture, _face)
    return Ink.from_strokes([_turned(kinds[i % len(kinds)](random), random) for i in range(count)])


def _wander(random: Generator, turns: tuple[int, int] = (7, 20)) -> list[FloatArray]:
    """A smooth line that keeps changing its mind."""
    count = random.integers(*turns)
    heading = np.cumsum(np.repeat(random.normal(0, 0.4, count), 10))
    line = np.cumsum(np.column_stack((np.cos(heading), np.sin(heading))), axis=0)
    return [(line - line.mean(axis=0)) / np.ptp(line, axis=0).max() * 2]


def _tangle(random: Generator) -> list[FloatArray]:
    """A line between random places, with sharp or rounded corners."""
    return [_rounded(random.uniform(-1, 1, (random.integers(7, 22), 2)), random)]


def _zigzag(random: Generator) -> list[FloatArray]:
    count = random.integers(8, 24)
    along = np.linspace(-1, 1, count) + random.normal(0, random.uniform(0, 0.15), count)
    across = (-1.0) ** np.arange(count) * random.uniform(0.6, 1, count)
    return [np.column_stack((along, across + along * random.normal(0, 0.3)))]


def _wave(random: Generator) -> list[FloatArray]:
    """Low and long, with more crests than an "m"."""
    count = random.integers(9, 20)
    along = np.cumsum(random.uniform(0.6, 1.4, count))
    across = (-1.0) ** np.arange(count) * random.uniform(0.5, 1, count) * random.uniform(0.4, 2)
    line = np.column_stack((along + across * random.normal(0, 0.3), across))
    return [_rounded(line, random)[:: random.choice((-1, 1))] / count]


def _face(random: Generator) -> list[FloatArray]:
    """A ring with several marks in it."""
    angle = np.linspace(0, 2 * np.pi, random.choice((5, 30, 30))) + random.uniform(0, 2 * np.pi)
    marks = [
        _wander(random, (1, 3))[0] * random.uniform(0, 0.4) + random.uniform(-0.5, 0.5, 2)
        for _ in range(random.integers(2, 5))
    ]
    return [np.column_stack((np.cos(angle), np.sin(angle) * random.choice((-1, 1)))), *marks]


def _coil(random: Generator) -> list[FloatArray]:
    """Anything from a spiral, through a ball of circles, to a spring."""
    along = np.linspace(0, 1, 140)
    angle = 2 * np.pi * random.uniform(2.8, 8) * along * random.choice((-1, 1))
    radius = 1 - random.uniform(0, 1) * along + 0.1 * np.sin(random.uniform(5, 30) * along)
    travel = random.choice((0, random.uniform(0.5, 6))) * along
    line = np.column_stack((radius * np.cos(angle) + travel, radius * np.sin(angle)))
    return [line[:: random.choice((-1, 1))] / (1 + travel[-1] / 2)]


def _sticks(random: Generator) -> list[FloatArray]:
    return list(random.uniform(-1, 1, (random.integers(5, 11), 2, 2)))


def _mixture(random: Generator) -> list[FloatArray]:
    """A doodle: several unrelated strokes of any size."""
    return [
        _wander(random, (1, 7))[0] * random.uniform(0.2, 1) + random.normal(0, 0.4, 2)
        for _ in range(random.integers(3, 8))
    ]


def _rounded(line: FloatArray, random: Generator) -> FloatArray:
    """With its corners cut a few times, or not at all."""
    for _ in range(random.integers(4)):
        line = np.repeat(line, 2, axis=0)
        line = (line[:-2] + 2 * line[1:-1] + line[2:]) / 4
    return line


def _turned(strokes: list[FloatArray], random: Generator) -> list[FloatArray]:
    angle = random.choice((0, np.pi / 2, random.uniform(0, 2 * np.pi)))
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    return [stroke * (1, random.uniform(0.5, 1.2)) @ turn for stroke in strokes]
