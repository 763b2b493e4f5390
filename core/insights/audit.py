"""Samples that deserve a second look: likely mislabels, scribbles and duplicates."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from core.arrays import FloatArray, IntArray, thinned
from core.ink.collection import Ink
from core.styles.shapes import Shapes

_REFERENCES = 12_000
_PATH_WEIGHT = 0.15
_SCRIBBLE = 4.0  # robust standard deviations
_FEWEST_POINTS = 8  # Shorter samples, such as dots, are equal by chance.
_CHUNK = 1024


@dataclass(frozen=True)
class Suspect:
    sample: int
    problem: Literal["mislabel", "scribble", "duplicate"]
    score: float  # higher is surer, within one kind of problem
    like: int  # the sample that it repeats, or the most alike one of another label; else -1


def audit(ink: Ink, samples: IntArray) -> list[Suspect]:
    """Mislabels, then scribbles, then duplicates, the surest of each first."""
    part = ink.take(samples)
    duplicates = _duplicates(part)
    own, other, like = _neighbours(part) if len(part) else np.empty((3, 0))
    with np.errstate(invalid="ignore"):
        wrong = np.nan_to_num(np.log((own + 0.05) / (other + 0.05)), posinf=0)
    strange = _strangeness(part, np.minimum(own, other))
    scribbled = (strange > _SCRIBBLE) & (wrong < 0.1)
    found = [
        *(
            Suspect(i, "mislabel", wrong[i], like[i])
            for i in _ranked(wrong, (wrong > 0) & ~scribbled)
        ),
        *(Suspect(i, "scribble", strange[i], -1) for i in _ranked(strange, scribbled)),
        *(Suspect(i, "duplicate", 1.0, first) for i, first in duplicates.items()),
    ]
    places = np.append(samples, -1)
    return [
        Suspect(int(places[each.sample]), each.problem, float(each.score), int(places[each.like]))
        for each in found
    ]


def _ranked(scores: FloatArray, chosen: np.ndarray) -> list[int]:
    order = np.argsort(-scores, kind="stable")
    return order[chosen[order]].tolist()


def _vectors(ink: Ink) -> FloatArray:
    """Looks and an unwarped path, so that all characters can be compared in one product."""
    shapes = Shapes.of(ink, np.arange(len(ink)))
    if shapes.paths is None:
        return shapes.looks
    halved = shapes.paths[:, ::2] + shapes.paths[:, 1::2]
    return np.hstack((shapes.looks, _PATH_WEIGHT / 2 * halved.reshape(len(ink), -1)))


def _neighbours(ink: Ink) -> tuple[FloatArray, FloatArray, IntArray]:
    """The distance to each sample's own character and to the nearest other, and a sample of that.

    The distance to a character is the mean over its three nearest samples, which one more
    mislabelled sample cannot sway. It is infinite if the character has too few.
    """
    vectors = _vectors(ink)
    squares = (vectors**2).sum(axis=1)
    each = max(_REFERENCES // len(ink.characters), 40)
    own, other = np.full((2, len(ink)), np.inf)
    like = np.full(len(ink), -1)
    for label, group in ink.characters.items():
        references = thinned(group, each)
        if len(references) < 4:
            continue
        right = -2 * vectors[references].T
        for start in range(0, len(ink), _CHUNK):
            rows = np.arange(start, min(start + _CHUNK, len(ink)))
            squared = vectors[start : start + _CHUNK] @ right + squares[references]
            among = np.flatnonzero((references >= start) & (references <= rows[-1]))
            squared[references[among] - start, among] = np.inf
            nearest, distance = references[squared.argmin(axis=1)], np.zeros(len(rows))
            for _ in range(3):
                place = rows - start, squared.argmin(axis=1)
                distance += np.sqrt((squared[place] + squares[rows]).clip(0)) / 3
                squared[place] = np.inf
            inside = ink.fields["label"][rows] == label
            own[rows[inside]] = distance[inside]
            closer = ~inside & (distance < other[rows]) & bool(label)
            other[rows[closer]], like[rows[closer]] = distance[closer], nearest[closer]
    return own, other, like


def _strangeness(ink: Ink, distances: FloatArray) -> FloatArray:
    """How far each sample is from everything, against what is usual for its character."""
    scores = np.zeros(len(ink))
    for group in ink.characters.values():
        values = distances[group]
        if len(group) >= 10 and np.isfinite(values).all():
            middle = np.median(values)
            scores[group] = (values - middle) / max(1.48 * np.median(abs(values - middle)), 0.05)
    return scores


def _duplicates(ink: Ink) -> dict[int, int]:
    """Each sample that repeats an earlier one point for point, wherever it lies, and that one."""
    firsts: dict[bytes, int] = {}
    if ink.images is not None:
        keys = dict(enumerate(ink.images))
    else:
        starts, sizes = ink.point_offsets[:-1], np.diff(ink.point_offsets)
        moved = np.round(ink.xy - np.repeat(ink.xy[starts], sizes, axis=0), 6) + 0.0
        long = np.flatnonzero(sizes >= _FEWEST_POINTS).tolist()
        keys = {i: moved[starts[i] : starts[i] + sizes[i]].tobytes() for i in long}
    return {i: first for i, key in keys.items() if (first := firsts.setdefault(key, i)) != i}
