"""`fused`: two whitened textures, each compared by its cosine and set against other writers'.

Whitening plays down every direction in which the reference's pages differ, and those in which
two halves of one page, or one page with two pens, do. What is left is what is rare, and so says
most about a writer.
"""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from core.arrays import FloatArray, IntArray, offsets_of, picked
from core.errors import BadFileError
from core.parallel import map_tasks
from core.progress import Progress
from core.scans.writing import SLICES, Writing
from core.vectors import unit
from core.writers import textures
from core.writers.methods.base import Descriptions, Method, Tally, Weights, totals

_PARTS = {"hinges": textures.HINGES, "shapes": textures.SHAPES}
_RIDGE = 0.5  # times the median variance
_MOST_PAGES = 600
_VARIED, _PENS = 80, 2  # pages that are also seen as if written with so many other pens
_NEAREST, _FEWEST_IN_COHORT = 50, 16
_ITSELF = 0.98


class Fused(Method):
    tallies_textures = True

    def prepare(
        self, contents: Sequence[Writing], random: Generator, progress: Progress
    ) -> Weights:
        return textures.codebooks(contents, random, progress)

    def measure(
        self, contents: Sequence[Writing], random: Generator, progress: Progress
    ) -> tuple[Weights, list[Tally]]:
        books, tallies = super().measure(contents, random, progress)

        def with_other_pens(job: tuple[Writing, Generator]) -> list[Tally]:
            writing, own = job
            try:
                forms = [writing.varied(own) for _ in range(_PENS)]
            except BadFileError:  # A finer pen left nothing.
                return []
            return [self.tally(books, form) for form in forms]

        chosen = random.permutation(len(contents))[:_VARIED]
        jobs = list(zip(picked(contents, chosen), random.spawn(len(chosen)), strict=True))
        found = map_tasks(with_other_pens, jobs, progress, "Trying other pens")
        pens = [
            totals([own, *(others or [own] * _PENS)])
            for own, others in zip(picked(tallies, chosen), found, strict=True)
        ]
        return books | {"pens": np.array(pens)}, tallies

    def tally(self, weights: Weights, content: Writing) -> Tally:
        return textures.texture(weights, content)

    def fit(
        self,
        prepared: Weights,
        tallies: Sequence[Tally],
        writers: IntArray,
        random: Generator,
        progress: Progress,
    ) -> Weights:
        chosen = [tallies[i] for i in np.sort(random.permutation(len(tallies))[:_MOST_PAGES])]
        top = totals([tally[: SLICES // 2] for tally in chosen])
        bottom = totals([tally[SLICES // 2 :] for tally in chosen])
        weights = {name: each for name, each in prepared.items() if name != "pens"}
        for part, blocks in _PARTS.items():
            pages, pens = (
                textures.rooted(top + bottom, blocks),
                textures.rooted(prepared["pens"], blocks),
            )
            halves = (textures.rooted(top, blocks) - textures.rooted(bottom, blocks)) / 2
            centre = pages.mean(axis=0)
            axes = _damping(np.vstack((pages - centre, halves, *(pens[:, 1:] - pens[:, :1]))))
            learnt = {"centre": centre, "axes": axes, "cohort": _whitened(pages - centre, axes)}
            weights |= {f"{part}.{name}": each for name, each in learnt.items()}
        return weights

    def describe(self, weights: Weights, tallies: Sequence[Tally]) -> Descriptions:
        """For each part a unit vector, then the mean and spread of its nearest in the cohort."""
        sums, columns = totals(tallies), []
        for part, blocks in _PARTS.items():
            centre, axes, cohort = (weights[f"{part}.{n}"] for n in ("centre", "axes", "cohort"))
            vectors = _whitened(textures.rooted(sums, blocks) - centre, axes)
            columns += [vectors, _nearest(vectors @ cohort.T)]
        return np.hstack(columns, dtype=np.float32)

    def compare(self, weights: Weights, these: Descriptions, those: Descriptions) -> FloatArray:
        """How many spreads the cosine stands above each document's nearest, on average."""
        cuts = offsets_of([len(weights[f"{part}.centre"]) + 2 for part in _PARTS])[1:-1]
        scores = np.zeros((len(these), len(those)), np.float32)
        for ours, theirs in zip(np.hsplit(these, cuts), np.hsplit(those, cuts), strict=True):
            cosines = ours[:, :-2] @ theirs[:, :-2].T
            scores += (cosines - ours[:, -2, None]) / ours[:, -1, None]
            scores += (cosines - theirs[:, -2]) / theirs[:, -1]
        return scores / (2 * len(_PARTS))


def _damping(rows: FloatArray) -> FloatArray:
    """The main directions of these rows, scaled so that `_whitened` shrinks each by its spread."""
    variances, mixes = np.linalg.eigh(rows @ rows.T)
    variances = variances.clip(1e-6 * (variances[-1] + 1e-3))
    ridge = _RIDGE * np.median(variances)
    return (mixes * np.sqrt((1 - np.sqrt(ridge / (ridge + variances))) / variances)).T @ rows


def _whitened(centred: FloatArray, axes: FloatArray) -> FloatArray:
    return unit(centred - centred @ axes.T @ axes)


def _nearest(cosines: FloatArray) -> FloatArray:
    if cosines.shape[1] < _FEWEST_IN_COHORT:
        return np.tile((0, 0.05), (len(cosines), 1))
    others = np.where(cosines > _ITSELF, -1, cosines)
    nearest = np.sort(others, axis=1)[:, -min(_NEAREST, cosines.shape[1] // 2) :]
    return np.column_stack((nearest.mean(axis=1), nearest.std(axis=1).clip(1e-3)))
