"""The canvas with its answer, and teaching."""

import numpy as np
import streamlit as st
from markupsafe import Markup

from core.arrays import texts
from core.curation.edits import LONGEST
from core.errors import InkatlasError
from core.ink.collection import Ink
from core.recognition.alphabets import kinds_in
from core.report import views
from core.report.placings import Placings
from core.report.wording import count
from core.workspace import lessons
from core.workspace.recognisers import Trained
from pages.widgets import selection, store, visitor
from pages.widgets.canvas import canvas, drawing_on
from pages.widgets.gallery import page_of
from pages.widgets.progress import show_jobs
from pages.widgets.sheet import sheet
from pages.widgets.text import plain

_ENOUGH = 3  # examples of a new character
_WORTH_PLACING = 0.03
_LESSONS_A_PAGE = 48
_NEWS = "taught_news"


def recognise() -> None:
    if news := st.session_state.pop(_NEWS, None):
        st.toast(plain(news))
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        narrowing = st.container(width="content")
        trained = _choose_recogniser()
    home = trained.dataset if trained else lessons.STARTER
    taught = store.lessons(home)
    kinds = kinds_in(list(dict.fromkeys([*store.labels_of(trained), *taught.characters])))
    with narrowing:
        alphabet = _narrow(kinds) if kinds else None
    dataset, run = selection.dataset(), selection.run()
    placings = store.placings(dataset, run) if dataset and run else None
    _pad(trained, taught, alphabet, placings, dataset.name if dataset else "")
    if dataset:
        show_jobs(dataset)
    if len(taught):
        _show_lessons(taught, home)


def _narrow(kinds: dict[str, list[str]]) -> list[str] | None:
    linked = st.query_params.get("only")
    st.session_state["narrowing"] = linked if linked in kinds else "Any"
    kind = st.segmented_control(
        "It is one of",
        ["Any", *kinds],
        required=True,
        label_visibility="collapsed",
        key="narrowing",
        on_change=lambda: selection.choose(only=st.session_state["narrowing"]),
    )
    return kinds.get(kind or "")


def _choose_recogniser() -> Trained | None:
    known: dict[str, Trained | None] = {each.id: each for each in store.recognisers()}
    if not known:
        return None
    datasets = {dataset.id: dataset.name for dataset in store.all_datasets()}

    def words(trained: Trained | None) -> str:
        return (
            f"{datasets.get(trained.dataset)}: recogniser {trained.number}"
            if trained
            else "Built in: 0–9, a–z, A–Z"
        )

    return selection.pick("Recogniser", "recogniser", {"starter": None} | known, words, width=320)


@st.fragment
def _pad(
    trained: Trained | None,
    taught: Ink,
    alphabet: list[str] | None,
    placings: Placings | None,
    dataset_name: str,
) -> None:
    """Only this runs again at each pen-up."""
    drawing, ranked, familiar, problem = None, [], True, ""
    try:
        if drawing := drawing_on("canvas"):
            answers = store.classifier(trained, taught).classify(drawing, alphabet)
            ranked = list(zip(answers.labels[0], answers.probabilities[0].tolist(), strict=True))
            familiar = bool(answers.familiar[0])
    except InkatlasError as error:
        problem = str(error)
    left, right = st.columns([2, 3], gap="medium")
    with left:
        canvas("canvas", "?" if not familiar else ranked[0][0][:12] if ranked else "")
    with right:
        sheet(views.render("answer", ranked, familiar), "answer")
        # These stay in place while the canvas is empty, as mounting them would delay the answer.
        if visitor.may_edit():
            _teach(drawing, trained, alphabet)
        likely = [label for label, chance in ranked if chance >= _WORTH_PLACING]
        sheet(
            _placed(drawing, likely, placings, dataset_name) if drawing and familiar else Markup(),
            "placing",
        )
        if problem:
            st.error(plain(problem))
        store.classifier(trained, taught)  # which loads it before the first stroke


def _placed(drawing: Ink, likely: list[str], placings: Placings | None, name: str) -> Markup:
    if placings is None:
        return views.render("remark", "Once a dataset's styles are found, this shows the nearest.")
    for label in likely:
        if label in placings.findings.characters:
            return placings.of_drawing(drawing, label)
    return views.render("remark", f"“{name}” has no “{likely[0]}” to compare it with.")


def _teach(drawing: Ink | None, trained: Trained | None, alphabet: list[str] | None) -> None:
    with (
        st.form("teach", clear_on_submit=True, border=False, width=440),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        label = st.text_input(
            "That was a …",
            max_chars=LONGEST["relabel"],
            placeholder="any character",
            width="stretch",
        ).strip()
        submitted = st.form_submit_button("Teach it", disabled=drawing is None)
    if submitted and label and drawing:
        example = drawing.with_fields(label=texts([label]))
        home = trained.dataset if trained else lessons.STARTER
        try:
            lessons.teach(store.workspace(), home, example)
        except InkatlasError as error:
            visitor.show_error(error)
            return
        if alphabet and label not in alphabet:
            selection.choose(only=None)
        more = _ENOUGH - len(store.lessons(home).characters[label])
        st.session_state[_NEWS] = f"Learnt that this is “{label}”."
        if more > 0 and label not in store.labels_of(trained):
            st.session_state[_NEWS] += f" It is new, so teach it {count(more, 'more example')}."
        st.rerun()


def _show_lessons(taught: Ink, home: str) -> None:
    title = f"What it has been taught ({count(len(taught), 'example')})"
    with st.expander(title, key="lessons_open", on_change="rerun", bind="query-params"):
        st.caption("An example sways the answer only for drawings that are like it.")
        newest = np.arange(len(taught))[::-1]
        shown = newest[page_of(len(newest), _LESSONS_A_PAGE, "lessons")]
        ids, labels = (taught.fields[name][shown] for name in ("sample", "label"))
        rows = list(zip(ids, labels, views.pictures(taught, shown), strict=True))
        picked = sheet(views.render("lessons", rows), "lessons", edits=True)
    if picked and picked in ids.tolist():
        _confirm_forget(home, picked, labels[ids == picked][0])


@st.dialog("Forget this example?")
def _confirm_forget(home: str, lesson: str, label: str) -> None:
    st.write(plain(f"This drawing of “{label}” will be deleted. That cannot be undone."))
    if st.button("Forget the example", type="primary"):
        lessons.forget(store.workspace(), home, [lesson])
        st.rerun()
