"""Samples that are probably wrong, with a fix a click away."""

from collections.abc import Sequence

import numpy as np
import streamlit as st

from core.findings import Findings
from core.insights.audit import Suspect, audit
from core.report import tables, views
from core.report.wording import count
from pages.widgets import visitor
from pages.widgets.downloads import csv_button
from pages.widgets.editing import commit
from pages.widgets.gallery import page_of
from pages.widgets.progress import require_findings
from pages.widgets.sheet import sheet
from pages.widgets.visitor import edit_button

SHOWN = 24
PROBLEMS = {
    "mislabel": (
        "Likely mislabels",
        "Each of these is more like another character than like its own. The surest come first, "
        "so stop where the suggestions begin to be wrong.",
    ),
    "scribble": ("Scribbles", "These are far from every other sample, the strangest first."),
    "duplicate": ("Duplicates", "Each of these repeats an earlier sample point for point."),
}


@st.cache_resource(max_entries=4, show_spinner="Comparing every sample with every character…")
def audited(
    dataset_id: str, samples: int, edited: str, _findings: Findings
) -> tuple[list[Suspect], np.ndarray]:
    """The suspects, and the labels that they had. A fix does not start the audit again."""
    return audit(_findings.ink, _findings.included), _findings.ink.fields["label"]


def fix(findings: Findings, suspect: Suspect, action: str) -> None:
    samples, label = np.array([suspect.sample]), findings.ink.fields["label"][suspect.like]
    if action == "relabel":
        commit(findings, *findings.edits_of("relabel", samples, label))
    else:
        commit(findings, *findings.edits_of("exclude", samples))


def show(findings: Findings, suspects: Sequence[Suspect], problem: str) -> None:
    ink, labels = findings.ink, findings.ink.fields["label"]
    cards = st.container()
    shown = {str(each.sample): each for each in suspects[page_of(len(suspects), SHOWN, problem)]}
    rows = []
    for number, each in shown.items():
        picture, like = views.pictures(ink, np.array([each.sample, max(each.like, 0)]))
        rows.append(
            (
                number,
                picture,
                labels[each.sample],
                like if each.like >= 0 else None,
                labels[each.like],
            )
        )

    def picked(pick: str) -> None:
        action, number = pick.split(":")
        if number in shown:
            fix(findings, shown[number], action)

    with cards:
        sheet(views.render("suspects", rows, problem), "suspects", picked, edits=True)


st.title("Audit", anchor=False)
findings = require_findings()
audited_at = st.session_state.setdefault(f"audit:{findings.run.dataset}", findings.key)
suspects, old_labels = audited(findings.run.dataset, len(findings.ink), audited_at, findings)
labels, gone = findings.ink.fields["label"], set(findings.excluded.tolist())
suspects = [
    each
    for each in suspects
    if each.sample not in gone
    and labels[each.sample] == old_labels[each.sample]
    and not (each.problem == "mislabel" and labels[each.like] == labels[each.sample])
    and not (each.problem == "duplicate" and each.like in gone)
]
by_problem = {name: [each for each in suspects if each.problem == name] for name in PROBLEMS}
problem = st.segmented_control(
    "Show",
    list(PROBLEMS),
    format_func=lambda name: PROBLEMS[name][0],
    default="mislabel",
    required=True,
    key="show",
    bind="query-params",
    label_visibility="collapsed",
)
found = by_problem[problem]
st.write(f"**{len(found):,} found.** {PROBLEMS[problem][1]}" if found else "None were found.")
if found and visitor.may_edit():
    st.caption("An excluded sample leaves the styles but is not deleted. Undo is in the sidebar.")
if problem == "duplicate" and found:
    made = findings.edits_of("exclude", np.array([each.sample for each in found]))
    edit_button(
        f"Exclude all {count(len(found), 'duplicate')}", on_click=commit, args=(findings, *made)
    )
show(findings, found, problem)
with st.container(horizontal=True):
    csv_button("audit.csv", lambda: tables.audit_table(findings, suspects))
    if audited_at != findings.key:
        st.button(
            "Audit again with the edits",
            on_click=st.session_state.pop,
            args=(f"audit:{findings.run.dataset}",),
        )
