"""How good a grouping is.

The three classic measures equal scikit-learn's. They are computed here because importing it takes
as long as a whole run, and because one pass over the distances serves before and after the merge.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from core.arrays import FloatArray, IntArray
from core.ink.collection import Ink
from core.styles.dtw import cdist_dtw
from core.styles.growth import settled
from core.styles.paths import plain_paths
from core.styles.results import STAGES, Character, Clustering, Metrics, by_first, by_size
from core.styles.sums import distance_sums

SILHOUETTE_SAMPLES = 10_000
DTW_SILHOUETTE_SAMPLES = 1_000

_TINY = 1e-6


def measure(
    ink: Ink,
    samples: IntArray,
    clustering: Clustering,
    seed: int,
    writers: IntArray | None = None,
    earlier: Character | None = None,
) -> dict[str, Metrics]:
    """Each stage's metrics for one character. `writers` are its samples', if the ink names none.

    `earlier` is a result for the first of the samples, with the same codes. It only saves time.
    """
    codes = np.array(clustering.codes, np.float64, order="F")
    writers = ink.writer_codes[samples] if writers is None else writers
    stages = [by_size(clustering.groups(stage)) for stage in STAGES]

    def silhouettes(
        name: str, most: int, summed: Callable[[IntArray, IntArray], FloatArray]
    ) -> list[float | None]:
        rows = _drawn(len(codes), most, seed)
        if earlier and _holds(earlier, rows, _drawn(len(earlier.samples), most, seed), stages):
            return [getattr(earlier.metrics[stage], name) for stage in STAGES]
        return _silhouettes([groups[rows] for groups in stages], partial(summed, rows))

    def warped_sums(rows: IntArray, cells: IntArray) -> FloatArray:
        return cdist_dtw(plain_paths(ink, samples[rows])) @ _belongs(cells)

    plain = silhouettes(
        "silhouette", SILHOUETTE_SAMPLES, lambda rows, cells: distance_sums(codes[rows], cells)
    )
    by_dtw: list[float | None] = [None, None]
    if ink.images is None:
        by_dtw = silhouettes("dtw_silhouette", DTW_SILHOUETTE_SAMPLES, warped_sums)
    same = np.array_equal(stages[0], stages[1])
    classic = [
        (calinski_harabasz(codes, g), davies_bouldin(codes, g), writer_agreement(g, writers))
        for g in stages[: 2 - same]
    ] * (1 + same)
    return {
        stage: Metrics(
            samples=len(codes),
            groups=int(groups.max()) + 1,
            silhouette=plain[i],
            calinski_harabasz=classic[i][0],
            davies_bouldin=classic[i][1],
            dtw_silhouette=by_dtw[i],
            writer_agreement=classic[i][2],
        )
        for i, (stage, groups) in enumerate(zip(STAGES, stages, strict=True))
    }


def writer_agreement(styles: IntArray, writers: IntArray) -> float | None:
    """How far above chance two samples by one writer share a style: 0 is chance, 1 is always.

    A single style scores 0. None when no writer has two samples, or there is only one writer.
    """
    styles, writers = styles[writers >= 0], writers[writers >= 0]
    same_writer = _pairs(writers)
    other_writer = len(writers) * (len(writers) - 1) // 2 - same_writer
    if not same_writer or not other_writer:
        return None
    both = _pairs(writers * (styles.max() + 1) + styles)
    within, between = both / same_writer, (_pairs(styles) - both) / other_writer
    return 0.0 if between == 1 else (within - between) / (1 - between)


def calinski_harabasz(codes: FloatArray, groups: IntArray) -> float | None:
    """Spread between the groups over spread within them."""
    centres, sizes = _centres(codes, groups)
    within = _squared_gaps(codes, centres, groups).sum()
    between = sizes @ ((centres - codes.mean(axis=0)) ** 2).sum(axis=1)
    if not 1 < len(sizes) < len(codes) or within <= _TINY**2 * between or not within:
        return None
    return float(between * (len(codes) - len(sizes)) / (within * (len(sizes) - 1)))


def davies_bouldin(codes: FloatArray, groups: IntArray) -> float | None:
    """Mean over the groups of how much each overlaps the one most like it."""
    centres, sizes = _centres(codes, groups)
    if not 1 < len(sizes) < len(codes):
        return None
    radii = np.bincount(groups, np.sqrt(_squared_gaps(codes, centres, groups))) / sizes
    gaps = np.linalg.norm(centres[:, None] - centres, axis=2)
    return float(((radii[:, None] + radii) / np.where(gaps, gaps, np.inf)).max(axis=1).mean())


def _drawn(count: int, most: int, seed: int) -> IntArray:
    """All the rows or, of more than `most`, random ones."""
    among = count if count <= most else max(settled(count), most)
    return np.random.default_rng(seed).permutation(among)[:most]


def _holds(earlier: Character, rows: IntArray, were: IntArray, stages: list[IntArray]) -> bool:
    """Whether its silhouette was of these rows, grouped as they are now."""

    def alike(old: IntArray, new: IntArray) -> bool:
        return np.array_equal(by_first(old[rows]), by_first(new[rows]))

    return np.array_equal(rows, were) and all(
        map(alike, map(earlier.clustering.groups, STAGES), stages)
    )


def _pairs(groups: IntArray) -> int:
    sizes = np.unique(groups, return_counts=True)[1]
    return int(sizes @ (sizes - 1)) // 2


def _centres(codes: FloatArray, groups: IntArray) -> tuple[FloatArray, IntArray]:
    sizes = np.bincount(groups)
    return np.column_stack([np.bincount(groups, axis) for axis in codes.T]) / sizes[:, None], sizes


def _squared_gaps(codes: FloatArray, centres: FloatArray, groups: IntArray) -> FloatArray:
    """From each sample to its centre. An axis at a time stays in the processor's cache."""
    squares = np.zeros(len(codes))
    for axis, centre in zip(codes.T, centres.T, strict=True):
        squares += (axis - centre.take(groups)) ** 2
    return squares


def _belongs(groups: IntArray) -> FloatArray:
    return np.eye(groups.max() + 1)[groups]


def _silhouettes(
    stages: list[IntArray], summed: Callable[[IntArray], FloatArray]
) -> list[float | None]:
    """Both stages' from one pass, which sums the distances by the cells that the two cut out."""
    before, after = stages
    _, firsts, cells = np.unique(before * (after.max() + 1) + after, True, True)
    sums = summed(cells)
    return [_silhouette(sums @ _belongs(groups[firsts]), groups) for groups in stages]


def _silhouette(sums: FloatArray, groups: IntArray) -> float | None:
    """From each sample's summed distance to each group, (samples, groups)."""
    sizes = np.bincount(groups, minlength=sums.shape[1])
    if not 1 < np.count_nonzero(sizes) < len(groups):
        return None
    own = np.arange(len(groups)), groups
    inside = sums[own] / np.maximum(sizes[groups] - 1, 1)
    means = np.where(sizes > 0, sums / np.maximum(sizes, 1), np.inf)
    means[own] = np.inf
    outside = means.min(axis=1)
    scores = (outside - inside) / np.maximum(np.maximum(inside, outside), _TINY)
    return float(np.where(sizes[groups] > 1, scores, 0).mean())
