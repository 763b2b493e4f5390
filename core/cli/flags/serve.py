"""Flags of the commands that open and share the dashboard."""

from core.access.roles import LINKED
from core.cli.flags.common import Command


def add(command: Command) -> None:
    serve = command("serve", "serve:serve", "open the dashboard")
    serve.add_argument("--port", type=int, metavar="N", help="default: the first free from 8501")
    serve.add_argument(
        "--host",
        default="127.0.0.1",
        metavar="H",
        help="share it by secret links at this address of the machine, or at all with 0.0.0.0",
    )
    serve.add_argument(
        "--proxy", metavar="URL", help="share it by secret links through the proxy at this address"
    )
    serve.add_argument("--no-browser", action="store_true", help="only print the address")

    links = command("links", "serve:show_links", "print or revoke a shared dashboard's links")
    links.add_argument(
        "--revoke",
        nargs="+",
        default=[],
        choices=[*map(str, LINKED), "all"],
        help="replace these links, and shut out whoever came in by them",
    )
    links.add_argument(
        "--collect-into", metavar="NAME", help="the dataset that the collect link adds to"
    )
