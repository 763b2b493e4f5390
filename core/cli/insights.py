"""`audit`, `split`, `profiles` and `catalogue`."""

import argparse
from pathlib import Path

from core.cli import sources
from core.cli.results import findings_for
from core.cli.terminal import Ticker, say
from core.insights import audit as auditing
from core.insights.groups import compare_groups
from core.output import write_file
from core.report import tables
from core.report.sheets import Columns, write_table
from core.report.wording import count
from core.workspace import catalogues
from core.workspace.database import Workspace


def audit(args: argparse.Namespace) -> None:
    sources.check_out(args)
    findings, _ = findings_for(args)
    suspects = auditing.audit(findings.ink, findings.included, Ticker())
    _write(args.out, tables.audit_table(findings, suspects))


def split(args: argparse.Namespace) -> None:
    sources.check_out(args)
    _write(args.out, tables.split_table(findings_for(args)[0], args.test_share, args.seed))


def profiles(args: argparse.Namespace) -> None:
    findings, _ = findings_for(args)
    if args.group:
        compared = compare_groups(findings, args.group.lower())
        _write(args.out / "groups.csv", tables.groups_table(findings, compared))
    _write(args.out / "styles.csv", tables.styles_table(findings))
    _write(args.out / "writers.csv", tables.profiles_table(findings))


def catalogue(args: argparse.Namespace) -> None:
    sources.check_out(args)
    workspace = Workspace.at(args.workspace)
    saved = catalogues.save_styles(workspace, findings_for(args)[0], args.name or args.out.stem)
    write_file(args.out, catalogues.catalogue_file(workspace, saved.id))
    say(f"Wrote {count(saved.styles, 'style')} to {args.out}.")


def _write(path: Path, columns: Columns) -> None:
    write_table(path, columns)
    say(f"Wrote {count(len(columns['label']), 'row')} to {path}.")
