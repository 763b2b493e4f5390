"""Train a method on a reference collection, and calibrate it by cross-validation over writers."""

from collections.abc import Sequence
from dataclasses import fields
from typing import Any

import numpy as np
from numpy.random import Generator

from core import limits
from core.arrays import BoolArray, FloatArray, IntArray, picked
from core.errors import InkatlasError
from core.parallel import map_tasks, map_threads
from core.progress import Progress, silent
from core.scans.writing import SLICES
from core.writers import strangeness, textures
from core.writers.copies import originals
from core.writers.documents import Content, Document, read_all, writer_codes
from core.writers.methods import FOR_INK, method_called
from core.writers.methods.base import Method, Tally, Weights
from core.writers.ratios import Trials
from core.writers.verifier import UNTRAINED, VERSION, Verifier, amounts

FEWEST_REPEATING = 6  # writers with two documents or more, for a likelihood ratio

# How many slices of each document make a trial, so that short texts are calibrated too.
_LENGTHS = ((8, 8), (4, 8), (4, 4), (2, 8), (2, 2), (1, 8), (1, 1))
_MOST_DIFFERENT = 8_000  # trials by two writers, of one length in one fold


def train(
    name: str,
    reference: Sequence[Document],
    seed: int = 0,
    progress: Progress = silent,
    calibrate: bool = True,
) -> Verifier:
    random, method = np.random.default_rng(seed), method_called(name)
    chosen = _within_limit(reference, random)
    documents, contents, rejected = read_all(chosen, lambda c: c, progress, "Reading the reference")
    if not documents:
        cause = f": {rejected[0]}" if rejected else "."
        raise InkatlasError(f"None of the reference's documents could be read{cause}")
    prints = np.array([content.fingerprint for content in contents])
    kept = originals(prints)
    documents, contents = picked(documents, kept), picked(contents, kept)
    writers, writings = writer_codes(documents), [content.writing for content in contents]
    if method.needs_writers and len({document.writer for document in documents} - {""}) < 4:
        raise InkatlasError(f"`{name}` learns from a reference that names at least 4 writers.")

    prepared, tallies = method.measure(writings, random, progress)
    weights = method.fit(prepared, tallies, writers, random, progress)
    trials, shapes = None, {}
    if calibrate and repeating(writers) >= FEWEST_REPEATING:
        named = np.array([bool(document.writer) for document in documents])
        trials = _trials(method, prepared, tallies, contents, writers, named, random, progress)
        if name != FOR_INK:
            books = {key: each for key, each in prepared.items() if key in weights}
            if not method.tallies_textures:
                books, tallies = _textures(writings, random, progress)
            shapes = books | strangeness.fit(tallies, writers)
    return Verifier(name, weights, shapes, prints, trials, rejected)


def untrained(for_ink: bool) -> Verifier:
    """What there is without a reference: a similarity that needs no training, and no ratio."""
    weights: Weights = {"labels": np.frombuffer(b"[]", np.uint8)} if for_ink else {}
    name = FOR_INK if for_ink else "hinge"
    return Verifier(name, weights, {}, np.empty((0, 0)), None, key=f"{UNTRAINED} {name} {VERSION}")


def repeating(writers: IntArray) -> int:
    """How many have two documents or more."""
    return int(np.count_nonzero(np.bincount(writers) > 1))


def folds_of(writers: IntArray, count: int, random: Generator) -> IntArray:
    """Each document's fold. Writers with several documents are dealt out evenly."""
    sizes = np.bincount(writers)
    return np.argsort(np.lexsort((random.random(len(sizes)), sizes < 2)))[writers] % count


def _within_limit(documents: Sequence[Document], random: Generator) -> list[Document]:
    """Whole writers, those with several documents first, in an order that is not the files'."""
    ordered = sorted(documents, key=lambda document: (document.key, document.writer))
    writers = writer_codes(ordered)
    sizes = np.bincount(writers)
    order = np.lexsort((random.random(len(sizes))[writers], sizes[writers] < 2))
    return [ordered[i] for i in np.sort(order[: limits.REFERENCE_DOCUMENTS])]


def _textures(
    writings: Sequence[Any], random: Generator, progress: Progress
) -> tuple[Weights, list[Tally]]:
    books = textures.codebooks(writings, random, progress)
    return books, map_tasks(
        lambda w: textures.texture(books, w), writings, progress, "Measuring shapes"
    )


def _trials(
    method: Method,
    prepared: Weights,
    tallies: Sequence[Tally],
    contents: Sequence[Content],
    writers: IntArray,
    named: BoolArray,
    random: Generator,
    progress: Progress,
) -> Trials | None:
    count = min(method.folds, repeating(writers) // 3)
    folds, letters = folds_of(writers, count, random), np.array([c.letters for c in contents])

    def of_fold(job: tuple[int, Generator]) -> list[Trials]:
        fold, own = job
        rest, held = np.flatnonzero(folds != fold), np.flatnonzero((folds == fold) & named)
        told = progress if method.needs_writers else silent
        weights = method.fit(prepared, picked(tallies, rest), writers[rest], own, told)
        return _pairs(method, weights, picked(tallies, held), letters[held], writers[held], own)

    jobs = list(enumerate(random.spawn(count)))
    done = (
        map(of_fold, jobs)
        if method.needs_writers
        else map_threads(of_fold, jobs, progress, "Calibrating")
    )
    parts = [part for fold in done for part in fold]
    trials = Trials(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(Trials)))
    kinds = trials.same[trials.whole]
    return trials if min(kinds.sum(), (~kinds).sum()) >= FEWEST_REPEATING else None


def _pairs(
    method: Method,
    weights: Weights,
    tallies: Sequence[Tally],
    letters: FloatArray,
    writers: IntArray,
    random: Generator,
) -> list[Trials]:
    described = {}
    for length in {length for pair in _LENGTHS for length in pair}:
        starts = random.integers(SLICES - length + 1, size=len(tallies))
        cut = [tally[start : start + length] for tally, start in zip(tallies, starts, strict=True)]
        described[length] = method.describe(weights, cut)
    parts = []
    for ours, theirs in _LENGTHS:
        these, those = described[ours], described[theirs]
        held = amounts(method, these, those, letters * ours / SLICES, letters * theirs / SLICES)
        distinct = (
            ~np.tri(len(held), dtype=bool) if ours == theirs else ~np.eye(len(held), dtype=bool)
        )
        a, b = np.nonzero(distinct & (held > 0))
        kept = (writers[a] == writers[b]) | (random.permutation(len(a)) < _MOST_DIFFERENT)
        a, b = a[kept], b[kept]
        scores, whole = method.compare(weights, these, those)[a, b], np.full(len(a), ours == SLICES)
        parts.append(Trials(scores, held[a, b], np.column_stack((writers[a], writers[b])), whole))
    return parts
