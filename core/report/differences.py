"""Which styles groups of writers use differently, for reports and for the Profiles page."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from core.errors import InkatlasError
from core.findings import Findings
from core.insights.groups import Comparison
from core.insights.usage import Usage
from core.parallel import map_threads
from core.progress import silent
from core.report import grouping

_NOTABLE = 0.05  # the false-discovery rate
_MOST_COLUMNS = 6  # unless the author names them


@dataclass(frozen=True)
class Difference:
    label: str
    style: int
    shares: list[tuple[str, float, float, float]]  # a group, its share, and the interval


@dataclass(frozen=True)
class Differences:
    column: str
    compared: Comparison
    found: list[Difference]  # the clearest first

    @property
    def differing(self) -> int:
        return len(self.found)

    @property
    def sizes(self) -> dict[str, int]:
        """The writers in each group."""
        most = self.compared.writers.max(axis=1).tolist()
        return dict(zip(self.compared.groups, most, strict=True))


def usual_columns(usable: Iterable[str]) -> list[str]:
    """Those that are compared unless the author names others."""
    return [column for column in usable if not grouping.is_personal(column)][:_MOST_COLUMNS]


def differences(
    findings: Findings, columns: Sequence[str] | None = None, public: bool = True
) -> list[Differences]:
    usable = grouping.group_columns(findings, public) if columns is None or columns else {}
    for column in columns or ():
        if column not in usable:
            raise InkatlasError(
                f"`{column}` does not give two groups of {grouping.FEWEST_IN_A_GROUP} writers or "
                f"more. {'These do: ' + ', '.join(usable) if usable else 'No column does'}."
            )
    if columns is None:
        columns = usual_columns(usable)
    if not columns:
        return []
    usage = Usage.of(findings)

    def one(column: str) -> Differences:
        compared = grouping.firm_comparison(usable[column], column, usage)
        gaps = np.fmax.reduce(compared.low, initial=0) - np.fmin.reduce(compared.high, initial=1)
        notable = (style for style in np.argsort(-gaps) if compared.chance[style] < _NOTABLE)
        found = [
            Difference(usage.labels[style], usage.numbers[style], _shares(compared, style))
            for style in notable
        ]
        return Differences(column, compared, found)

    every = map_threads(one, columns, silent, "")
    return [each for each in every if len(each.compared.groups) > 1]


def _shares(compared: Comparison, style: int) -> list[tuple[str, float, float, float]]:
    arrays = (each[:, style].tolist() for each in (compared.shares, compared.low, compared.high))
    return [row for row in zip(compared.groups, *arrays, strict=True) if not np.isnan(row[1])]
