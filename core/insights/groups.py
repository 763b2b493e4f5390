"""Compare style shares between groups of writers. The writer is the unit, not the sample."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from core.arrays import BoolArray, FloatArray, IntArray, TextArray, picked, texts
from core.errors import InkatlasError
from core.findings import Findings
from core.ink.collection import CUT_FIELDS
from core.insights.usage import Usage

MOST_GROUPS = 6

_Z = 1.96
_SHUFFLES, _AT_ONCE, _ENOUGH = 10_000, 200, 150
_NUMBER = re.compile(r"-?[0-9]+([.,][0-9]+)?")
_LEADING = re.compile(rf"{_NUMBER.pattern}(e[-+][0-9]+)?")  # as a third's name may start


@dataclass(frozen=True)
class Comparison:
    """Arrays are (groups, styles), with the styles of `Usage`. NaN where a group has no writer."""

    groups: list[str]
    writers: IntArray  # who wrote the style's character
    shares: FloatArray  # the mean over those writers of each one's own share
    low: FloatArray  # a 95% Wilson interval, with one observation a writer
    high: FloatArray
    chance: FloatArray  # (styles,): the false-discovery rate at which the groups would differ


def writer_columns(findings: Findings) -> dict[str, dict[str, str]]:
    """The metadata that describes writers, with each writer's value, where it tells any apart."""
    ink, columns = findings.ink, {}
    for name in (name for name in ink.metadata if not (ink.is_cut and name in CUT_FIELDS)):
        pairs = _pairs(findings, name)
        commonest: dict[str, tuple[str, int]] = {}
        for (writer, value), size in pairs.most_common():
            if writer and value:
                commonest.setdefault(writer, (value, size))
        known = sum(size for (writer, value), size in pairs.items() if writer and value)
        steady = sum(size for _, size in commonest.values()) >= 0.8 * known
        if steady and len({value for value, _ in commonest.values()}) > 1:
            columns[name] = {writer: value for writer, (value, _) in commonest.items()}
            numeric = {w: value for w, value in columns[name].items() if _NUMBER.fullmatch(value)}
            if 2 * len(numeric) > len(commonest):  # The rest are ways of saying "unknown".
                columns[name] = numeric
    return columns


def _pairs(findings: Findings, column: str) -> Counter[tuple[str, str]]:
    """How many samples each writer has with each value."""
    (writers, by), (values, codes) = map(findings.ink.encoded, ("writer", column))
    keys, sizes = np.unique((by * len(values) + codes)[findings.included], return_counts=True)
    rows, columns = np.divmod(keys, len(values))
    pairs = zip(picked(writers, rows), picked(values, columns), strict=True)
    return Counter(dict(zip(pairs, sizes.tolist(), strict=True)))


def compare_groups(findings: Findings, column: str, tested: bool = True) -> Comparison:
    """Unless `tested`, which takes nearly all of the time, `chance` is unknown."""
    usage, columns = Usage.of(findings), writer_columns(findings)
    if column not in columns:
        found = f"These do: {', '.join(columns)}." if columns else "No column does."
        raise InkatlasError(f"`{column}` does not sort the writers into groups. {found}")
    values = texts(columns[column].get(writer, "") for writer in usage.writers)
    known = values != ""
    grouped = _grouped(values[known])
    groups = sorted(set(grouped), key=lambda group: (_leading_number(group), group))
    codes = np.array([*map(groups.index, grouped)])
    totals = usage.totals[known]
    own = usage.counts[known] / totals.clip(1)
    belongs = np.eye(len(groups))[codes].T
    writers = belongs @ (totals > 0)
    with np.errstate(divide="ignore", invalid="ignore"):
        shares = belongs @ own / writers
        middle = (shares + _Z**2 / (2 * writers)) / (1 + _Z**2 / writers)
        reach = _Z * np.sqrt(shares * (1 - shares) * writers + _Z**2 / 4) / (writers + _Z**2)
    chance = np.full(own.shape[1], np.nan)
    if tested:
        chance = _discovery_rates(_shuffle_test(own, totals > 0, usage.character_starts, codes))
    return Comparison(groups, writers.astype(int), shares, middle - reach, middle + reach, chance)


def _grouped(values: TextArray) -> TextArray:
    """Spellings joined, many numbers cut into thirds, and rare values pooled."""
    spelling = {_bare(value): value for value, _ in Counter(values).most_common()[::-1]}
    values = texts(spelling[_bare(value)] for value in values)
    common = [value for value, _ in Counter(values).most_common()]
    if len(common) <= MOST_GROUPS:
        return values
    if not all(map(_NUMBER.fullmatch, common)):
        return texts(value if value in common[: MOST_GROUPS - 1] else "(other)" for value in values)
    numbers = np.array([float(value.replace(",", ".")) for value in values])
    thirds = np.searchsorted(np.quantile(numbers, [1 / 3, 2 / 3]), numbers)
    spans = {
        i: f"{numbers[thirds == i].min():g} to {numbers[thirds == i].max():g}" for i in set(thirds)
    }
    return texts(spans[third] for third in thirds)


def _leading_number(group: str) -> float:
    return float(found[0].replace(",", ".")) if (found := _LEADING.match(group)) else np.inf


def _bare(value: str) -> str:
    """The same for "USA" and "U.S.A."."""
    return re.sub(r"(?<=[^\W\d])\.", "", value.casefold())


def _shuffle_test(
    own: FloatArray, wrote: BoolArray, starts: IntArray, groups: IntArray
) -> FloatArray:
    """Each style's p-value, from dealing the writers into the groups at random.

    A style leaves the test once chance has matched it often enough (Besag and Clifford).
    """
    centred = ((own - own.sum(axis=0) / wrote.sum(axis=0).clip(1)) * wrote).astype(np.float32)
    written = wrote[:, starts[:-1]].astype(np.float32)
    characters = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
    numbers = np.arange(groups.max() + 1, dtype=np.uint8)[:, None, None]

    def between(dealt: IntArray, styles: IntArray) -> FloatArray:
        belongs = (dealt == numbers).reshape(-1, len(groups)).astype(np.float32)
        needed, places = np.unique(characters[styles], return_inverse=True)
        sums, sizes = belongs @ centred[:, styles], (belongs @ written[:, needed])[:, places]
        return (sums**2 / sizes.clip(1)).reshape(len(numbers), len(dealt), -1).sum(axis=0)

    random, left = np.random.default_rng(0), np.arange(own.shape[1])
    observed = between(groups[None], left)[0] * (1 - 1e-4) - 1e-9
    reached, tried = np.zeros((2, len(left)))
    while len(left) and tried.max() < _SHUFFLES:
        dealt = random.permuted(np.tile(groups, (_AT_ONCE, 1)), axis=1).astype(np.uint8)
        reached[left] += (between(dealt, left) >= observed[left]).sum(axis=0)
        tried[left] += _AT_ONCE
        left = left[reached[left] < _ENOUGH]
    return (reached + 1) / (tried + 1)


def _discovery_rates(chances: FloatArray) -> FloatArray:
    """Benjamini and Hochberg's. Importing `scipy.stats` for it would slow a report by a tenth."""
    order = np.argsort(-chances)
    rates = chances[order] * len(chances) / np.arange(len(chances), 0, -1)
    return np.minimum.accumulate(rates)[np.argsort(order)]
