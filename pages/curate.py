"""One style up close: the evidence for it, and everything that can be changed by hand."""

from concurrent.futures import Future, ThreadPoolExecutor, wait
from datetime import datetime
from functools import partial

import streamlit as st
from markupsafe import Markup

from core.arrays import IntArray
from core.curation.edits import LONGEST
from core.errors import InkatlasError
from core.findings import Findings
from core.report import studies, views
from core.report.wording import STABILITY, count
from core.styles.results import Character
from pages.widgets import selection, store
from pages.widgets.editing import commit, sample_actions, style_menu, toggle
from pages.widgets.gallery import page_of, selectable_gallery
from pages.widgets.progress import require_findings
from pages.widgets.sheet import sheet
from pages.widgets.text import plain
from pages.widgets.visitor import edit_button, may_edit

LEAST_TYPICAL = 12


@st.cache_resource(max_entries=256, show_spinner=False)
def average(
    key: str, label: str, style: int, _findings: Findings, _ranked: IntArray
) -> Future[views.Glyph]:
    """On a thread of its own, since the first one takes some seconds to load what it needs."""
    return ThreadPoolExecutor(1).submit(studies.average, _findings.ink, _ranked)


@st.fragment(run_every=0.5)
def rerun_when_done(future: Future[views.Glyph]) -> None:
    if future.done():
        st.rerun()


def follow(style: views.Group) -> None:
    """Edits renumber the styles, so the URL names a style by its most typical sample."""
    selection.choose(style=str(style.prototype.sample))


def style_controls(findings: Findings, character: Character, style: int) -> None:
    label, members = character.label, character.members(style)
    with st.container(horizontal=True):
        with st.popover("Name and note", icon=":material/edit:"):
            name_form(findings, character, style)
        with st.popover("Merge with", disabled=character.style_count == 1):
            style_menu(findings, character, "merge", members, without=style)
        explained = "Where its samples differ most. To choose them yourself, select them below."
        st.button("Split in two", help=explained, on_click=split, args=(findings, label, style))


def split(findings: Findings, label: str, style: int) -> None:
    try:
        commit(findings, findings.split_in_two(label, style))
    except InkatlasError as error:
        st.toast(plain(str(error)))


def name_form(findings: Findings, character: Character, style: int) -> None:
    name, note = character.names.get(style, ""), character.notes.get(style, "")
    key = repr((character.label, character.members(style)[0], name, note))

    def save() -> None:
        """Only what was changed, so that another tab's name survives this tab's note."""
        edit = partial(findings.edit, label=character.label, samples=character.members(style))
        made = [
            edit("name", text=st.session_state[f"name{key}"].strip()),
            edit("note", text=st.session_state[f"note{key}"].strip()),
        ]
        commit(
            findings, *(new for new, old in zip(made, (name, note), strict=True) if new.text != old)
        )

    with st.form(f"words{key}", border=False):
        st.text_input("Name", name, LONGEST["name"], f"name{key}", placeholder="looped")
        st.text_area("Note", note, max_chars=LONGEST["note"], key=f"note{key}")
        st.form_submit_button("Save", type="primary", on_click=save)


def show_style(findings: Findings) -> None:
    character = selection.pick_character(findings)
    styles = store.styles(findings, character.label)
    anchor = character.samples == selection.number("style")
    style = int(character.clustering.styles[anchor.argmax()]) if anchor.any() else 0
    ranked = views.ranked_samples(character, "after")[style]
    picker = views.render("style_picker", styles, style + 1)
    sheet(picker, "style_picker", lambda number: follow(styles[int(number) - 1]))
    study = st.container()
    if may_edit():
        style_controls(findings, character, style)

    st.subheader("All its samples, the most typical first", anchor=False)
    actions = st.container()
    if len(chosen := selectable_gallery(findings, ranked, "members")):
        with actions:
            sample_actions(findings, character, chosen)
    else:
        offered = "move, relabel, exclude or replay" if may_edit() else "replay them"
        actions.button(f"Select samples to {offered}", type="tertiary", disabled=True)

    mean = average(findings.key, character.label, style, findings, ranked)
    ready = bool(wait([mean], timeout=0.2).done)
    if not ready:
        rerun_when_done(mean)
    with study:
        figures = [(styles[style].prototype, "Most typical")]
        if findings.ink.images is None:
            figures.append((studies.replay(findings.ink, ranked[0]), "As written"))
        figures.append(
            (mean.result(), "Average") if ready else (views.Glyph(Markup(), ""), "Averaging…")
        )
        unusual = views.pictures(findings.ink, ranked[::-1][: min(LEAST_TYPICAL, len(ranked) // 2)])
        sheet(views.render("study", styles[style], figures, unusual), "study")
        if verdict := styles[style].stability:
            st.caption(f"**{verdict.title()}.** {STABILITY[verdict]}")


def show_excluded(findings: Findings) -> None:
    if not len(findings.excluded):
        st.write("No sample has been excluded.")
        return
    st.write("These are kept, but left out of the styles, metrics and exports.")
    if len(chosen := selectable_gallery(findings, findings.excluded, "excluded")):
        made = findings.edits_of("restore", chosen)
        edit_button(
            f"Bring back {count(len(chosen), 'sample')}", on_click=commit, args=(findings, *made)
        )


def show_history(findings: Findings) -> None:
    if not findings.log:
        st.write(
            "Nothing has been edited yet. Edits belong to the dataset and carry over to new runs."
        )
        return
    reasons = {edit.id: reason for edit, reason in findings.not_carried}
    shown = findings.log[::-1][page_of(len(findings.log), 50, "history")]
    when = (datetime.fromtimestamp(edit.created).strftime("%d %b, %H:%M") for edit in shown)
    entries = [(edit, time, reasons.get(edit.id)) for edit, time in zip(shown, when, strict=True)]
    by_id = {str(edit.id): edit for edit in shown}
    sheet(
        views.render("history", entries),
        "history",
        lambda number: toggle(by_id[number]),
        edits=True,
    )


st.title("Curate", anchor=False)
findings = require_findings(allow_empty=True)
tabs = st.tabs(["Style", "Excluded", "History"], key="tab", on_change="rerun", bind="query-params")
for tab, show in zip(tabs, (show_style, show_excluded, show_history), strict=True):
    if tab.open and (findings.characters or show is not show_style):
        with tab:
            show(findings)
