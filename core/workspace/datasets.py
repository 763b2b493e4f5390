"""Imported ink."""

import hashlib
import secrets
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Protocol

import numpy as np

from core import arrow
from core.curation.edits import Edit
from core.curation.labels import included, relabelled
from core.errors import InkatlasError
from core.ink.collection import Ink
from core.ink.reading import InkFile, Reading, Rejection, ids_for, join_files
from core.workspace import mapped, samples
from core.workspace.database import FILES, Connection, Workspace, insert, select

_LONGEST_NAME = 200
_LARGE = 50_000  # samples


class _Named(Protocol):
    @property
    def name(self) -> str: ...


@dataclass(frozen=True)
class Dataset:
    id: str
    name: str
    digest: str  # of its ink, so it changes as the dataset grows
    samples: int
    labels: int
    writers: int
    synthetic: bool
    created: float


def list_datasets(workspace: Workspace) -> list[Dataset]:
    """The newest first."""
    with workspace.transaction() as db:
        return _datasets(db)


def get_dataset(db: Connection, dataset_id: str) -> Dataset:
    for dataset in _datasets(db):
        if dataset.id == dataset_id:
            return dataset
    raise InkatlasError("The dataset has been deleted.")


def import_ink(workspace: Workspace, name: str, reading: Reading) -> tuple[Dataset, int]:
    """Add the files that the dataset of this name lacks, creating it if need be.

    Returns the dataset and how many samples it gained.
    """
    name = checked_name(name)
    with workspace.transaction() as db:
        before = next((each for each in _datasets(db) if each.name == name), None)
        dataset, added = _add_files(db, before or _create(db, name), reading)
    _map_added(workspace, dataset, added, before)
    return dataset, len(added)


def dataset_with(workspace: Workspace, reading: Reading, name: str) -> Dataset:
    """The dataset that holds exactly this ink. If none does, a new one with a name like `name`."""
    digest = reading.ink.digest
    with workspace.transaction() as db:
        datasets = _datasets(db)
        if found := next((dataset for dataset in datasets if dataset.digest == digest), None):
            return found
        dataset, added = _add_files(db, _create(db, free_name(name, datasets)), reading)
    _map_added(workspace, dataset, added)
    return dataset


def labelled_copy(workspace: Workspace, dataset: Dataset, log: Sequence[Edit]) -> Dataset:
    """A dataset that has the edited labels as its own, and not the excluded samples."""
    ink = load_ink(workspace, dataset)
    ink = relabelled(ink, log).take(np.flatnonzero(included(ink, log)))
    reading = Reading([InkFile(dataset.name, ink.digest, ink)])
    return dataset_with(workspace, reading, f"{dataset.name}, labelled")


def free_name(name: str, datasets: Iterable[_Named]) -> str:
    name = " ".join(name.split())[: _LONGEST_NAME - 10] or "Ink"
    taken = {dataset.name for dataset in datasets}
    names = (name if number == 1 else f"{name} {number}" for number in count(1))
    return next(candidate for candidate in names if candidate not in taken)


def rename_dataset(workspace: Workspace, dataset_id: str, name: str) -> None:
    name = checked_name(name)
    with workspace.transaction() as db:
        if any(other.name == name and other.id != dataset_id for other in _datasets(db)):
            raise InkatlasError("Another dataset has that name. Choose a different one.")
        db.execute("UPDATE datasets SET name = ? WHERE id = ?", [name, dataset_id])


def delete_orphans(db: Connection) -> None:
    for table in ("characters", "members", "metrics", "maps"):
        db.execute(f"DELETE FROM {table} WHERE run NOT IN (SELECT id FROM runs)")
    db.execute("DELETE FROM models WHERE NOT EXISTS (FROM runs WHERE model = models.id)")


def delete_profiles(db: Connection, of_files: bool = True) -> None:
    """Those whose page or verifier has gone. `Workspace.erasing` drops verifiers `of_files`."""
    query = """
        DELETE FROM profiles WHERE page NOT IN (SELECT id FROM pages)
        OR NOT starts_with(verifier, 'untrained') AND verifier NOT IN (
            SELECT id FROM derived WHERE NOT (? AND (sources = '' OR contains(sources, ?)))
        )
    """
    db.execute(query, [of_files, FILES])


def list_files(
    workspace: Workspace, dataset_id: str
) -> tuple[list[tuple[str, int]], list[Rejection]]:
    """The files that were read, with their samples, and those that were rejected."""
    with workspace.transaction() as db:
        query = "SELECT name, samples, reason FROM files WHERE dataset = ? ORDER BY name"
        rows = db.execute(query, [dataset_id]).fetchall()
    return (
        [(name, size) for name, size, reason in rows if reason is None],
        [Rejection(name, reason) for name, _, reason in rows if reason is not None],
    )


def load_ink(workspace: Workspace, dataset: Dataset) -> Ink:
    """The dataset's samples as they were when `dataset` was looked up.

    A large one's points or images stay on disk until they are used.
    """
    with workspace.transaction() as db:
        return read_ink(db, workspace, dataset)


