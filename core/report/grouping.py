"""Groups of writers that are large enough to tell something, and to single nobody out."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np

from core.arrays import picked, texts
from core.findings import Findings
from core.ink.collection import IDENTITY
from core.insights.groups import MOST_GROUPS, Comparison, compare_groups, writer_columns
from core.insights.usage import Usage
from core.report.privacy import names_someone

FEWEST_IN_A_GROUP = 5  # writers

_NUMBER = re.compile(r"-?[0-9]+([.,][0-9]+)?")
_AGE_OR_YEAR = re.compile(r"[0-9]{1,2}([.,][0-9]+)?|(1[0-9]|20)[0-9]{2}")
_ABOUT_FILES = re.compile(r"document|file|folder|path|source|page|session")
_ABOUT_PEOPLE = re.compile(
    r"name|teacher|tutor|instructor|supervisor|parent|guardian|family|author|examiner|operator"
    r"|collector|annotator|doctor|therapist|school|address"
)


def group_columns(findings: Findings, public: bool = True) -> dict[str, Findings]:
    """The metadata by which groups can be compared and, if `public`, shown to anyone.

    With each come the findings in which it is blank wherever it would single someone out.
    """
    usable, (writers, codes) = {}, findings.ink.encoded("writer")
    ids, number = set(map(str.casefold, writers)), _AGE_OR_YEAR if public else _NUMBER
    for name, values in writer_columns(findings).items():
        sizes = Counter(value.casefold() for value in values.values())
        if len(sizes) > MOST_GROUPS and all(map(number.fullmatch, sizes)):
            kept = set(sizes) if len(values) >= 3 * FEWEST_IN_A_GROUP else set()  # cut in thirds
        else:
            kept = {value for value, size in sizes.items() if size >= FEWEST_IN_A_GROUP}
            kept -= {value for value in kept if public and names_someone(value, ids)}
        if len(kept) > 1 and not (public and _ABOUT_FILES.search(name.lower())):
            shown = {writer: value for writer, value in values.items() if value.casefold() in kept}
            column = texts(shown.get(writer, "") for writer in writers)[codes]
            fields = {key: findings.ink.fields[key] for key in IDENTITY} | {name: column}
            usable[name] = replace(findings, ink=replace(findings.ink, fields=fields))
    return usable


def is_personal(column: str) -> bool:
    """Whether its groups may be named after someone, as a class is after its teacher."""
    return bool(_ABOUT_PEOPLE.search(column.lower()))


def firm_comparison(blanked: Findings, column: str, usage: Usage) -> Comparison:
    """Of one of `group_columns`. A share is unknown wherever it rests on too few writers."""
    compared, values = compare_groups(blanked, column), blanked.ink.fields[column]
    grouped = blanked.ink.fields["writer"][values != ""]
    users = np.count_nonzero(usage.counts[np.isin(usage.writers, [*set(grouped)])], axis=0)
    # The group that uses a style of one or two writers would be a detail of those writers.
    enough = (compared.writers >= FEWEST_IN_A_GROUP) & (users >= FEWEST_IN_A_GROUP)
    names = compared.groups
    if set(values.tolist()).isdisjoint(names):  # They are numbers, cut into thirds.
        names = _open_ended(names)
    rows = np.flatnonzero(enough.any(axis=1))
    shares, low, high = (
        np.where(enough, each, np.nan)[rows]
        for each in (compared.shares, compared.low, compared.high)
    )
    chance = np.where(enough.sum(axis=0) > 1, compared.chance, 1)
    writers = (compared.writers * enough)[rows]
    return Comparison(picked(names, rows), writers, shares, low, high, chance)


def _open_ended(thirds: list[str]) -> list[str]:
    """New names for the outer two: "12 to 53" would tell the age of the one oldest writer."""
    names = list(thirds)
    names[0] = f"{thirds[0].partition(' to ')[2]} or less"
    names[-1] = f"{thirds[-1].partition(' to ')[0]} or more"
    return names
