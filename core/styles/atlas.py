"""The default method: exact DTW on paths, Ward clusters, and a merge where no gap parts them."""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from core.arrays import FloatArray, IntArray, members
from core.ink.collection import Ink
from core.progress import Progress
from core.styles.dtw import cdist_dtw
from core.styles.paths import resample
from core.styles.results import Clustering, Model, by_size
from core.styles.separation import merge_tree, natural_steps, neighbour_graph
from core.styles.settings import AtlasSettings

_STEPS = 32
_JUMP_LENGTH = 0.5  # A pen lift counts for this much of the distance that it covers,
_JUMP_DIRECTION = 0.7  # and its direction for this much.
_LIFT_WEIGHT = 1.5
_SAME = 1e-3  # Paths closer than this differ only by rounding.
_REPRESENTATIVES = 256
_CODE_SIZE = 16
_CHUNK = 4096


class Atlas:
    model = None

    def __init__(
        self, ink: Ink, settings: AtlasSettings, model: Model | None, progress: Progress
    ) -> None:
        self.ink, self.settings = ink, settings

    def cluster(self, samples: IntArray) -> Clustering:
        paths = describe(self.ink, samples)
        order = _shuffled(paths, self.settings.seed)
        landmarks, rest = np.split(order, [self.settings.landmarks])
        distances = path_distances(paths[landmarks])
        graph = neighbour_graph(distances)
        wanted = max(self.settings.clusters, self.settings.styles * 3 // 2)
        found = _over_cluster(distances, graph, wanted, at_least=self.settings.styles)

        chosen = _representatives(found)
        project = _Scaling(distances[np.ix_(chosen, chosen)])
        clusters: IntArray = np.empty(len(samples), np.int64)
        codes = np.empty((len(samples), _CODE_SIZE), np.float32)
        clusters[landmarks], codes[landmarks] = found, project(distances[:, chosen])
        for start in range(0, len(rest), _CHUNK):
            part = rest[start : start + _CHUNK]
            to_chosen = path_distances(paths[part], paths[landmarks[chosen]])
            clusters[part], codes[part] = (
                found[chosen][to_chosen.argmin(axis=1)],
                project(to_chosen),
            )

        clusters = by_size(clusters)
        tree = merge_tree(distances, graph, clusters[landmarks])
        steps = natural_steps(tree)
        return Clustering(codes, clusters, tree, tree.threshold_after(steps), steps)


def describe(ink: Ink, samples: IntArray) -> FloatArray:
    """(samples, steps, 5): position, direction and whether the pen is lifted, along the path."""
    path = resample(ink, samples, _STEPS + 1, _JUMP_LENGTH)
    moves = np.diff(path, axis=1)
    lifted = moves[..., 2:]
    lengths = np.hypot(moves[..., :1], moves[..., 1:2])
    directions = moves[..., :2] / (lengths + 1e-3) * (1 - (1 - _JUMP_DIRECTION) * lifted)
    return np.dstack((path[:, 1:, :2] - moves[..., :2] / 2, directions, _LIFT_WEIGHT * lifted))


def path_distances(these: FloatArray, those: FloatArray | None = None) -> FloatArray:
    """Summed DTW for each step. Unlike squares, the sum forgives one stray hook."""
    distances = cdist_dtw(these, those, summed=True)
    distances /= _STEPS
    distances *= distances > _SAME
    return distances


def _shuffled(paths: FloatArray, seed: int) -> IntArray:
    """A random order that depends on the shapes alone, and so not on the order of the rows."""
    grid = np.rint(paths[..., :2] * 64).astype(np.int64).reshape(len(paths), -1)
    salt = np.random.default_rng(seed).integers(2**62, size=grid.shape[1])
    return np.argsort(grid @ (2 * salt + 1), kind="stable")


def _over_cluster(distances: FloatArray, graph: FloatArray, wanted: int, at_least: int) -> IntArray:
    """Ward's clusters, each sample then moved to the nearest centre and to its neighbours' side."""
    twin = (distances == 0).argmax(axis=1)  # the first sample with the same shape
    count = min(wanted, len(np.unique(twin)))
    if count == 1:
        return np.zeros(len(distances), np.int64)
    joins = linkage(squareform(distances, checks=False), "ward")
    joins[:, 2] = np.arange(len(joins))  # so that ties cannot give fewer clusters than asked for
    ward = by_size(fcluster(joins, count, "maxclust")[twin])

    belongs = np.eye(count, dtype=np.float32)[ward]
    belongs /= belongs.sum(axis=0).clip(1)
    squared = distances**2 @ belongs
    to_centres = squared - (belongs * squared).sum(axis=0) / 2
    moved = to_centres[:, : ward.max() + 1].argmin(axis=1)
    belongs = np.eye(count, dtype=np.float32)[moved]
    moved = by_size((graph @ belongs + 1e-3 * belongs).argmax(axis=1)[twin])
    return moved if moved.max() + 1 >= min(at_least, count) else ward


def _representatives(clusters: IntArray) -> IntArray:
    """Members of every cluster, with the small ones favoured so that a rare style keeps a voice."""
    places = np.empty(len(clusters))
    for group in members(clusters):
        places[group] = np.arange(len(group)) / np.sqrt(len(group))
    return np.argsort(places, kind="stable")[:_REPRESENTATIVES]


class _Scaling:
    """Landmark multidimensional scaling (de Silva and Tenenbaum): distances in, vectors out."""

    def __init__(self, distances: FloatArray) -> None:
        squared = distances.astype(np.float64) ** 2
        self.means = squared.mean(axis=0)
        gram = (self.means + self.means[:, None] - squared - self.means.mean()) / 2
        values, vectors = (part[..., : -_CODE_SIZE - 1 : -1] for part in np.linalg.eigh(gram))
        kept = np.count_nonzero(values > _SAME**2)
        self.axes = np.zeros((len(distances), _CODE_SIZE))
        self.axes[:, :kept] = vectors[:, :kept] / np.sqrt(values[:kept])

    def __call__(self, distances: FloatArray) -> FloatArray:
        return (self.means - distances**2) @ self.axes / 2
