"""A page as histograms: hinges of five lengths, and local shapes of two sizes as VLAD.

`fused` compares writers by them. They also tell when a page is unlike the whole reference.
"""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from core.arrays import FloatArray, IntArray, offsets_of
from core.parallel import map_tasks
from core.progress import Progress
from core.scans.hinges import DIRECTIONS, smooth_hinges
from core.scans.patches import descriptors
from core.scans.writing import SLICES, Writing
from core.vectors import nearest_centres, unit
from core.writers.methods.base import Tally, Weights

_LEGS = (3, 6, 10, 16, 26)
_SPOTS, _WORDS, _AXES = (7_000, 4_000), (64, 48), 40  # by size of shape
_PAGES, _SAMPLES = 80, 24_000  # that the codebooks come from
_ROUNDS = 6

_SIZES = [DIRECTIONS**2] * len(_LEGS) + [words * _AXES for words in _WORDS]
_BLOCKS = [slice(a, a + size) for a, size in zip(offsets_of(_SIZES).tolist(), _SIZES, strict=False)]
HINGES, SHAPES = _BLOCKS[: len(_LEGS)], _BLOCKS[len(_LEGS) :]
MISFIT = slice(-2, None)  # the small shapes' squared distances to their words, and their number


def codebooks(writings: Sequence[Writing], random: Generator, progress: Progress) -> Weights:
    chosen = [writings[i] for i in random.permutation(len(writings))[:_PAGES]]
    counts = (_SAMPLES // len(chosen),) * len(_SPOTS)
    found = map_tasks(lambda each: descriptors(each, counts), chosen, progress, "Learning shapes")
    weights: Weights = {}
    for size, words in enumerate(_WORDS):
        samples = np.concatenate([each[size][0] for each in found])
        centred = samples - (mean := samples.mean(axis=0))
        spreads, axes = (
            part[..., : -_AXES - 1 : -1] for part in np.linalg.eigh(centred.T @ centred)
        )
        axes = axes / spreads.clip(1e-6) ** 0.25
        projected = unit(centred @ axes)
        weights |= {f"mean{size}": mean, f"axes{size}": axes}
        weights[f"words{size}"] = _centres(projected, words, random)
    return weights


def texture(weights: Weights, writing: Writing) -> Tally:
    parts = smooth_hinges(writing, _LEGS)
    for size, (found, slices) in enumerate(descriptors(writing, _SPOTS)):
        projected = unit((found - weights[f"mean{size}"]) @ weights[f"axes{size}"])
        words = weights[f"words{size}"]
        gaps = projected - words[nearest := nearest_centres(projected, words)]
        parts.append(_sums(gaps, slices * len(words) + nearest, SLICES * len(words)))
        if size == 0:
            misfit = [np.bincount(slices, each, SLICES) for each in ((gaps**2).sum(axis=1), None)]
    parts.append(np.column_stack(misfit))
    return np.hstack([part.reshape(SLICES, -1) for part in parts], dtype=np.float32)


def rooted(sums: FloatArray, blocks: Sequence[slice]) -> FloatArray:
    """Each block at unit length. Square roots keep the commonest shapes from drowning the rest."""
    parts = (sums[..., block] for block in blocks)
    return np.concatenate([unit(np.sign(p) * np.sqrt(np.abs(p))) for p in parts], axis=-1)


def _centres(samples: FloatArray, count: int, random: Generator) -> FloatArray:
    """k-means. Importing a library's would take longer than this does."""
    centres = samples[random.choice(len(samples), count, replace=len(samples) < count)]
    for _ in range(_ROUNDS):
        nearest = nearest_centres(samples, centres)
        sizes = np.bincount(nearest, minlength=count).astype(np.float32)[:, None]
        centres = (_sums(samples, nearest, count) + centres) / (sizes + 1)
    return centres


def _sums(rows: FloatArray, groups: IntArray, count: int) -> FloatArray:
    order = np.argsort(groups.astype(np.int16), kind="stable")
    used, starts = np.unique(groups[order], return_index=True)
    sums = np.zeros((count, rows.shape[1]), np.float32)
    sums[used] = np.add.reduceat(rows[order], starts)
    return sums
