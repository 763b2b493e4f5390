"""Barycentres and alignments under DTW, by tslearn. It is slow to load, so import this late."""

import threading
import warnings

import numpy as np

from core.arrays import FloatArray, IntArray, thinned
from core.ink.collection import Ink
from core.styles.paths import resample
from core.styles.shapes import directed_paths

with warnings.catch_warnings(action="ignore"):  # about HDF5, which we do not use
    from tslearn.barycenters import dtw_barycenter_averaging
    from tslearn.metrics import dtw_path_from_metric

_POINTS = 48
_AVERAGED = 30
_TURN = threading.Lock()  # tslearn's parallel kernels can abort the process if two run at once.


def barycentre(ink: Ink, ranked: IntArray) -> list[FloatArray]:
    """The strokes of a style's average path, from its more typical samples."""
    paths = resample(ink, thinned(ranked, 2 * _AVERAGED)[:_AVERAGED], _POINTS)
    paths[..., 2] = np.diff(paths[..., 2], axis=1, prepend=0)
    with _TURN:
        mean = dtw_barycenter_averaging(paths, init_barycenter=paths[0], max_iter=5)
    return pen_down(mean[:, :2], mean[:, 2] > 0.5)


def alignment(ink: Ink, a: int, b: int) -> tuple[FloatArray, IntArray, float]:
    """Two paths as `atlas` sees them, (2, steps, 5), their matched steps, and the mean cost."""
    paths = directed_paths(ink, np.array([a, b]))
    with _TURN:
        matches, cost = dtw_path_from_metric(*paths, metric="euclidean")
    return paths, np.array(matches), cost / paths.shape[1]


def pen_down(points: FloatArray, lifted: np.ndarray) -> list[FloatArray]:
    """Cut a path into strokes where it was reached through the air."""
    runs = np.split(points, np.flatnonzero(lifted[1:]) + 1)
    return [run for i, run in enumerate(runs) if len(run) > 1 or i in (0, len(runs) - 1)]
