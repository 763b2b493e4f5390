"""What a run found, in plain sentences."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from markupsafe import Markup

from core.findings import Findings
from core.insights.coverage import THIN
from core.insights.usage import Usage
from core.report.differences import Differences
from core.report.views import Group
from core.report.wording import count, listed, percent

_NAMED = 3  # characters in one sentence
_FEWEST_PAIRS = 30
_FEWEST_SAMPLES = 20  # of a character, to be called varied or plain


def sentences(
    findings: Findings, pictured: Mapping[str, Sequence[Group]], groups: Sequence[Differences]
) -> list[Markup]:
    usage = Usage.of(findings)
    parts = (_variety(findings), _habits(usage), _firmness(usage, pictured), _groups(groups))
    return [sentence for part in parts for sentence in part]


def quoted(label: str) -> Markup:
    """A right-to-left label is set apart, or it would turn the words and marks around it."""
    pattern = "“{}”" if label.isascii() else "“<bdi>{}</bdi>”"
    return Markup(pattern).format(label) if label else Markup("the unlabelled ink")


def _some(labels: Sequence[str]) -> Markup:
    if len(labels) > _NAMED + 1:
        labels, more = labels[:_NAMED], [f"{len(labels) - _NAMED:,} others"]
        return Markup(listed([*map(quoted, labels), *more]))
    return Markup(listed([*map(quoted, labels)]))


def _variety(findings: Findings) -> Iterator[Markup]:
    """A character that was written once has one style, which says nothing about it."""
    every = findings.characters
    common = {label: each for label, each in every.items() if len(each.samples) >= _FEWEST_SAMPLES}
    common = common or dict(every)
    counts = {label: each.style_count for label, each in common.items()}
    most, fewest = max(counts.values()), min(counts.values())
    if most > fewest:
        varied, plain = ([k for k, n in counts.items() if n == end] for end in (most, fewest))
        yield Markup(
            "<b>Variety.</b> Writing varies most in {}, with {} styles{}, and least in {}, with {}."
        ).format(_some(varied), most, " each" * (len(varied) > 1), _some(plain), fewest)
    leads = {
        label: np.bincount(each.clustering.styles).max() / len(each.samples)
        for label, each in common.items()
    }
    low, high = min(leads, key=leads.__getitem__), max(leads, key=leads.__getitem__)
    if percent(leads[low]) != percent(leads[high]):
        yield Markup(
            "<b>The usual form.</b> A character’s commonest style covers {} of its samples on "
            "average, from {} for {} to {} for {}."
        ).format(
            percent(np.mean(list(leads.values()))),
            *(percent(leads[low]), quoted(low), percent(leads[high]), quoted(high)),
        )
    elif most > 1:
        yield Markup("<b>The usual form.</b> The commonest style covers {} of the samples.").format(
            percent(leads[low])
        )
    if most > 1 and (rare := len(every) - len(common)):
        yield Markup(
            "<b>Too few to judge.</b> That leaves out {} with fewer than {} samples."
        ).format(count(rare, "character"), _FEWEST_SAMPLES)


def _habits(usage: Usage) -> Iterator[Markup]:
    """Each writer counts once for each character, however many samples they gave."""
    if len(usage.writers) < 2:
        return
    own, others = [], []
    for counts in np.split(usage.counts.astype(float), usage.character_starts[1:-1], axis=1):
        counts = counts[counts.any(axis=1)]
        totals, writers = counts.sum(axis=1), len(counts)
        if counts.shape[1] > 1 and writers > 1:
            shares, again = counts / totals[:, None], totals > 1
            own.append((counts * (counts - 1)).sum(axis=1)[again] / (totals**2 - totals)[again])
            others.append(
                (shares * (shares.sum(axis=0) - shares)).sum(axis=1)[again] / (writers - 1)
            )
    if sum(map(len, own)) >= _FEWEST_PAIRS:
        yield Markup(
            "<b>Habit.</b> Where a character has several styles, two samples by one writer share a "
            "style {} of the time. Two samples by different writers do so {} of the time."
        ).format(*(percent(np.concatenate(each).mean()) for each in (own, others)))


def _firmness(usage: Usage, pictured: Mapping[str, Sequence[Group]]) -> Iterator[Markup]:
    words = Counter(style.stability for styles in pictured.values() for style in styles)
    parts = []
    if tested := words.total() - words[""]:
        held = f"{tested - words['doubtful']:,}" if words["doubtful"] else "all"
        parts.append(
            f"Of {count(tested, 'style')} tested, {held} were found again when a fifth of the "
            "samples were left out."
        )
        if words["doubtful"]:
            parts.append(f"Take care with the {words['doubtful']:,} marked as doubtful.")
    if usage.writers and (thin := int(np.count_nonzero(usage.users < THIN))):
        rest = "rests" if thin == 1 else "rest"
        parts.append(f"{count(thin, 'style')} {rest} on fewer than {THIN} known writers.")
    if parts:
        yield Markup("<b>How sure.</b> {}").format(" ".join(parts))


def _groups(groups: Sequence[Differences]) -> Iterator[Markup]:
    if found := [each for each in groups if each.differing]:
        first, *rest = sorted(found, key=lambda each: -each.differing)
        parts = [
            Markup("{} when the writers are grouped by {}").format(
                count(first.differing, "style"), quoted(first.column)
            ),
            *(Markup("{:,} by {}").format(each.differing, quoted(each.column)) for each in rest),
        ]
        yield Markup("<b>Groups.</b> Some groups favour a style by more than chance: {}.").format(
            Markup(listed(parts))
        )
    elif groups:
        yield Markup(
            "<b>Groups.</b> No style’s use differs by more than chance when the writers are "
            "grouped by {}."
        ).format(Markup(listed([quoted(each.column) for each in groups], "or")))
