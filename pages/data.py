"""Bring ink in, and look after the datasets."""

from collections import Counter

import streamlit as st

from core.errors import InkatlasError
from core.ink.collection import Ink
from core.report import charts
from core.report.wording import contents, count, label_text
from core.workspace import datasets, jobs, pages
from core.workspace.datasets import Dataset
from pages.widgets import selection, store
from pages.widgets.preview import preview
from pages.widgets.text import plain
from pages.widgets.upload import show_rejected, upload

CHARTED = 100


@st.dialog("Rename the dataset")
def rename(dataset: Dataset) -> None:
    with st.form("rename", border=False):
        name = st.text_input("New name", dataset.name)
        if st.form_submit_button("Save", type="primary"):
            try:
                datasets.rename_dataset(store.workspace(), dataset.id, name)
                st.rerun()
            except InkatlasError as error:
                st.error(plain(str(error)))


@st.dialog("Delete this dataset?")
def confirm_delete(dataset: Dataset) -> None:
    trained = [each for each in store.recognisers() if each.dataset == dataset.id]
    lost = {
        "sample": dataset.samples,
        "run": len(store.runs_of(dataset)),
        "recogniser": len(trained),
    }
    lost |= {"edit": len(store.edits(dataset)), "taught example": len(store.lessons(dataset.id))}
    listed = ", ".join(count(number, noun) for noun, number in lost.items() if number)
    st.write(
        f"**{plain(dataset.name)}** will be deleted, with its {listed}. This cannot be undone."
    )
    if {"device", "page_id"} & store.ink(dataset).fields.keys():
        st.warning("Samples that were collected or boxed here exist nowhere else.")
    else:
        st.write("The files that it came from are not touched.")
    if st.button("Delete the dataset", type="primary"):
        for job in jobs.jobs_of(store.workspace(), dataset.id):
            job.cancel()
        datasets.delete_dataset(store.workspace(), dataset.id)
        selection.choose(dataset=None, run=None, character=None)
        st.rerun()


def show_counts(sizes: dict[str, int], what: str) -> None:
    charted = dict(Counter(sizes).most_common(CHARTED)) if len(sizes) > CHARTED else sizes
    st.altair_chart(charts.bars(list(charted), list(charted.values()), what, "Samples"))
    if len(sizes) > CHARTED:
        st.caption(f"The chart shows the {CHARTED} largest of {len(sizes):,}.")
    st.dataframe({what: list(sizes), "Samples": list(sizes.values())}, hide_index=True)


def link_to_pages(ink: Ink) -> None:
    """Letters that were boxed on scans lead back to them."""
    names = dict(zip(ink.field("page_id"), ink.field("page"), strict=True))
    if set(names) != {""} and (
        held := pages.collections_of(store.workspace(), list(names)[:CHARTED])
    ):
        st.caption("These letters were boxed on:")
        with st.container(horizontal=True):
            for page, collection in held.items():
                query = selection.link() | {
                    "collection": collection,
                    "page": page,
                    "tab": "Letters",
                }
                st.page_link(
                    "pages/scans.py",
                    label=plain(names[page]),
                    icon=":material/document_scanner:",
                    query_params=query,
                )


def show_dataset(dataset: Dataset) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(plain(dataset.name), anchor=False)
        if st.button("Rename", icon=":material/edit:"):
            rename(dataset)
        if st.button("Delete", icon=":material/delete:"):
            confirm_delete(dataset)
    held = contents(dataset.samples, dataset.labels, dataset.writers)
    made = store.ink(dataset).synthetic
    st.write(f"{held}, {made} synthetic." if made else f"{held}.")
    ink, (read, rejected) = store.ink(dataset), store.files(dataset)
    files_title = f"Files ({len(rejected):,} rejected)" if rejected else "Files"
    pictures, characters, writers, files = st.tabs(
        ["Ink", "Characters", "Writers", files_title], key="data_tab", on_change="rerun"
    )
    if characters.open:
        with characters:
            show_counts({label_text(k): len(v) for k, v in ink.characters.items()}, "Character")
    elif writers.open:
        with writers:
            sizes = Counter(ink.fields["writer"]).most_common()
            show_counts({writer or "unknown": size for writer, size in sizes}, "Writer")
    elif files.open:
        with files:
            show_rejected(rejected, "rejected")
            st.dataframe([{"File": name, "Samples": size} for name, size in read], hide_index=True)
    else:
        with pictures:
            preview(ink, "preview", rows=10)
            link_to_pages(ink)


st.title("Data", anchor=False)
if not upload():
    if dataset := selection.dataset():
        show_dataset(dataset)
    has_demo = any(found.synthetic for found in store.all_datasets())
    if not has_demo and st.button("Try the synthetic demo"):
        selection.open_demo()
        st.switch_page("pages/atlas.py", query_params=selection.link())
