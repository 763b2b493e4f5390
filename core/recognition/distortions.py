"""Other ways in which a sample might have been written, so that training never sees one twice.

Sizes suit ink from `views.normalised`. Each is a standard deviation, and each share is of samples.
"""

from dataclasses import replace

import numpy as np
import torch
from numpy.random import Generator
from torch.nn import functional

from core.arrays import BoolArray, FloatArray, offsets_of, ranges
from core.ink.collection import Ink
from core.recognition.views import with_points

_TURN, _SLANT, _WIDTH = 0.09, 0.18, 0.15
_BEND = 0.13  # of the page under the pen
_DRIFT = 0.1  # of the hand while it writes
_SHIFT = 0.05  # of a whole stroke
_TRIM = 0.07  # at most this share of a stroke is lost at each end
_HOOK, _HOOKED = 0.15, 0.07
_JITTER, _SHAKY = 0.02, 0.1
_COARSE, _JOINED, _SCRAMBLED, _REPENNED = 0.15, 0.08, 0.15, 0.25


def distorted(ink: Ink, random: Generator) -> Ink:
    for change in (_trimmed, _coarsened, _warped, _hooked, _joined):
        ink = change(ink, random)
    return ink


def sometimes_scrambled(ink: Ink, random: Generator) -> Ink:
    chosen = random.random(len(ink)) < _SCRAMBLED
    backwards = np.repeat(chosen, ink.stroke_counts) & (random.random(len(ink.stroke_sizes)) < 0.6)
    return scrambled(ink, chosen, backwards, random)


def scrambled(ink: Ink, shuffled: BoolArray, backwards: BoolArray, random: Generator) -> Ink:
    """The `shuffled` samples' strokes in a random order, and the `backwards` strokes reversed."""
    owner = np.repeat(np.arange(len(ink)), ink.stroke_counts)
    order = np.lexsort((random.random(len(owner)) * shuffled[owner], owner))
    starts, sizes = ink.stroke_offsets[order], ink.stroke_sizes[order]
    points = ranges(starts, sizes)
    mirrored = np.repeat(2 * starts + sizes - 1, sizes) - points
    points = np.where(np.repeat(backwards[order], sizes), mirrored, points)
    return Ink(ink.xy.take(points, axis=0), offsets_of(sizes), ink.sample_offsets, ink.fields)


def skewed(pictures: FloatArray, random: Generator) -> FloatArray:
    """What can be done to a picture whose strokes are unknown: turn, slant, stretch and shift."""
    spread = [[_WIDTH / 2, _SLANT, _SHIFT], [_TURN, _SHIFT, _SHIFT]]
    affine = np.eye(2, 3) + random.normal(0, spread, (len(pictures), 2, 3))
    given = torch.from_numpy(pictures)[:, None]
    grid = functional.affine_grid(torch.from_numpy(affine).float(), list(given.shape), False)
    return functional.grid_sample(given, grid, align_corners=False)[:, 0].numpy()


def repenned(pictures: FloatArray, random: Generator, share: float = _REPENNED) -> FloatArray:
    """Some of the pictures as if by a finer or a broader pen, in place."""
    chosen = np.flatnonzero(random.random(len(pictures)) < share)
    gaps = np.subtract.outer(*[np.arange(pictures.shape[1], dtype=np.float32)] * 2)
    blur = np.exp(-(gaps**2) / 1.5) / 2.17
    edge = random.uniform(-0.1, 0.5, (len(chosen), 1, 1)).astype(np.float32)
    soft = blur @ pictures[chosen] @ blur
    soft /= soft.max(axis=(1, 2), keepdims=True, initial=1e-6)
    pictures[chosen] = ((soft - edge.clip(0)) / (0.4 + edge.clip(None, 0) * 2)).clip(0, 1)
    return pictures


def _trimmed(ink: Ink, random: Generator) -> Ink:
    sizes = ink.stroke_sizes
    head, tail = (random.uniform(-_TRIM, _TRIM, (2, len(sizes))).clip(0) * sizes).astype(np.int64)
    kept = sizes - head - tail
    points = ranges(ink.stroke_offsets[:-1] + head, kept)
    return replace(ink, xy=ink.xy.take(points, axis=0), stroke_offsets=offsets_of(kept))


def _coarsened(ink: Ink, random: Generator) -> Ink:
    """As a slow tablet or a hurried mouse records it."""
    sizes = np.diff(ink.point_offsets)
    every = np.where(random.random(len(ink)) < _COARSE, sizes // random.integers(12, 30), 1)
    return with_points(ink, np.arange(len(ink.xy)) % np.repeat(every.clip(1), sizes) == 0)


def _warped(ink: Ink, random: Generator) -> Ink:
    sizes = np.diff(ink.point_offsets)
    along = (ranges(np.zeros_like(sizes), sizes) / np.repeat(sizes, sizes)).astype(np.float32)

    def each(spread: float | FloatArray, over: np.ndarray = sizes) -> FloatArray:
        return np.repeat((spread * random.standard_normal(len(over))).astype(np.float32), over)

    def moved(axis: FloatArray) -> FloatArray:
        # A narrow letter moves less sideways, or an "l" would turn into an "S".
        extent = np.maximum.reduceat(np.abs(axis), ink.point_offsets[:-1]).clip(0.3)
        bend = each(_BEND * extent) * np.sin(each(1.5) * x + each(1.5) * y + each(3))
        drift = each(_DRIFT * extent) * np.sin(each(6) * along + each(3))
        shift = each(_SHIFT * np.repeat(extent, ink.stroke_counts), ink.stroke_sizes)
        jitter = each(_JITTER * shaky) * (random.random(len(axis), np.float32) - 0.5) * 3
        return axis + bend + drift + shift + jitter

    x, y = ink.xy.T.astype(np.float32, order="C")
    shaky = random.random(len(ink)) < _SHAKY
    x, y = moved(x), moved(y)
    x, turn = x * np.exp(each(_WIDTH)) + y * each(_SLANT), each(_TURN)
    return replace(ink, xy=np.stack((x - turn * y, y + turn * x), axis=1, dtype=np.float64))


def _hooked(ink: Ink, random: Generator) -> Ink:
    """A pen slides as it lands and as it leaves."""
    landing, leaving = random.random((2, len(ink.stroke_sizes))) < _HOOKED
    offsets = offsets_of(ink.stroke_sizes + landing + leaving)
    repeats = np.ones(len(ink.xy), np.int64)
    repeats[ink.stroke_offsets[:-1]] += landing
    repeats[ink.stroke_offsets[1:] - 1] += leaving
    xy = np.repeat(ink.xy, repeats, axis=0)
    ends = np.concatenate((offsets[:-1][landing], offsets[1:][leaving] - 1))
    xy[ends] += random.normal(0, _HOOK, (len(ends), 2))
    return replace(ink, xy=xy, stroke_offsets=offsets)


def _joined(ink: Ink, random: Generator) -> Ink:
    """The pen stays down between some strokes."""
    lifts = random.random(len(ink.stroke_offsets)) >= _JOINED
    lifts[ink.sample_offsets] = True
    samples = np.cumsum(lifts)[ink.sample_offsets] - 1
    return replace(ink, stroke_offsets=ink.stroke_offsets[lifts], sample_offsets=samples)
