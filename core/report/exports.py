"""A run as files: three tables and the report."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from core.arrays import TextArray, texts
from core.findings import Findings
from core.ink.collection import IDENTITY
from core.output import write_file
from core.report import views, wording
from core.report.sheets import to_csv
from core.styles.results import Character
from core.workspace.runs import metrics_columns

_REPORT_CHARACTERS = 150


def assignments_csv(findings: Findings) -> bytes:
    """With a further column, `style_name`, once a style has a name."""
    columns = identity(findings)
    for name, stage in (("cluster", "before"), ("style", "after")):
        groups = findings.in_ink_order(lambda c, stage=stage: c.clustering.groups(stage))  # type: ignore[misc]
        columns[name] = groups + 1
    if any(character.names for character in findings.characters.values()):
        columns["style_name"] = findings.in_ink_order(_style_names)
    return to_csv(columns)


def identity(findings: Findings) -> dict[str, Any]:
    return {name: findings.ink.fields[name][findings.included] for name in IDENTITY}


def _style_names(character: Character) -> TextArray:
    names = texts(character.names.get(style, "") for style in range(character.style_count))
    return names[character.clustering.styles]


def codes_csv(findings: Findings) -> bytes:
    codes = findings.in_ink_order(lambda character: character.clustering.codes)
    columns = {f"code_{i}": axis for i, axis in enumerate(codes.T, 1)}
    return to_csv({"sample": identity(findings)["sample"]} | columns)


def metrics_csv(findings: Findings) -> bytes:
    columns = metrics_columns(findings.measured.values())
    return to_csv(columns | {"label": texts(columns["label"].to_pylist())})


def report_html(findings: Findings) -> bytes:
    """One file that needs no network. Handwriting identifies people, so it names no one."""
    blank = np.full(len(findings.ink), "", dtype=object)
    nameless = replace(findings.ink, fields={**findings.ink.fields, "sample": blank})
    characters = list(findings.measured.values())
    commonest = set(sorted(characters, key=lambda c: -len(c.samples))[:_REPORT_CHARACTERS])
    page = views.environment().get_template("report.html")
    return page.render(
        run=findings.run,
        findings=findings,
        described=wording.describe(findings.run.settings),
        contents=wording.contents(*findings.counts),
        synthetic=findings.ink.synthetic,
        omitted=len(characters) - len(commonest),
        characters=[
            (character.label, views.styles_of(nameless, character, 10, 3, evidence=True))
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
        write_file(folder / name, make(findings))
