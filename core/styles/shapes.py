"""What `atlas` compares: how a sample was written, and how it looks."""

from dataclasses import dataclass

import numpy as np

from core.arrays import FloatArray, IntArray
from core.ink.collection import Ink
from core.styles import looks
from core.styles.chunks import chunks
from core.styles.dtw import cdist_dtw
from core.styles.paths import resample, steadied

_STEPS = 32
_JUMP_LENGTH = 0.5  # A pen lift counts for this much of the distance that it covers,
_JUMP_DIRECTION = 0.7  # and its direction for this much.
_LIFT_WEIGHT = 1.5
_PATH_WEIGHT, _LOOK_WEIGHT = 0.825, 0.35
_UPRIGHT, _SQUARE = 0.6, 0.2  # how much of the slant and the proportions is taken out
_LOOK_ALONE = 1.7
_SAME = 2e-3  # Shapes closer than this differ only by rounding.


@dataclass(frozen=True)
class Shapes:
    """Neither part keeps a sample's position, size, speed or sampling rate."""

    looks: FloatArray  # (samples, 256)
    paths: FloatArray | None  # (samples, steps, 5), unless only the look counts

    @classmethod
    def of(cls, ink: Ink, samples: IntArray, written: bool = True) -> "Shapes":
        """Letter crops have only their looks."""
        written &= ink.images is None
        maps = np.empty((len(samples), looks.LENGTH), np.float32)
        paths = np.empty((len(samples), _STEPS, 5), np.float32) if written else None
        for rows in chunks(len(samples)):
            part = steadied(ink, samples[rows])
            maps[rows] = looks.outline_maps(looks.draw(part, everyone := np.arange(len(part))))
            if paths is not None:
                paths[rows] = directed_paths(part, everyone)
        return cls(maps, paths)

    def join(self, other: "Shapes") -> "Shapes":
        looked = np.concatenate((self.looks, other.looks))
        if self.paths is None or other.paths is None:
            return Shapes(looked, None)
        return Shapes(looked, np.concatenate((self.paths, other.paths)))

    def __len__(self) -> int:
        return len(self.looks)

    def __getitem__(self, samples: IntArray | slice) -> "Shapes":
        return Shapes(self.looks[samples], None if self.paths is None else self.paths[samples])

    def distances(self, others: "Shapes | None" = None) -> FloatArray:
        """To other shapes, or to each other. DTW is summed, which forgives one stray hook."""
        squared = self.looks @ (others or self).looks.T
        np.subtract(1 - _SAME**2, squared, out=squared)
        distances = np.sqrt(squared.clip(0, out=squared), out=squared)
        if self.paths is None:
            distances *= 2**0.5 * _LOOK_ALONE
        else:
            warped = cdist_dtw(self.paths, others.paths if others else None, summed=True)
            distances *= 2**0.5 * _LOOK_WEIGHT
            distances += np.multiply(warped, _PATH_WEIGHT / _STEPS, out=warped)
        distances *= distances > _SAME
        if others is None:
            np.fill_diagonal(distances, 0)
        return distances

    def shuffled(self, seed: int) -> IntArray:
        """A random order that depends on the shapes alone, and so not on the order of the rows."""
        values = self.looks if self.paths is None else self.paths[:, ::4, :2]
        values = values.reshape(len(self), -1)
        salt = 2 * np.random.default_rng(seed).integers(2**62, size=values.shape[1]) + 1
        keys = [np.rint(values[rows] * 16).astype(np.int64) @ salt for rows in chunks(len(self))]
        return np.lexsort((values[:, 0], np.concatenate(keys)))


def directed_paths(ink: Ink, samples: IntArray) -> FloatArray:
    """(samples, steps, 5): position, direction and whether the pen is lifted, along the path."""
    path = resample(ink, samples, _STEPS + 1, _JUMP_LENGTH)
    x, y, air = path.transpose(2, 0, 1)
    x, y = _straightened(x, y, 1 - np.diff(air))
    dx, dy, lifted = np.diff(x), np.diff(y), np.diff(air)
    scale = (1 - (1 - _JUMP_DIRECTION) * lifted) / (np.sqrt(dx**2 + dy**2) + 1e-3)
    channels = (x[:, 1:] - dx / 2, y[:, 1:] - dy / 2, dx * scale, dy * scale, _LIFT_WEIGHT * lifted)
    return np.stack(channels, axis=2)


def _straightened(x: FloatArray, y: FloatArray, down: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Slant and width belong to the writer and not to the style. The steep steps give the slant."""
    dx, dy = np.diff(x), np.diff(y)
    squared = dx**2 + dy**2 + 1e-9
    steep = down * (dy**2 / squared) ** 2 / squared
    slant = (steep * dx * dy).mean(axis=1) / ((steep * dy**2).mean(axis=1) + 0.05)
    x = x - _UPRIGHT * slant[:, None] * y
    wide, high = (x**2).mean(axis=1, keepdims=True), (y**2).mean(axis=1, keepdims=True)
    stretch = ((high + 0.05) / (wide + 0.05)) ** (_SQUARE / 2)
    radius = np.sqrt(wide * stretch**2 + high + 1e-9)
    return x * (stretch / radius), y / radius
