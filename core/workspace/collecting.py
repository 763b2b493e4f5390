"""One person writing an alphabet into a dataset, a sample at a time."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from core import limits
from core.errors import InkatlasError
from core.ink.collection import CHANNELS, IDENTITY, MIXED, Ink
from core.ink.drawn import drawn_ink
from core.ink.reading import InkFile, Reading
from core.workspace import datasets
from core.workspace.database import Workspace
from core.workspace.datasets import Dataset

_RESERVED = (*IDENTITY, *CHANNELS, "stroke", "x", "y", "device")


@dataclass(frozen=True)
class Sitting:
    dataset: str  # its name, since it exists only once the first sample is saved
    writer: str
    details: Mapping[str, str]
    prompts: Sequence[tuple[str, int]]  # each label to write, and which repetition it is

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
        """What the writer has in the dataset already is not asked for again."""
        writer = " ".join(writer.split())
        if not writer:
            raise InkatlasError("Give the writer an id, such as initials or a number.")
        if not 0 < len(labels) * repetitions <= limits.PROMPTS:
            raise InkatlasError(f"Ask for between 1 and {limits.PROMPTS:,} samples at a sitting.")
        if taken := [name for name in details if name in _RESERVED]:
            raise InkatlasError(f'"{taken[0]}" is recorded already. Call that detail otherwise.')
        given = {name: value.strip() for name, value in details.items() if value.strip()}
        blank = cls(datasets.checked_name(dataset), writer, given, [])
        had = Counter(blank.written(workspace).fields["label"])
        rounds = range(1, repetitions + 1)
        prompts = [(label, n) for n in rounds for label in labels if n > had[label]]
        return cls(blank.dataset, writer, given, prompts)

    def save(self, workspace: Workspace, prompt: int, strokes: Any, device: str) -> None:
        """Saving the same drawing twice keeps it once."""
        label, repetition = self.prompts[prompt]
        name = f"{self.writer}/{label}/{repetition}"
        known = {"sample": name, "label": label, "writer": self.writer, "device": device}
        ink = drawn_ink(strokes, {**self.details, **known})
        datasets.import_ink(workspace, self.dataset, Reading([InkFile(name, ink.digest, ink)]))

    def stored(self, workspace: Workspace) -> Dataset | None:
        return next((d for d in datasets.list_datasets(workspace) if d.name == self.dataset), None)

    def written(self, workspace: Workspace) -> Ink:
        """All of this writer's samples in the dataset."""
        dataset = self.stored(workspace)
        ink = datasets.load_ink(workspace, dataset) if dataset else Ink.from_strokes([])
        if dataset and ink.images is not None:
            raise InkatlasError(MIXED)
        return ink.take(np.flatnonzero(ink.fields["writer"] == self.writer))


def parse_details(text: str) -> dict[str, str]:
    """From such as "school: North; year: 4". Names are lower case, like a table's columns."""
    parts = [part.partition(":") for part in text.split(";") if part.strip()]
    for name, colon, _ in parts:
        if not (colon and name.strip()):
            raise InkatlasError(
                f'Write each detail as "name: value", which "{name.strip()}" is not.'
            )
    return {name.strip().lower(): value.strip() for name, _, value in parts}
