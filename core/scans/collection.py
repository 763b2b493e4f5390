"""Find the pages in files, folders and ZIPs. A bad file is set aside and the rest go on."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, count
from pathlib import Path, PurePosixPath

from core.errors import BadFileError, InkatlasError
from core.ink.collection import Ink
from core.ink.files import Files
from core.ink.formats import crops
from core.ink.formats.synonyms import meaning
from core.ink.reading import (
    PAPERWORK,
    Hints,
    Outside,
    Reading,
    Rejection,
    Upload,
    is_picked,
    open_sources,
)
from core.scans.decoding import SUFFIXES, frames_of, is_page
from core.scans.page import Page

__all__ = ["Page", "holds_pages", "read_pages"]


def read_pages(
    sources: Sequence[Path | Upload], only: Sequence[str] = (), hints: Hints | None = None
) -> tuple[list[Page], list[Rejection]]:
    """Every page of the sources, under a name of its own. Only the files' headers are decoded."""
    reading = Reading()
    pages: dict[str, Page] = {}
    outside, sources = Outside.among(sources, hints or Hints())
    if outside.pattern and not meaning("writer", outside.pattern.names):
        raise InkatlasError("For pages, the pattern for names needs a {writer}, as in {writer}_*.")
    for files in open_sources(sources, reading):
        names = _candidates(files, only)
        if files.name and not names:
            cause = f"no page in it matches {' or '.join(only)}." if only else "it holds no pages."
            reading.rejected.append(Rejection(files.name, cause))
        for name in names:
            try:
                for page in _pages_of(name, files, outside):
                    _add(page, files.name, pages)
            except BadFileError as error:
                place = f"{files.name}/{name}" if files.name else name
                reading.rejected.append(Rejection(place, " ".join(str(error).split())))
    if not pages and not reading.rejected:
        reading.rejected += [Rejection(source.name, "it holds no pages.") for source in sources]
    return list(pages.values()), reading.rejected


def holds_pages(sources: Sequence[Path | Upload], only: Sequence[str] = ()) -> bool:
    """Whether at least half of the files are images or PDFs, rather than pen ink."""
    votes = [
        _looks_like_page(name, files)
        for files in open_sources(sources, Reading())
        for name in _candidates(files, only)
    ]
    return any(votes) and 2 * sum(votes) >= len(votes)


def _candidates(files: Files, only: Sequence[str]) -> list[str]:
    """The picked files, without a collection's labels, README and the like."""
    return [
        name
        for name in files.loaders
        if is_picked(name, files, only) and not crops.is_table(name)
        if not (files.name and _is_paperwork(PurePosixPath(name)))
    ]


def _is_paperwork(path: PurePosixPath) -> bool:
    return path.suffix.lower() not in SUFFIXES and bool(PAPERWORK.search(path.name))


def _looks_like_page(name: str, files: Files) -> bool:
    if suffix := PurePosixPath(name).suffix:
        return suffix.lower() in SUFFIXES
    with suppress(BadFileError):
        return is_page(files.read(name))
    return False


def _pages_of(name: str, files: Files, outside: Outside) -> Iterator[Page]:
    data = files.read(name)
    frames = frames_of(data)
    folder = crops.folder_of(name, files, outermost=True) * outside.goes_by_folder(name, files)
    image = Ink.from_images([data], sample=[name], writer=[folder])
    (writer,) = outside.described(image, name, files).fields["writer"]
    for number, frame in enumerate(frames, 1):
        yield Page(name if number == 1 else f"{name}#{number}", writer, data, frame)


def _add(page: Page, collection: str, pages: dict[str, Page]) -> None:
    """Add a page once. If another has its name, the collection's goes before it, then a number."""
    longer = f"{collection}/{page.name}" if collection else page.name
    for name in chain((page.name, longer), (f"{longer} ({copy})" for copy in count(2))):
        named = replace(page, name=name)
        if pages.setdefault(name, named) == named:
            return
