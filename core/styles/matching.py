"""Build a catalogue from styles, and sort new ink into it without training."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from core.arrays import FloatArray, IntArray, members, offsets_of, thinned
from core.errors import InkatlasError
from core.ink.collection import Ink
from core.progress import Progress
from core.styles.atlas import Atlas
from core.styles.catalogue import Catalogue, Entry, entries_for
from core.styles.chunks import chunks
from core.styles.growth import settled
from core.styles.paths import steadied
from core.styles.results import (
    CANDIDATE,
    MISFITS,
    SAVED,
    Character,
    Clustering,
    MergeTree,
    by_first,
    by_size,
    euclidean,
)
from core.styles.scaling import CODE_SIZE, Scaling
from core.styles.settings import AtlasSettings, CatalogueSettings
from core.styles.shapes import Shapes

_EXAMPLES = 24
_STUDIED = 200  # samples of a style
_GRID = 1_000
_SLACK = 1.3
_FEWEST_PLACES, _MOST_PLACES = 48, 96  # shapes by which samples are placed in the codes
_WITNESSES = 3  # members by which a stored style is recognised
_NEW_FORM = 5  # samples
_AT_ONCE = 128  # misfits that are compared with all the others


def build_catalogue(name: str, ink: Ink, characters: Iterable[Character], by: str) -> Catalogue:
    by = by if ink.images is None else "looks"
    entries = []
    for character in characters:
        chosen, gaps = [], []
        for group in members(character.clustering.styles):
            studied = character.samples[thinned(group, _STUDIED)]
            distances = Shapes.of(ink, studied, by == "writing").distances()
            picks = _covering(distances)
            np.fill_diagonal(distances, np.inf)
            chosen.append(studied[picks])
            gaps.append(distances[:, picks].min(axis=1) if len(picks) > 1 else np.empty(0))
        pooled = np.concatenate(gaps)
        usual = np.quantile(pooled, 0.9) if len(pooled) else 0.0
        for style, (examples, own) in enumerate(zip(chosen, gaps, strict=True)):
            # A small style's reach is not well known, so it leans on the character's.
            reach = (
                (np.quantile(own, 0.9) * len(own) + 10 * usual) / (len(own) + 10)
                if len(own)
                else usual
            )
            radius = round(float(_SLACK * max(reach, 0.25)), 4)
            title, note = character.names.get(style, ""), character.notes.get(style, "")
            unnamed = not title or title.startswith(CANDIDATE)
            words = (
                f"{SAVED} {style + 1}" if unnamed else title,
                "" if note == MISFITS else note,
            )
            entries.append(Entry(character.label, *words, radius, anonymous_shapes(ink, examples)))
    if not entries:
        raise InkatlasError("There are no styles to put in a catalogue.")
    return Catalogue(name, by, entries)


def _covering(distances: FloatArray) -> IntArray:
    """Examples picked one by one, each the sample that brings the rest closest to an example."""
    nearest = np.full(len(distances), np.inf)
    picks: list[int] = []
    while len(picks) < _EXAMPLES and nearest.any():
        picks.append(int(np.minimum(distances, nearest).sum(axis=1).argmin()))
        nearest = np.minimum(nearest, distances[picks[-1]])
    return np.array(picks)


def anonymous_shapes(ink: Ink, samples: IntArray) -> Ink:
    """Shapes alone, on a grid of their own."""
    if ink.images is not None:
        return Ink.from_images(list(ink.images[samples]))
    part = steadied(ink, samples)
    firsts, sizes = part.point_offsets[:-1], np.diff(part.point_offsets)
    low, high = np.minimum.reduceat(part.xy, firsts), np.maximum.reduceat(part.xy, firsts)
    scale = _GRID / (high - low).max(axis=1, keepdims=True).clip(1e-300)
    xy = np.rint((part.xy - np.repeat(low, sizes, axis=0)) * np.repeat(scale, sizes, axis=0))
    return Ink(
        xy, part.stroke_offsets, part.sample_offsets, Ink.from_strokes([[]] * len(part)).fields
    )


def _regrouped(misfits: IntArray, codes: FloatArray) -> int:
    """How many of them `atlas` has to see: the settled ones, unless the rest show a new form.

    One does if its nearest misfits are all among the rest too.
    """
    count = int(np.searchsorted(misfits, settled(len(codes))))
    if count <= _NEW_FORM:
        return len(misfits)
    for rows in chunks(len(misfits) - count, _AT_ONCE):
        distances = euclidean(codes[misfits[count:][rows]], codes[misfits])
        nearer = distances[:, count:] < distances[:, :count].min(axis=1, keepdims=True)
        if nearer.sum(axis=1).max() >= _NEW_FORM:
            return len(misfits)
    return count


class Matching:
    """Each sample takes the nearest style that it fits. `atlas` groups those that fit none."""

    model = None

    def __init__(
        self, ink: Ink, settings: CatalogueSettings, catalogue: Catalogue, progress: Progress
    ) -> None:
        self.ink, self.seed, self.entries = ink, settings.seed, catalogue.entries
        if ink.images is not None and catalogue.by == "writing":
            raise InkatlasError(
                "This catalogue compares pen paths, which images lack. Use one made by looks."
            )
        self.written = catalogue.by == "writing"
        self.atlas = Atlas(ink, AtlasSettings(seed=self.seed, by=catalogue.by), None, progress)

    def cluster(self, samples: IntArray, earlier: Clustering | None = None) -> Clustering:
        """`earlier` is its own result for the first of the samples, which saves matching them."""
        label = self.ink.fields["label"][samples[0]]
        entries = entries_for(self.entries, label)
        if entries:
            groups, codes = self._matched(entries, samples, earlier)
            if len(misfits := np.flatnonzero(groups < 0)):
                groups[misfits] = len(entries) + self._candidates(samples, misfits, codes, earlier)
        else:
            found = self.atlas.cluster(samples)
            groups, codes = found.styles, found.codes
        clusters = by_size(groups)
        centres = np.array([codes[group].mean(axis=0) for group in members(clusters)])
        tree = MergeTree.complete(np.linalg.norm(centres[:, None] - centres, axis=2))
        clustering = Clustering(codes, clusters, tree, 0.0, 0)
        names, notes = {}, {}
        for group, first in zip(*np.unique(groups, return_index=True), strict=True):
            style = int(clustering.styles[first])
            if group >= len(entries):
                names[style] = f"{CANDIDATE} {group - len(entries) + 1}"
                notes[style] = MISFITS
            else:
                entry = entries[group]
                names[style] = (
                    entry.name if entry.label == label else f"{entry.label}: {entry.name}"
                )
                notes[style] = entry.note
        return replace(clustering, words=(names, notes))

    def _candidates(
        self, samples: IntArray, misfits: IntArray, codes: FloatArray, earlier: Clustering | None
    ) -> IntArray:
        """A group for each misfit. `atlas` groups the first, and the rest join their nearest."""
        first, rest = np.split(misfits, [_regrouped(misfits, codes)])
        done = len(earlier.clusters) if earlier and len(earlier.clusters) >= _FEWEST_PLACES else 0
        if earlier and _regrouped(misfits[misfits < done], codes[:done]) == len(first):
            groups = earlier.clusters[first]
        else:
            groups = self.atlas.cluster(samples[first]).styles
        joined = [
            groups[euclidean(codes[rest[rows]], codes[first]).argmin(1)]
            for rows in chunks(len(rest), _AT_ONCE)
        ]
        return by_size(by_first(np.concatenate([groups, *joined])))

    def _matched(
        self, entries: list[Entry], samples: IntArray, earlier: Clustering | None
    ) -> tuple[IntArray, FloatArray]:
        """Each sample's entry or -1, and its code. Neither depends on the samples after it."""
        examples = Ink.join([entry.examples for entry in entries])
        starts = offsets_of([len(entry.examples) for entry in entries])[:-1]
        # Where the examples are too few to span the codes, the first samples make up the number.
        spare = max(_FEWEST_PLACES - len(examples), 0)
        known = Shapes.join(
            Shapes.of(examples, np.arange(len(examples)), self.written),
            Shapes.of(self.ink, samples[:spare], self.written),
        )
        places = thinned(np.arange(len(known)), _MOST_PLACES)
        project = Scaling(known[places].distances())

        def match(some: IntArray) -> tuple[IntArray, FloatArray]:
            distances = Shapes.of(self.ink, some, self.written).distances(known)
            near = np.minimum.reduceat(distances[:, : len(examples)], starts, axis=1)
            near[near > [entry.radius for entry in entries]] = np.inf
            fitting = np.where(np.isfinite(near).any(axis=1), near.argmin(axis=1), -1)
            return fitting, project(distances[:, places])

        groups = np.empty(len(samples), np.int64)
        codes, done = np.empty((len(samples), CODE_SIZE), np.float32), 0
        if earlier and len(earlier.clusters) >= spare:
            done = len(earlier.clusters)
            witnesses = [
                np.resize(each[:_WITNESSES], _WITNESSES) for each in members(earlier.clusters)
            ]
            votes = match(samples[np.concatenate(witnesses)])[0].reshape(-1, _WITNESSES)
            groups[:done] = np.sort(votes, axis=1)[:, _WITNESSES // 2][earlier.clusters]
            codes[:done] = earlier.codes
        for rows in chunks(len(samples) - done):
            groups[done:][rows], codes[done:][rows] = match(samples[done:][rows])
        return groups, codes
