"""`writers enrol`, `score`, `compare`, `identify` and `evaluate`."""

import argparse
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from core import limits
from core.arrays import FloatArray, IntArray
from core.cli import documents, sources
from core.cli.cluster import on_cluster
from core.cli.terminal import Ticker, printable, say
from core.errors import InkatlasError
from core.output import write_file
from core.report import verdicts
from core.report.choices import Choices
from core.report.sheets import write_table
from core.report.wording import count
from core.workspace import pages, verifiers
from core.workspace.database import Workspace
from core.workspace.profiles import profiles_of
from core.workspace.verifiers import Source
from core.writers import identification, training
from core.writers.documents import Document, read_all
from core.writers.evaluation import remembered
from core.writers.methods import FOR_INK
from core.writers.verifier import Profiles, Verifier, Withheld


@on_cluster
def enrol(args: argparse.Namespace) -> None:
    for name in args.sources:
        if not Path(name).exists():
            raise InkatlasError(f"{name}: there is no such file or folder.")
    found = documents.given_pages(args, list(map(Path, args.sources)), args.only)
    found = [replace(page, writer=args.writer or page.writer) for page in found]
    collection, added, unusable = pages.enrol(
        Workspace.at(args.workspace), args.name, found, Ticker(), args.strict
    )
    for rejection in unusable:
        say(rejection)
    left_out = f" Left out of comparisons: {count(len(unusable), 'page')}." * bool(unusable)
    say(f'Added {count(added, "page")} to "{collection.name}".{left_out}')


@on_cluster
def score(args: argparse.Namespace) -> None:
    sources.check_out(args, *args.reference or ())
    source = documents.source(args, args.sources, args.only, by_writer=False)
    if not 2 <= len(source.documents) <= limits.SCORED_DOCUMENTS:
        raise InkatlasError(
            f"Between 2 and {limits.SCORED_DOCUMENTS:,} documents can be scored, but there are "
            f"{len(source.documents):,}."
            + " Ink needs a file or a `document` value for each."
            * source.is_ink
        )
    verifier = _verifier(args, _reference(args), source)
    read, profiles = _profiles(args, verifier, source.documents)
    compared = verifier.compare(profiles, profiles)
    table = verdicts.pairs_table(read, compared)
    write_table(args.out, table)
    say(f"Wrote {count(len(table['a']), 'pair')} to {args.out}.")
    _explain(compared.withheld[np.triu_indices(len(read), 1)], "pair", verifier)


@on_cluster
def compare(args: argparse.Namespace) -> None:
    if args.out:
        sources.check_report(args, *args.known, *args.reference or ())
    questioned = documents.source(args, args.sources, args.only, by_writer=False, one_hand=True)
    known = documents.source(args, args.known, one_hand=True)
    if args.out and len(questioned.documents) > 1:
        raise InkatlasError(
            f"A report is on one questioned document, but there are {len(questioned.documents):,}. "
            "Pick one, or leave out --out."
        )
    if len({document.writer for document in known.documents} - {""}) > 1:
        raise InkatlasError("--known holds several writers. `writers identify` ranks those.")
    reference = _reference(args, one_hand=True)
    verifier = _verifier(args, reference, questioned, known)
    kept, contents, rejected = read_all(known.documents, lambda c: c, Ticker(), "Reading documents")
    documents.report(args, rejected)
    if not contents:
        raise InkatlasError("None of the known documents could be read.")
    read, profiles = _profiles(args, verifier, questioned.documents)
    compared = verifier.compare_with_known(profiles, contents)
    for row, document in enumerate(read):
        print(f"{printable(document.name)}: {verdicts.Verdict.of(verifier, compared, row)}")
    say(verdicts.CAVEAT)
    if args.out:
        from core.report.case import Case, case_html
        from core.scans.kohonen import train_codebook

        def codebook() -> FloatArray:
            if reference:
                return verifiers.ensure_codebook(Workspace.at(args.workspace), reference, Ticker())
            return train_codebook([each.writing for each in both], np.random.default_rng(0))

        both = [read[0].read(), *contents]
        case = Case([*read, *kept], both, reference, verifier, compared, codebook)
        choices = Choices(args.title, args.notes, args.credits, real_ids=args.real_ids)
        origins = {**questioned.origins(), **known.origins()}
        write_file(args.out, case_html(case, origins, choices, not args.no_excerpts))
        say(f"Wrote the report to {args.out}.")


