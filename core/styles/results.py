"""What a method finds. Clusters and styles are numbered from 0 here, largest first."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from core.arrays import FloatArray, IntArray, cross_counts, members, thinned

STAGES = ("before", "after")
CANDIDATE, SAVED = "Candidate new style", "Saved style"  # how a catalogue names the nameless
MISFITS = "These samples fit no style in the catalogue."

_REFERENCES = 200
_CANDIDATES = 256


@dataclass(frozen=True, eq=False)
class MergeTree:
    """Step `i` joins two nodes into node `clusters + i`, as in SciPy. Heights never fall."""

    pairs: IntArray  # (clusters - 1, 2)
    heights: FloatArray  # (clusters - 1,)

    @classmethod
    def from_linkage(cls, linkage: FloatArray) -> "MergeTree":
        return cls(linkage[:, :2].astype(np.int64), np.maximum.accumulate(linkage[:, 2]))

    @classmethod
    def single(cls) -> "MergeTree":
        return cls.from_linkage(np.empty((0, 3)))

    @classmethod
    def complete(cls, distances: FloatArray) -> "MergeTree":
        """By complete linkage, from the distances between the clusters."""
        from scipy.cluster.hierarchy import linkage

        pairs = distances[np.triu_indices(len(distances), 1)]
        return cls.from_linkage(linkage(pairs, "complete")) if len(pairs) else cls.single()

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
    by_hand: IntArray | None = None  # (samples,): the styles after edits, which overrule the tree
    words: tuple[Mapping[int, str], Mapping[int, str]] = ({}, {})  # a catalogue's names and notes

    def at_threshold(self, threshold: float) -> "Clustering":
        return replace(self, threshold=threshold, steps=self.tree.steps_below(threshold))

    def with_styles(self, count: int) -> "Clustering":
        steps = max(self.tree.clusters - count, 0)
        return replace(self, threshold=self.tree.threshold_after(steps), steps=steps)

    @cached_property
    def styles(self) -> IntArray:
        if self.by_hand is not None:
            return self.by_hand
        return by_size(self.tree.roots(self.steps)[self.clusters])

    @property
    def style_of_cluster(self) -> IntArray:
        """The style that holds most of each cluster. Without edits, it holds all of it."""
        shape = self.tree.clusters, int(self.styles.max()) + 1
        return cross_counts(self.clusters, self.styles, shape).argmax(axis=1)

    def groups(self, stage: str) -> IntArray:
        return self.clusters if stage == "before" else self.styles

    def ranked(self, stage: str) -> dict[int, IntArray]:
        """Each group's members, from its prototype to its least typical. Edits can empty one."""
        if stage not in self._ranked:
            groups = (each for each in enumerate(members(self.groups(stage))) if len(each[1]))
            self._ranked[stage] = {i: most_central_first(self.codes, group) for i, group in groups}
        return self._ranked[stage]

    @cached_property
    def _ranked(self) -> dict[str, dict[int, IntArray]]:
        return {}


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
    names: Mapping[int, str] = field(default_factory=dict)  # by style
    notes: Mapping[int, str] = field(default_factory=dict)

    @cached_property
    def style_count(self) -> int:
        return int(self.clustering.styles.max()) + 1

    def title(self, style: int) -> str:
        return self.names.get(style) or f"Style {style + 1}"

    def members(self, style: int) -> IntArray:
        """As positions in the ink."""
        return self.samples[self.clustering.styles == style]


@dataclass(frozen=True, eq=False)
class Model:
    """Trained weights, and how well they redraw samples that they were not trained on."""

    weights: dict[str, FloatArray]
    losses: FloatArray  # (epochs, 2): training, validation
    held_out: IntArray  # (n,), positions in the ink
    originals: FloatArray  # (n, points, 3): x, y, stroke
    reconstructions: FloatArray  # (n, points, 3)
    errors: FloatArray  # (n,), summed DTW between the two


def is_stand_in(text: str) -> bool:
    """Whether a style's name or note is a catalogue's own, and not a person's."""
    return text == MISFITS or re.fullmatch(f"({CANDIDATE}|{SAVED}) [0-9]{{1,4}}", text) is not None


def by_size(groups: IntArray) -> IntArray:
    """The same groups, numbered from 0 by falling size."""
    groups = groups - groups.min(initial=0)
    return np.argsort(np.argsort(-np.bincount(groups), kind="stable"))[groups]


def by_first(groups: IntArray) -> IntArray:
    """The same groups, numbered from 0 in the order in which they first occur."""
    _, firsts, numbered = np.unique(groups, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(firsts))[numbered]


def euclidean(these: FloatArray, those: FloatArray) -> FloatArray:
    """Distances (n, m) between two sets of vectors."""
    centre = these.mean(axis=0, dtype=np.float64)
    a, b = these - centre, those - centre
    # One product gives |a|² + |b|² - 2ab.
    left = np.column_stack((a, (a**2).sum(axis=1), np.ones(len(a))))
    right = np.vstack((-2 * b.T, np.ones(len(b)), (b**2).sum(axis=1)))
    return np.sqrt(np.abs(left @ right))


def most_central_first(codes: FloatArray, group: IntArray) -> IntArray:
    """A group's members by their distance to its centre.

    The nearest are then ordered by their mean distance to the others, or to a spread of them.
    """
    own = codes.take(group, axis=0)
    own -= np.einsum("ij->j", own) / len(own)
    order = np.argsort(np.einsum("ij,ij->i", own, own))
    nearest = np.sort(order[:_CANDIDATES])
    sums = euclidean(own[nearest], own[thinned(np.arange(len(own)), _REFERENCES)]).sum(axis=1)
    order[:_CANDIDATES] = nearest[np.argsort(sums, kind="stable")]
    return group[order]
