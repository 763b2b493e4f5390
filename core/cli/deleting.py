"""`delete`."""

import argparse
import sys

from core.cli.terminal import say
from core.errors import InkatlasError
from core.workspace import deleting
from core.workspace.database import Workspace


def delete(args: argparse.Namespace) -> None:
    if (args.name is None) != args.everywhere or (args.everywhere and args.writer is None):
        args.usage_error("give NAME, or NAME --writer ID, or --writer ID --everywhere")
    workspace = Workspace.at(args.workspace)
    if not workspace.file.exists():
        raise InkatlasError(f"There is no workspace in {workspace.folder}.")
    known = deleting.places(workspace)
    ids = [key for key, name in known.items() if args.everywhere or name == args.name]
    if not ids and not args.everywhere:
        held = deleting.quoted(list(known.values())) or "none"
        raise InkatlasError(f"There is no dataset or collection “{args.name}”. There is {held}.")
    if len(ids) > 1 and args.writer is None:
        raise InkatlasError("A dataset and a collection have that name. Rename the dataset first.")
    loss = deleting.foresee(workspace, ids, args.writer)
    say(loss)
    if not args.yes and not _agrees():
        raise InkatlasError("Nothing was deleted. To delete without being asked, add --yes.")
    deleting.delete(workspace, list(loss.places), args.writer)
    say("Deleted.")
    if args.writer and (others := list(deleting.places(workspace, args.writer).values())):
        say(f"That id is still in {deleting.quoted(others)}. --everywhere deletes it there too.")


def _agrees() -> bool:
    if not sys.stdin.isatty():
        return False
    say('Type "yes" to delete.')
    return sys.stdin.readline().strip().lower() == "yes"
