"""A run as files: three tables and the report."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from core import arrow
from core.arrays import IntArray
from core.ink.collection import Ink
from core.output import replacing
from core.report import views, wording
from core.styles.results import Character
from core.workspace.runs import Run, metrics_columns

_REPORT_CHARACTERS = 150
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")  # noqa: RUF001


@dataclass(frozen=True)
class Findings:
    """A run with all that is needed to show it."""

    run: Run
    ink: Ink  # exactly the samples that the run covers
    characters: Mapping[str, Character]

    def in_ink_order(self, values: Callable[[Character], np.ndarray]) -> np.ndarray:
        characters = self.characters.values()
        order = np.argsort(np.concatenate([character.samples for character in characters]))
        return np.concatenate([values(character) for character in characters])[order]


def assignments_csv(findings: Findings) -> bytes:
    def numbered(stage: str) -> IntArray:
        return findings.in_ink_order(lambda character: character.clustering.groups(stage)) + 1

    columns = {name: _text(findings.ink.fields[name]) for name in ("sample", "label", "writer")}
    groups = {"cluster": numbered("before"), "style": numbered("after")}
    return _csv(columns | {name: arrow.numbers(values) for name, values in groups.items()})


def codes_csv(findings: Findings) -> bytes:
    codes = findings.in_ink_order(lambda character: character.clustering.codes)
    columns = {f"code_{i}": arrow.numbers(axis) for i, axis in enumerate(codes.T, 1)}
    return _csv({"sample": _text(findings.ink.fields["sample"])} | columns)


def metrics_csv(findings: Findings) -> bytes:
    columns = metrics_columns(findings.characters.values())
    return _csv(columns | {"label": _text(columns["label"].to_pylist())})


def report_html(findings: Findings) -> bytes:
    """One file that needs no network. Handwriting identifies people, so it names no one."""
    blank = np.full(len(findings.ink), "", dtype=object)
    nameless = replace(findings.ink, fields={**findings.ink.fields, "sample": blank})
    characters = list(findings.characters.values())
    commonest = set(sorted(characters, key=lambda c: -len(c.samples))[:_REPORT_CHARACTERS])
    counts = findings.ink.counts()
    page = views.environment().get_template("report.html")
    return page.render(
        run=findings.run,
        described=wording.describe(findings.run.settings),
        contents=wording.contents(counts["samples"], counts["labels"], counts["writers"]),
        synthetic=findings.ink.synthetic,
        omitted=len(characters) - len(commonest),
        characters=[
            (character.label, views.styles_of(nameless, character, 10, 3))
            for character in characters
            if character in commonest
        ],
        metrics=[(character.label, character.metrics) for character in characters],
        stylesheet=views.stylesheet(),
    ).encode()


FILES = {
    "assignments.csv": assignments_csv,
    "codes.csv": codes_csv,
    "metrics.csv": metrics_csv,
    "report.html": report_html,
}


def write_all(findings: Findings, folder: Path) -> None:
    for name, make in FILES.items():
        with replacing(folder / name) as draft:
            draft.write_bytes(make(findings))


def _text(values: Iterable[str]) -> pa.Array:
    """With `'` before whatever a spreadsheet would run as a formula."""
    return arrow.strings(f"'{value}" if _FORMULA.match(value) else value for value in values)


def _csv(columns: Mapping[str, pa.Array]) -> bytes:
    sink = pa.BufferOutputStream()
    options = pyarrow.csv.WriteOptions(quoting_header="none")
    pyarrow.csv.write_csv(pa.Table.from_arrays([*columns.values()], [*columns]), sink, options)
    return sink.getvalue().to_pybytes()
