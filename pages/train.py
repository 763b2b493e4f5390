"""Start a run or train a recogniser, follow it, and look back at earlier ones."""

from datetime import datetime

import numpy as np
import streamlit as st

from core.arrays import thinned
from core.report import charts, views
from core.report.wording import count, label_text
from core.styles.settings import SETTINGS
from core.workspace import runs
from core.workspace.datasets import Dataset
from core.workspace.runs import Run
from pages.widgets import selection, store
from pages.widgets.downloads import chart
from pages.widgets.progress import LOSSES, require_dataset, show_jobs
from pages.widgets.recogniser import train_recogniser
from pages.widgets.settings import settings_form
from pages.widgets.sheet import sheet
from pages.widgets.sidebar import run_names
from pages.widgets.visitor import edit_button, may_edit

RECONSTRUCTIONS = 24


def show_training(dataset: Dataset, run: Run, name: str) -> None:
    model = store.model(run.model) if run.model else None
    if model is None:
        return
    labels = store.ink(dataset).fields["label"][model.held_out]
    st.subheader(f"How {name} trained", anchor=False)
    st.write(
        f"The network learns to redraw each sample from a few numbers. After "
        f"{count(len(model.losses), 'epoch')} (passes over the ink), its lowest error on "
        f"samples that it never trained on was **{model.losses[:, 1].min():.4f}**."
    )
    chart(charts.loss_curves(model.losses), "training")
    st.caption(LOSSES)
    st.subheader("Reconstructions", anchor=False)
    st.write(
        "Each pair is a sample that the network never trained on and its redrawing, from the best "
        "to the worst. The error is how far the two paths lie apart once they are lined up. "
        f"Over {count(len(labels), 'sample')}, its mean is **{model.errors.mean():.2f}** and its "
        f"median **{np.median(model.errors):.2f}**."
    )
    shown = thinned(np.argsort(model.errors), RECONSTRUCTIONS)
    pictures = (views.sketches(paths[shown]) for paths in (model.originals, model.reconstructions))
    pairs = zip(labels[shown], *pictures, model.errors[shown], strict=True)
    sheet(views.render("reconstructions", list(pairs)), "reconstructions")
    names = sorted(set(labels))[:100]
    means = [float(model.errors[labels == label].mean()) for label in names]
    chart(charts.bars(list(map(label_text, names)), means, "Character", "Mean error"), "errors")


@st.dialog("Delete this run?")
def confirm_delete(run: Run, name: str) -> None:
    st.write(f"{name} will be deleted. The ink stays.")
    if st.button("Delete the run", type="primary"):
        with st.spinner("Deleting…"):
            runs.delete_run(store.workspace(), run)
        if selection.link().get("run") == run.id:
            selection.choose(run=None)
        st.rerun()


def past_run(run: Run, name: str, current: bool) -> None:
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        when = datetime.fromtimestamp(run.created).strftime("%d %b %Y, %H:%M")
        st.markdown(
            f"**{name}**{' :blue-badge[On show]' * current}  \n"
            f":small[{when} · {count(run.samples, 'sample')} · took {run.seconds:.1f} s]",
            width="stretch",
        )
        if st.button("See the styles", key=f"open_{run.id}"):
            st.switch_page("pages/atlas.py", query_params=selection.link() | {"run": run.id})
        if edit_button("Delete", key=f"delete_{run.id}", type="tertiary"):
            confirm_delete(run, name)


def new_run(dataset: Dataset) -> None:
    st.write("A run looks for the styles of every character. Earlier runs are kept.")
    method = st.radio(
        "Method",
        list(SETTINGS),
        captions=[kind.summary for kind in SETTINGS.values()],
        key="method",
        bind="query-params",
        help="**atlas** suits nearly everyone. **lstm** is there to compare with: a neural network "
        "(an autoencoder) learns to describe each sample by a few numbers, these are grouped "
        "(k-means), and groups whose pen paths line up (DTW) are merged.",
        persist_state="session",
    )
    settings = settings_form(SETTINGS[method])
    stored = store.runs_of(dataset)
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Find styles", type="primary"):
            selection.start_run(dataset, settings)
            st.rerun()
        if any(run.model == settings.model_key(dataset.digest) for run in stored):
            st.caption("An earlier run's network fits these settings, so no training is needed.")


def find_styles(dataset: Dataset) -> None:
    if may_edit():
        new_run(dataset)
    show_jobs(dataset, charted=True)
    if current := selection.run():
        stored = store.runs_of(dataset)
        names = run_names(stored)
        st.subheader("Past runs", anchor=False)
        for run in stored:
            past_run(run, names[run.id], run.id == current.id)
        show_training(dataset, current, names[current.id].partition(":")[0].lower())


st.title("Train", anchor=False)
dataset = require_dataset()
styles, recogniser = st.tabs(
    ["Styles", "Recogniser"], key="tab", on_change="rerun", bind="query-params"
)
if recogniser.open:
    with recogniser:
        train_recogniser(dataset)
else:
    with styles:
        find_styles(dataset)
