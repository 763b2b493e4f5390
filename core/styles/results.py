"""What a method finds. Clusters and styles are numbered from 0 here, largest first."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from core.arrays import FloatArray, IntArray, members

STAGES = ("before", "after")

_REFERENCES = 200


@dataclass(frozen=True, eq=False)
class MergeTree:
    """Step `i` joins two nodes into node `clusters + i`, as in SciPy. Heights never fall."""

    pairs: IntArray  # (clusters - 1, 2)
    heights: FloatArray  # (clusters - 1,)

    @classmethod
    def from_linkage(cls, linkage: FloatArray) -> "MergeTree":
        return cls(linkage[:, :2].astype(np.int64), np.maximum.accumulate(linkage[:, 2]))

    @property
    def clusters(self) -> int:
        return len(self.pairs) + 1

    def steps_below(self, threshold: float) -> int:
        return int(np.searchsorted(self.heights, threshold))

    def threshold_after(self, steps: int) -> float:
        """A threshold midway between the last step taken and the first one left."""
        edges = [0.0, *self.heights, 1.1 * self.heights.max(initial=0) + 0.1]
        return float(edges[steps] + edges[steps + 1]) / 2

    def roots(self, steps: int) -> IntArray:
        """The node that each cluster belongs to after that many steps."""
        roots = np.arange(self.clusters)
        for step, (a, b) in enumerate(self.pairs[:steps]):
            roots[(roots == a) | (roots == b)] = self.clusters + step
        return roots

    def leaf_order(self) -> list[int]:
        """The clusters in an order in which no branches cross, the larger ones first."""
        leaves = [[cluster] for cluster in range(self.clusters)]
        for a, b in self.pairs:
            first, second = sorted((leaves[a], leaves[b]), key=min)
            leaves.append(first + second)
        return leaves[-1]


@dataclass(frozen=True, eq=False)
class Clustering:
    """One character's samples, over-clustered and then merged as far as `steps`."""

    codes: FloatArray  # (samples, size): the vectors
    clusters: IntArray  # (samples,)
    tree: MergeTree
    threshold: float
    steps: int

    def at_threshold(self, threshold: float) -> "Clustering":
        return replace(self, threshold=threshold, steps=self.tree.steps_below(threshold))

    def with_styles(self, count: int) -> "Clustering":
        steps = max(self.tree.clusters - count, 0)
        return replace(self, threshold=self.tree.threshold_after(steps), steps=steps)

    @cached_property
    def styles(self) -> IntArray:
        return by_size(self.tree.roots(self.steps)[self.clusters])

    @property
    def style_of_cluster(self) -> IntArray:
        styles = np.empty(self.tree.clusters, np.int64)
        styles[self.clusters] = self.styles
        return styles

    def groups(self, stage: str) -> IntArray:
        return self.clusters if stage == "before" else self.styles

    def ranked(self, stage: str) -> list[IntArray]:
        """Each group's members, from its prototype to its least typical."""
        return [most_central_first(self.codes, group) for group in members(self.groups(stage))]


@dataclass(frozen=True)
class Metrics:
    """None where a measure is undefined."""

    samples: int
    groups: int
    silhouette: float | None
    calinski_harabasz: float | None
    davies_bouldin: float | None
    dtw_silhouette: float | None
    writer_agreement: float | None


@dataclass(frozen=True, eq=False)
class Character:
    label: str
    samples: IntArray  # positions in the ink
    clustering: Clustering
    metrics: dict[str, Metrics]  # by stage


@dataclass(frozen=True, eq=False)
class Model:
    """Trained weights, and how well they redraw samples that they were not trained on."""

    weights: dict[str, FloatArray]
    losses: FloatArray  # (epochs, 2): training, validation
    held_out: IntArray  # (n,), positions in the ink
    originals: FloatArray  # (n, points, 3): x, y, stroke
    reconstructions: FloatArray  # (n, points, 3)
    errors: FloatArray  # (n,), summed DTW between the two


def by_size(groups: IntArray) -> IntArray:
    """The same groups, numbered from 0 by falling size."""
    _, inverse, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    return np.argsort(np.argsort(-sizes, kind="stable"))[inverse]


def euclidean(these: FloatArray, those: FloatArray) -> FloatArray:
    """Distances (n, m) between two sets of vectors."""
    centre = those.mean(axis=0, dtype=np.float64)
    a, b = these - centre, those - centre
    # One product gives |a|² + |b|² - 2ab.
    left = np.column_stack((a, (a**2).sum(axis=1), np.ones(len(a))))
    right = np.column_stack((-2 * b, np.ones(len(b)), (b**2).sum(axis=1)))
    squared = left @ right.T
    return np.sqrt(np.abs(squared, out=squared), out=squared)


def most_central_first(codes: FloatArray, group: IntArray) -> IntArray:
    """A group's members by their mean distance to the others, or to a spread of them if many."""
    references = group[:: -(-len(group) // _REFERENCES)]
    return group[np.argsort(euclidean(codes[group], codes[references]).sum(axis=1), kind="stable")]
