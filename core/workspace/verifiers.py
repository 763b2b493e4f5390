"""Verifiers, codebooks and evaluations, kept so that the same request is answered at once."""

import hashlib
import json
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import safetensors.numpy

from core import arrow
from core.arrays import FloatArray, thinned
from core.errors import InkatlasError
from core.ink.reading import InkFile
from core.progress import Losses, Progress, silent
from core.workspace import datasets, edits, flat, mapped, pages
from core.workspace.database import FILES, Workspace, insert
from core.writers.documents import Document, ink_documents, read_all
from core.writers.evaluation import Result, evaluate, remembered
from core.writers.methods import FOR_INK
from core.writers.training import train
from core.writers.verifier import VERSION, Verifier

# Of each stored source, and of all files given on the command line. Older ones can be made again.
_KEPT, _KEPT_OF_FILES = 24, 8
_LARGE = 2**24  # bytes, past which a verifier is also kept as flat files


@dataclass(frozen=True, eq=False)
class Source:
    """Some documents, all of them pages or all ink."""

    name: str
    documents: Sequence[Document]
    id: str = ""  # of the collection or dataset, if it is stored

    @cached_property
    def is_ink(self) -> bool:
        return any(document.is_ink for document in self.documents)

    def remembered(self) -> "Source":
        return replace(self, documents=remembered(self.documents))

    @cached_property
    def digest(self) -> str:
        listed = sorted((document.key, document.writer) for document in self.documents)
        return hashlib.sha256(json.dumps(listed).encode()).hexdigest()


def stored_source(workspace: Workspace, source_id: str) -> Source:
    """A collection's pages, or a dataset's ink by `document` and else by writer."""
    if found := pages.collection_where(workspace, lambda each: each.id == source_id):
        return Source(found[0].name, pages.documents_of(workspace, found[1]), source_id)
    for dataset in datasets.list_datasets(workspace):
        if dataset.id == source_id:
            ink = edits.load_corrected(workspace, dataset)
            digest = f"{dataset.id} {dataset.digest}" if dataset.samples >= mapped.LEAST else ""
            documents = ink_documents([InkFile(dataset.name, "", ink)], True, digest)
            return Source(dataset.name, documents, source_id)
    raise InkatlasError("The collection has been deleted.")


def check_kinds(method: str, *sources: Source | None) -> None:
    for source in filter(None, sources):
        if source.is_ink != (method == FOR_INK):
            held, wanted = ("pen ink", "pages")[:: 1 if source.is_ink else -1]
            raise InkatlasError(f'"{source.name}" holds {held}, but `{method}` compares {wanted}.')


def verifier_key(method: str, reference: Source, seed: int = 0, calibrate: bool = True) -> str:
    return _key("verifier" if calibrate else "uncalibrated", method, reference.digest, seed)


def codebook_key(reference: Source) -> str:
    return _key("codebook", reference.digest)


def result_key(method: str, tested: Source, reference: Source | None, seed: int = 0) -> str:
    return _key("evaluation", method, tested.digest, reference and reference.digest, seed)


def ensure_verifier(
    workspace: Workspace,
    method: str,
    reference: Source,
    seed: int = 0,
    progress: Progress = silent,
    calibrate: bool = True,
) -> Verifier:
    check_kinds(method, reference)

    def make() -> bytes:
        return train(method, reference.documents, seed, progress, calibrate).to_bytes()

    key = verifier_key(method, reference, seed, calibrate)
    if (copied := flat.load(workspace, "verifier", key)) and key in stored_keys(workspace):
        return Verifier.from_arrays(copied, key)
    verifier = Verifier.from_bytes(content := _ensure(workspace, key, [reference], make), key)
    if len(content) > _LARGE and workspace.role.may_edit and not copied:
        with workspace.transaction() as db:
            if db.execute("SELECT 1 FROM derived WHERE id = ?", [key]).fetchall():
                flat.save(workspace, "verifier", key, verifier.to_arrays())
    return verifier


def ensure_codebook(
    workspace: Workspace, reference: Source, progress: Progress = silent
) -> FloatArray:
    """The Kohonen map by which a comparison is explained, whatever its method."""
    from core.scans.kohonen import train_codebook

    def make() -> bytes:
        spread = [reference.documents[i] for i in thinned(np.arange(len(reference.documents)), 60)]
        _, writings, _ = read_all(spread, lambda c: c.writing, progress, "Making the Kohonen map")
        return safetensors.numpy.save(
            {"codebook": train_codebook(writings, np.random.default_rng(0))}
        )

    return safetensors.numpy.load(_ensure(workspace, codebook_key(reference), [reference], make))[
        "codebook"
    ]


def ensure_result(
    workspace: Workspace,
    method: str,
    tested: Source,
    reference: Source | None,
    seed: int = 0,
    progress: Progress = silent,
) -> Result:
    check_kinds(method, tested, reference)

    def told(stage: str, done: int, total: int, losses: Losses | None = None) -> None:
        progress(f"{method}: {stage.lower()}", done, total)

    def make() -> bytes:
        return evaluate(
            method, tested.documents, reference.documents if reference else None, seed, told
        ).to_bytes()

    key, sources = result_key(method, tested, reference, seed), [tested, *filter(None, [reference])]
    return Result.from_bytes(_ensure(workspace, key, sources, make))


def stored_keys(workspace: Workspace) -> set[str]:
    with workspace.transaction() as db:
        return {key for (key,) in db.execute("SELECT id FROM derived").fetchall()}


def _key(*parts: object) -> str:
    return hashlib.sha256(json.dumps([VERSION, *parts]).encode()).hexdigest()[:24]


def _ensure(
    workspace: Workspace, key: str, sources: list[Source], make: Callable[[], bytes]
) -> bytes:
    ids = [source.id for source in sources if source.id]
    with workspace.transaction() as db:
        if row := db.execute("SELECT content FROM derived WHERE id = ?", [key]).fetchone():
            return row[0]
    workspace.require_edit()
    content, listed = make(), " ".join(source.id or FILES for source in sources) if ids else ""
    with workspace.transaction() as db:
        existing = db.execute("SELECT id FROM collections UNION SELECT id FROM datasets").fetchall()
        if not set(ids) <= {each for (each,) in existing}:
            raise InkatlasError("The collection has been deleted.")
        db.execute(
            """
            DELETE FROM derived WHERE id = $id OR id IN (
                SELECT id FROM derived WHERE sources = $sources ORDER BY created DESC OFFSET $kept
            )
            """,
            {"id": key, "sources": listed, "kept": (_KEPT if ids else _KEPT_OF_FILES) - 1},
        )
        columns = {
            "content": arrow.blobs([content]),
            "created": arrow.numbers(np.array([time.time()])),
        }
        insert(db, "derived", columns, id=key, sources=listed)
        datasets.delete_profiles(db, of_files=False)
    return content
