"""Unlabelled ink in clusters of like samples, so that each can be given one label."""

from collections.abc import Sequence

import numpy as np

from core.arrays import IntArray
from core.curation.edits import Edit
from core.curation.labels import included, relabelled
from core.ink.collection import Ink
from core.progress import silent
from core.styles.settings import AtlasSettings

_MOST_CLUSTERS = 100
_SAMPLES_A_CLUSTER = 10


def unlabelled(ink: Ink, log: Sequence[Edit]) -> IntArray:
    """The samples that came without a label, have been given none, and are not excluded."""
    return np.flatnonzero((relabelled(ink, log).fields["label"] == "") & included(ink, log))


def clusters(ink: Ink, samples: IntArray, count: int | None = None) -> list[IntArray]:
    """The largest first, each with its most typical sample first.

    There are far more than there are characters, since two clusters can share a label.
    """
    from core.styles.atlas import Atlas

    count = count or min(max(len(samples) // _SAMPLES_A_CLUSTER, 4), _MOST_CLUSTERS)
    if len(samples) <= count:
        return list(samples[:, None])
    settings = AtlasSettings(clusters=count, styles=count, landmarks=2000)
    ranked = Atlas(ink, settings, None, silent).cluster(samples).ranked("before")
    return sorted((samples[rows] for rows in ranked.values()), key=len, reverse=True)


def no_larger(ink: Ink, cluster: IntArray, most: int) -> list[IntArray]:
    """The cluster in parts that can each be looked over whole."""
    if len(cluster) <= most:
        return [cluster]
    count = -(-len(cluster) // most)
    parts = clusters(ink, cluster, min(count + 1, _MOST_CLUSTERS))
    if len(parts[0]) > 0.9 * len(cluster):  # all alike
        parts[:1] = np.array_split(parts[0], count)
    return [each for part in parts for each in no_larger(ink, part, most)]


def labelling(samples: IntArray, label: str) -> Edit:
    """It needs no run, and holds for all of them."""
    return Edit("relabel", "", "", samples, text=label.strip())
