"""Give labels to unlabelled ink, a cluster at a time."""

import numpy as np
import streamlit as st

from core.arrays import IntArray
from core.curation import unlabelled
from core.curation.edits import LONGEST
from core.errors import InkatlasError
from core.ink.collection import Ink
from core.ink.extent import is_writing
from core.report.views import pictures, render
from core.report.wording import count
from core.styles.settings import AtlasSettings
from core.workspace import datasets, edits
from core.workspace.datasets import Dataset
from pages.widgets import selection, store, visitor
from pages.widgets.preview import writing
from pages.widgets.sheet import selecting_sheet, sheet

_SHOWN = 98  # at once. Nothing is labelled unseen, so a larger cluster is split.
_PARTS = 4


def label_clusters(dataset: Dataset, ink: Ink) -> None:
    """`ink` is as it was imported."""
    waiting = unlabelled.unlabelled(ink, store.edits(dataset))
    total = int((ink.fields["label"] == "").sum())
    if not len(waiting):
        _finished(dataset)
        return
    above = st.container()  # All that varies goes in here, so that the form keeps the focus.
    with above:
        queue = _queue(dataset, ink, waiting)
    is_waiting = np.isin(np.arange(len(ink)), waiting)
    place = next(place for place, each in enumerate(queue) if is_waiting[each].any())
    queue[place : place + 1] = unlabelled.no_larger(ink, queue[place], _SHOWN)
    place = next(place for place, each in enumerate(queue) if is_waiting[each].any())
    cluster = queue[place][is_waiting[queue[place]]]
    done = total - len(waiting)
    whole = len(cluster) == 1 and is_writing(ink, cluster)
    with above:
        st.progress(done / total, f"{done:,} of {count(total, 'sample')} labelled")
        strays = _show(ink, cluster, whole)
    chosen = cluster[~np.isin(cluster, strays)]

    def label() -> None:
        if (text := st.session_state["cluster_label"]).strip() and len(chosen):
            try:
                edits.add_edits(store.workspace(), dataset.id, unlabelled.labelling(chosen, text))
                queue[place] = queue[place][~np.isin(queue[place], strays)]
            except InkatlasError as error:
                visitor.show_error(error)

    def split() -> None:
        queue[place : place + 1] = unlabelled.clusters(ink, cluster, _PARTS)

    # Enter presses any one of a form's buttons, so the other two stand outside it.
    with st.container(horizontal=True, vertical_alignment="bottom"):
        with (
            st.form("label_cluster", clear_on_submit=True, border=False, width="content"),
            st.container(horizontal=True, vertical_alignment="bottom"),
        ):
            asked = "What is written here?"
            st.text_input(
                asked,
                max_chars=LONGEST["relabel"],
                key="cluster_label",
                width=400 if whole else 190,
            )
            st.form_submit_button(
                f"Label {count(len(chosen), 'sample')}",
                key="label_submit",
                type="primary",
                on_click=label,
                disabled=not len(chosen),
            )
        if len(cluster) > 1:
            explained = "If it mixes characters, part it into smaller clusters."
            st.button("Split", help=explained, on_click=split)
        st.button("Skip", on_click=queue.__delitem__, args=(place,))
    st.caption("Each label is saved at once. Undo, in the sidebar, takes it back.")


def _show(ink: Ink, cluster: IntArray, whole: bool) -> IntArray:
    """Returns the samples that the visitor has selected as not belonging."""
    if whole:
        writing(ink, cluster, "label_writing")
    elif len(cluster) == 1:
        sheet(render("gallery", pictures(ink, cluster)), "label_one")
    else:
        strays = selecting_sheet(render("selectable", pictures(ink, cluster)), "label")
        st.caption(
            f"A cluster of {count(len(cluster), 'sample')} that look alike. Select any that do "
            "not belong, and they will wait for later."
        )
        return np.array(strays, np.int64)
    return cluster[:0]


def _queue(dataset: Dataset, ink: Ink, waiting: IntArray) -> list[IntArray]:
    """This visitor's clusters. Labelled ones stay in their place, so that Undo brings them back."""
    queue = st.session_state.setdefault(f"clusters_{dataset.id}", [])
    # Those that were skipped or left out are grouped afresh once all the others are done.
    new = np.setdiff1d(waiting, np.concatenate([waiting[:0], *queue]))
    if len(new) == len(waiting):
        with st.spinner("Grouping the samples that look alike…"):
            # No two words or lines say the same, so each is labelled by itself.
            queue += list(new[:, None]) if is_writing(ink, new) else unlabelled.clusters(ink, new)
    return queue


def _finished(dataset: Dataset) -> None:
    st.write("Every sample has a label. Styles, training and exports now use these labels.")
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("See the styles", type="primary"):
            if not store.runs_of(dataset):
                selection.start_run(dataset, AtlasSettings())
            st.switch_page("pages/atlas.py", query_params=selection.link())
        if st.button(
            "Copy to a labelled dataset",
            help="Here, styles are always found by the default method. A copy takes any method.",
        ):
            copy = datasets.labelled_copy(store.workspace(), dataset, store.edits(dataset))
            selection.start_run(copy, AtlasSettings())
            st.switch_page("pages/atlas.py", query_params=selection.link())
