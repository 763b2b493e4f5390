"""A run as people see it: with its ink, and with their edits laid over it."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from core.arrays import FloatArray, IntArray, count_distinct
from core.curation.edits import Edit, Kind
from core.curation.replay import curate
from core.errors import InkatlasError
from core.ink.collection import Ink
from core.styles.projection import mapped_samples
from core.styles.results import Character

if TYPE_CHECKING:
    from core.workspace.runs import Run


@dataclass(frozen=True, eq=False)
class Findings:
    run: "Run"
    ink: Ink  # exactly the samples that the run covers, with their labels corrected
    imported: Ink  # the same, with the labels that they came with
    found: Mapping[str, Character]  # by the method alone
    characters: Mapping[str, Character]  # after the edits
    log: Sequence[Edit]
    excluded: IntArray
    not_carried: Sequence[tuple[Edit, str]]

    @classmethod
    def of(
        cls, run: "Run", ink: Ink, found: Mapping[str, Character], log: Sequence[Edit] = ()
    ) -> "Findings":
        ink = ink.sliced(0, run.samples)
        edited = curate(ink, run.id, found, log, run.settings)
        return cls(
            run, edited.ink, ink, found, edited.characters, log, edited.excluded, edited.not_carried
        )

    @cached_property
    def key(self) -> str:
        """Changes whenever what is shown does."""
        return repr((self.run.dataset, self.run.id, self.edited))

    @cached_property
    def edited(self) -> str:
        """Changes with the edits that are in force."""
        return repr([(edit.id, edit.created, edit.text) for edit in self.log if not edit.undone])

    @property
    def styles(self) -> int:
        return sum(character.style_count for character in self.characters.values())

    @cached_property
    def included(self) -> IntArray:
        """The samples that are in some character's styles."""
        held = np.zeros(len(self.ink), bool)
        for character in self.characters.values():
            held[character.samples] = True
        return np.flatnonzero(held)

    @cached_property
    def counts(self) -> tuple[int, int, int]:
        """Samples, labels and writers, without what was excluded."""
        writers = count_distinct(self.ink.writer_codes[self.included])
        return len(self.included), len(self.characters.keys() - {""}), writers

    @cached_property
    def measured(self) -> dict[str, Character]:
        """The characters, each with its metrics. Edited ones are measured only when asked."""
        if all(character.metrics for character in self.characters.values()):
            return dict(self.characters)
        from core.styles.metrics import measure

        seed = self.run.settings.seed
        return {
            label: replace(c, metrics=c.metrics or measure(self.ink, c.samples, c.clustering, seed))
            for label, c in self.characters.items()
        }

    def only(self, labels: Collection[str]) -> "Findings":
        """Without the other characters. Its `key` is that of the whole."""
        if unknown := [label for label in labels if label not in self.characters]:
            raise InkatlasError(f'This run has no character "{unknown[0]}".')
        kept = {label: each for label, each in self.characters.items() if label in labels}
        return replace(self, characters=kept)

    def on_map(self, label: str) -> tuple[IntArray, FloatArray]:
        """The samples that a character's maps lay out, and their codes. Edits do not move a map."""
        character = self.found.get(label) or self.characters[label]
        shown = mapped_samples(len(character.samples))
        return character.samples[shown], character.clustering.codes[shown]

    def in_ink_order(self, values: Callable[[Character], Any]) -> np.ndarray:
        """One value for each included sample."""
        if not self.characters:
            raise InkatlasError("Every sample has been excluded. Undo that to see results.")
        characters, rows = self.characters.values(), np.empty(len(self.ink), np.int64)
        rows[np.concatenate([each.samples for each in characters])] = np.arange(len(self.included))
        return np.concatenate([values(each) for each in characters]).take(rows[self.included], 0)

    def edit(self, kind: Kind, label: str, **details: Any) -> Edit:
        """A new edit, as made while looking at this run."""
        return Edit(kind, label, self.run.id, known=self.run.samples, **details)

    def edits_of(self, kind: Kind, samples: IntArray, text: str = "") -> list[Edit]:
        """The same edit for samples of any characters: one for each."""
        labels = self.ink.fields["label"][samples]
        return [
            self.edit(kind, each, samples=samples[labels == each], text=text)
            for each in np.unique(labels)
        ]

    def trying(self, edit: Edit) -> "Findings":
        """As they would be after one more edit."""
        return Findings.of(self.run, self.imported, self.found, [*self.log, edit])

    def new_style(self, label: str, samples: IntArray) -> Edit:
        """The edit that gives these samples a style of their own."""
        character = self.characters[label]
        styles = character.clustering.styles
        leaving = np.isin(character.samples, samples)
        staying = np.isin(styles, styles[leaving]) & ~leaving
        return self.edit("split", label, samples=samples, others=character.samples[staying])

    def split_in_two(self, label: str, style: int) -> Edit:
        """The edit that parts a style at its widest seam. The smaller side is the new style."""
        from sklearn.cluster import KMeans

        character = self.characters[label]
        inside = character.clustering.styles == style
        codes = character.clustering.codes[inside]
        if len(np.unique(codes, axis=0)) < 2:
            raise InkatlasError("All the samples of this style have the same shape.")
        sides = KMeans(2, n_init=5, random_state=0).fit_predict(codes)
        return self.new_style(
            label, character.samples[inside][sides == np.bincount(sides).argmin()]
        )
