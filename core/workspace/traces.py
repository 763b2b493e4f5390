"""Copies of samples in catalogues and lessons. They name no sample, so they are found by shape."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from core.arrays import IntArray
from core.ink.collection import Ink
from core.styles.catalogue import Catalogue
from core.workspace import catalogues, lessons
from core.workspace.database import Connection

_Samples = Iterable[tuple[Ink, IntArray]]
_AT_ONCE = 10_000


@dataclass(frozen=True)
class Traces:
    pruned: dict[str, Catalogue] = field(default_factory=dict)  # what is left of each, by its id
    examples: int = 0  # that those lose
    lessons: list[str] = field(default_factory=list)

    def remove(self, db: Connection) -> None:
        db.execute("DELETE FROM lessons WHERE id IN (SELECT unnest(?::VARCHAR[]))", [self.lessons])
        for old, left in self.pruned.items():
            db.execute("DELETE FROM catalogues WHERE id = ?", [old])
            if left.entries:
                catalogues.store_catalogue(db, left)


def traces_of(db: Connection, going: Callable[[], _Samples], staying: _Samples) -> Traces:
    """Those of the samples that go, but for any that a sample which stays has left as well."""
    rows = db.execute("SELECT id, content FROM catalogues").fetchall()
    saved = {key: Catalogue.from_json(content) for key, content in rows}
    inks = [entry.examples for each in saved.values() for entry in each.entries]
    examples = {s: size for ink in inks for s, size in zip(_shapes(ink), _sizes(ink), strict=True)}
    # A lesson's strokes are nested lists, with a comma between any two numbers.
    query = "SELECT id, len(string_split(strokes, ',')) // 2 FROM lessons"
    taught = dict(db.execute(query).fetchall())
    if not examples and not taught:
        return Traces()
    found = {trace for part in going() for trace in _left(*part, examples, taught)}
    for part in staying if found else ():
        examples = {shape: size for shape, size in examples.items() if shape in found}
        taught = {key: size for key, size in taught.items() if key in found}
        found -= set(_left(*part, examples, taught))
    pruned = {key: _without(each, found) for key, each in saved.items()}
    lost = {key: _examples(saved[key]) - _examples(pruned[key]) for key in saved}
    return Traces(
        {key: pruned[key] for key in saved if lost[key]},
        sum(lost.values()),
        [key for key in taught if key in found],
    )


def _left(
    ink: Ink, samples: IntArray, examples: dict[bytes, int], taught: dict[str, int]
) -> Iterator[bytes | str]:
    """Which of these examples and lessons, each given with its number of points, they left."""
    sizes = _sizes(ink)[samples]
    if len(likely := samples[np.isin(sizes, list(examples.values()))]):
        from core.ink.images import thumbnail
        from core.styles.matching import anonymous_shapes

        for part in np.array_split(likely, len(likely) // _AT_ONCE + 1):
            shapes = _shapes(anonymous_shapes(ink, part))
            yield from examples.keys() & (shapes if ink.images is None else map(thumbnail, shapes))
    likely = samples[np.isin(sizes, list(taught.values()))]
    yield from taught.keys() & (lessons.lesson_id(lessons.drawing(ink, i)) for i in likely)


def _sizes(ink: Ink) -> IntArray:
    return np.diff(ink.point_offsets)


def _shapes(ink: Ink) -> list[bytes]:
    if ink.images is not None:
        return list(ink.images)
    points, bounds = ink.xy.tobytes(), (ink.point_offsets * 2 * ink.xy.itemsize).tolist()
    return [points[start:stop] for start, stop in pairwise(bounds)]


def _examples(catalogue: Catalogue) -> int:
    return sum(len(entry.examples) for entry in catalogue.entries)


def _without(catalogue: Catalogue, shapes: set[bytes | str]) -> Catalogue:
    entries = []
    for entry in catalogue.entries:
        if len(kept := np.flatnonzero([each not in shapes for each in _shapes(entry.examples)])):
            entries.append(replace(entry, examples=entry.examples.take(kept)))
    return replace(catalogue, entries=entries)
