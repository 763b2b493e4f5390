"""Vectors, clusters, merge and metrics for each character, by any method."""

from collections.abc import Callable
from importlib import import_module
from typing import Protocol

import numpy as np

from core.arrays import IntArray
from core.errors import InkatlasError
from core.ink.collection import Ink
from core.parallel import map_threads
from core.progress import Progress, silent
from core.styles.catalogue import Catalogue
from core.styles.metrics import measure
from core.styles.results import Character, Clustering, Model
from core.styles.settings import StyleSettings

_METHODS = {
    "atlas": "core.styles.atlas:Atlas",
    "lstm": "core.styles.lstm:Lstm",
    "catalogue": "core.styles.matching:Matching",
}


class Method(Protocol):
    """Made from `(ink, settings, given, progress)`, where it does what concerns all the ink."""

    @property
    def model(self) -> Model | None:
        """What it trained or was given, if it uses weights."""

    def cluster(self, samples: IntArray) -> Clustering:
        """Over-cluster and merge one character. It is called from several threads."""


def find_styles(
    ink: Ink,
    settings: StyleSettings,
    given: Model | Catalogue | None = None,
    progress: Progress = silent,
) -> tuple[dict[str, Character], Model | None]:
    """Every character's styles, without the samples that are held back.

    `given` is the catalogue to apply, or a model with the same `model_key`, which saves training.
    """
    progress("Preparing", 0, 1)
    kept = np.flatnonzero(~ink.held_back)
    if not len(kept):
        raise InkatlasError("Every cut is doubtful. Accept some on the Words page first.")
    ink = ink.take(kept) if len(kept) < len(ink) else ink
    module, name = _METHODS[settings.method].split(":")
    make: Callable[..., Method] = getattr(import_module(module), name)
    method = make(ink, settings, given, progress)

    def study(label: str) -> Character:
        samples = ink.characters[label]
        clustering = method.cluster(samples)
        if settings.styles:
            clustering = clustering.with_styles(settings.styles)
        metrics = measure(ink, samples, clustering, settings.seed)
        return Character(label, kept[samples], clustering, metrics, *clustering.words)

    largest_first = sorted(ink.characters, key=lambda label: -len(ink.characters[label]))
    studied = {
        each.label: each for each in map_threads(study, largest_first, progress, "Finding styles")
    }
    return {label: studied[label] for label in ink.characters}, method.model
