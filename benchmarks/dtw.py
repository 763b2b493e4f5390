"""All-pairs DTW at 30 points × 3 channels, against dtaidistance and tslearn."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import tslearn.metrics
from dtaidistance import dtw_ndim

from benchmarks.common import LETTERS, THREADS, ink, seconds, show, three_channels
from core.styles.dtw import cdist_dtw

SAMPLES = 1_500
ROUNDS = 3


def main():
    sets = [three_channels(ink(LETTERS), np.arange(i, 9_000, 6)[:SAMPLES]) for i in range(THREADS)]
    few = sets[0][:200]
    expected = tslearn.metrics.cdist_dtw(few.astype(np.float64))
    gap = np.abs(cdist_dtw(few) - expected) / np.maximum(expected, 1e-9)
    show("Largest relative difference from tslearn", f"{gap.max():.1e}")
    for threads in sorted({1, THREADS}):
        compare(sets[:threads])


def compare(sets):
    """One matrix a thread for us, as in a run. dtaidistance spreads each over the threads."""
    threads, doubles = len(sets), [each.astype(np.float64) for each in sets]

    def ours():
        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(cdist_dtw, sets))

    def peer():
        for each in doubles:
            dtw_ndim.distance_matrix_fast(each, parallel=threads > 1, compact=True)

    taken = np.median([(seconds(ours), seconds(peer)) for _ in range(ROUNDS)], axis=0)
    rates = threads * SAMPLES * (SAMPLES - 1) / 2e6 / taken
    show(
        f"Million pairs a second on {threads}: ours, dtaidistance",
        f"{rates[0]:.2f}, {rates[1]:.3f} ({rates[0] / rates[1]:.0f}×)",
    )
