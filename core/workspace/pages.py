"""Collections of scanned pages."""

import secrets
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from typing import Any

import numpy as np

from core import arrow
from core.errors import InkatlasError
from core.ink.reading import Rejection
from core.progress import Progress, silent
from core.scans.page import Box, Page
from core.workspace.database import Connection, Workspace, insert
from core.workspace.datasets import checked_name
from core.writers.documents import (
    Content,
    Document,
    file_hashes,
    nameless,
    page_documents,
    page_key,
    read_all,
    read_page,
)

DEMOS = {"Demo case (synthetic)": (1, 10, 3), "Demo reference (synthetic)": (2, 40, 2)}


@dataclass(frozen=True)
class Collection:
    id: str
    name: str
    synthetic: bool
    created: float


@dataclass(frozen=True)
class StoredPage:
    id: str
    collection: str
    name: str
    writer: str
    hash: str  # of its file
    frame: int
    box: Box | None
    problem: str  # why it cannot be compared, if it cannot
    turns: int = 0

    @property
    def key(self) -> str:
        return page_key(self.hash, self.frame, self.box, self.turns)


@dataclass(frozen=True)
class _Reader:
    """A cluster cannot reach the workspace, so it is sent the page's file."""

    workspace: Workspace
    stored: StoredPage

    def __call__(self) -> Content:
        return read_page(load_page(self.workspace, self.stored))

    def __reduce__(self) -> tuple[Any, ...]:
        return partial, (read_page, nameless(load_page(self.workspace, self.stored)))


def list_collections(workspace: Workspace) -> list[Collection]:
    """The newest first."""
    with workspace.transaction() as db:
        return _collections(db)


def list_pages(workspace: Workspace, collection_id: str) -> list[StoredPage]:
    with workspace.transaction() as db:
        return _pages(db, collection_id)


def collection_where(
    workspace: Workspace, fits: Callable[[Collection], bool]
) -> tuple[Collection, list[StoredPage]] | None:
    """The newest collection that fits, with its pages."""
    with workspace.transaction() as db:
        found = next(filter(fits, _collections(db)), None)
        return (found, _pages(db, found.id)) if found else None


def enrol(
    workspace: Workspace,
    name: str,
    pages: Sequence[Page],
    progress: Progress = silent,
    strict: bool = False,
) -> tuple[Collection, int, list[Rejection]]:
    """Add the pages that the collection of this name lacks, creating it if need be.

    Returns it, how many pages it gained, and which of them hold no writing that can be used.
    """
    name = checked_name(name)
    if not pages:
        raise InkatlasError("There are no pages to add.")
    _, _, unusable = read_all(page_documents(pages), lambda _: None, progress, "Reading pages")
    if strict and unusable:
        raise InkatlasError(f"Nothing was added, because of {unusable[0]}")
    problems = {rejection.file: rejection.reason for rejection in unusable}
    with workspace.transaction() as db:
        collection = next((each for each in _collections(db) if each.name == name), None)
        if collection is None:
            synthetic = all(page.writer.startswith("synthetic-") for page in pages)
            collection = Collection(secrets.token_hex(4), name, synthetic, time.time())
            db.execute(
                "INSERT INTO collections VALUES (?, ?, ?, ?)", list(vars(collection).values())
            )
        return collection, _add(db, collection, pages, problems), unusable


def enrol_demos(workspace: Workspace, progress: Progress = silent) -> None:
    """The case comes last, so that it is the newest. The reference is by other writers."""
    from core.scans.demo import demo_pages

    for name in reversed(DEMOS):
        enrol(workspace, name, demo_pages(*DEMOS[name]), progress)


def load_page(workspace: Workspace, stored: StoredPage) -> Page:
    with workspace.transaction() as db:
        row = db.execute("SELECT content FROM page_files WHERE hash = ?", [stored.hash]).fetchone()
    if row is None:
        raise InkatlasError("The page has been deleted.")
    return Page(stored.name, stored.writer, row[0], stored.frame, stored.box, stored.turns)


