"""The thesis method: k-means on an LSTM autoencoder's codes, then a merge of centroids by DTW."""

import numpy as np
from sklearn.cluster import KMeans
from threadpoolctl import threadpool_limits

from core.arrays import FloatArray, IntArray, members
from core.errors import InkatlasError
from core.ink.collection import Ink
from core.progress import Progress
from core.styles.autoencoder import Autoencoder, train
from core.styles.chunks import chunks
from core.styles.dtw import cdist_dtw
from core.styles.results import Clustering, MergeTree, Model, by_size
from core.styles.settings import LstmSettings
from core.threads import one_thread

_FLATTEST = 0.1  # A dash is scaled as if it were this high for its width.
_RECONSTRUCTIONS = 2_000


class Lstm:
    @one_thread()
    def __init__(
        self, ink: Ink, settings: LstmSettings, model: Model | None, progress: Progress
    ) -> None:
        if ink.images is not None:
            raise InkatlasError("`lstm` needs pen paths, which letter crops lack. Use `atlas`.")
        self.ink, self.settings = ink, settings
        self.network = Autoencoder(settings)
        self.model = model or self._train(progress)
        self.network.load(self.model.weights)

    @one_thread()
    def cluster(self, samples: IntArray) -> Clustering:
        # Each distinct sample is encoded once, so that equal samples have equal codes to the bit.
        distinct, inverse = np.unique(self._steps(samples), axis=0, return_inverse=True)
        codes = self.network.encode(distinct)[inverse]
        wanted = max(self.settings.clusters, self.settings.styles)
        count = min(wanted, len(np.unique(codes, axis=0)))
        with threadpool_limits(1, "openmp"):  # which holds only for the thread that sets it
            found = KMeans(count, n_init=10, random_state=self.settings.seed).fit_predict(codes)
        clusters = by_size(found)
        centroids = np.array([codes[group].mean(axis=0) for group in members(clusters)])
        distances = cdist_dtw(to_positions(self.network.decode(centroids))[..., :2], summed=True)
        tree = MergeTree.complete(distances)
        threshold = self.settings.threshold
        return Clustering(codes, clusters, tree, threshold, tree.steps_below(threshold))

    def _steps(self, samples: IntArray) -> FloatArray:
        parts = (self.ink.take(samples[rows]) for rows in chunks(len(samples)))
        return np.concatenate([preprocess(part, self.settings.points) for part in parts])

    def _train(self, progress: Progress) -> Model:
        settings = self.settings
        order = np.random.default_rng(settings.seed).permutation(len(self.ink))[: settings.examples]
        held_out, kept = np.split(order, [max(round(len(order) * settings.validation), 1)])
        training, validation = self._steps(kept if len(kept) else held_out), self._steps(held_out)
        losses = train(self.network, training, validation, settings, progress)
        shown, steps = held_out[:_RECONSTRUCTIONS], validation[:_RECONSTRUCTIONS]
        originals = to_positions(steps)
        redrawn = to_positions(self.network.decode(self.network.encode(steps)))
        errors = [
            cdist_dtw(a[None, :, :2], b[None, :, :2], summed=True)[0, 0]
            for a, b in zip(originals, redrawn, strict=True)
        ]
        return Model(self.network.weights(), losses, shown, originals, redrawn, np.array(errors))


def preprocess(ink: Ink, points: int) -> FloatArray:
    """(samples, points, 3): Δx and Δy in heights, at evenly spaced indices, and the stroke index.

    The thesis also centres on the mean, which the differences cancel. The first step is zero.
    """
    first, last = ink.point_offsets[:-1], ink.point_offsets[1:] - 1
    width, height = (np.maximum.reduceat(ink.xy, first) - np.minimum.reduceat(ink.xy, first)).T
    scale = np.maximum(height, _FLATTEST * width)
    kept = first[:, None] + (last - first)[:, None] * np.arange(points) // (points - 1)
    xy = ink.xy[kept]
    moves = np.diff(xy, axis=1, prepend=xy[:, :1]) / np.where(scale, scale, 1)[:, None, None]
    return np.dstack((moves, ink.stroke_numbers()[kept])).astype(np.float32)


def to_positions(steps: FloatArray) -> FloatArray:
    """Steps (n, points, 3) turned back into centred x and y, and the stroke index."""
    xy = steps[..., :2].cumsum(axis=1)
    return np.dstack((xy - xy.mean(axis=1, keepdims=True), steps[..., 2]))
