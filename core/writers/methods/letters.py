"""`letters`: pen ink compared character by character, by DTW and by style.

A match counts for as much as it is rare among the reference's samples of that character.
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from core.arrays import FloatArray, IntArray, members, thinned
from core.ink.collection import Ink
from core.progress import Progress, silent
from core.scans.writing import SLICES
from core.styles.atlas import Atlas
from core.styles.results import euclidean
from core.styles.settings import AtlasSettings
from core.styles.shapes import Shapes
from core.writers.methods.base import Descriptions, Method, Tally, Weights

_COHORT, _FEWEST = 200, 5  # samples of a character
_A_DOCUMENT = 8  # samples of a character that are compared
_PACE_POINTS, _PACE_WEIGHT = 16, 0.04
_NEAR = 0.09  # the share of the cohort that shows what a close match is
_USUAL_CLOSENESS = 0.8  # where there is no cohort
_SHARPNESS, _FLOOR, _OFFSET = 5.0, -1.5, 1.0  # One odd sample cannot outweigh the rest.
_FAITHFUL, _STYLE_WEIGHT = 0.7, 0.1  # how often a writer keeps to their style, and its say


@dataclass(frozen=True, eq=False)
class Samples:
    """Of one character."""

    shapes: Shapes
    pace: FloatArray  # (samples, 32): where the pen is at even steps in time
    closeness: FloatArray  # (samples,): to its nearest in the cohort, NaN without one
    styles: IntArray  # (samples,)
    shares: FloatArray  # (samples,): of its style in the cohort

    @classmethod
    def of(cls, ink: Ink, samples: IntArray) -> "Samples":
        unknown = np.full(len(samples), np.nan)
        return cls(
            Shapes.of(ink, samples),
            _pace(ink, samples),
            unknown,
            np.zeros(len(samples), int),
            unknown,
        )

    @classmethod
    def join(cls, parts: Sequence["Samples"]) -> "Samples":
        paths = [part.shapes.paths for part in parts if part.shapes.paths is not None]
        looks = np.concatenate([part.shapes.looks for part in parts])
        shapes = Shapes(looks, np.concatenate(paths) if len(paths) == len(parts) else None)
        rest = (
            np.concatenate([getattr(p, name) for p in parts])
            for name in ("pace", "closeness", "styles", "shares")
        )
        return cls(shapes, *rest)

    def __getitem__(self, rows: IntArray) -> "Samples":
        return Samples(
            self.shapes[rows],
            self.pace[rows],
            self.closeness[rows],
            self.styles[rows],
            self.shares[rows],
        )

    def closeness_to(self, others: "Samples") -> FloatArray:
        """Minus the logarithm of a distance. Letter crops are compared by their looks alone."""
        if self.shapes.paths is None or others.shapes.paths is None:
            distances = Shapes(self.shapes.looks, None).distances(others.shapes)
            distances /= 2
        else:
            distances = self.shapes.distances(others.shapes)
            distances += _PACE_WEIGHT * euclidean(self.pace, others.pace)
        return -np.log(distances + 0.07)

    def evidence(self, others: "Samples") -> FloatArray:
        """(these, others): about the log likelihood ratio for one writer that each pair gives."""
        ours, theirs = (
            np.nan_to_num(each.closeness, nan=_USUAL_CLOSENESS) for each in (self, others)
        )
        above = self.closeness_to(others) - np.add.outer(ours, theirs) / 2
        alike = np.equal.outer(self.styles, others.styles) / np.nan_to_num(others.shares, nan=1)
        by_style = np.log(_FAITHFUL * alike + 1 - _FAITHFUL)
        return np.logaddexp(_FLOOR, _SHARPNESS * above) + _OFFSET + _STYLE_WEIGHT * by_style


class Letters(Method):
    def tally(self, weights: Weights, content: Ink) -> Tally:
        """The samples are dealt out over the slices, a repetition of the alphabet at a time."""
        kept = [thinned(samples, _A_DOCUMENT) for samples in content.characters.values()]
        samples = np.concatenate(kept)
        samples = samples[
            np.argsort(np.concatenate([np.arange(len(k)) for k in kept]), kind="stable")
        ]
        parts = (content.take(samples[start::SLICES]) for start in range(SLICES))
        return np.fromiter(parts, object, SLICES)

    def fit(
        self,
        prepared: Weights,
        tallies: Sequence[Tally],
        writers: IntArray,
        random: Generator,
        progress: Progress,
    ) -> Weights:
        ink = Ink.join([part for tally in tallies for part in tally])
        atlas = Atlas(ink, AtlasSettings(), None, silent)
        labels = [label for label, samples in ink.characters.items() if len(samples) >= _FEWEST]
        weights: Weights = {"labels": np.frombuffer(json.dumps(labels).encode(), np.uint8)}
        for number, label in enumerate(labels):
            samples = random.permutation(ink.characters[label])[:_COHORT]
            cohort = Samples.of(ink, samples)
            arrays = vars(cohort.shapes) | {
                "pace": cohort.pace,
                "styles": atlas.cluster(samples).styles,
            }
            weights |= {f"{number}.{name}": a for name, a in arrays.items() if a is not None}
        return weights

    def describe(self, weights: Weights, tallies: Sequence[Tally]) -> Descriptions:
        """Each document as its `Samples`, by label."""
        inks = [Ink.join(list(tally)) for tally in tallies]
        ink, owners = Ink.join(inks), np.repeat(np.arange(len(inks)), [len(each) for each in inks])
        numbers = {label: n for n, label in enumerate(json.loads(weights["labels"].tobytes()))}
        described: list[dict[str, Samples]] = [{} for _ in inks]
        for label, samples in ink.characters.items():
            found = Samples.of(ink, samples)
            if label in numbers:
                found = _among(found, weights, numbers[label])
            for owner, rows in enumerate(members(owners[samples])):
                if len(rows):
                    described[owner][label] = found[rows]
        return np.fromiter(described, object, len(described))

    def compare(self, weights: Weights, these: Descriptions, those: Descriptions) -> FloatArray:
        """Each character's evidence, added up and divided by the root of their number."""
        total, shared = np.zeros((2, len(these), len(those)))
        for _, cells, evidence in by_character(these, those):
            total[cells] += evidence
            shared[cells] += 1
        return total / np.sqrt(shared.clip(1))

    def comparable(self, these: Descriptions, those: Descriptions) -> FloatArray:
        counts = np.zeros((len(these), len(those)))
        for label in {label for document in these for label in document}:
            ours, theirs = (
                [np.isfinite(d[label].closeness).sum() if label in d else 0 for d in side]
                for side in (these, those)
            )
            counts += np.minimum.outer(ours, theirs)
        return counts


