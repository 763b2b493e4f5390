"""Making edits, undoing them, and what can be done with some selected samples."""

import numpy as np
import streamlit as st

from core.arrays import IntArray
from core.curation.edits import LONGEST, Edit, Kind, next_to_redo, next_to_undo
from core.errors import InkatlasError
from core.findings import Findings
from core.report import studies, views
from core.report.wording import count
from core.styles.results import Character
from core.workspace import edits
from core.workspace.datasets import Dataset
from pages.widgets import downloads, store, visitor
from pages.widgets.sheet import sheet
from pages.widgets.text import plain

COMMITS = "commits"  # how many this visitor has made

_REPLAYS = 8
_NEWS = "edit_news"


def commit(findings: Findings, *made: Edit) -> None:
    """Meant for a widget's callback, which runs even if another tab has changed the page since."""
    if not made:
        return
    try:
        edits.add_edits(store.workspace(), findings.run.dataset, *made)
    except InkatlasError as error:
        visitor.show_error(InkatlasError(f"The edit was not saved. {error}"))
        return
    st.session_state[_NEWS] = ". ".join(map(str, made[:3]))
    st.session_state[COMMITS] = st.session_state.get(COMMITS, 0) + 1


def _relabel(findings: Findings, samples: IntArray) -> None:
    if label := st.session_state["new_label"].strip():
        commit(findings, *findings.edits_of("relabel", samples, label))


def toggle(edit: Edit) -> None:
    edits.set_undone(store.workspace(), edit, not edit.undone)
    st.session_state[_NEWS] = f"{'Redone' if edit.undone else 'Undone'}: {edit}"


def undo_and_redo(dataset: Dataset) -> None:
    """Each button acts on the edit that its tooltip names, even if another tab has edited since."""
    if news := st.session_state.pop(_NEWS, None):
        st.toast(plain(news))
    if log := store.edits(dataset):
        with st.container(horizontal=True):
            for name, edit in (("Undo", next_to_undo(log)), ("Redo", next_to_redo(log))):
                st.button(
                    name,
                    icon=f":material/{name.lower()}:",
                    help=plain(str(edit)) if edit else None,
                    disabled=edit is None,
                    on_click=toggle,
                    args=(edit,),
                    width="stretch",
                )


def style_menu(
    findings: Findings,
    character: Character,
    kind: Kind,
    samples: IntArray,
    without: int | None = None,
) -> None:
    """A button for each style that the samples could join."""
    for style in range(character.style_count):
        if style != without:
            edit = findings.edit(
                kind, character.label, samples=samples, others=character.members(style)
            )
            _menu_item(findings, plain(character.title(style)), f"{kind}_{style}", edit)


def _menu_item(findings: Findings, title: str, key: str, edit: Edit) -> None:
    st.button(title, key=key, type="tertiary", on_click=commit, args=(findings, edit))


def sample_actions(findings: Findings, character: Character, samples: IntArray) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{count(len(samples), 'sample')} selected**", width="content")
        if visitor.may_edit():
            _sample_edits(findings, character, samples)
        if findings.ink.images is None and st.button("Replay and compare"):
            _study(findings, character, samples)
        downloads.ink_button(findings, samples)


def _sample_edits(findings: Findings, character: Character, samples: IntArray) -> None:
    label = character.label
    with st.popover("Move to"):
        style_menu(findings, character, "move", samples)
        _menu_item(findings, "A new style", "move_new", findings.new_style(label, samples))
    with st.popover("Relabel"), st.form("relabel", border=False):
        st.text_input("These are really a", max_chars=LONGEST["relabel"], key="new_label")
        st.form_submit_button("Change the label", on_click=_relabel, args=(findings, samples))
    st.button(
        "Exclude",
        help="They leave the styles, metrics and exports. Undo brings them back.",
        on_click=commit,
        args=(findings, findings.edit("exclude", label, samples=samples)),
    )


@st.dialog("Replay and compare", width="large")
def _study(findings: Findings, character: Character, samples: IntArray) -> None:
    ink, names = findings.ink, findings.ink.fields["sample"]
    shown = samples[:_REPLAYS].tolist()
    replays = [(studies.replay(ink, sample), names[sample]) for sample in shown]
    sheet(views.render("plates", replays), "replays")
    timed = not np.isnan(ink.take(samples[:_REPLAYS]).channel("t")).all()
    st.caption("At the pace of writing." if timed else "The ink has no times, so the pace is even.")

    ranked = views.ranked_samples(character, "after")
    typical = {
        int(group[0]): f"The most typical of {character.title(i)}" for i, group in ranked.items()
    }
    options = list(dict.fromkeys([*samples[:200].tolist(), *typical]))
    with st.container(horizontal=True):
        a = st.selectbox("Align", options, format_func=lambda i: typical.get(i, names[i]))
        b = st.selectbox(
            "With",
            options,
            index=min(1, len(options) - 1),
            format_func=lambda i: typical.get(i, names[i]),
            accept_new_options=True,
            help="Or type the id of any sample in the dataset.",
        )
    if isinstance(b, str):
        if b not in names:
            st.error("No sample has that id.")
            return
        b = int((names == b).argmax())
    with st.spinner("Aligning…"):
        drawing, cost = studies.aligned(ink, a, b)
    sheet(views.render("alignment", drawing), "alignment")
    st.caption(
        "Dynamic time warping (DTW) matches each point of one path with the part of the other "
        f"that it resembles, in writing order. These two differ by {cost:.2f} a step, where 0 is "
        "the same path."
    )
