"""A run's tables and ink, as files for other people. Unless asked, they hold no real id."""

import csv
import io
from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np

from core.arrays import IntArray, texts
from core.errors import InkatlasError
from core.findings import Findings
from core.ink.collection import Ink
from core.ink.writing import ink_bytes, write_ink
from core.output import write_file, zipped
from core.report import exports, grouping, privacy, tables
from core.report.choices import TABLES
from core.report.differences import differences
from core.report.sheets import FORMATS, Columns, to_workbook

_OF_FINDINGS = exports.TABLES | {
    "styles": tables.styles_table,
    "writers": tables.profiles_table,
}


def table_files(
    findings: Findings, names: Collection[str], kind: str, real_ids: bool = False
) -> dict[str, bytes]:
    """A file for each table that has rows or, for Excel, one with a sheet for each."""
    shown, made = findings if real_ids else privacy.anonymous(findings), {}
    for name in (name for name in TABLES if name in names):
        columns = _groups(findings, shown) if name == "groups" else _OF_FINDINGS[name](shown)
        if "sample" in columns and not real_ids:  # The files' order would give the writers away.
            order = np.argsort(columns["sample"].astype(str))
            columns = {key: values[order] for key, values in columns.items()}
        if any(map(len, columns.values())):
            made[name] = columns
    if not made:
        raise InkatlasError("Those tables are empty, as this ink has no writers or no groups.")
    if kind == "xlsx":
        return {"tables.xlsx": to_workbook(made)}
    return {f"{name}.{kind}": FORMATS[kind](columns) for name, columns in made.items()}


def tables_with_rows(findings: Findings) -> list[str]:
    empty = {
        "writers": not findings.counts[2],
        "groups": all(map(grouping.is_personal, grouping.group_columns(findings))),
    }
    return [name for name in TABLES if not empty.get(name)]


def _groups(findings: Findings, shown: Findings) -> Columns:
    parts = []
    for each in differences(findings):
        rows = tables.groups_table(shown, each.compared)
        parts.append({"grouped_by": texts([each.column] * len(rows["label"]))} | rows)
    return {key: np.concatenate([part[key] for part in parts]) for key in (parts or [{}])[0]}


def selected(
    findings: Findings,
    styles: Collection[tuple[str, int]] = (),
    writers: Collection[str] = (),
    samples: Collection[str] = (),
) -> IntArray:
    """The samples that meet every condition that is given. A style is a label and its number."""
    chosen = findings.included
    for label, number in styles:
        if (
            label not in findings.characters
            or not 0 < number <= findings.characters[label].style_count
        ):
            raise InkatlasError(f'This run has no style {number} of "{label}".')
    if styles:
        members = [findings.characters[label].members(number - 1) for label, number in styles]
        chosen = np.unique(np.concatenate(members))
    for name, wanted in (("writer", set(writers)), ("sample", set(samples))):
        values = findings.ink.fields[name]
        if wanted and (unknown := wanted - set(values.tolist())):
            raise InkatlasError(f'This run has no {name} "{min(unknown)}".')
        if wanted:
            chosen = chosen[np.array([each in wanted for each in values[chosen]], bool)]
    return chosen


def selection_ink(findings: Findings, samples: Sequence[int] | IntArray, real_ids: bool) -> Ink:
    """With their corrected labels."""
    if not len(samples):
        raise InkatlasError("No sample meets all of those conditions.")
    if real_ids:
        return findings.ink.take(np.asarray(samples))
    ink, chosen = privacy.anonymous(findings).ink, np.asarray(samples)
    return privacy.timeless(ink.take(chosen[np.argsort(ink.fields["sample"][chosen])]))


def write_selection(ink: Ink, path: Path) -> None:
    """Pen ink in a format that `convert` writes, or crops as a ZIP."""
    if ink.images is None:
        write_ink(ink, path)
    elif path.suffix.lower() == ".zip":
        write_file(path, _crops(ink))
    else:
        raise InkatlasError("These samples are images, so the name has to end in .zip.")


def ink_file(ink: Ink, name: str) -> bytes:
    return ink_bytes(ink, name) if ink.images is None else _crops(ink)


def _crops(ink: Ink) -> bytes:
    """Only their pixels: a camera's notes in a file can say where and when it was taken."""
    from PIL import Image

    from core.ink.images import FORMATS, plain

    files = {}
    for number, image in enumerate(() if ink.images is None else ink.images, 1):
        picture, buffer = plain(Image.open(io.BytesIO(image), formats=FORMATS)), io.BytesIO()
        picture.info.clear()
        picture.save(buffer, "PNG", compress_level=3)
        files[f"{number:0{len(str(len(ink)))}}.png"] = buffer.getvalue()
    named = {name: values for name, values in ink.fields.items() if name != "sample"}
    table = io.StringIO()
    csv.writer(table).writerows([["file", *named], *zip(files, *named.values(), strict=True)])
    return zipped({"labels.csv": table.getvalue().encode()} | files)