def read_ink(db: Connection, workspace: Workspace, dataset: Dataset) -> Ink:
    if not (folder := _mapped(db, workspace, get_dataset(db, dataset.id))):
        return samples.load(db, dataset.id, dataset.samples)
    fields = samples.load_fields(db, dataset.id, dataset.samples)
    return mapped.read(folder, fields).sliced(0, dataset.samples)


def _mapped(db: Connection, workspace: Workspace, dataset: Dataset) -> Path | None:
    """Where its flat files are, if it is large and there is room for them."""
    folder = mapped.place(workspace.folder, dataset.id, dataset.digest)
    if dataset.samples >= mapped.LEAST and not mapped.is_whole(folder):
        with suppress(PermissionError):  # Windows keeps files that a dashboard has mapped.
            mapped.prune(db, workspace.folder)
        mapped.write(folder, samples.batches(db, dataset.id, dataset.samples))
    return folder if mapped.is_whole(folder) else None


def _map_added(
    workspace: Workspace, dataset: Dataset, added: Ink, before: Dataset | None = None
) -> None:
    """While the ink is at hand, so that no page has to wait for it to be copied."""
    if dataset.samples < mapped.LEAST:
        return
    folder = mapped.place(workspace.folder, dataset.id, dataset.digest)
    earlier = mapped.place(workspace.folder, before.id, before.digest) if before else None
    with workspace.transaction() as db:
        if dataset in _datasets(db) and not mapped.is_whole(folder):
            mapped.write(folder, [added], earlier)
            _mapped(db, workspace, dataset)


def _datasets(db: Connection) -> list[Dataset]:
    return [Dataset(*row) for row in db.execute("FROM datasets ORDER BY created DESC").fetchall()]


def checked_name(name: str) -> str:
    name = " ".join(name.split())
    if not 0 < len(name) <= _LONGEST_NAME:
        raise InkatlasError(f"A dataset needs a name of 1 to {_LONGEST_NAME} characters.")
    return name


def _create(db: Connection, name: str) -> Dataset:
    dataset_id = secrets.token_hex(4)
    row = [dataset_id, name, time.time()]
    db.execute("INSERT INTO datasets VALUES (?, ?, '', 0, 0, 0, false, ?)", row)
    return get_dataset(db, dataset_id)


def _add_files(db: Connection, dataset: Dataset, reading: Reading) -> tuple[Dataset, Ink]:
    keys = select(db, "SELECT key FROM files WHERE dataset = ?", dataset.id)["key"].to_pylist()
    files = reading.distinct(known=set(keys))
    held = None
    if dataset.samples:
        # A large dataset is not loaded to be added to, so its digest follows from the last one.
        ids = ids_for(files) if dataset.samples > _LARGE else None
        held = samples.load(db, dataset.id, dataset.samples, ids)
        ink = join_files(files, held, dataset.samples - len(held))
    else:
        ink = reading.ink
    if not dataset.samples and not len(ink):
        raise InkatlasError("There are no samples to import.")
    _record_files(db, dataset.id, files, reading.rejected)
    if not len(ink):
        return dataset, ink
    if dataset.samples > _LARGE:
        digest = chained(dataset.digest, ink)
    else:
        digest = (ink if held is None else Ink.join([held, ink])).digest
    samples.append(db, dataset.id, dataset.samples, ink)
    db.execute(
        """
        UPDATE datasets SET digest = $digest, synthetic = synthetic OR $synthetic,
            samples = counted.samples, labels = counted.labels, writers = counted.writers
        FROM (
            SELECT count(*) AS samples, count(DISTINCT nullif(label, '')) AS labels,
                count(DISTINCT nullif(writer, '')) AS writers
            FROM samples WHERE dataset = $id
        ) AS counted
        WHERE id = $id
        """,
        {
            "id": dataset.id,
            "digest": digest,
            "synthetic": bool(ink.synthetic),
        },
    )
    return get_dataset(db, dataset.id), ink


def chained(digest: str, ink: Ink) -> str:
    """The digest of a large dataset once this ink has been added."""
    return hashlib.sha256(f"{digest} {ink.digest}".encode()).hexdigest()


def _record_files(
    db: Connection, dataset_id: str, files: list[InkFile], rejected: list[Rejection]
) -> None:
    """A file's latest fate replaces an earlier rejection."""
    names = [file.name for file in files], [rejection.file for rejection in rejected]
    db.execute(
        "DELETE FROM files WHERE dataset = ? AND reason IS NOT NULL AND name IN (SELECT unnest(?))",
        [dataset_id, [*names[0], *names[1]]],
    )
    read = {
        "name": arrow.strings(names[0]),
        "key": arrow.strings(file.key for file in files),
        "samples": arrow.numbers(np.array([len(file.ink) for file in files], np.int64)),
    }
    insert(db, "files", read, dataset=dataset_id)
    reasons = arrow.strings(rejection.reason for rejection in rejected)
    insert(db, "files", {"name": arrow.strings(names[1]), "reason": reasons}, dataset=dataset_id)
