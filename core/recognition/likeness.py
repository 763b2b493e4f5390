"""How alike two samples are to a recogniser, by what its networks find in them."""

import warnings

import numpy as np

from core.arrays import FloatArray, IntArray, members
from core.vectors import unit

Features = dict[str, FloatArray]  # by view: (samples, size) unit vectors

_ANCHORS, _ANCHORS_A_LABEL = 640, 10  # at most, though every label has one


def distances(these: Features, those: Features) -> FloatArray:
    """(these, those), from 0 to about 1, by the views that both have."""
    likeness = np.mean([these[view] @ those[view].T for view in these if view in those], axis=0)
    return np.sqrt((1 - likeness).clip(0))


def anchors_of(features: Features, classes: IntArray) -> Features:
    """A few k-means centres for each class. They stand for everything that training has seen."""
    from scipy.cluster.vq import kmeans2

    joined, groups = np.hstack(list(features.values())), list(filter(len, members(classes)))
    most = np.clip(_ANCHORS // len(groups), 1, _ANCHORS_A_LABEL)
    with warnings.catch_warnings(action="ignore"):  # about a centre that lost its samples
        found = [
            kmeans2(joined[group], np.clip(len(group) // 4, 1, most), minit="points", rng=0)[0]
            for group in groups
        ]
    cuts = np.cumsum([each.shape[1] for each in features.values()])[:-1]
    parts = zip(features, np.hsplit(np.concatenate(found), cuts), strict=True)
    return {v: unit(each) for v, each in parts}
