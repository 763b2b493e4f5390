"""A run as the files that `styles` writes: three tables and the report."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from core.arrays import FloatArray, TextArray, texts
from core.findings import Findings
from core.ink.collection import IDENTITY
from core.output import write_file
from core.report.document import report_html as report_html
from core.report.sheets import Columns, to_csv
from core.styles.results import Character
from core.workspace.runs import metrics_columns


def assignments_table(findings: Findings) -> Columns:
    """With a further column, `style_name`, once a style has a name."""
    columns = identity(findings)
    for name, stage in (("cluster", "before"), ("style", "after")):
        groups = findings.in_ink_order(lambda c, stage=stage: c.clustering.groups(stage))  # type: ignore[misc]
        columns[name] = groups + 1
    if any(character.names for character in findings.characters.values()):
        columns["style_name"] = findings.in_ink_order(_style_names)
    return columns


def identity(findings: Findings) -> dict[str, Any]:
    return {name: findings.ink.fields[name][findings.included] for name in IDENTITY}


def _style_names(character: Character) -> TextArray:
    names = texts(character.names.get(style, "") for style in range(character.style_count))
    return names[character.clustering.styles]


def codes_table(findings: Findings) -> Columns:
    codes = findings.in_ink_order(lambda character: character.clustering.codes)
    columns = {f"code_{i}": axis for i, axis in enumerate(codes.T, 1)}
    return {"sample": identity(findings)["sample"]} | columns


def metrics_table(findings: Findings) -> Columns:
    return metrics_columns(findings.measured.values())


def assignments_csv(findings: Findings) -> bytes:
    return to_csv(assignments_table(findings))


def codes_csv(findings: Findings) -> bytes:
    return to_csv(codes_table(findings))


def metrics_csv(findings: Findings) -> bytes:
    return to_csv(metrics_table(findings))


TABLES: dict[str, Callable[[Findings], Columns]] = {
    "assignments": assignments_table,
    "codes": codes_table,
    "metrics": metrics_table,
}
FILES: dict[str, Callable[[Findings], bytes]] = {
    "assignments.csv": assignments_csv,
    "codes.csv": codes_csv,
    "metrics.csv": metrics_csv,
}


def write_all(
    findings: Findings, folder: Path, maps: Mapping[str, FloatArray] | None = None
) -> None:
    for name, make in FILES.items():
        write_file(folder / name, make(findings))
    write_file(folder / "report.html", report_html(findings, maps=maps))
