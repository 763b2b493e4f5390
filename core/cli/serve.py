"""`serve`."""

import argparse
import os
from pathlib import Path

from core.access import LOOPBACK, REFUSAL
from core.errors import InkatlasError
from core.workspace.database import Workspace

_APP = Path(__file__).parents[2] / "app.py"


def serve(args: argparse.Namespace) -> None:
    if args.host not in LOOPBACK:
        raise InkatlasError(REFUSAL)
    if args.port is not None and not 0 < args.port < 2**16:
        args.usage_error("--port has to be between 1 and 65535")
    workspace = Workspace.at(args.workspace)
    with workspace.transaction():  # Fail here, in one line, if it cannot be used.
        os.environ["INKATLAS_HOME"] = str(workspace.folder)

    from streamlit.web import cli

    flags = [f"--server.address={args.host}"]
    flags += [f"--server.port={args.port}"] * (args.port is not None)
    flags += ["--server.headless=true"] * args.no_browser
    cli.main(["run", str(_APP), *flags], prog_name="streamlit", standalone_mode=False)
