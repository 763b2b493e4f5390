"""What lets a reader check that a document is the one that was compared."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from core.ink.collection import Ink
from core.scans.page import Page
from core.workspace.pages import StoredPage
from core.writers.documents import Document, file_hashes, page_key


@dataclass(frozen=True)
class Origin:
    sha256: str
    of: str = "its file"
    part: str = ""  # if less than the file as it stands was used

    @classmethod
    def of_ink(cls, ink: Ink) -> "Origin":
        """For ink whose file is not at hand."""
        if ink.images is not None:
            return cls(
                hashlib.sha256(b"".join(ink.images)).hexdigest(), "its images’ files, joined"
            )
        points = np.ascontiguousarray(ink.xy, "<f8")
        return cls(hashlib.sha256(points.data).hexdigest(), "its pen’s points")


def of_pages(pages: Sequence[Page]) -> dict[str, Origin]:
    """By each one's key as a document."""
    return dict(map(_entry, pages, file_hashes(pages)))


def of_stored(pages: Iterable[StoredPage]) -> dict[str, Origin]:
    return dict(_entry(page, page.hash) for page in pages)


def of_files(documents: Iterable[Document], paths: Sequence[Path]) -> dict[str, Origin]:
    """For ink, where it is plain which of the files that were named a document came from."""

    @cache
    def origin(path: Path) -> Origin:
        with path.open("rb") as file:
            return Origin(hashlib.file_digest(file, "sha256").hexdigest())

    files = {path.name: path for path in paths if path.is_file()}
    if len(files) < len(paths):
        return {}
    found = {d.key: paths[0] if len(paths) == 1 else files.get(d.name) for d in documents}
    return {key: origin(path) for key, path in found.items() if path}


def _entry(page: Page | StoredPage, sha256: str) -> tuple[str, Origin]:
    parts = [f"Page {page.frame + 1} of the file."] * bool(page.frame)
    parts += [f"Turned {90 * page.turns}° clockwise."] * bool(page.turns)
    if page.box:
        left, top, right, bottom = (f"{share:.0%}" for share in page.box)
        parts.append(f"Only from {left} to {right} across, and {top} to {bottom} down.")
    return page_key(sha256, page.frame, page.box, page.turns), Origin(sha256, part=" ".join(parts))
