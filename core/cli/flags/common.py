"""What the flags of several commands share."""

import argparse
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from core.settings import Settings

Command = Callable[[str, str, str], argparse.ArgumentParser]


def adder(commands: Any) -> Command:
    def command(name: str, handler: str, help: str) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=help, description=help)
        sub.set_defaults(handler=handler.split(":"), usage_error=sub.error)
        sub.add_argument("--workspace", type=Path, metavar="DIR", help="where results are kept")
        return sub

    return command


def seed(text: str) -> int:
    return abs(int(text))


def with_sources(parser: argparse.ArgumentParser) -> argparse.ArgumentParser:
    parser.add_argument(
        "sources", nargs="+", metavar="SOURCE", help="a file, folder, ZIP, dataset name or `demo`"
    )
    parser.add_argument(
        "--only", action="append", default=[], metavar="GLOB", help="pick files in a folder or ZIP"
    )
    parser.add_argument("--flip-y", action="store_true", help="turn upside-down ink over")
    parser.add_argument(
        "--turn", choices=("left", "right", "half", "swap"), help="turn ink, or swap its x and y"
    )
    parser.add_argument(
        "--columns",
        action="append",
        default=[],
        metavar="ROLE=HEADING",
        help="say what a table's columns hold, as in x=PosX,y=PosY,down=Tip",
    )
    parser.add_argument(
        "--names",
        default="",
        metavar="PATTERN",
        help="take labels and writers from paths, as in '{writer}/{label}_*.csv'",
    )
    parser.add_argument(
        "--labels",
        action="append",
        default=[],
        type=Path,
        metavar="FILE",
        help="a table of labels, writers and metadata by `file`, `sample` or `writer`",
    )
    parser.add_argument("--strict", action="store_true", help="stop at any bad file")
    return parser


def add_settings(parser: argparse.ArgumentParser, kinds: Mapping[str, type[Settings]]) -> None:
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
