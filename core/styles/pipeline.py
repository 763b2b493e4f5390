"""Vectors, clusters, merge and metrics for each character, by any method."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from typing import Any, Protocol

import numpy as np

from core.arrays import IntArray
from core.errors import InkatlasError
from core.ink.collection import Ink
from core.parallel import map_tasks
from core.progress import Progress, silent
from core.styles.catalogue import Catalogue, entries_for
from core.styles.metrics import measure
from core.styles.results import Character, Clustering, Metrics, Model
from core.styles.settings import StyleSettings

_METHODS = {
    "atlas": "core.styles.atlas:Atlas",
    "lstm": "core.styles.lstm:Lstm",
    "catalogue": "core.styles.matching:Matching",
}


class Method(Protocol):
    """Made from `(ink, settings, given, progress)`.

    It is made once from all the ink, to train, and then for each character with what it trained.
    """

    @property
    def model(self) -> Model | None:
        """What it trained or was given, if it uses weights."""

    def cluster(self, samples: IntArray) -> Clustering:
        """Over-cluster and merge one character. A catalogue's also takes an earlier result."""


@dataclass(frozen=True, eq=False)
class _Task:
    """One character. On its way to a cluster it sheds all other ink, and every id."""

    ink: Ink
    samples: IntArray
    writers: IntArray
    catalogue: Catalogue | None
    earlier: Character | None

    def __reduce__(self) -> tuple[Any, ...]:
        bare = replace(self.ink, fields={"label": self.ink.fields["label"]}, channels={})
        own = bare.take(self.samples), np.arange(len(self.samples))
        return _Task, (*own, self.writers, self.catalogue, self.earlier)


def find_styles(
    ink: Ink,
    settings: StyleSettings,
    given: Model | Catalogue | None = None,
    progress: Progress = silent,
    earlier: Mapping[str, Character] | None = None,
) -> tuple[dict[str, Character], Model | None]:
    """Every character's styles, without the samples that are held back.

    `given` is the catalogue to apply, or a model with the same `model_key`, which saves training.
    `earlier` is the result of these settings on the first samples of this ink. It only saves time.
    """
    progress("Preparing", 0, 1)
    kept = np.flatnonzero(~ink.held_back)
    if not len(kept):
        raise InkatlasError("Every cut is doubtful. Accept some on the Words page first.")
    ink = ink.take(kept) if len(kept) < len(ink) else ink
    model = method_of(settings)(ink, settings, given, progress).model

    found, tasks = {}, {}
    for label, samples in sorted(ink.characters.items(), key=lambda each: -len(each[1])):
        before = earlier.get(label) if earlier and not model else None
        if before and len(before.samples) == len(samples):
            found[label] = before
            continue
        catalogue, grown = None, None
        if isinstance(given, Catalogue):
            catalogue = replace(given, entries=entries_for(given.entries, label))
            grown = before if catalogue.entries else None
        tasks[label] = _Task(ink, samples, ink.writer_codes[samples], catalogue, grown)
    studied = map_tasks(
        partial(_study, settings, model), [*tasks.values()], progress, "Finding styles"
    )
    for (label, task), (clustering, metrics) in zip(tasks.items(), studied, strict=True):
        found[label] = Character(label, kept[task.samples], clustering, metrics, *clustering.words)
    return {label: found[label] for label in ink.characters}, model


def method_of(settings: StyleSettings) -> Callable[..., Method]:
    module, name = _METHODS[settings.method].split(":")
    return getattr(import_module(module), name)


def _study(
    settings: StyleSettings, model: Model | None, task: _Task
) -> tuple[Clustering, dict[str, Metrics]]:
    method = method_of(settings)(task.ink, settings, task.catalogue or model, silent)
    clustering = method.cluster(task.samples, *[task.earlier.clustering] if task.earlier else [])
    if settings.styles:
        clustering = clustering.with_styles(settings.styles)
    seed = settings.seed
    return clustering, measure(task.ink, task.samples, clustering, seed, task.writers, task.earlier)
