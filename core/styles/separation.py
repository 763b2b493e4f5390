"""Merge clusters, the least separated first, and find where a character's merging should stop."""

import numpy as np

from core.arrays import FloatArray, IntArray
from core.styles.results import MergeTree

_NEIGHBOURS = 10
_SMALL = 5.0
_THRESHOLD = 1.0


def neighbour_graph(distances: FloatArray) -> FloatArray:
    """(n, n) ties from each sample to its nearest others, on the scale of their neighbourhoods."""
    count = min(_NEIGHBOURS, len(distances) - 1)
    graph = np.zeros_like(distances)
    nearest = np.argpartition(distances, count, axis=1)[:, : count + 1]
    gaps = np.take_along_axis(distances, nearest, axis=1)
    scale = np.sort(gaps, axis=1)[:, (count + 2) // 2 if count else 0] + 1e-6
    np.put_along_axis(
        graph, nearest, np.exp(-(gaps**2) / (scale[:, None] * scale[nearest])), axis=1
    )
    np.fill_diagonal(graph, 0)
    return graph + graph.T


def merge_tree(distances: FloatArray, graph: FloatArray, clusters: IntArray) -> MergeTree:
    belongs = np.eye(clusters.max() + 1, dtype=np.float32)[clusters]
    # Three tables of (samples, groups). Merging two groups adds up their columns.
    tables = np.array([belongs, distances**2 @ belongs, graph @ belongs], np.float64)
    nodes = list(range(belongs.shape[1]))
    steps = []
    for new in range(len(nodes), 2 * len(nodes) - 1):
        separations = _separations(*tables)
        a, b = np.unravel_index(separations.argmin(), separations.shape)
        steps.append((nodes[a], nodes[b], separations[a, b]))
        tables[..., a] += tables[..., b]
        tables = np.delete(tables, b, axis=2)
        nodes[a] = new
        del nodes[b]
    return MergeTree.from_linkage(np.reshape(steps, (-1, 3)))


def natural_steps(tree: MergeTree) -> int:
    return tree.steps_below(_THRESHOLD)


def _separations(belongs: FloatArray, squared: FloatArray, ties: FloatArray) -> FloatArray:
    sizes = belongs.sum(axis=0)
    weights = (belongs / sizes).T
    to_group = squared / sizes
    between = weights @ to_group
    within = between.diagonal()
    gap = (between - within / 2 - within[:, None] / 2).clip(1e-12)

    margins = to_group - (to_group * belongs).sum(axis=1, keepdims=True)
    spread = np.sqrt((weights @ margins**2 - (weights @ margins) ** 2).clip(0))
    clarity = 4 * gap / (spread + spread.T + 0.02 * gap)

    cut = belongs.T @ ties
    volume = cut.sum(axis=1)
    linked = cut / np.minimum(volume, volume[:, None]).clip(1e-9)

    size = sizes * sizes[:, None] / (sizes + sizes[:, None])
    separations = gap**0.25 * clarity**0.7 * (linked + 0.03) ** -0.1
    separations *= size / (size + _SMALL) * (size / len(belongs)) ** 0.15
    np.fill_diagonal(separations, np.inf)
    return separations
