"""Train the cutter's network on lines whose cuts are known."""

from collections.abc import Callable

import numpy as np
import torch
from numpy.random import Generator
from torch.nn import functional

from core.arrays import FloatArray, IntArray, offsets_of
from core.progress import Progress, silent
from core.recognition.fitting import learning_rate, optimiser_of
from core.segmenting.composing import Line
from core.segmenting.frames import CHANNELS, frames_of
from core.segmenting.network import MARGIN, Network
from core.segmenting.signs import SIGNS
from core.threads import one_thread

_ROWS, _LENGTH = 8, 512  # of a batch, in frames
_DECAY = 0.05
_UNKNOWN = -100


@one_thread()
def train(
    network: Network,
    lines: Callable[[Generator], Line],
    steps: int,
    rate: float,
    progress: Progress = silent,
) -> Network:
    random = np.random.default_rng(steps)
    network.train().to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimiser = optimiser_of(network, _DECAY)
    tally = torch.zeros(2, len(SIGNS))  # frames and characters
    for step in range(steps):
        progress("Training", step, steps)
        for group in optimiser.param_groups:
            group["lr"] = rate * learning_rate(step, steps)
        features, wanted = _batch(lines, random)
        signs, starts, late = network(features)
        loss = functional.cross_entropy(signs.flatten(0, 1), wanted[::2, 0], label_smoothing=0.02)
        loss += 5 * functional.cross_entropy(starts.flatten(0, 1), wanted[:, 1])
        loss += 3 * functional.cross_entropy(late.flatten(0, 1), wanted[:, 2])
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        written = wanted[wanted[:, 2] == 0]
        tally[0] += torch.bincount(written[:, 0], minlength=len(SIGNS))
        tally[1] += torch.bincount(written[written[:, 1] > 0, 0], minlength=len(SIGNS))
    network.lengths[:] = (tally[0] + 1) / (tally[1] + 1)
    return network.eval()


def _batch(lines: Callable[[Generator], Line], random: Generator) -> tuple[torch.Tensor, ...]:
    """Lines one after another, with margins between."""
    size, filled = _ROWS * _LENGTH, 0
    features, wanted = np.zeros((size, CHANNELS), np.float32), np.full((size, 3), _UNKNOWN)
    while (filled := filled + int(random.integers(MARGIN // 2, 2 * MARGIN))) < size:
        given, answers = _lesson(varied(lines(random), random))
        part = slice(filled, filled := filled + len(given))
        features[part], wanted[part] = given[: size - part.start], answers[: size - part.start]
    return torch.from_numpy(features).view(_ROWS, _LENGTH, -1), torch.from_numpy(wanted)


def _lesson(line: Line) -> tuple[FloatArray, IntArray]:
    """Each frame's features, and what each head should say of it."""
    frames = frames_of(line.xy, line.stroke_offsets)
    owners = line.owners[frames.at_points]
    reached = np.maximum.accumulate(owners)
    starts = (np.diff(reached, prepend=-1) > 0) * (1 + line.opening[owners])
    wanted = np.column_stack((line.signs[owners], starts, owners < reached)).astype(np.int64)
    wanted[owners < 0] = _UNKNOWN
    return frames.features, wanted


def varied(line: Line, random: Generator) -> Line:
    """As another hand and another device might have left it."""
    normal, chance = random.normal, random.random
    points = line.xy @ (1, 1j)
    points /= 2 * points.imag.std() + 1e-9
    lifts = np.zeros(len(points), bool)
    lifts[line.stroke_offsets[:-1]] = True
    if chance() < 0.4:  # A hurried hand cuts corners and closes loops.
        inner = np.flatnonzero(~lifts[:-1] & ~lifts[1:])
        for _ in range(
            int(random.uniform(0, 0.02) / max(np.median(np.abs(np.diff(points))), 0.04) ** 2)
        ):
            points[inner] = (points[inner - 1] + 2 * points[inner] + points[inner + 1]) / 4
    x, y, along = points.real, points.imag, np.cumsum(np.abs(np.diff(points, prepend=0)))
    for axis, size in ((1, 0.06), (1j, 0.05), (1j, 0.12)):
        wave = normal(0, 0.09 / size) * x + normal(0, 1.5) * y * (size < 0.1)
        points = points + axis * normal(0, size) * np.sin(wave + normal(0, 3))
        points += axis * normal(0, 0.04) * np.sin(normal(0, 1.5) * along + normal(0, 3))
    points = points.real * np.exp(normal(0, 0.22)) + points.imag * (1j - normal(0.1, 0.3))
    points *= np.exp(1j * normal(0, 0.05))
    if chance() < 0.3:
        points += normal(0, random.uniform(0, 0.025), (len(points), 2)) @ (1, 1j)
    if chance() < 0.2:  # The pen skips.
        lifts |= random.random(len(points)) < random.uniform(0, 0.006)
    ends = lifts | np.append(lifts[1:], True)
    if chance() < 0.4:  # It slides as it lands and leaves.
        hooked = np.flatnonzero(ends & (random.random(len(points)) < chance()))
        points[hooked] += normal(0, 0.1, (len(hooked), 2)) @ (1, 1j)
    kept = ends | (np.arange(len(points)) % random.choice((1, 1, 1, 2, 3, 4)) == 0)
    offsets = offsets_of(kept)[np.append(lifts, True)]
    xy = np.column_stack((points.real, points.imag))[kept]
    return Line(xy, offsets, line.owners[kept], line.signs, line.opening)
