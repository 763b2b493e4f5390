"""The default method: exact DTW, Ward clusters, and a merge of those that no gap parts."""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from core.arrays import FloatArray, IntArray, members
from core.ink.collection import Ink
from core.progress import Progress
from core.styles.chunks import chunks
from core.styles.results import Clustering, MergeTree, Model, by_size
from core.styles.scaling import CODE_SIZE, REPRESENTATIVES, Scaling
from core.styles.separation import merge_tree, natural_steps, neighbour_graph
from core.styles.settings import MOST_LANDMARKS, AtlasSettings
from core.styles.shapes import Shapes

_PIECES = 40
_SAMPLES_A_PIECE = 4
_WARD_POWER = 1.35  # Above 1, an odd shape keeps its own piece for longer.
_VOTERS = 5
_GROWING, _MOST_GROWTH = 10, 4  # Past so many samples a landmark, the landmarks grow in number.


class Atlas:
    model = None

    def __init__(
        self, ink: Ink, settings: AtlasSettings, model: Model | None, progress: Progress
    ) -> None:
        self.ink, self.settings = ink, settings

    def cluster(self, samples: IntArray) -> Clustering:
        shapes = Shapes.of(self.ink, samples, self.settings.by == "writing")
        count = _landmarks(len(samples), self.settings.landmarks)
        landmarks, rest = np.split(shapes.shuffled(self.settings.seed), [count])
        distances = shapes[landmarks].distances()
        graph = neighbour_graph(distances)
        wanted = max(self.settings.clusters, self.settings.styles)
        found = _pieces(distances, graph, wanted, self.settings.styles)
        tree = merge_tree(
            distances, graph, shapes.looks[landmarks], found, len(landmarks) / len(samples)
        )

        chosen = _representatives(found)
        project = Scaling(distances[np.ix_(chosen, chosen)])
        pieces = np.empty(len(samples), np.int64)
        codes = np.empty((len(samples), CODE_SIZE), np.float32)
        pieces[landmarks], codes[landmarks] = found, project(distances[:, chosen])
        representatives = shapes[landmarks[chosen]]
        for rows in chunks(len(rest)):
            part = rest[rows]
            near = shapes[part].distances(representatives)
            pieces[part], codes[part] = _voted(near, found[chosen]), project(near)

        # The first merges join pieces that nobody would tell apart. What they leave is "before".
        steps = natural_steps(tree, found)
        unseen = min(max(tree.clusters - wanted, 0), steps)
        clusters, shown = _after(tree, unseen, pieces)
        steps -= unseen
        return Clustering(codes, clusters, shown, shown.threshold_after(steps), steps)


def _landmarks(samples: int, least: int) -> int:
    """They grow as the root of the samples, so that their pairs still cost the same a sample."""
    growth = np.clip(np.sqrt(samples / (_GROWING * least)), 1, _MOST_GROWTH)
    return min(int(least * growth), MOST_LANDMARKS)


def _pieces(distances: FloatArray, graph: FloatArray, wanted: int, at_least: int) -> IntArray:
    """Many small Ward clusters, with each sample then moved to where its neighbours are."""
    twin = (distances == 0).argmax(axis=1)  # the first sample with the same shape
    affordable = max(len(distances) // _SAMPLES_A_PIECE, 4, at_least)
    count = min(max(_PIECES, wanted), affordable, len(np.unique(twin)))
    if count == 1:
        return np.zeros(len(distances), np.int64)
    joins = linkage(squareform(distances, checks=False) ** _WARD_POWER, "ward")
    joins[:, 2] = np.arange(len(joins))  # so that ties cannot give fewer clusters than asked for
    ward = by_size(fcluster(joins, count, "maxclust")[twin])
    belongs = np.eye(count, dtype=np.float32)[ward]
    moved = by_size((graph @ belongs + 1e-3 * belongs).argmax(axis=1)[twin])
    return moved if moved.max() + 1 >= min(at_least, count) else ward


def _voted(distances: FloatArray, pieces: IntArray) -> IntArray:
    """For each row, the piece that its nearest representatives favour, the closest by far most."""
    nearest = np.argpartition(distances, _VOTERS, axis=1)[:, :_VOTERS]
    weights = (np.take_along_axis(distances, nearest, axis=1) + 1e-3) ** -4
    votes = np.zeros((len(distances), pieces.max() + 1))
    np.add.at(votes, (np.arange(len(distances))[:, None], pieces[nearest]), weights)
    return votes.argmax(axis=1)


def _after(tree: MergeTree, steps: int, pieces: IntArray) -> tuple[IntArray, MergeTree]:
    """Each sample's group after some steps, and the tree of the steps that are left."""
    roots = tree.roots(steps)[pieces]
    clusters = by_size(roots)
    renamed = np.arange(2 * tree.clusters - 1) - 2 * steps
    renamed[roots] = clusters
    return clusters, MergeTree(renamed[tree.pairs[steps:]], tree.heights[steps:])


def _representatives(pieces: IntArray) -> IntArray:
    """Members of every piece, with the small ones favoured so that a rare style keeps a voice."""
    places = np.empty(len(pieces))
    for group in members(pieces):
        places[group] = np.arange(len(group)) / np.sqrt(len(group))
    return np.argsort(places, kind="stable")[:REPRESENTATIVES]
