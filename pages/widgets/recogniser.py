"""Train a recogniser, and see where it goes wrong."""

from datetime import datetime

import streamlit as st

from core.recognition.evaluation import Evaluation
from core.recognition.settings import RecogniserSettings
from core.report import charts, recognition, views
from core.report.wording import count, describe
from core.workspace import jobs, recognisers
from core.workspace.datasets import Dataset
from core.workspace.recognisers import Trained
from pages.widgets import selection, store
from pages.widgets.downloads import chart, download
from pages.widgets.gallery import page_of
from pages.widgets.progress import show_jobs
from pages.widgets.settings import settings_form
from pages.widgets.sheet import sheet
from pages.widgets.visitor import edit_button, may_edit

_MISTAKES_A_PAGE = 48


def train_recogniser(dataset: Dataset) -> None:
    st.write(
        "A recogniser says which character a drawing is. Train one on this dataset, in any script, "
        "to use on the Draw page. It follows your corrections, and skips excluded samples."
    )
    settings = settings_form(RecogniserSettings) if may_edit() else RecogniserSettings()
    stored = [each for each in store.recognisers() if each.dataset == dataset.id]
    if edit_button("Train a recogniser", type="primary"):
        key = recognisers.recogniser_key(dataset, store.edits(dataset), settings)
        selection.choose(recogniser=key)
        if any(each.id == key for each in stored):
            st.toast("This recogniser was already stored, so it opened at once.")
        else:
            job = jobs.start_training(store.workspace(), dataset.id, key, settings)
            selection.watched_jobs().add(job)
    show_jobs(dataset, "recogniser", charted=True)
    if stored:
        wanted = (each for each in stored if each.id == st.query_params.get("recogniser"))
        current = next(wanted, stored[0])
        for each in stored:
            _past(each, each.id == current.id and len(stored) > 1, len(stored) > 1)
        _show_test(dataset, current, store.evaluation(current.id))


@st.dialog("Delete this recogniser?")
def _confirm_delete(trained: Trained) -> None:
    st.write(f"Recogniser {trained.number} will be deleted. The ink and taught examples stay.")
    if st.button("Delete the recogniser", type="primary"):
        recognisers.delete_recogniser(store.workspace(), trained.id)
        st.rerun()


def _past(trained: Trained, current: bool, several: bool) -> None:
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        when = datetime.fromtimestamp(trained.created).strftime("%d %b %Y, %H:%M")
        name = describe(trained.settings).replace("recogniser", f"Recogniser {trained.number}")
        st.markdown(
            f"**{name}**{' :blue-badge[On show]' * current}  \n:small[{trained.accuracy:.1%} right"
            f" · {when} · {count(trained.samples, 'sample')} · took {trained.seconds:.0f}\u00a0s]",
            width="stretch",
        )
        chosen = {"recogniser": trained.id}
        if several and not current:
            st.button("Show", key=f"show_{trained.id}", on_click=selection.choose, kwargs=chosen)
        if st.button("Draw with it", key=f"draw_{trained.id}"):
            st.switch_page("pages/draw.py", query_params=selection.link() | chosen)
        if edit_button("Delete", key=f"delete_{trained.id}", type="tertiary"):
            _confirm_delete(trained)


def _show_test(dataset: Dataset, trained: Trained, tested: Evaluation) -> None:
    st.subheader(f"How recogniser {trained.number} did", anchor=False)
    st.write(f"{recognition.accuracy(tested)} After that test, it learnt from those samples too.")
    with st.container(horizontal=True):
        for name, make in recognition.files(store.workspace(), trained).items():
            download(name, make)
    drawn, left_out = charts.confusion(recognition.confusion_table(tested))
    st.markdown(
        "**What is taken for what.** Each row is a character, and each column an answer. Right "
        "answers are blue and mistakes orange."
        + f" The {count(left_out, 'character')} with the fewest mistakes are left out."
        * bool(left_out)
    )
    chart(drawn, "confusion", scrolls=True)
    if not len(mistakes := tested.mistakes()):
        return
    st.markdown(
        f"**{count(len(mistakes), 'mistake')}**, the most confident first. Where the answer looks "
        "right, the label may be wrong."
    )
    pictured = st.container()
    rows = mistakes[page_of(len(mistakes), _MISTAKES_A_PAGE, "mistakes")]
    pictures = views.pictures(store.ink(dataset), tested.samples[rows])
    answers = (tested.labels[rows], tested.predicted[rows], tested.probabilities[rows])
    with pictured:
        sheet(views.render("mistakes", list(zip(pictures, *answers, strict=True))), "mistakes")
