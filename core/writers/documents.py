"""What is compared: a scanned page, or some pen ink."""

import hashlib
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, TypeVar

import numpy as np

from core.arrays import FloatArray, IntArray, count_distinct, encode, members, texts
from core.errors import BadFileError
from core.ink.collection import Ink
from core.ink.reading import InkFile, Rejection
from core.parallel import map_tasks
from core.progress import Progress
from core.scans.page import Page
from core.writers.copies import fingerprint

_Used = TypeVar("_Used")


@dataclass(frozen=True, eq=False)
class Content:
    writing: Any  # a page's `Writing`, or `Ink`
    letters: float  # how much was written
    fingerprint: FloatArray
    measured: dict[str, Any] = field(default_factory=dict)  # by the key of a verifier


@dataclass(frozen=True)
class Document:
    name: str
    writer: str  # "" if unknown
    key: str  # a hash of what `read` depends on
    is_ink: bool
    read: Callable[[], Content] = field(compare=False)  # or a `BadFileError`
    hands: int = 1  # how many writers its ink names
    page: str = ""  # its id, if it is an enrolled page


class Remembered:
    """A document's `read` that does its work once. A cluster gets the content if there is any."""

    def __init__(self, read: Callable[[], Content]) -> None:
        self.read = read
        self.content: Content | None = None

    def __call__(self) -> Content:
        self.content = self.content or self.read()
        return self.content

    def __reduce__(self) -> tuple[Any, ...]:
        return (partial, (replace, self.content)) if self.content else (partial, (self.read,))


def page_key(file_hash: str, frame: int, box: Sequence[float] | None, turns: int) -> str:
    return hashlib.sha256(repr((file_hash, frame, box and tuple(box), turns)).encode()).hexdigest()[
        :24
    ]


def file_hashes(pages: Sequence[Page]) -> list[str]:
    """The pages of one file share its bytes, which are hashed once."""
    files = {id(page.data): page.data for page in pages}
    hashes = {key: hashlib.sha256(data).hexdigest() for key, data in files.items()}
    return [hashes[id(page.data)] for page in pages]


def page_documents(pages: Sequence[Page]) -> list[Document]:
    hashes = zip(pages, file_hashes(pages), strict=True)
    keys = [page_key(digest, page.frame, page.box, page.turns) for page, digest in hashes]
    return [
        Document(page.name, page.writer, key, False, partial(read_page, nameless(page)))
        for page, key in zip(pages, keys, strict=True)
    ]


def nameless(page: Page) -> Page:
    """All that reading it needs, and so all that a cluster is sent."""
    return replace(page, name="", writer="")


def read_page(page: Page) -> Content:
    from core.scans.cleaning import ink_of
    from core.scans.writing import Writing

    writing = Writing.of(ink_of(page))
    return Content(writing, writing.letters, fingerprint(writing.marks, writing.layout()))


def ink_documents(files: Sequence[InkFile], by_writer: bool, digest: str = "") -> list[Document]:
    """The samples that share a `document` value, else a file, or `by_writer` one writer's in it.

    Given a `digest` of all the points, none is looked at until its document is read.
    """
    numbers: dict[tuple[str, str], int] = {}  # by name and writer
    numbered = []
    for file in files:
        documents, places = file.ink.encoded("document")
        writers, hands = file.ink.encoded("writer") if by_writer else ([""], 0)
        pairs, rows = np.unique(places * len(writers) + hands, return_inverse=True)
        found = []
        for pair in pairs.tolist():
            document, writer = documents[pair // len(writers)], writers[pair % len(writers)]
            own = f"{file.name}/{writer}" if len(files) > 1 else writer
            name = document or (own if len(writers) > 1 and writer else file.name)
            found.append(numbers.setdefault((name, writer), len(numbers)))
        numbered.append(np.array(found, np.int64)[rows])
    ink, taken = Ink.join([file.ink for file in files]), Counter(name for name, _ in numbers)
    groups = zip(members(np.concatenate(numbered)), numbers, strict=False)
    return [
        _ink_document(ink, group, f"{writer}/{name}" if taken[name] > 1 else name, writer, digest)
        for group, (name, writer) in sorted(groups, key=lambda each: each[0][:1].tolist())
    ]


def _ink_document(ink: Ink, samples: IntArray, name: str, writer: str, digest: str) -> Document:
    if digest:
        shapes = hashlib.sha256(digest.encode() + samples.tobytes())
    else:
        part = ink.take(samples)
        shapes = hashlib.sha256(np.ascontiguousarray(part.xy).data)
        for image in () if part.images is None else part.images:
            shapes.update(image)
    key = hashlib.sha256(repr((shapes.hexdigest(), ink.fields["label"][samples].tolist())).encode())
    hands = count_distinct(ink.writer_codes[samples])
    return Document(name, writer, key.hexdigest()[:24], True, _InkReader(ink, samples), hands)


@dataclass(frozen=True, eq=False)
class _InkReader:
    """A cluster is sent only its own samples."""

    ink: Ink
    samples: IntArray

    def __call__(self) -> Content:
        part = self.ink.take(self.samples)
        labelled = part.take(np.flatnonzero(part.fields["label"] != ""))
        if not len(labelled):
            raise BadFileError("its ink has no labels, and only like characters can be compared.")
        drawn = map(np.ndarray.tobytes, np.split(part.xy, part.point_offsets[1:-1]))
        return Content(
            labelled, len(labelled), fingerprint(drawn if part.images is None else part.images)
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return _InkReader, (self.ink.take(self.samples), np.arange(len(self.samples)))


def writer_codes(documents: Sequence[Document]) -> IntArray:
    """From 0. A document whose writer is unknown counts as the only one by its writer."""
    return encode(texts(f"+{d.writer}" if d.writer else f"-{i}" for i, d in enumerate(documents)))[
        1
    ]


def read_all(
    documents: Sequence[Document], use: Callable[[Content], _Used], progress: Progress, stage: str
) -> tuple[list[Document], list[_Used], list[Rejection]]:
    """The documents that could be read, what `use` made of each, and why the others could not."""

    def one(read: Callable[[], Content]) -> tuple[_Used] | str:
        try:
            return (use(read()),)
        except BadFileError as error:
            return " ".join(str(error).split())

    found = map_tasks(one, [document.read for document in documents], progress, stage)
    results = list(zip(documents, found, strict=True))
    return (
        [document for document, result in results if not isinstance(result, str)],
        [result[0] for _, result in results if not isinstance(result, str)],
        [Rejection(each.name, result) for each, result in results if isinstance(result, str)],
    )
