"""The figures that the thesis behind `lstm` published for the small letters of UJI v2."""

import csv
from dataclasses import replace
from pathlib import Path
from string import ascii_lowercase

from core.findings import Findings
from core.styles.settings import LstmSettings

CREDIT = (
    "Karyna O. Korovai, *Deep Learning Based Feature Extraction for Handwriting Styles "
    "Clustering*, master’s thesis, Taras Shevchenko National University of Kyiv, Table 4.1."
)
MEASURES = ("silhouette", "calinski_harabasz", "davies_bouldin")
SAMPLES = 120  # of each letter: 60 writers, twice

_TABLE = Path(__file__).parents[2] / "data/thesis_uji.csv"


def figures() -> dict[tuple[str, str], dict[str, float]]:
    """By letter and stage."""
    lines = _TABLE.read_text(encoding="utf-8").splitlines()
    rows = csv.DictReader(line for line in lines if not line.startswith("#"))
    return {(row["label"], row["stage"]): {m: float(row[m]) for m in MEASURES} for row in rows}


def letters_of_uji(findings: Findings) -> list[str]:
    """The run's small letters, if their ink is all from UJI v2."""
    letters = [letter for letter in ascii_lowercase if letter in findings.characters]
    sites = findings.ink.fields.get("site")
    ours = sites is not None and all(
        site in ("UJI", "UPV")
        for each in letters
        for site in sites[findings.characters[each].samples]
    )
    return letters if ours else []


def follows_thesis(findings: Findings) -> bool:
    """Whether the run has the thesis's method and settings, with any seed."""
    return replace(findings.run.settings, seed=0) == LstmSettings(seed=0)


def is_whole(findings: Findings) -> bool:
    found = findings.characters
    return all(each in found and len(found[each].samples) == SAMPLES for each in ascii_lowercase)
