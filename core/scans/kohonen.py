"""A Kohonen map of graphemes: a 25 × 25 codebook in which neighbours look alike."""

from collections.abc import Sequence

import numpy as np

from core.arrays import FloatArray
from core.scans.graphemes import Graphemes
from core.scans.writing import SLICES, Writing
from core.vectors import nearest_centres

CELLS = 25

_ROUNDS = 30
_PAGES, _A_ROUND = 150, 12_000


def train_codebook(writings: Sequence[Writing], random: np.random.Generator) -> FloatArray:
    """(625, 576), by the batch algorithm with a neighbourhood that shrinks to half a cell."""
    chosen = random.permutation(len(writings))[:_PAGES]
    pictures = np.concatenate([Graphemes.of(writings[i]).pictures for i in chosen])
    if not len(pictures):
        return np.zeros((CELLS**2, pictures.shape[1]), np.float32)
    codebook = pictures[random.integers(len(pictures), size=CELLS**2)]
    gaps = np.subtract.outer(*[np.arange(CELLS, dtype=np.float32)] * 2) ** 2
    for radius in np.geomspace(CELLS / 3, 0.5, _ROUNDS).tolist():
        batch = pictures[random.permutation(len(pictures))[:_A_ROUND]]
        line = np.exp(-gaps / (2 * radius**2)).round(4)
        cells = nearest_centres(batch, codebook)
        order = np.argsort(cells)
        used, starts, counts = np.unique(cells[order], return_index=True, return_counts=True)
        sums = np.add.reduceat(batch[order], starts)
        pull = np.kron(line, line)[:, used]
        weights = (pull @ counts.astype(np.float32))[:, None]
        codebook = (pull @ sums + 1e-3 * codebook) / (weights + 1e-3)
    return codebook


def cell_counts(codebook: FloatArray, graphemes: Graphemes) -> FloatArray:
    """(SLICES, 625): how often each cell is the nearest."""
    bins = graphemes.slices * CELLS**2 + nearest_centres(graphemes.pictures, codebook)
    return np.bincount(bins, minlength=SLICES * CELLS**2).reshape(SLICES, -1).astype(np.float32)
