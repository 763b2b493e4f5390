"""`segment`."""

import argparse

from core.arrays import texts
from core.cli import sources
from core.cli.terminal import Ticker, say
from core.ink.writing import check_suffix, write_ink
from core.report.wording import count
from core.segmenting.cuts import CONFIDENT


def segment(args: argparse.Namespace) -> None:
    least = CONFIDENT if args.confidence is None else args.confidence
    if not 0 <= least <= 1:
        args.usage_error("--confidence has to be between 0 and 1")
    check_suffix(args.out)
    sources.check_out(args)
    ink = sources.require_ink(args, sources.read(args)).ink

    from core.segmenting.cutting import cut_all, joined

    ink = ink.with_fields(label=texts([""] * len(ink))) if args.untranscribed else ink
    found = cut_all(ink, progress=Ticker())
    parts = joined(ink, found, least, args.into)
    write_ink(parts, args.out)
    say(
        f"Wrote {count(len(parts), args.into[:-1])} from {count(len(ink), 'sample')} to {args.out}."
    )
    notes = {
        "Doubtful, so `styles` will leave them out": parts.held_back.sum(),
        "Samples without a transcription, whose labels are proposed": sum(
            c.proposed for c in found
        ),
        "Transcribed characters that have no ink": sum(
            len(c.labels) - len(c.present) for c in found
        ),
    }
    for note, number in notes.items():
        if number:
            say(f"{note}: {number:,}.")
