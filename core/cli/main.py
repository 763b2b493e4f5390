"""Run a command, and turn its end into an exit status."""

from collections.abc import Sequence
from importlib import import_module

from core.cli.flags import build_parser
from core.cli.terminal import say
from core.errors import InkatlasError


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
        return _fail(f"{error.filename}: {error.strerror}." if error.filename else str(error))
    except MemoryError:
        return _fail("There is not enough memory for this. Close other programs or give less ink.")
    except KeyboardInterrupt:
        return _fail("Stopped.")
    return 0


def _fail(cause: str) -> int:
    say(f"inkatlas: {' '.join(cause.split())}")
    return 1
