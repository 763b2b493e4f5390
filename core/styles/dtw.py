"""Exact dynamic time warping between many sequences, 32 pairs at a time.

The distance is tslearn's: the root of the summed squared gaps along the best alignment.
"""

from collections.abc import Callable
from functools import cache

import numba
import numpy as np
from numba.np.unsafe.ndarray import to_fixed_tuple

from core.arrays import FloatArray
from core.styles.lanes import WIDTH, add, least, load, root, splat, squared_gap, store


def cdist_dtw(
    these: FloatArray, those: FloatArray | None = None, *, summed: bool = False
) -> FloatArray:
    """Distances (n, m) from sequences (n, steps, channels) to others, or to each other.

    `summed` adds up the plain Euclidean gaps instead, as the thesis does.
    It runs on one thread and frees the GIL, so callers parallelise with a thread pool.
    """
    others = these if those is None else those
    count, steps, channels = others.shape
    if these.shape[2] != channels:
        raise ValueError(f"{these.shape[2]} channels cannot be aligned with {channels}")
    padded = np.zeros((-(-count // WIDTH) * WIDTH, steps, channels), np.float32)
    padded[:count] = others
    blocks = padded.reshape(-1, WIDTH, steps, channels).transpose(0, 2, 3, 1).copy()
    distances = np.empty((len(these), count), np.float32)
    queries = np.array(these, np.float32, order="C")
    _kernel(channels, summed)(queries, blocks, those is None, distances)
    return distances


@cache
def _kernel(channels: int, summed: bool) -> Callable[..., None]:
    """Compiled once for each number of channels, so that the loop over them unrolls."""

    @numba.njit(cache=True, nogil=True, error_model="numpy")
    def kernel(queries: FloatArray, blocks: FloatArray, symmetric: bool, out: FloatArray) -> None:
        steps = blocks.shape[1]
        # For each column, the cheaper way in from the row before: from above or diagonally.
        entry = np.empty(steps * WIDTH, np.float32)
        totals = np.empty(WIDTH, np.float32)
        for b in range(len(blocks)):
            block, first = blocks[b].copy(), b * WIDTH  # numba aligns it for SIMD, unlike NumPy
            used = min(WIDTH, out.shape[1] - first)
            for q in range(first + used if symmetric else len(queries)):
                for j in range(steps):
                    store(entry, j, splat(np.inf if j else 0.0))
                left = splat(np.inf)
                for i in range(queries.shape[1]):
                    point = to_fixed_tuple(queries[q, i], channels)
                    left = splat(np.inf)
                    for j in range(steps):
                        cost = squared_gap(splat(point[0]), load(block, j * channels))
                        for c in range(1, channels):
                            other = load(block, j * channels + c)
                            cost = add(squared_gap(splat(point[c]), other), cost)
                        if summed:
                            cost = root(cost)
                        total = add(least(load(entry, j), left), cost)
                        store(entry, j, least(total, left))
                        left = total
                store(totals, 0, left if summed else root(left))
                for lane in range(used):
                    out[q, first + lane] = totals[lane]
            if symmetric:
                for start in range(0, first, WIDTH):
                    for lane in range(used):
                        for q in range(start, start + WIDTH):
                            out[first + lane, q] = out[q, first + lane]

    return kernel
