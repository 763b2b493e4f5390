"""`bundle`."""

import argparse

from core.cli.terminal import Ticker, say
from core.errors import InkatlasError
from core.output import replacing
from core.workspace.bundles.merging import open_bundle
from core.workspace.bundles.packing import pack
from core.workspace.database import Workspace
from core.workspace.datasets import list_datasets
from core.workspace.pages import list_collections


def bundle(args: argparse.Namespace) -> None:
    workspace = Workspace.at(args.workspace)
    if args.open:
        if args.names:
            args.usage_error("--open adds all that a bundle holds, and takes no NAME")
        with args.open.open("rb") as file:
            for opened in open_bundle(workspace, file, Ticker()):
                say(opened)
        say(f"Opened {args.open}. Nothing that was here has changed.")
        return
    if not workspace.file.exists():
        raise InkatlasError(f"There is no workspace in {workspace.folder}.")
    if args.out.is_dir() or args.out.resolve().is_relative_to(workspace.folder.resolve()):
        raise InkatlasError(
            f"{args.out} is a folder or lies in the workspace. Choose another --out."
        )
    ids = [each for name in args.names for each in _ids(workspace, name)]
    with replacing(args.out) as draft, draft.open("wb") as file:
        pack(workspace, file, ids or None, Ticker())
    held = ", ".join(f'"{name}"' for name in args.names) or "the whole workspace"
    say(f"Packed {held} into {args.out}. It holds real ids and file names.")


def _ids(workspace: Workspace, name: str) -> list[str]:
    stored = {each.id: each.name for each in list_datasets(workspace)}
    stored |= {each.id: each.name for each in list_collections(workspace)}
    if name not in stored.values():
        known = ", ".join(f'"{each}"' for each in [*stored.values()][:20]) or "none"
        raise InkatlasError(
            f'There is no dataset or collection "{name}". The workspace has {known}.'
        )
    return [key for key, each in stored.items() if each == name]
