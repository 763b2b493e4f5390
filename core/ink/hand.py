"""A synthetic hand: how a drawn template becomes the points that a tablet would record.

Points are complex numbers, x + iy, on the grid of `data/demo_letters.toml` (y grows upward).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from core.arrays import BoolArray, FloatArray, IntArray, offsets_of, ranges

Points = NDArray[np.complexfloating[Any, Any]]

RATE = 100  # points a second
X_HEIGHT = 10
FRAMES = 96  # evenly timed positions kept of a stroke
ANGULAR = 0.7  # the length of an angular writer's Bézier handles, against a round writer's
GRID = (np.linspace(-5, 15, 5)[:, None] + 1j * np.linspace(-10, 20, 7)).ravel()
PHASE = np.linspace(0, 1, FRAMES)
SWAYS = np.arange(1, 7)  # half-waves of drift along a stroke
TREMOR_HZ = np.array([7, 9, 11, 13])
STEP = np.linspace(0, 1, 11)[1:]
BERNSTEIN = np.array([c * STEP**k * (1 - STEP) ** (3 - k) for k, c in enumerate((1, 3, 3, 1))])


@dataclass(frozen=True)
class Movement:
    """One stroke of a template, as an average writer makes it."""

    path: Points  # (FRAMES,)
    sharpening: Points  # (FRAMES,), from the path to its angular form
    seconds: float
    loose: bool  # a dot or bar

    @cached_property
    def along(self) -> FloatArray:
        """The distance travelled by each frame."""
        return np.append(0, abs(np.diff(self.path)).cumsum())


@dataclass(frozen=True)
class Hands:
    """What each writer keeps to in every character: (writers,) each."""

    size: FloatArray  # millimetres a grid unit
    width: FloatArray
    slant: FloatArray  # rightward shift for each unit of height
    rise: FloatArray  # upward shift for each unit of width
    ascender: FloatArray
    descender: FloatArray
    angularity: FloatArray
    untidiness: FloatArray
    tremor: FloatArray
    hook: FloatArray
    speed: FloatArray
    pressure: FloatArray

    @classmethod
    def random(cls, left: BoolArray, rng: Generator) -> "Hands":
        def around(mean: float, spread: float) -> FloatArray:
            return mean * np.exp(spread * rng.normal(size=len(left)).clip(-2, 2))

        return cls(
            size=around(0.4, 0.18),
            width=around(1, 0.14),
            slant=np.log(around(1, 0.15)) + np.where(left, -0.04, 0.13),
            rise=np.log(around(1.02, 0.04)),
            ascender=around(0.9, 0.2),
            descender=around(0.92, 0.2),
            angularity=rng.uniform(-0.2, 1, len(left)),
            untidiness=around(1, 0.2),
            tremor=around(0.017, 0.55),
            hook=around(0.45, 0.5),
            speed=around(1, 0.13),
            pressure=around(0.58, 0.18),
        )

    def take(self, writers: IntArray) -> "Hands":
        """These writers' traits, as columns that broadcast over frames."""
        return Hands(**{name: trait[writers, None] for name, trait in vars(self).items()})


def plan(runs: Sequence[Points], loose: bool) -> Movement:
    """Time a stroke, given the points that each of its cusp-to-cusp runs passes through."""
    curves = [_spline(run) for run in runs]
    clock = np.cumsum(np.concatenate([[0], *(_durations(curve[0]) for curve in curves)]))
    both = np.hstack([curves[0][:, :1], *(curve[:, 1:] for curve in curves)])
    path, angular = (np.interp(PHASE * clock[-1], clock, curve) for curve in both)
    # People speed up for a longer stroke, so its duration grows more slowly than its length.
    return Movement(path, angular - path, 0.77 * clock[-1] ** 0.8, loose)


def _spline(knots: Points) -> Points:
    """A round and an angular curve through the knots, (2, points)."""
    chords = np.diff(knots)
    leave, arrive = _angles(chords)
    reach = chords / (1.5 + 1.5 * np.cos((abs(leave) + abs(arrive)) / 2))
    reach = reach * np.array([[1], [ANGULAR]])
    start, end = np.tile(knots[:-1], (2, 1)), np.tile(knots[1:], (2, 1))
    controls = start, start + reach * np.exp(1j * leave), end - reach * np.exp(-1j * arrive), end
    return np.hstack([start[:, :1], (np.stack(controls, axis=-1) @ BERNSTEIN).reshape(2, -1)])


