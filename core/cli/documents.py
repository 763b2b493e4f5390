"""What a SOURCE stands for where writers are compared."""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from core.cli import sources
from core.cli.terminal import say
from core.errors import InkatlasError
from core.ink.reading import Rejection
from core.scans.collection import holds_pages, read_pages
from core.scans.page import Page
from core.workspace import pages
from core.workspace.database import Workspace
from core.workspace.verifiers import Source, stored_source
from core.writers.documents import Document, ink_documents, page_documents

_DEMOS = dict(zip(("demo", "demo-reference"), pages.DEMOS.values(), strict=True))


def source(args: argparse.Namespace, names: Sequence[str], own: bool) -> Source:
    """In the command's `own` SOURCE, `--only` picks files and ink's writers are not read."""
    only = args.only if own else []
    paths = [Path(name) for name in names if sources.is_path(name)]
    parts = [_stored(args, name) for name in names if not sources.is_path(name)]
    if paths and holds_pages(paths, only):
        found = given_pages(args, paths, only)
        if args.handler[1] == "identify" and not own and not any(page.writer for page in found):
            found = _by_folder(paths)
        parts.append(Source("", page_documents(found)))
    elif paths:
        chosen = argparse.Namespace(**vars(args) | {"sources": list(map(str, paths)), "only": only})
        files = sources.require_ink(args, sources.read(chosen)).distinct()
        parts.append(Source("", ink_documents(files, not own or args.handler[1] == "evaluate")))
    documents: list[Document] = [each for part in parts for each in part.documents]
    if len({document.is_ink for document in documents}) != 1:
        held = "both pen ink and pages" if documents else "no documents that can be read"
        raise InkatlasError(f"{' '.join(names)} holds {held}.")
    for document in documents:
        if document.hands > 1:
            mixed = f"{document.name} holds the ink of {document.hands} writers, as one document."
            if args.handler[1] == "compare":
                raise InkatlasError(f"{mixed} Give each their own file or `document` value.")
            say(mixed)
    return Source(" ".join(names), documents, parts[0].id if len(parts) == 1 else "")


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


def given_pages(args: argparse.Namespace, paths: Sequence[Path], only: Sequence[str]) -> list[Page]:
    found, rejected = read_pages(paths, only)
    report(args, rejected)
    return found


def report(args: argparse.Namespace, rejected: Sequence[Rejection]) -> None:
    for rejection in rejected:
        say(rejection)
    sources.check_strict(args, rejected)


def _stored(args: argparse.Namespace, name: str) -> Source:
    if name in _DEMOS:
        from core.scans.demo import demo_pages

        say("The demo is synthetic handwriting.")
        return Source(name, page_documents(demo_pages(*_DEMOS[name])))
    workspace = Workspace.at(args.workspace)
    collections = pages.list_collections(workspace) if workspace.file.exists() else []
    found = next((each for each in collections if each.name == name), None)
    if found:
        listed = pages.list_pages(workspace, found.id)
        report(args, [Rejection(page.name, page.problem) for page in listed if page.problem])
    if stored := found or sources.named_dataset(args, name):
        return stored_source(workspace, stored.id)
    raise InkatlasError(f"{name}: there is no such file, folder, collection or dataset.")
