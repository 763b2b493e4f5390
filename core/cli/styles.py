"""`styles`."""

import argparse

from core.cli import sources
from core.cli.cluster import on_cluster
from core.cli.results import findings_for, maps_of
from core.cli.terminal import say
from core.errors import InkatlasError
from core.ink.files import read_file
from core.report.exports import write_all
from core.report.wording import contents, count
from core.styles.catalogue import Catalogue
from core.styles.settings import SETTINGS, CatalogueSettings, StyleSettings
from core.workspace.catalogues import save_catalogue
from core.workspace.database import Workspace


@on_cluster
def styles(args: argparse.Namespace) -> None:
    settings = _settings(args)
    sources.check_out_folder(args)
    findings, cached = findings_for(args, settings)
    write_all(findings, args.out, maps_of(args, findings))
    for edit, reason in findings.not_carried:
        say(f"Not applied to this run: {edit}, as {reason}.")
    held = contents(*findings.counts) + " (from the cache)" * cached
    say(f"Run {findings.run.number} found {count(findings.styles, 'style')} in {held}.")
    say(f"Open {args.out / 'report.html'} to see them.")


def _settings(args: argparse.Namespace) -> StyleSettings:
    kind = SETTINGS[args.method]
    names = {name for each in SETTINGS.values() for name in each.options()}
    given = {name: getattr(args, name) for name in names if getattr(args, name) is not None}
    if args.catalogue:
        if given.keys() - {"seed"} or args.method != "atlas":
            args.usage_error("--catalogue takes no method, and no setting but --seed")
        catalogue = Catalogue.from_json(read_file(args.catalogue))
        saved = save_catalogue(Workspace.at(args.workspace), catalogue)
        return CatalogueSettings(catalogue=saved.id, **given)
    for name in given.keys() - kind.options():
        args.usage_error(f"--{name.replace('_', '-')} is not a setting of --method {args.method}")
    try:
        return kind(**given)
    except InkatlasError as error:
        return args.usage_error(str(error))
