"""Samples that are probably wrong, with a fix a click away."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from core.findings import Findings
from core.insights.audit import Suspect, unfixed
from core.report import tables, views
from core.report.wording import count
from core.workspace import jobs
from core.workspace.audits import AS_A_JOB, Audit, load_audit
from pages.widgets import store, visitor
from pages.widgets.downloads import csv_button
from pages.widgets.editing import commit
from pages.widgets.gallery import page_of
from pages.widgets.progress import require_dataset, require_findings, show_jobs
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
def audited(dataset_id: str, samples: int, edited: str, _findings: Findings) -> Audit:
    return Audit.of(_findings)


@st.cache_resource(max_entries=2, show_spinner=False)
def stored(stamp: str, dataset_id: str, samples: int) -> Audit | None:
    return load_audit(store.workspace(), dataset_id, samples)


@st.cache_resource(max_entries=2, show_spinner=False)
def left(key: str, edited: str, _findings: Findings, _audit: Audit) -> list[Suspect]:
    return unfixed(_audit.suspects, _findings.ink, _findings.excluded)


def latest(findings: Findings) -> tuple[Audit, Callable[[], Any]]:
    """The audit, which a fix does not start again, and what does. A long one is a job."""
    run = findings.run
    if run.samples < AS_A_JOB:
        name = f"audit:{run.dataset}"
        found = audited(
            run.dataset, run.samples, st.session_state.setdefault(name, findings.edited), findings
        )
        return found, partial(st.session_state.pop, name)
    start = partial(jobs.start_audit, store.workspace(), run.dataset, run.id)
    busy = show_jobs(require_dataset(), "audit")
    if (kept := stored(store.stamp(), run.dataset, run.samples)) is None:
        if not busy:
            st.write(
                "An audit finds wrong labels, scribbles and duplicates. For "
                f"{count(run.samples, 'sample')}, it runs in the background and is then kept."
            )
            edit_button("Audit the samples", type="primary", on_click=start, key="audit")
        st.stop()
    return kept, start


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
audit, again = latest(findings)
suspects = left(findings.key, audit.edited, findings, audit)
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
found = [each for each in suspects if each.problem == problem]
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
    if audit.edited != findings.edited and (visitor.may_edit() or findings.run.samples < AS_A_JOB):
        st.button("Audit again with the edits", on_click=again)
