"""Whether a style comes back when the samples are resampled (after Hennig's cluster stability)."""

import numpy as np
from scipy.cluster.hierarchy import linkage

from core.arrays import FloatArray, IntArray, members

_ROUNDS = 5
_MOST = 250
_WORDS = ((0.8, "solid"), (0.6, "likely"), (0.0, "doubtful"))


def stability(codes: FloatArray, styles: IntArray) -> FloatArray:
    """For each style, its mean Jaccard overlap with the best branch of a fresh Ward tree.

    It needs only the codes, so it judges styles made by hand in the same way. A character's only
    style would always come back, so it gets NaN.
    """
    random, groups = np.random.default_rng(0), members(styles)
    roots = np.sqrt([len(group) for group in groups])
    sizes = np.minimum(np.rint(roots**2 * 0.8), np.ceil(_MOST * roots / roots.sum())).astype(int)
    if len(groups) == 1:
        return np.array([np.nan])
    overlaps = []
    for _ in range(_ROUNDS):
        drawn = np.concatenate(
            [random.permutation(g)[:n] for g, n in zip(groups, sizes, strict=True)]
        )
        branches = list(np.eye(len(groups))[styles[drawn]])
        for a, b in linkage(codes[drawn], "ward")[:, :2].astype(int).tolist():
            branches.append(branches[a] + branches[b])
        held = np.array(branches)
        overlaps.append((held / (held.sum(axis=1, keepdims=True) + sizes - held)).max(axis=0))
    # Two or three samples always find each other, which proves little.
    return np.mean(overlaps, axis=0) * np.minimum(1, (roots**2 + 1) / 8)


def in_a_word(score: float) -> str:
    return next((word for least, word in _WORDS if score >= least), "")
