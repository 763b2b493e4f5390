"""Commands, flags and exit statuses."""

import argparse
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from core.cli.terminal import say
from core.errors import InkatlasError
from core.styles.settings import SETTINGS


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


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="inkatlas", description="See how people write. With no command, opens the dashboard."
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def command(name: str, handler: str, help: str) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=help, description=help)
        sub.set_defaults(handler=handler.split(":"), usage_error=sub.error)
        sub.add_argument("--workspace", type=Path, metavar="DIR", help="where results are kept")
        return sub

    serve = command("serve", "serve:serve", "open the dashboard")
    serve.add_argument("--port", type=int, metavar="N", help="default: the first free from 8501")
    serve.add_argument("--host", default="127.0.0.1", metavar="H", help="a loopback address")
    serve.add_argument("--no-browser", action="store_true", help="only print the address")

    inspect = _with_sources(command("inspect", "ink:inspect", "count what the sources hold"))
    inspect.add_argument("--json", action="store_true", help="print JSON")

    convert = _with_sources(command("convert", "ink:convert", "write ink as CSV or Parquet"))
    convert.add_argument("--out", type=Path, required=True, metavar="FILE")

    load = _with_sources(command("import", "ink:import_", "keep ink as a dataset"))
    load.add_argument("--name", required=True, help="a new dataset, or one to add to")

    styles = _with_sources(command("styles", "styles:styles", "find each character's styles"))
    styles.add_argument("--out", type=Path, required=True, metavar="DIR")
    styles.add_argument("--method", choices=list(SETTINGS), default="atlas")
    styles.add_argument("--catalogue", type=Path, metavar="FILE", help="sort into saved styles")
    _add_settings(styles)

    edit = _with_sources(command("edit", "edit:edit", "name, regroup and correct by hand"))
    _add_edits(edit)

    catalogue = _with_sources(command("catalogue", "insights:catalogue", "save styles to a file"))
    catalogue.add_argument("--out", type=Path, required=True, metavar="FILE")
    catalogue.add_argument("--name", help="default: the file's name")

    audit = _with_sources(
        command("audit", "insights:audit", "rank mislabels, scribbles and duplicates")
    )
    audit.add_argument("--out", type=Path, required=True, metavar="FILE")

    split = _with_sources(command("split", "insights:split", "split writers into train and test"))
    split.add_argument("--out", type=Path, required=True, metavar="FILE")
    split.add_argument("--test-share", type=float, default=0.2, metavar="SHARE")
    split.add_argument("--seed", type=lambda text: abs(int(text)), default=0, metavar="N")

    profiles = _with_sources(
        command("profiles", "insights:profiles", "tabulate styles and writers")
    )
    profiles.add_argument("--out", type=Path, required=True, metavar="DIR")
    profiles.add_argument("--group", metavar="COLUMN", help="compare groups of writers")
    for on_a_run in (edit, catalogue, audit, split, profiles):
        on_a_run.add_argument("--run", type=int, metavar="N", help="default: the last asked for")
    return parser


def _with_sources(parser: argparse.ArgumentParser) -> argparse.ArgumentParser:
    parser.add_argument(
        "sources", nargs="+", metavar="SOURCE", help="a file, folder, ZIP, dataset name or `demo`"
    )
    parser.add_argument(
        "--only", action="append", default=[], metavar="GLOB", help="pick files in a folder or ZIP"
    )
    parser.add_argument("--flip-y", action="store_true", help="turn upside-down ink over")
    parser.add_argument("--strict", action="store_true", help="stop at any bad file")
    return parser


def _add_edits(parser: argparse.ArgumentParser) -> None:
    one = parser.add_mutually_exclusive_group(required=True)
    one.add_argument("--name", nargs=3, metavar=("LABEL", "STYLE", "TEXT"))
    one.add_argument("--note", nargs=3, metavar=("LABEL", "STYLE", "TEXT"))
    one.add_argument("--merge", nargs=3, metavar=("LABEL", "STYLE", "STYLE"))
    one.add_argument("--split", nargs=2, metavar=("LABEL", "STYLE"), help="at its widest seam")
    one.add_argument("--move", nargs="+", metavar=("LABEL STYLE|new SAMPLE", "SAMPLE"))
    one.add_argument("--relabel", nargs="+", metavar=("LABEL SAMPLE", "SAMPLE"))
    for flag in ("--exclude", "--restore"):
        one.add_argument(flag, nargs="+", metavar="SAMPLE")
    for flag in ("--undo", "--redo", "--history"):
        one.add_argument(flag, action="store_true")


def _add_settings(parser: argparse.ArgumentParser) -> None:
    """A flag for each setting of any method. One that is not given keeps the method's default."""
    group = parser.add_argument_group("settings")
    options = {name: o for kind in SETTINGS.values() for name, o in kind.options().items()}
    for name, option in options.items():
        defaults = {
            m: getattr(kind(), name) for m, kind in SETTINGS.items() if name in kind.options()
        }
        listed = ", ".join(f"{method}: {value}" for method, value in defaults.items())
        group.add_argument(
            f"--{name.replace('_', '-')}",
            type=type(next(iter(defaults.values()))),
            choices=list(option.choices) or None,
            metavar=None if option.choices else "N",
            help=f"{option.help} ({listed})",
        )


def _fail(cause: str) -> int:
    say(f"inkatlas: {' '.join(cause.split())}")
    return 1
