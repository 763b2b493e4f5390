"""`serve` and `links`."""

import argparse
import os
import socket
from pathlib import Path

from core.access import addresses, links
from core.access.roles import LINKED
from core.errors import InkatlasError
from core.workspace.database import Workspace

_APP = Path(__file__).parents[2] / "app.py"


def serve(args: argparse.Namespace) -> None:
    if args.port is not None and not 0 < args.port < 2**16:
        args.usage_error("--port has to be between 1 and 65535")
    _check_host(args.host)
    if args.proxy:
        os.environ[addresses.PROXY] = args.proxy
    addresses.proxy()  # Like the workspace, it fails here in one line if it cannot be used.
    workspace = Workspace.at(args.workspace)
    with workspace.transaction():
        os.environ["INKATLAS_HOME"] = str(workspace.folder)
    links.load(workspace.folder)

    from core.compiling import compile_ahead

    compile_ahead()

    from streamlit.web import cli

    flags = [f"--server.address={args.host}"]
    flags += [f"--server.port={args.port}"] * (args.port is not None)
    flags += ["--server.headless=true"] * args.no_browser
    cli.main(["run", str(_APP), *flags], prog_name="streamlit", standalone_mode=False)


def show_links(args: argparse.Namespace) -> None:
    from core.workspace.datasets import checked_name

    folder = Workspace.at(args.workspace).folder
    if not links.load(folder).address:
        raise InkatlasError(
            "This workspace has not been shared yet. Start with `inkatlas serve --host 0.0.0.0`."
        )
    revoked = [role for role in LINKED if {role, "all"} & set(args.revoke)]
    changes = {"collect_into": checked_name(args.collect_into)} if args.collect_into else {}
    print(links.update(folder, revoked, **changes).listing())


def _check_host(host: str) -> None:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        socket.create_server((host, 0), family=family).close()
    except (OSError, TypeError) as error:
        raise InkatlasError(
            f'"{host}" is not an address of this machine. `--host 0.0.0.0` means all of them.'
        ) from error
