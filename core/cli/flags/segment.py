"""Flags of `segment`."""

from pathlib import Path

from core.cli.flags.common import Command, with_sources


def add(command: Command) -> None:
    segment = with_sources(command("segment", "segment:segment", "cut words into characters"))
    segment.add_argument("--out", type=Path, required=True, metavar="FILE")
    segment.add_argument("--into", choices=("characters", "words", "lines"), default="characters")
    segment.add_argument(
        "--confidence",
        type=float,
        metavar="P",
        help="below this a character is doubtful, and stays out of styles (default: 0.8)",
    )
    segment.add_argument(
        "--untranscribed", action="store_true", help="ignore the labels, and propose new ones"
    )
