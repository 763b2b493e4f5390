"""The audit, the split and the profiles as tables, for pages and for CSV files."""

from collections.abc import Sequence

import numpy as np

from core.arrays import texts
from core.findings import Findings
from core.insights.audit import Suspect
from core.insights.coverage import split_writers
from core.insights.dynamics import dynamics
from core.insights.groups import Comparison
from core.insights.usage import Usage
from core.report.exports import identity
from core.report.sheets import Columns


def audit_table(findings: Findings, suspects: Sequence[Suspect]) -> Columns:
    fields = findings.ink.fields
    samples = np.array([each.sample for each in suspects], np.int64)
    return {name: fields[name][samples] for name in ("sample", "label", "writer")} | {
        "problem": texts(each.problem for each in suspects),
        "score": np.array([each.score for each in suspects], np.float64),
        "suggested_label": texts(
            fields["label"][s.like] * (s.problem == "mislabel") for s in suspects
        ),
        "like_sample": texts(fields["sample"][each.like] * (each.like >= 0) for each in suspects),
    }


def split_table(findings: Findings, test_share: float, seed: int = 0) -> Columns:
    """A sample of an unknown writer might be anyone's, so it goes in neither set."""
    usage, columns = Usage.of(findings), identity(findings)
    test = split_writers(usage, test_share, seed)
    sides = {
        w: "test" if tested else "train" for w, tested in zip(usage.writers, test, strict=True)
    }
    return columns | {
        "style": findings.in_ink_order(lambda character: character.clustering.styles) + 1,
        "split": texts(sides.get(writer, "") for writer in columns["writer"]),
    }


def styles_table(findings: Findings) -> Columns:
    """A row a style, with the median of each measure of its dynamics."""
    usage = Usage.of(findings)
    members = [c.members(s) for c in findings.characters.values() for s in range(c.style_count)]
    columns = _style_columns(usage, np.arange(len(members))) | {
        "samples": np.array([*map(len, members)]),
        "writers": usage.users,
        "writer_share": usage.commonness,
    }
    ends = np.cumsum(columns["samples"])
    for name, values in dynamics(findings.ink, np.concatenate(members)).items():
        known = (each[~np.isnan(each)] for each in np.split(values, ends[:-1]))
        columns[name] = np.array([np.median(each) if len(each) else np.nan for each in known])
    return columns


def profiles_table(findings: Findings) -> Columns:
    """A row for each style that each writer uses."""
    usage = Usage.of(findings)
    writers, styles = np.nonzero(usage.counts)
    return (
        {"writer": texts(usage.writers)[writers]}
        | _style_columns(usage, styles)
        | {"samples": usage.counts[writers, styles], "writer_share": usage.commonness[styles]}
    )


def groups_table(findings: Findings, compared: Comparison) -> Columns:
    styles, groups = np.nonzero(compared.writers.T)
    arrays = {
        "writers": compared.writers,
        "share": compared.shares,
        "low": compared.low,
        "high": compared.high,
    }
    return (
        _style_columns(Usage.of(findings), styles)
        | {"group": texts(compared.groups)[groups]}
        | {name: values[groups, styles] for name, values in arrays.items()}
        | {"false_discovery_rate": compared.chance[styles]}
    )


def _style_columns(usage: Usage, styles: np.ndarray) -> Columns:
    return {
        "label": usage.labels[styles],
        "style": usage.numbers[styles] + 1,
        "style_name": usage.titles[styles],
    }