def documents_of(workspace: Workspace, pages: Sequence[StoredPage]) -> list[Document]:
    """The pages that can be compared. Their files are fetched only as they are read."""
    return [
        Document(page.name, page.writer, page.key, False, _Reader(workspace, page), page=page.id)
        for page in pages
        if not page.problem
    ]


def set_writer(workspace: Workspace, stored: StoredPage, writer: str) -> None:
    with workspace.transaction() as db:
        db.execute(
            "UPDATE pages SET writer = ? WHERE id = ?", [" ".join(writer.split()), stored.id]
        )


def set_view(workspace: Workspace, stored: StoredPage, box: Box | None, turns: int) -> None:
    """Which part of the page is used, and which way up."""
    page = replace(load_page(workspace, stored), box=box, turns=turns % 4)
    _, _, unusable = read_all(page_documents([page]), lambda _: None, silent, "")
    values = [box and list(box), page.turns, unusable[0].reason if unusable else "", stored.id]
    with workspace.transaction() as db:
        db.execute("UPDATE pages SET box = ?, turns = ?, problem = ? WHERE id = ?", values)
        db.execute("DELETE FROM profiles WHERE page = ?", [stored.id])


def collections_of(workspace: Workspace, page_ids: Sequence[str]) -> dict[str, str]:
    """The collection of each of these pages that is still there."""
    with workspace.transaction() as db:
        query = "SELECT id, collection FROM pages WHERE id IN (SELECT unnest(?))"
        return dict(db.execute(query, [list(page_ids)]).fetchall())


def _collections(db: Connection) -> list[Collection]:
    return [
        Collection(*row) for row in db.execute("FROM collections ORDER BY created DESC").fetchall()
    ]


def _pages(db: Connection, collection_id: str) -> list[StoredPage]:
    rows = db.execute("FROM pages WHERE collection = ? ORDER BY name", [collection_id]).fetchall()
    return [StoredPage(*row[:6], row[6] and tuple(row[6]), *row[7:]) for row in rows]  # type: ignore[call-arg]


def _add(
    db: Connection, collection: Collection, pages: Sequence[Page], problems: dict[str, str]
) -> int:
    held = _pages(db, collection.id)
    names, images = {page.name for page in held}, {(page.hash, page.frame) for page in held}
    hashes = file_hashes(pages)
    new, files = [], {}
    for page, digest in zip(pages, hashes, strict=True):
        if (digest, page.frame) not in images:
            options = (page.name if n == 1 else f"{page.name} ({n})" for n in count(1))
            name = next(option for option in options if option not in names)
            names.add(name)
            images.add((digest, page.frame))
            files[digest] = page.data
            problem = problems.get(page.name, "")
            new.append(
                StoredPage(
                    secrets.token_hex(6),
                    collection.id,
                    name,
                    page.writer,
                    digest,
                    page.frame,
                    None,
                    problem,
                )
            )
    given = {(digest, page.frame): page.writer for page, digest in zip(pages, hashes, strict=True)}
    for old in held:
        if (writer := given.get((old.hash, old.frame), "")) and writer != old.writer:
            if old.writer:
                raise InkatlasError(
                    f"{old.name} is there already as {old.writer}'s, not {writer}'s. Change its "
                    "writer on the Scans page."
                )
            db.execute("UPDATE pages SET writer = ? WHERE id = ?", [writer, old.id])
    for (digest,) in db.execute("SELECT hash FROM page_files").fetchall():
        files.pop(digest, None)
    insert(
        db, "page_files", {"hash": arrow.strings(files), "content": arrow.blobs([*files.values()])}
    )
    words = ("id", "collection", "name", "writer", "hash", "problem")
    columns = {name: arrow.strings(getattr(page, name) for page in new) for name in words}
    insert(
        db, "pages", columns | {"frame": arrow.numbers(np.array([p.frame for p in new], np.int64))}
    )
    return len(new)
