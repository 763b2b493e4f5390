"""Maps: a character's codes laid out in two dimensions."""

import numpy as np

from core.arrays import FloatArray, IntArray

MAP_SAMPLES = 1_000
PROJECTIONS = ("UMAP", "t-SNE", "PCA")

_FEWEST = 10


def mapped_samples(count: int) -> IntArray:
    """Which of a character's samples its maps show: all, or the same random ones each time."""
    return np.sort(np.random.default_rng(0).permutation(count)[:MAP_SAMPLES])


def is_quick(codes: FloatArray, projection: str) -> bool:
    """Whether `project` returns at once. Too few distinct points have no neighbourhoods to keep."""
    return projection == "PCA" or len(np.unique(codes, axis=0)) < _FEWEST


def project(codes: FloatArray, projection: str, seed: int = 0) -> FloatArray:
    """(samples, 2). UMAP belongs in a worker: it compiles at first, and is unsafe on threads."""
    if is_quick(codes, projection):
        centred = codes - codes.mean(axis=0)
        _, axes = np.linalg.eigh(centred.T @ centred)
        return centred @ axes[:, :-3:-1]
    if projection == "t-SNE":
        from sklearn.manifold import TSNE

        perplexity = min(30, (len(codes) - 1) / 3)
        return TSNE(perplexity=perplexity, max_iter=500, random_state=seed).fit_transform(codes)
    from umap import UMAP

    return UMAP(
        n_neighbors=min(15, len(np.unique(codes, axis=0)) - 1),
        min_dist=0.3,
        init="pca",
        unique=True,  # or copies of one sample would be scattered
        random_state=seed,
        n_jobs=1,
        compatibility_layout=True,  # The default is going to change, and with it what a seed gives.
    ).fit_transform(codes)
