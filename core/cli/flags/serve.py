"""Flags of the commands that open the dashboard."""

from core.cli.flags.common import Command


def add(command: Command) -> None:
    serve = command("serve", "serve:serve", "open the dashboard")
    serve.add_argument("--port", type=int, metavar="N", help="default: the first free from 8501")
    serve.add_argument("--host", default="127.0.0.1", metavar="H", help="a loopback address")
    serve.add_argument("--no-browser", action="store_true", help="only print the address")