def _angles(chords: Points) -> tuple[FloatArray, FloatArray]:
    """The angles off each chord at which the curve leaves and arrives, by Hobby's spline."""
    turn = np.append(np.angle(chords[1:] / chords[:-1]), 0)
    stiffness = 1 / abs(chords)
    knot = np.arange(1, len(chords))
    system = 1.2 * np.eye(len(chords) + 1)
    system[0, 1] = system[-1, -2] = 1
    system[knot, knot - 1], system[knot, knot + 1] = stiffness[:-1], stiffness[1:]
    system[knot, knot] = 2 * (stiffness[:-1] + stiffness[1:])
    bends = 2 * turn[:-1] * stiffness[:-1] + turn[1:] * stiffness[1:]
    leave = np.linalg.solve(system, -np.concatenate([turn[:1], bends, [0]]))
    return leave[:-1], -turn - leave[1:]


def _durations(curve: Points) -> FloatArray:
    """Seconds for each step: the two-thirds power law, easing from and to rest at the ends."""
    steps = np.diff(curve)
    length = abs(steps)
    turn = abs(np.angle(steps[1:] / steps[:-1]))
    curvature = np.convolve(turn, [0.5, 0.5]) / length
    along = length.cumsum() - length / 2
    from_rest = np.minimum(along, length.sum() - along)
    return length * np.cbrt(curvature + 0.04) / (55 * np.sqrt(np.tanh(from_rest / 5)))


def write(
    movements: Sequence[Movement], hands: Hands, writers: IntArray, digit: bool, rng: Generator
) -> Points:
    """One sample of a template by each of `writers`: (samples, strokes, FRAMES), in millimetres."""
    hand = hands.take(writers)

    def quirks(count: int, personal: float, passing: float) -> Points:
        """Random shifts, (samples, count): a part that the writer repeats, and one that varies."""
        own, fresh = _noise(rng, len(hands.size), count), _noise(rng, len(writers), count)
        return np.multiply(personal * own[writers] + passing * fresh, hand.untidiness)

    # One warp of the plane moves all the strokes, so that those that meet still do.
    warp = quirks(len(GRID), 0.6, 0.25)
    stretch = quirks(2, 0.06, 0.03)
    strokes = []
    for movement in movements:
        path = movement.path + hand.angularity * movement.sharpening
        path += warp @ _influence(movement.path)
        path += _drift(movement, quirks(len(SWAYS), 0.22, 0.12))
        path += _overshoot(movement, quirks(2, 0.55, 0.35))
        path += _misplacement(movement, quirks(2, 0.8, 0.6))
        path += _hooks(movement, hand, rng) + _tremor(movement, hand, rng)
        strokes.append(_in_hand(path, hand, stretch, digit))
    return np.stack(strokes, axis=1)


def _noise(rng: Generator, rows: int, columns: int) -> Points:
    """Clipped, as one wild draw would make a sample illegible."""
    return rng.normal(size=(rows, 2 * columns)).clip(-2, 2).view(np.complex128)


def _influence(path: Points) -> FloatArray:
    """How far each node of the warp's grid moves each frame, (nodes, FRAMES)."""
    weights = np.exp(-(abs(GRID[:, None] - path) ** 2) / 40)
    return weights / np.linalg.norm(weights, axis=0)


def _drift(movement: Movement, sways: Points) -> Points:
    """Slow wander along the stroke, which parts the lines that a template retraces."""
    length = movement.along[-1]
    damping = np.exp(-((9 * SWAYS / length) ** 2))
    return (sways * damping) @ np.cos(np.pi * SWAYS[:, None] * movement.along / length)


def _overshoot(movement: Movement, misses: Points) -> Points:
    """Both ends run on or fall short, and veer half as much, so that bowls close imperfectly."""
    along, length = movement.along, movement.along[-1]
    outward = movement.path[[0, -1]] - movement.path[[2, -3]]
    shifts = (misses.real + 0.5j * misses.imag) * outward / abs(outward) * min(1, length / 12)
    return shifts @ np.exp(-np.array([along, length - along]) / 3.5)


def _misplacement(movement: Movement, errors: Points) -> Points:
    """Dots stray furthest. Bars stray, tilt and stretch. Other strokes barely miss their mark."""
    shift, twist = errors.T[:, :, None]
    if not movement.loose:
        return 0.12 * shift
    stray = 0.75 if movement.along[-1] < 2 else 0.4
    return stray * shift + 0.07 * twist * (movement.path - movement.path.mean())


