"""One person writing an alphabet into a dataset, a sample at a time.

It is all that a holder of the collect link, a guest, can do. Guests write into the dataset that the
owner has chosen, and learn nothing of what it holds beyond their own sitting.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from core import limits
from core.access import links
from core.access.roles import Role
from core.curation.labels import corrected
from core.errors import InkatlasError
from core.ink.collection import CHANNELS, IDENTITY, MIXED, Ink
from core.ink.drawn import drawn_ink
from core.ink.reading import InkFile, Reading
from core.workspace import datasets, edits
from core.workspace.database import Workspace
from core.workspace.datasets import Dataset

_RESERVED = (*IDENTITY, *CHANNELS, "stroke", "x", "y", "device")


@dataclass
class Sitting:
    workspace: Workspace
    role: Role  # of the visitor
    name: str  # of the dataset, which exists only once a sample is saved
    writer: str
    details: dict[str, str] = field(default_factory=dict)
    prompts: list[str] = field(default_factory=list)  # the labels to write, in order
    done: int = 0  # prompts that were saved or skipped
    saved: dict[int, int] = field(default_factory=dict)  # by prompt: the position in the dataset
    _dataset_id: str = ""
    _numbers: Counter[str] = field(default_factory=Counter)  # the writer's samples, by label

    @classmethod
    def plan(
        cls,
        workspace: Workspace,
        dataset: str,
        writer: str,
        details: Mapping[str, str],
        labels: Sequence[str],
        repetitions: int,
    ) -> "Sitting":
        """What the dataset has of the writer is not asked for again, and their details carry on."""
        role = workspace.role
        workspace.require(role.may_collect)
        if role is Role.COLLECT:
            workspace, dataset = (
                workspace.held_by(Role.EDIT),
                links.load(workspace.folder).collect_into,
            )
        sitting = cls(workspace, role, datasets.checked_name(dataset), " ".join(writer.split()))
        if not sitting.writer:
            raise InkatlasError("Give the writer an id, such as initials or a number.")
        if not 0 < len(labels) * repetitions <= limits.PROMPTS:
            raise InkatlasError(f"Ask for between 1 and {limits.PROMPTS:,} samples at a sitting.")
        if taken := [name for name in details if name in _RESERVED]:
            raise InkatlasError(f'"{taken[0]}" is recorded already. Call that detail otherwise.')
        imported, kept = sitting._samples()
        sitting._numbers = Counter(imported.fields["label"])
        if role is Role.COLLECT:
            imported = kept
        earlier = {name: set(imported.fields[name]) - {""} for name in imported.metadata}
        sitting.details = {name: each.pop() for name, each in earlier.items() if len(each) == 1}
        sitting.details |= {name: value.strip() for name, value in details.items() if value.strip()}
        had = Counter(kept.fields["label"])
        sitting.prompts = [x for turn in range(repetitions) for x in labels if turn >= had[x]]
        return sitting

    def save(self, strokes: Any, device: str) -> None:
        """The answer to the current prompt. Without strokes, the prompt is skipped."""
        label = self.prompts[self.done]
        if strokes:
            if self._dataset_id and self.stored() is None:
                raise InkatlasError("The dataset has been deleted.")
            name = f"{self.writer}/{label}/{self._numbers[label] + 1}"
            known = {"sample": name, "label": label, "writer": self.writer, "device": device}
            ink = drawn_ink(strokes, self.details | known)
            reading = Reading([InkFile(name, ink.digest, ink)])
            dataset, added = datasets.import_ink(self.workspace, self.name, reading)
            self._dataset_id = dataset.id
            self._numbers[label] += 1
            if added:
                self.saved[self.done] = dataset.samples - 1
        self.done += 1

    def back(self) -> None:
        """Ask for the last prompt again. What was saved for it is excluded, as on Curate."""
        if (position := self.saved.get(self.done - 1)) is not None:
            label = self.prompts[self.done - 1]
            edits.exclude_sample(self.workspace, self._dataset_id, label, position)
            del self.saved[self.done - 1]
        self.done = max(self.done - 1, 0)

    def stored(self) -> Dataset | None:
        """The dataset, which is followed if it is renamed."""
        for dataset in datasets.list_datasets(self.workspace):
            if dataset.id == self._dataset_id or (
                not self._dataset_id and dataset.name == self.name
            ):
                self._dataset_id, self.name = dataset.id, dataset.name
                return dataset
        return None

    def written(self) -> Ink:
        """This writer's samples in the dataset, after its edits. A guest gets this sitting's."""
        return self._samples()[1]

    def _samples(self) -> tuple[Ink, Ink]:
        """The writer's as they were imported, and after the edits."""
        if (dataset := self.stored()) is None:
            return Ink.from_strokes([]), Ink.from_strokes([])
        ink = datasets.load_ink(self.workspace, dataset)
        if ink.images is not None:
            raise InkatlasError(MIXED)
        edited = corrected(ink, edits.load_edits(self.workspace, dataset.id))
        own = ink.fields["writer"] == self.writer
        kept = own & (edited.fields["label"] != "")
        if self.role is Role.COLLECT:
            kept &= np.isin(np.arange(len(ink)), list(self.saved.values()))
        return ink.take(np.flatnonzero(own)), edited.take(np.flatnonzero(kept))


def parse_details(text: str) -> dict[str, str]:
    """From such as "school: North; year: 4". Names are lower case, like a table's columns."""
    parts = [part.partition(":") for part in text.split(";") if part.strip()]
    for name, colon, _ in parts:
        if not (colon and name.strip()):
            raise InkatlasError(f'Write each detail as "name: value", unlike "{name.strip()}".')
    return {name.strip().lower(): value.strip() for name, _, value in parts}