@on_cluster
def identify(args: argparse.Namespace) -> None:
    sources.check_out(args, *args.known, *args.reference or ())
    questioned = documents.source(args, args.sources, args.only, by_writer=False)
    known = documents.source(args, args.known, by_folder=True)
    named = identification.known_writers(known.documents)
    if args.reference:
        verifier = _verifier(args, _reference(args, by_folder=True), questioned, known)
    else:
        verifiers.check_kinds(method := _method(args.method, questioned), questioned, known)
        named = remembered(named) if len(named) <= limits.REFERENCE_DOCUMENTS else named
        if known.id:
            workspace, source = Workspace.at(args.workspace), Source(known.name, named, known.id)
            verifier = verifiers.ensure_verifier(
                workspace, method, source, args.seed, Ticker(), False
            )
        else:
            verifier = training.train(method, named, args.seed, Ticker(), calibrate=False)
    read, profiles = _profiles(args, verifier, questioned.documents)
    named, enrolled = _profiles(args, verifier, named)
    found = identification.identify(verifier, profiles, enrolled, named)
    write_table(args.out, verdicts.ranking_table(read, found))
    say(f"Ranked {count(len(found.writers), 'writer')} for each document in {args.out}.")
    if args.reference:
        _explain(found.withheld, "document", verifier)
    say(verdicts.CAVEAT)


@on_cluster
def evaluate(args: argparse.Namespace) -> None:
    sources.check_out(args, *args.reference or ())
    tested = documents.source(args, args.sources, args.only).remembered()
    reference = documents.source(args, args.reference).remembered() if args.reference else None
    for each in filter(None, (tested, reference)):
        documents.report(
            args, read_all(each.documents, lambda _: None, Ticker(), "Reading documents")[2]
        )
    if reference and (
        both := {d.writer for d in tested.documents}
        & {d.writer for d in reference.documents} - {""}
    ):
        say(f"Left out of the reference, as they are tested too: {count(len(both), 'writer')}.")
    workspace = Workspace.at(args.workspace)
    results = {
        method: verifiers.ensure_result(workspace, method, tested, reference, args.seed, Ticker())
        for method in args.method or [_method(None, tested)]
    }
    write_table(args.out, verdicts.results_table(results))
    for method, result in results.items():
        say(f"{method}: equal error rate {result.figures['eer']:.1%}.")


def _explain(withheld: IntArray, noun: str, verifier: Verifier) -> None:
    for cause, number in Counter(withheld[withheld > 0].tolist()).items():
        say(f"No ratio for {count(number, noun)}. {verdicts.reason(Withheld(cause), verifier)}")


def _method(asked: str | None, source: Source) -> str:
    """`fused` is the default by name too, so it stands for `letters` where there is ink."""
    return FOR_INK if source.is_ink and asked in (None, "fused") else asked or "fused"


def _reference(args: argparse.Namespace, **reading: bool) -> Source | None:
    return documents.source(args, args.reference, (), **reading) if args.reference else None


def _verifier(
    args: argparse.Namespace, reference: Source | None, first: Source, *others: Source
) -> Verifier:
    method = _method(args.method, first)
    verifiers.check_kinds(method, first, *others)
    if reference is None:
        verifier = training.untrained(first.is_ink)
        if args.method not in (None, verifier.name):
            raise InkatlasError(f"`{method}` has to be trained. Give a --reference.")
        return verifier
    verifier = verifiers.ensure_verifier(
        Workspace.at(args.workspace), method, reference, args.seed, Ticker()
    )
    documents.report(args, verifier.rejected)
    for known in others:
        if warning := verdicts.shared_writers(known.documents, reference.documents):
            say(warning)
    return verifier


def _profiles(
    args: argparse.Namespace, verifier: Verifier, given: Sequence[Document]
) -> tuple[list[Document], Profiles]:
    read, profiles, rejected = profiles_of(Workspace.at(args.workspace), verifier, given, Ticker())
    documents.report(args, rejected)
    if profiles is None:
        raise InkatlasError("None of the documents could be read.")
    return read, profiles
