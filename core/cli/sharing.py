"""`report`, `export` and `select`."""

import argparse

from core.cli import sources
from core.cli.results import findings_for, maps_of
from core.cli.terminal import Ticker, say
from core.errors import InkatlasError
from core.findings import Findings
from core.output import write_file
from core.report.choices import FIGURE_FORMATS, SECTIONS, TABLE_FORMATS, USUAL_TABLES, Choices
from core.report.wording import count
from core.workspace.database import Workspace
from core.workspace.datasets import get_dataset


def report(args: argparse.Namespace) -> None:
    from core.report.document import report_html
    from core.report.privacy import key_table
    from core.report.sheets import write_table

    sources.check_report(args)
    if args.key:
        sources.check_out(argparse.Namespace(sources=args.sources, out=args.key))
        if args.key.resolve() == args.out.resolve():
            args.usage_error("--key and --out have to be different files")
    findings, _ = findings_for(args)
    choices = Choices(
        title=args.title,
        notes=args.notes,
        credits=args.credits,
        characters=args.characters or (),
        sections=args.sections or tuple(SECTIONS),
        groups=args.groups and [column.lower() for column in args.groups],
        style_notes=args.style_notes,
        real_ids=args.real_ids,
    )
    with Workspace.at(args.workspace).transaction() as db:
        name = get_dataset(db, findings.run.dataset).name
    write_file(args.out, report_html(findings, choices, maps_of(args, findings), name))
    say(f"Wrote {args.out}. {_privacy(args)}")
    if args.key:
        write_table(args.key, key_table(findings))
        say(f"{args.key} says who is who. Keep it to yourself.")


def export(args: argparse.Namespace) -> None:
    from core.report.figures import figure_files, figures
    from core.report.packs import table_files

    sources.check_out_folder(args)
    findings, kinds = _narrowed(args), args.kinds or ["xlsx", "svg"]
    files: dict[str, bytes] = {}
    for kind in (kind for kind in TABLE_FORMATS if kind in kinds):
        files |= table_files(findings, args.tables or USUAL_TABLES, kind, args.real_ids)
    if pictured := [kind for kind in FIGURE_FORMATS if kind in kinds]:
        files |= figure_files(figures(findings, maps_of(args, findings)), pictured, Ticker())
    for name, content in files.items():
        write_file(args.out / name, content)
    say(f"Wrote {count(len(files), 'file')} to {args.out}. {_privacy(args)}")


def select(args: argparse.Namespace) -> None:
    from core.report import packs

    sources.check_out(args)
    if not all(number.isdecimal() for _, number in args.style or ()):
        args.usage_error("--style takes a label and then a style's number")
    findings, styles = _narrowed(args), [(label, int(n)) for label, n in args.style or ()]
    chosen = packs.selected(findings, styles, args.writers or (), args.samples or ())
    packs.write_selection(packs.selection_ink(findings, chosen, args.real_ids), args.out)
    say(f"Wrote {count(len(chosen), 'sample')} to {args.out}. {_privacy(args)}")


def _narrowed(args: argparse.Namespace) -> Findings:
    findings, _ = findings_for(args)
    if not findings.characters:
        raise InkatlasError("Every sample has been excluded. Undo that to see results.")
    return findings.only(args.characters) if args.characters else findings


def _privacy(args: argparse.Namespace) -> str:
    if args.real_ids:
        return "Writers and samples go by their real ids."
    return "Writers go by pseudonyms, unless you give --real-ids."
