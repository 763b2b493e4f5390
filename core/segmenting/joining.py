"""Joining up characters that were written alone. Points are as in `composing`."""

import numpy as np
from numpy.random import Generator


def without_lead_in(stroke: np.ndarray, random: Generator) -> np.ndarray:
    moves = np.diff(stroke)
    rising = (moves.real > 0) & (moves.imag > -0.6 * moves.real) & (stroke.imag[1:] < 0.7)
    return stroke[int(rising.argmin() * random.uniform(0.5, 1)) :]


def without_tail(stroke: np.ndarray, random: Generator) -> np.ndarray:
    """A letter written alone ends in a flourish that the link replaces."""
    moves = np.diff(stroke)[::-1]
    tail = ((moves.real > 0) & (moves.imag > 0.2 * moves.real)).argmin() if len(moves) else 0
    return stroke[: len(stroke) - int(tail * random.uniform(0.4, 1))]


def link(
    last: np.ndarray, stroke: np.ndarray, reach: float, random: Generator
) -> tuple[np.ndarray, np.ndarray]:
    """A cubic curve from one stroke to the next, cut in two soon after it has set off."""
    uniform = random.uniform
    start, end = last[-1], stroke[0]
    span = abs(end - start)
    leaving, entering = _heading(last[-3:]), _heading(stroke[:3])
    if (entering * _heading(np.array([start, end])).conjugate()).real < uniform(-0.9, 0.4):
        tall = end.imag > 1.3
        angle = uniform(0.9, 2.2) if tall else np.angle(end - start) + uniform(-0.9, 0.7)
        entering = np.exp(1j * angle)
    second = (
        start
        + leaving * min(span, 1) * uniform(0.1, 0.45)
        + span * reach * 0.3 * (end.real > start.real)
    )
    third = end - entering * span * uniform(0.05, 0.4)
    t = np.linspace(0, 1, int(span / 0.05) + 4)[1:-1]
    curve = (1 - t) ** 2 * ((1 - t) * start + 3 * t * second) + t**2 * (
        3 * (1 - t) * third + t * end
    )
    low = (curve.imag < 0.35).sum() if start.imag < -0.2 else 0
    cut = int(max(low, len(t) * min(0.35, 0.45 / max(span, 1e-9)), 1))
    return curve[:cut], curve[cut:]


def _heading(points: np.ndarray) -> complex:
    move = points[-1] - points[0]
    return complex(move / (abs(move) + 1e-9))
