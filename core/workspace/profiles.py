"""What a verifier made of each enrolled page, kept so that the page is read only once."""

from collections.abc import Sequence
from dataclasses import fields
from typing import Any

import numpy as np
import pyarrow as pa

from core import arrow
from core.arrays import FloatArray, IntArray, picked
from core.ink.reading import Rejection
from core.progress import Progress, silent
from core.workspace import flat
from core.workspace.database import Workspace, insert
from core.writers.documents import Document
from core.writers.verifier import UNTRAINED, Profiles, Verifier, counted_from

_VECTORS = ("descriptions", "fingerprints")  # stored as the bytes of 32-bit floats
_SAVED_AT_ONCE = 1024  # pages, so that work which is stopped loses little
_LOADED_AT_ONCE = 128
_MANY = 500  # pages, from which their profiles are also kept as flat files
_AMONG = "FROM profiles WHERE verifier = ? AND key IN (SELECT unnest(string_split(?, ' ')))"


def profiles_of(
    workspace: Workspace,
    verifier: Verifier,
    documents: Sequence[Document],
    progress: Progress = silent,
) -> tuple[list[Document], Profiles | None, list[Rejection]]:
    """As `verifier.profile`, but enrolled pages are looked up first and stored afterwards.

    One page is read sooner than it is added to a large table.
    """
    if len(documents) < 2 or not any(document.page for document in documents):
        return verifier.profile(documents, progress)
    keys = " ".join(document.key for document in documents)
    if copied := flat.load(workspace, "profiles", f"{verifier.key} {keys}"):
        return list(documents), Profiles(**copied), []
    distinct = list({document.key: document for document in documents}.values())
    table = _Table(distinct)
    _load(workspace, verifier, table)
    missing, rejected = picked(distinct, np.flatnonzero(~table.filled)), []
    for start in range(0, len(missing), _SAVED_AT_ONCE):
        part = missing[start : start + _SAVED_AT_ONCE]
        read, found, bad = verifier.profile(part, counted_from(start, len(missing), progress))
        rejected += bad
        if found:
            table.fill([each.key for each in read], found)
            if workspace.role.may_edit:
                save(workspace, verifier, read, found)
    kept = [each for each in documents if table.filled[table.rows[each.key]]]
    found = table.of(kept)
    if found and len(kept) == len(documents) >= _MANY and workspace.role.may_edit:
        with workspace.transaction() as db:
            stored = db.execute(f"SELECT count(DISTINCT key) {_AMONG}", [verifier.key, keys])
            if stored.fetchall() == [(len(distinct),)]:
                flat.save(workspace, "profiles", f"{verifier.key} {keys}", vars(found))
    return kept, found, rejected


def save(
    workspace: Workspace, verifier: Verifier, documents: Sequence[Document], profiles: Profiles
) -> None:
    """Not for pages or a verifier that have been deleted meanwhile, or were never stored."""
    with workspace.transaction() as db:
        stored = db.execute("SELECT 1 FROM derived WHERE id = ?", [verifier.key]).fetchall()
        if not stored and not verifier.key.startswith(UNTRAINED):
            return
        query = "SELECT id FROM pages EXCEPT SELECT page FROM profiles WHERE verifier = ?"
        wanted = {page for (page,) in db.execute(query, [verifier.key]).fetchall()}
        rows = np.flatnonzero([each.page in wanted for each in documents])
        documents, profiles = picked(documents, rows), profiles[rows]
        columns = {
            "page": arrow.strings(each.page for each in documents),
            "key": arrow.strings(each.key for each in documents),
            "letters": arrow.numbers(profiles.letters),
            "strangeness": arrow.numbers(profiles.strangeness),
            "in_reference": arrow.numbers(profiles.in_reference.astype(np.uint8)),
        }
        for name in _VECTORS:
            vectors = getattr(profiles, name).astype(np.float32, casting="safe")
            columns[name] = arrow.blobs([vector.tobytes() for vector in vectors])
        insert(db, "profiles", columns, verifier=verifier.key)


class _Table:
    """Profiles that come in any order, each copied once, to its document's row."""

    def __init__(self, documents: Sequence[Document]) -> None:
        self.rows = {document.key: row for row, document in enumerate(documents)}
        self.filled = np.zeros(len(documents), bool)
        self.profiles: Profiles | None = None

    def fill(self, keys: Sequence[str], found: Profiles) -> None:
        rows, columns = self._rows(keys), vars(found).values()
        self.profiles = self.profiles or Profiles(
            *(np.empty((len(self.rows), *each.shape[1:]), each.dtype) for each in columns)
        )
        for whole, part in zip(vars(self.profiles).values(), columns, strict=True):
            whole[rows] = part
        self.filled[rows] = True

    def of(self, documents: Sequence[Document]) -> Profiles | None:
        rows = self._rows([each.key for each in documents])
        if self.profiles is None or np.array_equal(rows, np.arange(len(self.rows))):
            return self.profiles
        return self.profiles[rows]

    def _rows(self, keys: Sequence[str]) -> IntArray:
        return np.array([self.rows[key] for key in keys], np.int64)


def _load(workspace: Workspace, verifier: Verifier, table: _Table) -> None:
    with workspace.transaction() as db:
        rows = db.sql(_AMONG, params=[verifier.key, " ".join(table.rows)])
        for batch in rows.to_arrow_reader(_LOADED_AT_ONCE):
            columns: list[Any] = [
                (_vectors if each.name in _VECTORS else arrow.to_numpy)(batch[each.name])
                for each in fields(Profiles)
            ]
            table.fill(batch["key"].to_pylist(), Profiles(*columns))


def _vectors(blobs: pa.Array) -> FloatArray:
    size = len(blobs[0].as_buffer())
    start = np.frombuffer(blobs.buffers()[1], np.int32)[blobs.offset]
    floats = np.frombuffer(blobs.buffers()[2], np.float32, len(blobs) * size // 4, start)
    return floats.reshape(len(blobs), -1)
