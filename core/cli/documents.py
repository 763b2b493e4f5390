"""What a SOURCE stands for where writers are compared."""

import argparse
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from core.cli import sources
from core.cli.terminal import say
from core.errors import InkatlasError
from core.ink.reading import Hints, Rejection
from core.report import origins
from core.report.origins import Origin
from core.scans.collection import holds_pages, read_pages
from core.scans.page import Page
from core.workspace import pages
from core.workspace.database import Workspace
from core.workspace.verifiers import Source, stored_source
from core.writers.documents import Document, ink_documents, page_documents

_DEMOS = dict(zip(("demo", "demo-reference"), pages.DEMOS.values(), strict=True))


@dataclass(frozen=True, eq=False)
class Given(Source):
    origins: Callable[[], Mapping[str, Origin]] = dict  # by the documents' keys


def source(
    args: argparse.Namespace,
    names: Sequence[str],
    only: Sequence[str] = (),
    by_writer: bool = True,
    by_folder: bool = False,
    one_hand: bool = False,
) -> Given:
    """The documents that the names stand for, of whose files `only` picks some.

    `by_writer` parts a file of ink by its writers, `by_folder` takes unnamed pages' writers from
    their folders, and `one_hand` refuses a document that holds several writers' ink.
    """
    paths = [Path(name) for name in names if sources.is_path(name)]
    parts = [_stored(args, name) for name in names if not sources.is_path(name)]
    if paths and holds_pages(paths, only):
        found = given_pages(args, paths, only, named=by_writer)
        if by_folder and not any(page.writer for page in found):
            found = _by_folder(paths)
        parts.append(_of_pages("", found))
    elif paths:
        chosen = argparse.Namespace(**vars(args) | {"sources": list(map(str, paths)), "only": only})
        files = sources.require_ink(args, sources.read(chosen)).distinct()
        inked = ink_documents(files, by_writer)
        parts.append(Given("", inked, origins=partial(origins.of_files, inked, paths)))
    documents: list[Document] = [each for part in parts for each in part.documents]
    if len({document.is_ink for document in documents}) != 1:
        held = "both pen ink and pages" if documents else "no documents that can be read"
        raise InkatlasError(f"{' '.join(names)} holds {held}.")
    for document in documents:
        if document.hands > 1:
            mixed = f"{document.name} holds the ink of {document.hands} writers, as one document."
            if one_hand:
                raise InkatlasError(f"{mixed} Give each their own file or `document` value.")
            say(mixed)

    def known() -> dict[str, Origin]:
        return {key: origin for part in parts for key, origin in part.origins().items()}

    return Given(" ".join(names), documents, parts[0].id if len(parts) == 1 else "", known)


def _of_pages(name: str, found: Sequence[Page]) -> Given:
    return Given(name, page_documents(found), origins=partial(origins.of_pages, found))


def _by_folder(paths: Sequence[Path]) -> list[Page]:
    """Known writers whose folders were given one by one, or one alone in a folder of writers."""
    return [
        replace(
            page,
            writer=Path(page.name).parent.name
            or path.resolve().name * (path.is_dir() and len(paths) > 1),
        )
        for path in paths
        for page in read_pages([path])[0]
    ]


def given_pages(
    args: argparse.Namespace, paths: Sequence[Path], only: Sequence[str], named: bool = True
) -> list[Page]:
    """`--names` and `--labels` do not hold for pages in question, which need not be `named`."""
    if flags := sources.given_flags(args, "flip_y", "turn", "columns"):
        say(f"Only pen ink takes {flags}. An enrolled page can be turned on the Scans page.")
    found, rejected = read_pages(paths, only, Hints({}, args.names, args.labels) if named else None)
    report(args, rejected)
    return found


def report(args: argparse.Namespace, rejected: Sequence[Rejection]) -> None:
    for rejection in rejected:
        say(rejection)
    sources.check_strict(args, rejected)


def _stored(args: argparse.Namespace, name: str) -> Given:
    if name in _DEMOS:
        from core.scans.demo import demo_pages

        say("The demo is synthetic handwriting.")
        return _of_pages(name, demo_pages(*_DEMOS[name]))
    workspace = Workspace.at(args.workspace)
    if workspace.file.exists() and (
        found := pages.collection_where(workspace, lambda c: c.name == name)
    ):
        collection, listed = found
        if flags := sources.given_flags(args, "names", "labels"):
            say(f'"{name}" is a collection and stays as it is. Only files take {flags}.')
        report(args, [Rejection(page.name, page.problem) for page in listed if page.problem])
        held = pages.documents_of(workspace, listed)
        return Given(name, held, collection.id, partial(origins.of_stored, listed))
    if dataset := sources.named_dataset(args, name):
        return Given(name, stored_source(workspace, dataset.id).documents, dataset.id)
    raise InkatlasError(f"{name}: there is no such file, folder, collection or dataset.")