def by_character(
    these: Descriptions, those: Descriptions
) -> Iterator[tuple[str, tuple[IntArray, ...], FloatArray]]:
    """Each shared label, the pairs of documents that have it, and their evidence."""
    for label in sorted({x for d in these for x in d} & {x for d in those for x in d}):
        rows, columns = (np.flatnonzero([label in d for d in side]) for side in (these, those))
        sides = [d[label] for d in these[rows]], [d[label] for d in those[columns]]
        odds = np.exp(Samples.join(sides[0]).evidence(Samples.join(sides[1])))
        for axis, side in enumerate(sides):
            sizes = np.array([len(samples.pace) for samples in side])
            odds = np.add.reduceat(odds, np.cumsum(sizes) - sizes, axis) / np.expand_dims(
                sizes, 1 - axis
            )
        yield label, np.ix_(rows, columns), np.log(odds)


def _among(samples: Samples, weights: Weights, number: int) -> Samples:
    """With what the cohort says of them. A sample in the cohort is not its own neighbour."""
    looks, pace, styles = (weights[f"{number}.{name}"] for name in ("looks", "pace", "styles"))
    cohort = replace(samples, shapes=Shapes(looks, weights.get(f"{number}.paths")), pace=pace)
    closeness = samples.closeness_to(cohort)
    own = styles[closeness.argmax(axis=1)]
    closeness[closeness > -np.log(0.075)] = closeness.min()
    nearest = np.sort(closeness, axis=1)[:, -max(round(_NEAR * len(styles)), 2) :]
    shares = np.bincount(styles)[own] / len(styles)
    return Samples(samples.shapes, samples.pace, nearest.mean(axis=1), own, shares)


def _pace(ink: Ink, samples: IntArray) -> FloatArray:
    """Tablets sample at a steady rate, so even steps in the points are even steps in time."""
    if ink.images is not None:
        return np.zeros((len(samples), 2 * _PACE_POINTS))
    first, last = ink.point_offsets[samples], ink.point_offsets[samples + 1] - 1
    places = ink.xy[np.rint(np.linspace(first, last, _PACE_POINTS, axis=1)).astype(np.int64)]
    places -= places.mean(axis=1, keepdims=True)
    return (places / places.std(axis=(1, 2), keepdims=True).clip(1e-300)).reshape(len(samples), -1)
