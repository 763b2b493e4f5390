"""The report on a run's styles: one HTML file with no script, which needs no network."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from core.arrays import FloatArray
from core.errors import InkatlasError
from core.findings import Findings
from core.parallel import map_threads
from core.progress import silent
from core.report import grouping, privacy, studies, summary, views, wording
from core.report.choices import SECTIONS, Choices
from core.report.differences import Difference, Differences, differences
from core.report.glyphs import lightened
from core.report.maps import SIZE, Plan
from core.report.views import Group
from core.styles.results import Character

_CHARACTERS = 150  # pictured, unless the author names them
_EXAMPLES, _FEWER_EXAMPLES = (10, 2), (5, 0)  # of a style and of a cluster, beside the prototype
_ROOM = 5_000  # pictures, past which there are fewer examples
_DIFFERENCES = 6  # pictured for each way of grouping
_EDITS = {
    "name": "Styles named",
    "note": "Notes written",
    "merge": "Styles merged",
    "split": "Styles split off",
    "move": "Moves of samples between styles",
    "exclude": "Exclusions",
    "restore": "Exclusions taken back",
    "relabel": "Labels corrected",
    "threshold": "Merge thresholds changed",
    "recut": "Cuts corrected",
}


@dataclass(frozen=True)
class _Chapter:
    label: str
    styles: list[Group]
    plan: Plan | None


def report_html(
    findings: Findings,
    choices: Choices | None = None,
    maps: Mapping[str, FloatArray] | None = None,
    name: str = "",
) -> bytes:
    """`maps` are the run's stored UMAP layouts, and `name` is its dataset's."""
    choices = choices or Choices()
    if not findings.characters:
        raise InkatlasError("Every sample has been excluded. Undo that to see results.")
    wanted = findings.only(choices.characters) if choices.characters else findings
    groups = differences(wanted, choices.groups if "groups" in choices.sections else ())
    shown = wanted if choices.real_ids else privacy.anonymous(wanted)
    chapters = _chapters(shown, choices, maps or {})
    pictured = {chapter.label: chapter.styles for chapter in chapters}
    html = views.page(
        "report.html",
        title=choices.title.strip() or "How each character is written",
        date=wording.date(max([findings.run.created, *(edit.created for edit in findings.log)])),
        choices=choices,
        sections={key: SECTIONS[key] for key in SECTIONS if key in choices.sections},
        findings=shown,
        name=name * choices.real_ids,
        contents=wording.contents(*shown.counts),
        left_out=len(findings.characters) - len(shown.characters),
        sentences=summary.sentences(shown, pictured, groups),
        chapters=chapters,
        pictured=pictured,
        map_size=SIZE,
        metrics=_metrics(shown) if "metrics" in choices.sections else None,
        groups=[(each, _clearest(each, pictured)) for each in groups],
        fewest=grouping.FEWEST_IN_A_GROUP,
        edits=_edits(findings, choices),
        quoted=summary.quoted,
    )
    return lightened(html).encode()


def _chapters(
    findings: Findings, choices: Choices, maps: Mapping[str, FloatArray]
) -> list[_Chapter]:
    ink, every = findings.ink, findings.characters.values()
    commonest = sorted(every, key=lambda each: -len(each.samples))
    kept = set(commonest if choices.characters else commonest[:_CHARACTERS])
    pictures = sum(
        each.style_count * (_EXAMPLES[0] + 2) + each.clustering.tree.clusters * (_EXAMPLES[1] + 1)
        for each in kept
    )
    of_style, of_cluster = _EXAMPLES if pictures <= _ROOM else _FEWER_EXAMPLES
    in_full = "styles" in choices.sections
    clustered = of_cluster if "clusters" in choices.sections else None

    def chapter(numbered: tuple[int, Character]) -> _Chapter:
        number, character = numbered
        styles = views.styles_of(ink, character, of_style * in_full, clustered, evidence=True)
        for i, style in enumerate(styles):
            still, writer = style.prototype, ink.fields["writer"][style.prototype.sample]
            played = None
            if in_full and ink.images is None:
                played = studies.replay_on_touch(ink, still, f"r{number}s{style.number}")
            note = style.note * choices.style_notes
            styles[i] = replace(style, note=note, replay=played, writer=writer)
        mapped = "maps" in choices.sections and len(character.samples) > 2
        plan = Plan.of(findings, character.label, maps) if mapped else None
        return _Chapter(character.label, styles, plan)

    return map_threads(chapter, [*enumerate((c for c in every if c in kept), 1)], silent, "")


def _clearest(
    group: Differences, pictured: Mapping[str, list[Group]]
) -> list[tuple[Difference, Group]]:
    found = [each for each in group.found if each.label in pictured][:_DIFFERENCES]
    return [(each, pictured[each.label][each.style]) for each in found]


def _metrics(findings: Findings) -> dict[str, Any]:
    """A row for each character, and each column's mean over the values that are defined."""
    rows = {label: each.metrics for label, each in findings.measured.items()}
    means: dict[str, dict[str, float | None]] = {"before": {}, "after": {}}
    for stage, mean in means.items():
        for key in ("groups", *wording.MEASURES):
            values = [getattr(row[stage], key) for row in rows.values()]
            known = [value for value in values if value is not None]
            mean[key] = float(np.mean(known)) if known else None
    defined = [key for key in wording.MEASURES if any(m[key] is not None for m in means.values())]
    return {"rows": rows, "means": means, "defined": defined}


def _edits(findings: Findings, choices: Choices) -> dict[str, Any]:
    lost = {id(edit) for edit, _ in findings.not_carried}
    made = [edit for edit in findings.log if not edit.undone and id(edit) not in lost]
    kinds = Counter(_EDITS[edit.kind] for edit in made)
    told = [edit for edit in made if edit.kind != "note" or choices.style_notes]
    return {
        "made": len(made),
        "lost": len(lost),
        "excluded": int(np.count_nonzero(~findings.ink.held_back[findings.excluded])),
        "held_back": int(np.delete(findings.ink.held_back, findings.included).sum()),
        "kinds": kinds,
        "told": told * choices.real_ids,
    }
