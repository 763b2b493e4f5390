"""Letters that were boxed on pages, and are now samples in datasets."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.ink.reading import InkFile, Reading
from core.scans import boxing
from core.scans.page import Box
from core.workspace import datasets, edits, pages
from core.workspace.database import Workspace
from core.workspace.pages import StoredPage

_SAME_LETTER = 0.5  # the overlap of two boxes, as intersection over union


@dataclass(frozen=True)
class Boxed:
    dataset: str
    position: int
    label: str
    box: Sequence[float]

    def overlaps(self, box: Box) -> bool:
        corners = np.array([self.box, box]).reshape(2, 2, 2)
        shared = (corners[:, 1].min(axis=0) - corners[:, 0].max(axis=0)).clip(0).prod()
        return shared > _SAME_LETTER * (np.diff(corners, axis=1).prod(axis=2).sum() - shared)


def letters_on(workspace: Workspace, page: StoredPage) -> list[Boxed]:
    """In any dataset, after its edits, and only those boxed with the page turned as it is now."""
    with workspace.transaction() as db:
        query = "SELECT DISTINCT dataset FROM samples WHERE contains(metadata, ?)"
        ids = db.execute(query, [f'"page_id": "{page.id}"']).fetchall()
        holders = [datasets.get_dataset(db, each) for (each,) in ids]
    found = []
    for dataset in holders:
        ink = edits.load_corrected(workspace, dataset)
        for at in np.flatnonzero((ink.fields["page_id"] == page.id) & (ink.fields["label"] != "")):
            *box, turns = json.loads(ink.fields["box"][at])
            if turns == page.turns:
                found.append(Boxed(dataset.id, int(at), ink.fields["label"][at], box))
    return found


def add_letter(workspace: Workspace, name: str, page: StoredPage, box: Box, label: str) -> None:
    """Into the dataset of that name, where it replaces one that was boxed in the same place."""
    ink = boxing.crop(pages.load_page(workspace, page), page.id, box, label)
    earlier = [each for each in letters_on(workspace, page) if each.overlaps(box)]
    reading = Reading([InkFile(ink.fields["sample"][0], ink.digest, ink)])
    dataset, added = datasets.import_ink(workspace, name, reading)
    if added:
        remove_letters(workspace, [each for each in earlier if each.dataset == dataset.id])


def remove_letters(workspace: Workspace, letters: Sequence[Boxed]) -> None:
    for each in letters:
        edits.exclude_sample(workspace, each.dataset, each.label, each.position)
