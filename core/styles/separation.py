"""Merge groups, the least separated first, and find where a character's merging should stop.

docs/methods.md explains each factor, and says on which data the constants were chosen.
"""

import numpy as np

from core.arrays import FloatArray, IntArray
from core.styles.results import MergeTree, euclidean

_NEIGHBOURS = 15
_SHARPNESS = 1.7
_POWER = 1.7  # of the distances, which are then treated as squared Euclidean ones
_GAP, _LOOK, _CLARITY, _TIES, _SHARE = 0.44, 1.1, 0.9, 0.24, 0.34  # each factor's exponent
_ALIKE = 0.08  # Groups that look the same can still be parted by the other factors.
_FEW = 3  # Groups of about this many samples count for half.
_PRIOR = 0.15  # the share of the spread within groups that is expected to lie along a gap
_SCALE = 2.35  # so that styles begin at a separation of about 1
_DOMINANT, _CLOSER = 0.5, 0.35  # the share past which the bar falls, and how steeply


def neighbour_graph(distances: FloatArray) -> FloatArray:
    """(n, n) ties from each sample to its nearest others, on the scale of their neighbourhoods."""
    count = min(_NEIGHBOURS, len(distances) // 4)
    nearest = np.argpartition(distances, count, axis=1)[:, : count + 1]
    gaps = np.take_along_axis(distances, nearest, axis=1)
    scale = np.sort(gaps, axis=1)[:, (count + 1) // 2] + 1e-6
    graph = np.zeros_like(distances)
    ties = np.exp(-np.minimum(_SHARPNESS * gaps**2 / (scale[:, None] * scale[nearest]), 30))
    np.put_along_axis(graph, nearest, ties, axis=1)
    np.fill_diagonal(graph, 0)
    return graph + graph.T


def merge_tree(
    distances: FloatArray, graph: FloatArray, looks: FloatArray, groups: IntArray, share_seen: float
) -> MergeTree:
    """A height is the root of a separation, which spreads the tree evenly.

    Where only a share of the samples is seen, a handful of them stand for more than a handful.
    """
    count = groups.max() + 1
    belongs = np.eye(count, dtype=np.float32)[groups]
    sizes = np.bincount(groups).astype(np.float64)
    to_group = (distances**_POWER @ belongs).astype(np.float64) / sizes  # (samples, groups)
    ties = (belongs.T @ graph @ belongs).astype(np.float64)
    # For each group, the mean and the second moments of its members' rows of `to_group`.
    means = belongs.T @ to_group / sizes[:, None]
    moments = np.array(
        [rows.T @ rows / len(rows) for rows in (to_group[groups == g] for g in range(count))]
    )

    mean_looks = belongs.T @ looks / sizes[:, None]
    # The spread within groups. A handful of samples show too little of it, hence the 1.
    typical = float(means.diagonal() @ sizes + 1) / len(groups)
    nodes, alive = np.arange(count), np.ones(count, bool)
    steps = []
    for new in range(count, 2 * count - 1):
        separations = _separations(
            sizes, means, moments, ties, len(groups), typical, _FEW * share_seen
        )
        separations *= (euclidean(mean_looks, mean_looks) + _ALIKE) ** _LOOK
        separations[~alive] = separations[:, ~alive] = np.inf
        a, b = np.unravel_index(separations.argmin(), separations.shape)
        steps.append((nodes[a], nodes[b], np.sqrt(separations[a, b])))
        share = sizes[b] / (sizes[a] + sizes[b])
        for table in (mean_looks, means, means.T, moments, moments.transpose(1, 0, 2), moments.T):
            table[a] += share * (table[b] - table[a])
        for table in (ties, ties.T):
            table[a] += table[b]
            table[b] = 0
        sizes[a] += sizes[b]
        nodes[a], alive[b] = new, False
    return MergeTree.from_linkage(np.reshape(steps, (-1, 3)))


def natural_steps(tree: MergeTree, groups: IntArray) -> int:
    """How many merges to keep. The last ones are undone while they bridged a clear separation.

    Where one style holds most of the samples, real variants may hide in it, so less is asked.
    """
    sizes = list(np.bincount(groups) / len(groups))
    for a, b in tree.pairs:
        sizes.append(sizes[a] + sizes[b])
    largest = np.maximum.accumulate(sizes)[tree.clusters :]  # after each merge
    thresholds = np.minimum(_DOMINANT / largest, 1) ** _CLOSER
    return int(np.flatnonzero(tree.heights < thresholds).max(initial=-1)) + 1


def _separations(
    sizes: FloatArray,
    means: FloatArray,
    moments: FloatArray,
    ties: FloatArray,
    samples: int,
    typical: float,
    few: float,
) -> FloatArray:
    """(groups, groups): how far apart, how cleanly parted, how little tied and how large."""
    within = means.diagonal()
    gap = (means - within / 2 - within[:, None] / 2).clip(1e-12)

    # How much a's members vary in being nearer to a than to b: their spread along the gap.
    own = np.einsum("aab->ab", moments)
    second = np.einsum("abb->ab", moments) - 2 * own + own.diagonal()[:, None]
    variance = (second - (means - within[:, None]) ** 2).clip(0)
    # A tiny group's spread cannot be measured, so it leans on that of the groups at large.
    usual = _PRIOR * gap * typical
    spread = np.sqrt((variance * sizes[:, None] + usual) / (sizes[:, None] + 1))
    clarity = 4 * gap / (spread + spread.T + 0.02 * gap)

    volume = ties.sum(axis=1)
    tied = ties / np.minimum(volume, volume[:, None]).clip(1e-9) + 0.015
    size = sizes * sizes[:, None] / (sizes + sizes[:, None])
    weight = size / (size + few) * (size / samples) ** _SHARE
    separations = _SCALE * gap**_GAP * clarity**_CLARITY / tied**_TIES * weight
    np.fill_diagonal(separations, np.inf)
    return separations
