"""How good a grouping is.

The three classic measures equal scikit-learn's. They are computed here because importing it takes
as long as a whole run, and because one pass over the distances serves before and after the merge.
"""

from collections.abc import Iterable

import numpy as np

from core.arrays import FloatArray, IntArray
from core.ink.collection import Ink
from core.styles.dtw import cdist_dtw
from core.styles.paths import plain_paths
from core.styles.results import STAGES, Clustering, Metrics, by_size, euclidean_blocks

SILHOUETTE_SAMPLES = 10_000
DTW_SILHOUETTE_SAMPLES = 1_000

_TINY = 1e-6


def measure(ink: Ink, samples: IntArray, clustering: Clustering, seed: int) -> dict[str, Metrics]:
    """Each stage's metrics for one character."""
    codes = clustering.codes.astype(np.float64)
    stages = [by_size(clustering.groups(stage)) for stage in STAGES]
    shuffled = np.random.default_rng(seed).permutation(len(codes))
    many, few = shuffled[:SILHOUETTE_SAMPLES], shuffled[:DTW_SILHOUETTE_SAMPLES]
    plain = _silhouettes([groups[many] for groups in stages], euclidean_blocks(codes[many]))
    by_dtw: list[float | None] = [None, None]
    if ink.images is None:
        warped = cdist_dtw(plain_paths(ink, samples[few]))
        by_dtw = _silhouettes([groups[few] for groups in stages], [warped])
    return {
        stage: Metrics(
            samples=len(codes),
            groups=int(groups.max()) + 1,
            silhouette=plain[i],
            calinski_harabasz=calinski_harabasz(codes, groups),
            davies_bouldin=davies_bouldin(codes, groups),
            dtw_silhouette=by_dtw[i],
            writer_agreement=writer_agreement(groups, ink.writer_codes[samples]),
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
    within = ((codes - centres[groups]) ** 2).sum()
    between = sizes @ ((centres - codes.mean(axis=0)) ** 2).sum(axis=1)
    if not 1 < len(sizes) < len(codes) or within <= _TINY**2 * between or not within:
        return None
    return float(between * (len(codes) - len(sizes)) / (within * (len(sizes) - 1)))


def davies_bouldin(codes: FloatArray, groups: IntArray) -> float | None:
    """Mean over the groups of how much each overlaps the one most like it."""
    centres, sizes = _centres(codes, groups)
    if not 1 < len(sizes) < len(codes):
        return None
    radii = np.bincount(groups, np.linalg.norm(codes - centres[groups], axis=1)) / sizes
    gaps = np.linalg.norm(centres[:, None] - centres, axis=2)
    return float(((radii[:, None] + radii) / np.where(gaps, gaps, np.inf)).max(axis=1).mean())


def _pairs(groups: IntArray) -> int:
    sizes = np.unique(groups, return_counts=True)[1]
    return int(sizes @ (sizes - 1)) // 2


def _centres(codes: FloatArray, groups: IntArray) -> tuple[FloatArray, IntArray]:
    sizes = np.bincount(groups)
    return np.column_stack([np.bincount(groups, axis) for axis in codes.T]) / sizes[:, None], sizes


def _silhouettes(stages: list[IntArray], blocks: Iterable[FloatArray]) -> list[float | None]:
    """Both stages' silhouettes in one pass over the distances, which come some rows at a time."""
    before, after = (np.eye(groups.max() + 1)[groups] for groups in stages)
    belongs = np.hstack((before, after))
    sums = np.hsplit(np.concatenate([block @ belongs for block in blocks]), [before.shape[1]])
    return list(map(_silhouette, sums, stages))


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