def _hooks(movement: Movement, hand: Hands, rng: Generator) -> Points:
    """The pen is at times still travelling as it lands, and already leaving as it lifts."""
    shape = (len(hand.hook), 2)
    drift = np.array([-0.8 - 0.6j, 0.8 + 0.6j]) + 0.4 * _noise(rng, *shape)
    seconds = np.array([PHASE, 1 - PHASE]) * movement.seconds
    reach = hand.hook * rng.uniform(-1, 2, shape).clip(0) * min(1, movement.seconds / 0.2)
    return (reach * drift) @ (1 - seconds / 0.04).clip(0) ** 2


def _tremor(movement: Movement, hand: Hands, rng: Generator) -> Points:
    hertz = np.concatenate([TREMOR_HZ, -TREMOR_HZ])
    waves = np.exp(2j * np.pi * hertz[:, None] * PHASE * movement.seconds)
    return hand.tremor * (_noise(rng, len(hand.tremor), len(waves)) @ waves)


def _in_hand(path: Points, hand: Hands, stretch: Points, digit: bool) -> Points:
    """The path with the writer's proportions, slant and size."""
    x, y = path.real, path.imag
    if not digit:
        y = y + (hand.ascender - 1) * _ramp(y - X_HEIGHT) - (hand.descender - 1) * _ramp(-y)
    scale, skew = stretch.T[:, :, None]
    x, y = x * hand.width * (1 + scale.real), y * (1 + scale.imag)
    x, y = x + y * (hand.slant + 0.6 * skew.real), y + x * (hand.rise + 0.6 * skew.imag)
    return hand.size * (x + 1j * y)


def _ramp(values: FloatArray) -> FloatArray:
    """`max(values, 0)` without the corner, which would show as a kink in a curve."""
    return (values + np.sqrt(values**2 + 2)) / 2


def record(
    paths: Points, seconds: FloatArray, counts: IntArray, hand: Hands, rng: Generator
) -> tuple[Points, IntArray, FloatArray, FloatArray]:
    """Sample the strokes at RATE: the points, each stroke's size, and `t` and `pressure`.

    `paths`, `seconds` and `hand` have a row a stroke. `counts` is the strokes in each sample.
    """
    pace = hand.speed[:, 0] * rng.uniform(0.93, 1.07, len(paths))
    sizes = np.maximum(np.rint(seconds / pace * RATE).astype(np.int64) + 1, 3)
    stroke = np.repeat(np.arange(len(paths)), sizes)
    tick = ranges(np.zeros_like(sizes), sizes)
    frame = stroke * FRAMES + tick / (sizes[stroke] - 1) * (FRAMES - 1)
    points = np.interp(frame, np.arange(paths.size), paths.ravel())
    t = (_landings(paths, sizes, counts, hand, rng)[stroke] + tick) / RATE
    return points, sizes, t, _pressure(points, tick, sizes, hand, rng)


def _landings(
    paths: Points, sizes: IntArray, counts: IntArray, hand: Hands, rng: Generator
) -> IntArray:
    """The tick of its sample at which each stroke begins. Longer hops take longer."""
    hop = abs(np.roll(paths[:, 0], -1) - paths[:, -1]) / hand.size[:, 0]
    aloft = (0.07 + 0.006 * hop) / hand.speed[:, 0] * rng.uniform(0.8, 1.4, len(paths))
    ticks = offsets_of(sizes + np.rint(aloft * RATE).astype(np.int64))[:-1]
    return ticks - np.repeat(ticks[offsets_of(counts)[:-1]], counts)


def _pressure(
    points: Points, tick: IntArray, sizes: IntArray, hand: Hands, rng: Generator
) -> FloatArray:
    """It builds after landing, fades before lifting, and is greatest on downstrokes."""
    level = np.repeat(hand.pressure[:, 0] * rng.uniform(0.9, 1.1, len(sizes)), sizes)
    remaining = np.repeat(sizes, sizes) - tick
    fall = -np.diff(points.imag, prepend=0) * (tick > 0) / np.repeat(hand.size[:, 0], sizes)
    contact = np.tanh((tick + 1) / 3) * np.tanh(remaining / 2.5)
    return (level * contact * (1 + 0.22 * np.tanh(fall))).clip(0.01, 1)
