"""Samples that deserve a second look: likely mislabels, scribbles and duplicates."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from core.arrays import BoolArray, FloatArray, IntArray, thinned
from core.ink.collection import Ink
from core.parallel import map_threads
from core.progress import Progress, silent
from core.styles.chunks import chunks
from core.styles.shapes import Shapes

_REFERENCES = 12_000
_FOR_AXES = 20_000  # samples
_PATH_WEIGHT = 0.1
_AXES = 62  # principal ones, of 336
_WRONG = 0.07  # the log of how much nearer another character has to be
_SCRIBBLE, _SPECK = 4.0, 99.0  # robust standard deviations
_FEWEST_POINTS = 8  # Shorter samples, such as dots, are equal by chance.
_CHUNK = 1024


@dataclass(frozen=True)
class Suspect:
    sample: int
    problem: str  # "mislabel", "scribble" or "duplicate"
    score: float  # higher is surer, within one kind of problem
    like: int  # the sample that it repeats, or the most alike one of another label; else -1
    label: str  # that it had when it was audited


@threadpool_limits.wrap(1)  # BLAS threads wait on each other badly when a worker is busy too.
def audit(ink: Ink, samples: IntArray, progress: Progress = silent) -> list[Suspect]:
    """Mislabels, then scribbles, then duplicates, the surest of each first."""
    part = ink if np.array_equal(samples, np.arange(len(ink))) else ink.take(samples)
    if not len(part):
        return []
    vectors, duplicates, specks = _vectors(part, progress), _duplicates(part), _specks(part)
    everyone = np.arange(len(part))
    own, other, like = _neighbours(part, vectors, everyone, ~specks, progress)
    # One wrong sample must not vouch for another, so the suspects are judged again without them.
    again = np.flatnonzero((other < own) & np.isfinite(own))
    trusted = ~specks & ~np.isin(everyone, again)
    own[again], other[again], like[again] = _neighbours(part, vectors, again, trusted, silent)
    with np.errstate(invalid="ignore", divide="ignore"):
        wrong = np.nan_to_num(np.log((own + 0.05) / (other + 0.05)), posinf=0)
    strange = np.where(specks, _SPECK, _strangeness(part, np.minimum(own, other)))
    scribbled = specks | (strange > _SCRIBBLE) & (wrong < 2 * _WRONG)
    found = [
        *(
            (i, "mislabel", wrong[i], like[i])
            for i in _ranked(wrong, (wrong > _WRONG) & ~scribbled)
        ),
        *((i, "scribble", strange[i], -1) for i in _ranked(strange, scribbled)),
        *((i, "duplicate", 1.0, first) for i, first in duplicates.items()),
    ]
    places, labels = np.append(samples, -1), part.fields["label"]
    return [
        Suspect(int(places[i]), problem, float(score), int(places[alike]), labels[i])
        for i, problem, score, alike in found
    ]


def unfixed(suspects: Sequence[Suspect], ink: Ink, excluded: IntArray) -> list[Suspect]:
    """Those that the edits since the audit have not dealt with."""
    labels, gone = ink.fields["label"], set(excluded.tolist())
    return [
        each
        for each in suspects
        if each.sample not in gone
        and labels[each.sample] == each.label
        and not (each.problem == "mislabel" and labels[each.like] == each.label)
        and not (each.problem == "duplicate" and each.like in gone)
    ]


def _ranked(scores: FloatArray, chosen: BoolArray) -> list[int]:
    order = np.argsort(-scores, kind="stable")
    return order[chosen[order]].tolist()


def _vectors(ink: Ink, progress: Progress) -> FloatArray:
    """Looks and an unwarped path, so that all characters can be compared in one product."""

    def described(samples: IntArray) -> FloatArray:
        shapes = Shapes.of(ink, samples)
        if shapes.paths is None:
            return shapes.looks
        halved = shapes.paths[:, ::2] + shapes.paths[:, 1::2]
        return np.hstack((shapes.looks, _PATH_WEIGHT / 2 * halved.reshape(len(samples), -1)))

    some = thinned(np.arange(len(ink)), _FOR_AXES)
    centred = described(some)
    centred -= (mean := centred.mean(axis=0))
    axes = np.linalg.eigh(centred.T @ centred)[1][:, -_AXES:]
    vectors, rest = np.empty((len(ink), _AXES), np.float32), np.delete(np.arange(len(ink)), some)
    vectors[some] = centred @ axes

    def project(rows: slice) -> None:
        vectors[rest[rows]] = (described(rest[rows]) - mean) @ axes

    map_threads(project, chunks(len(rest)), progress, "Describing the samples")
    return vectors


def _specks(ink: Ink) -> BoolArray:
    """Samples of a few points, where their character usually has many."""
    specks = np.zeros(len(ink), bool)
    if ink.images is None:
        moves = np.append(False, (ink.xy[1:] != ink.xy[:-1]).any(axis=1))
        moves[ink.point_offsets[:-1]] = False
        sizes = np.add.reduceat(moves, ink.point_offsets[:-1])
        for group in ink.characters.values():
            specks[group] = (sizes[group] <= 2) & (np.median(sizes[group]) > _FEWEST_POINTS)
    return specks


def _neighbours(
    ink: Ink, vectors: FloatArray, samples: IntArray, trusted: BoolArray, progress: Progress
) -> tuple[FloatArray, FloatArray, IntArray]:
    """The distance to each sample's own character and to the nearest other, and a sample of that.

    The distance to a character is the mean over its three nearest trusted samples. It is infinite
    if the character has too few.
    """
    squares = np.einsum("ij,ij->i", vectors, vectors)
    each = max(_REFERENCES // len(ink.characters), 40)
    characters, numbers = [], np.empty(len(ink), np.int64)
    for number, (label, group) in enumerate(ink.characters.items()):
        references, numbers[group] = thinned(group[trusted[group]], each), number
        if len(references) >= 4:
            ones = np.ones_like(squares[references])
            right = np.vstack((-2 * vectors[references].T, ones, squares[references]))
            characters.append((number, bool(label), references, right))
    own, other = np.full((2, len(samples)), np.inf)
    like = np.full(len(samples), -1)

    def judge(start: int) -> None:
        rows = np.arange(start, min(start + _CHUNK, len(samples)))
        some = samples[rows]
        queries = np.column_stack((vectors[some], squares[some], np.ones_like(squares[some])))
        for number, labelled, references, right in characters:
            squared, inside = queries @ right, numbers[some] == number
            if inside.any():
                squared[np.intersect1d(some, references, return_indices=True)[1:]] = np.inf
            nearest, distance = _three_nearest(squared)
            own[rows[inside]] = distance[inside]
            closer = ~inside & (distance < other[rows]) & labelled
            other[rows[closer]], like[rows[closer]] = distance[closer], references[nearest[closer]]

    map_threads(judge, range(0, len(samples), _CHUNK), progress, "Comparing the samples")
    return own, other, like


def _three_nearest(squared: FloatArray) -> tuple[IntArray, FloatArray]:
    """Each row's nearest column, and its mean distance to the nearest three."""
    rows, columns, distance = np.arange(len(squared)), [], np.zeros(len(squared))
    for _ in range(3):
        columns.append(squared.argmin(axis=1))
        distance += np.sqrt(squared[rows, columns[-1]].clip(0)) / 3
        squared[rows, columns[-1]] = np.inf
    return columns[0], distance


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
    keys = _shapes(ink) if ink.images is None else enumerate(ink.images)
    return {i: first for i, key in keys if (first := firsts.setdefault(key, i)) != i}


def _shapes(ink: Ink) -> Iterator[tuple[int, bytes]]:
    """A hash of each sample that is long enough."""
    for rows in chunks(len(ink)):
        offsets = ink.point_offsets[rows.start : rows.stop + 1]
        xy, sizes = ink.xy[offsets[0] : offsets[-1]], np.diff(offsets)
        starts = offsets[:-1] - offsets[0]
        moved = np.round(xy - np.repeat(xy[starts], sizes, axis=0), 6) + 0.0
        for i in np.flatnonzero(sizes >= _FEWEST_POINTS).tolist():
            points = moved[starts[i] : starts[i] + sizes[i]]
            yield rows.start + i, hashlib.sha256(points.data).digest()
