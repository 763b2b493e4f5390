"""Samples that deserve a second look: likely mislabels, scribbles and duplicates."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from threadpoolctl import threadpool_limits

from core.arrays import BoolArray, FloatArray, IntArray, thinned
from core.ink.collection import Ink
from core.styles.shapes import Shapes

_REFERENCES = 12_000
_PATH_WEIGHT = 0.1
_AXES = 62  # principal ones, of 336
_WRONG = 0.07  # the log of how much nearer another character has to be
_SCRIBBLE, _SPECK = 4.0, 99.0  # robust standard deviations
_FEWEST_POINTS = 8  # Shorter samples, such as dots, are equal by chance.
_CHUNK = 512


@dataclass(frozen=True)
class Suspect:
    sample: int
    problem: Literal["mislabel", "scribble", "duplicate"]
    score: float  # higher is surer, within one kind of problem
    like: int  # the sample that it repeats, or the most alike one of another label; else -1


@threadpool_limits.wrap(1)  # BLAS threads wait on each other badly when a worker is busy too.
def audit(ink: Ink, samples: IntArray) -> list[Suspect]:
    """Mislabels, then scribbles, then duplicates, the surest of each first."""
    part = ink.take(samples)
    if not len(part):
        return []
    duplicates, vectors, specks = _duplicates(part), _vectors(part), _specks(part)
    everyone = np.arange(len(part))
    own, other, like = _neighbours(part, vectors, everyone, trusted=~specks)
    # One wrong sample must not vouch for another, so the suspects are judged again without them.
    again = np.flatnonzero((other < own) & np.isfinite(own))
    trusted = ~specks & ~np.isin(everyone, again)
    own[again], other[again], like[again] = _neighbours(part, vectors, again, trusted)
    with np.errstate(invalid="ignore", divide="ignore"):
        wrong = np.nan_to_num(np.log((own + 0.05) / (other + 0.05)), posinf=0)
    strange = np.where(specks, _SPECK, _strangeness(part, np.minimum(own, other)))
    scribbled = specks | (strange > _SCRIBBLE) & (wrong < 2 * _WRONG)
    found = [
        *(
            Suspect(i, "mislabel", wrong[i], like[i])
            for i in _ranked(wrong, (wrong > _WRONG) & ~scribbled)
        ),
        *(Suspect(i, "scribble", strange[i], -1) for i in _ranked(strange, scribbled)),
        *(Suspect(i, "duplicate", 1.0, first) for i, first in duplicates.items()),
    ]
    places = np.append(samples, -1)
    return [
        Suspect(int(places[each.sample]), each.problem, float(each.score), int(places[each.like]))
        for each in found
    ]


def _ranked(scores: FloatArray, chosen: BoolArray) -> list[int]:
    order = np.argsort(-scores, kind="stable")
    return order[chosen[order]].tolist()


def _vectors(ink: Ink) -> FloatArray:
    """Looks and an unwarped path, so that all characters can be compared in one product."""
    shapes = Shapes.of(ink, np.arange(len(ink)))
    vectors = shapes.looks
    if shapes.paths is not None:
        halved = shapes.paths[:, ::2] + shapes.paths[:, 1::2]
        vectors = np.hstack((vectors, _PATH_WEIGHT / 2 * halved.reshape(len(ink), -1)))
    vectors = vectors - vectors.mean(axis=0)
    return vectors @ np.linalg.eigh(vectors.T @ vectors)[1][:, -_AXES:]


def _specks(ink: Ink) -> BoolArray:
    """Samples of a few points, where their character usually has many."""
    specks = np.zeros(len(ink), bool)
    if ink.images is None:
        moves = np.append(False, np.diff(ink.xy, axis=0).any(axis=1))
        moves[ink.point_offsets[:-1]] = False
        sizes = np.add.reduceat(moves, ink.point_offsets[:-1])
        for group in ink.characters.values():
            specks[group] = (sizes[group] <= 2) & (np.median(sizes[group]) > _FEWEST_POINTS)
    return specks


def _neighbours(
    ink: Ink, vectors: FloatArray, samples: IntArray, trusted: BoolArray
) -> tuple[FloatArray, FloatArray, IntArray]:
    """The distance to each sample's own character and to the nearest other, and a sample of that.

    The distance to a character is the mean over its three nearest trusted samples. It is infinite
    if the character has too few.
    """
    squares = (vectors**2).sum(axis=1)
    queries = np.column_stack((vectors[samples], squares[samples], np.ones_like(squares[samples])))
    each = max(_REFERENCES // len(ink.characters), 40)
    own, other = np.full((2, len(samples)), np.inf)
    like = np.full(len(samples), -1)
    for label, group in ink.characters.items():
        references = thinned(group[trusted[group]], each)
        if len(references) < 4:
            continue
        right = np.vstack(
            (-2 * vectors[references].T, np.ones_like(squares[references]), squares[references])
        )
        inside = np.isin(samples, group)
        for start in range(0, len(samples), _CHUNK):
            rows = np.arange(start, min(start + _CHUNK, len(samples)))
            squared = queries[start : start + _CHUNK] @ right
            squared[np.intersect1d(samples[rows], references, return_indices=True)[1:]] = np.inf
            nearest, distance = references[squared.argmin(axis=1)], np.zeros(len(rows))
            for _ in range(3):
                place = rows - start, squared.argmin(axis=1)
                distance += np.sqrt(squared[place].clip(0)) / 3
                squared[place] = np.inf
            own[rows[inside[rows]]] = distance[inside[rows]]
            closer = ~inside[rows] & (distance < other[rows]) & bool(label)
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
