"""Euclidean distances between all pairs of vectors, added up by group and never held."""

import numba
import numpy as np

from core.arrays import FloatArray, IntArray
from core.styles.lanes import WIDTH, add, load, root, splat, squared_gap, store

_RUN = 64  # distances that are added up in single precision


def distance_sums(codes: FloatArray, groups: IntArray) -> FloatArray:
    """(samples, groups): each sample's summed distance to each group's members."""
    count, size = codes.shape
    padded = np.zeros((-(-count // WIDTH) * WIDTH, size), np.float32)
    padded[:count] = codes
    blocks = padded.reshape(-1, WIDTH, size).transpose(0, 2, 1).copy()
    order = np.argsort(groups, kind="stable")
    new_run = (np.diff(groups[order], prepend=-1) > 0) | (np.arange(count) % _RUN == 0)
    starts = np.flatnonzero(new_run)
    sums = np.zeros((len(padded), groups.max() + 1))
    _add_up(blocks, padded[order], np.append(starts, count), groups[order[starts]], sums)
    return sums[:count]


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _add_up(
    blocks: FloatArray, others: FloatArray, starts: IntArray, groups: IntArray, out: FloatArray
) -> None:
    totals = np.empty(WIDTH, np.float32)
    for b in range(len(blocks)):
        block = blocks[b].copy()  # numba aligns it for SIMD, unlike NumPy
        for run in range(len(groups)):
            total = splat(0.0)
            for other in range(starts[run], starts[run + 1]):
                point, squared = others[other], splat(0.0)
                for axis in range(len(point)):
                    squared = add(squared_gap(splat(point[axis]), load(block, axis)), squared)
                total = add(total, root(squared))
            store(totals, 0, total)
            for lane in range(WIDTH):
                out[b * WIDTH + lane, groups[run]] += totals[lane]
