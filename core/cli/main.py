"""Run a command, and turn its end into an exit status."""

from collections.abc import Sequence
from importlib import import_module

from core.cli.flags import build_parser
from core.cli.terminal import say
from core.errors import InkatlasError
from core.faults import advice


def run(arguments: Sequence[str]) -> int:
    """0 when the job was done and 1 when it could not be. Wrong usage exits with 2."""
    if not arguments or (arguments[0].startswith("--") and arguments[0] != "--help"):
        arguments = ["serve", *arguments]
    args = build_parser().parse_args(arguments)
    module, function = args.handler
    try:
        getattr(import_module(f"core.cli.{module}"), function)(args)
    except InkatlasError as error:
        return _fail(str(error))
    except OSError as error:
        if not error.filename:
            return _fail(advice(error) or str(error))
        return _fail(f"{error.filename}: {advice(error) or f'{error.strerror}.'}")
    except Exception as error:
        if not (known := advice(error)):
            raise
        return _fail(known)
    except KeyboardInterrupt:
        return _fail("Stopped.")
    return 0


def _fail(cause: str) -> int:
    say(f"inkatlas: {' '.join(cause.split())}")
    return 1
