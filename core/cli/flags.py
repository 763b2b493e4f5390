"""The commands and their flags."""

import argparse
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from core.recognition.settings import RecogniserSettings
from core.settings import Settings
from core.styles.settings import SETTINGS
from core.writers.methods import METHODS

Command = Callable[[str, str, str], argparse.ArgumentParser]


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="inkatlas", description="See how people write. With no command, opens the dashboard."
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    command = _adder(commands)
    serve = command("serve", "serve:serve", "open the dashboard")
    serve.add_argument("--port", type=int, metavar="N", help="default: the first free from 8501")
    serve.add_argument("--host", default="127.0.0.1", metavar="H", help="a loopback address")
    serve.add_argument("--no-browser", action="store_true", help="only print the address")

    for add in (_ink_commands, _style_commands, _recognition_commands):
        add(command)
    writers = commands.add_parser("writers", help="compare and identify writers")
    _writer_commands(_adder(writers.add_subparsers(metavar="COMMAND", required=True)))
    return parser


def _adder(commands: Any) -> Command:
    def command(name: str, handler: str, help: str) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=help, description=help)
        sub.set_defaults(handler=handler.split(":"), usage_error=sub.error)
        sub.add_argument("--workspace", type=Path, metavar="DIR", help="where results are kept")
        return sub

    return command


def _ink_commands(command: Command) -> None:
    inspect = _with_sources(command("inspect", "ink:inspect", "count what the sources hold"))
    inspect.add_argument("--json", action="store_true", help="print JSON")

    convert = _with_sources(command("convert", "ink:convert", "write ink as CSV or Parquet"))
    convert.add_argument("--out", type=Path, required=True, metavar="FILE")

    load = _with_sources(command("import", "ink:import_", "keep ink as a dataset"))
    load.add_argument("--name", required=True, help="a new dataset, or one to add to")


def _style_commands(command: Command) -> None:
    styles = _with_sources(command("styles", "styles:styles", "find each character's styles"))
    styles.add_argument("--out", type=Path, required=True, metavar="DIR")
    styles.add_argument("--method", choices=list(SETTINGS), default="atlas")
    styles.add_argument("--catalogue", type=Path, metavar="FILE", help="sort into saved styles")
    _add_settings(styles, SETTINGS)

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
    split.add_argument("--seed", type=_seed, default=0, metavar="N")

    profiles = _with_sources(
        command("profiles", "insights:profiles", "tabulate styles and writers")
    )
    profiles.add_argument("--out", type=Path, required=True, metavar="DIR")
    profiles.add_argument("--group", metavar="COLUMN", help="compare groups of writers")
    for on_a_run in (edit, catalogue, audit, split, profiles):
        on_a_run.add_argument("--run", type=int, metavar="N", help="default: the last asked for")


def _recognition_commands(command: Command) -> None:
    classify = _with_sources(command("classify", "recognition:classify", "say what each sample is"))
    classify.add_argument("--out", type=Path, required=True, metavar="FILE")
    which = classify.add_mutually_exclusive_group()
    which.add_argument(
        "--train", action="append", metavar="SOURCE", help="learn from this; default: the starter"
    )
    which.add_argument("--model", type=Path, metavar="FILE", help="one that `train` wrote")
    classify.add_argument(
        "--train-only", action="append", default=[], metavar="GLOB", help="--only for --train"
    )
    classify.add_argument("--alphabet", metavar="CHARS", help="answer with these only")
    classify.add_argument("--alone", action="store_true", help="ignore the samples' heights")
    classify.add_argument("--untaught", action="store_true", help="ignore taught examples")

    train = _with_sources(command("train", "recognition:train", "train and test a recogniser"))
    train.add_argument("--out", type=Path, required=True, metavar="DIR")
    for training in (classify, train):
        _add_settings(training, {"default": RecogniserSettings})

    teach = _with_sources(command("teach", "recognition:teach", "add examples to a recogniser"))
    forget = command("forget", "recognition:forget", "take taught examples away again")
    forget.add_argument("labels", nargs="+", metavar="LABEL")
    for teaching in (teach, forget):
        teaching.add_argument("--recogniser", metavar="DATASET", help="default: the starter")


def _writer_commands(command: Command) -> None:
    enrol = _with_sources(command("enrol", "writers:enrol", "keep pages as a collection"))
    enrol.add_argument("--name", required=True, help="a new collection, or one to add to")
    enrol.add_argument("--writer", metavar="ID", help="who wrote all of these pages")

    score = _with_sources(command("score", "writers:score", "score every pair of documents"))
    compare = _with_sources(command("compare", "writers:compare", "weigh one against known ones"))
    identify = _with_sources(command("identify", "writers:identify", "rank the known writers"))
    evaluate = _with_sources(command("evaluate", "writers:evaluate", "measure methods' errors"))
    for parser in (compare, identify):
        parser.add_argument("--known", nargs="+", action="extend", required=True, metavar="SOURCE")
    for parser in (score, identify, evaluate):
        parser.add_argument("--out", type=Path, required=True, metavar="FILE")
    for parser in (score, compare, identify, evaluate):
        parser.add_argument(
            "--reference",
            nargs="+",
            action="extend",
            metavar="SOURCE",
            help="documents by other writers, to train and calibrate on",
        )
        parser.add_argument("--seed", type=_seed, default=0, metavar="N")
        parser.add_argument(
            "--method",
            choices=list(METHODS),
            action="append" if parser is evaluate else "store",
            metavar="M",
            help=f"{', '.join(METHODS)} (default: fused for pages, and letters for ink)",
        )


def _seed(text: str) -> int:
    return abs(int(text))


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


def _add_settings(parser: argparse.ArgumentParser, kinds: Mapping[str, type[Settings]]) -> None:
    """A flag for each setting of any method. One that is not given keeps the method's default."""
    group = parser.add_argument_group("settings")
    options = {name: o for kind in kinds.values() for name, o in kind.options().items()}
    for name, option in options.items():
        defaults = {m: getattr(kind(), name) for m, kind in kinds.items() if name in kind.options()}
        listed = ", ".join(f"{method}: {value}" for method, value in defaults.items())
        group.add_argument(
            f"--{name.replace('_', '-')}",
            type=type(next(iter(defaults.values()))),
            choices=list(option.choices) or None,
            metavar=None if option.choices else "N",
            help=f"{option.help} ({listed})",
        )
