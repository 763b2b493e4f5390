"""Bring ink in, and look after the datasets."""

from collections import Counter

import streamlit as st

from core.curation.labels import relabelled
from core.errors import InkatlasError
from core.ink.collection import Ink
from core.ink.download import UJI, download
from core.report import charts
from core.report.wording import count, label_text
from core.styles.settings import AtlasSettings
from core.workspace import datasets, jobs, pages
from core.workspace.datasets import Dataset
from pages.widgets import selection, store, visitor
from pages.widgets.labelling import label_clusters
from pages.widgets.preview import preview, shortened, summary
from pages.widgets.progress import progress_bar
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
        if visitor.edit_button("Rename", icon=":material/edit:"):
            rename(dataset)
        if visitor.edit_button("Delete", icon=":material/delete:"):
            confirm_delete(dataset)
    imported, (read, rejected) = store.ink(dataset), store.files(dataset)
    ink = relabelled(imported, store.edits(dataset))
    held = summary(ink)
    st.write(f"{held}, {ink.synthetic} synthetic." if ink.synthetic else f"{held}.")
    files_title = f"Files ({len(rejected):,} rejected)" if rejected else "Files"
    titles = ["Ink", "Characters", "Writers", files_title]
    titles += ["Add labels"] * ("" in imported.characters and visitor.may_edit())
    pictures, characters, writers, files, *labels = st.tabs(
        titles, key="data_tab", on_change="rerun"
    )
    if labels and labels[0].open:
        with labels[0]:
            label_clusters(dataset, imported)
    elif characters.open:
        with characters:
            sizes = Counter[str]()
            for label, samples in ink.characters.items():
                sizes[shortened(label_text(label))] += len(samples)
            show_counts(sizes, "Character")
    elif writers.open:
        with writers:
            hands = Counter(ink.fields["writer"]).most_common()
            show_counts({writer or "unknown": size for writer, size in hands}, "Writer")
    elif files.open:
        with files:
            show_rejected(rejected, "rejected")
            st.dataframe([{"File": name, "Samples": size} for name, size in read], hide_index=True)
    else:
        with pictures:
            preview(ink, "preview", rows=10)
            link_to_pages(ink)


def offer_examples() -> None:
    known = store.all_datasets()
    with st.container(horizontal=True):
        demo = not any(found.synthetic for found in known) and st.button("Try the synthetic demo")
        fetch = not any(found.name == UJI.name for found in known) and st.button(
            "Download UJI v2",
            icon=":material/download:",
            help="Fetches 11,640 real characters by 60 writers from archive.ics.uci.edu, and "
            f"checks them. {UJI.credit}",
        )
    if demo:
        selection.open_demo()
    elif fetch:
        try:
            with st.spinner("Downloading…"), progress_bar() as progress:
                dataset = datasets.dataset_with(
                    store.workspace(), download(UJI, progress), UJI.name
                )
        except InkatlasError as error:
            visitor.show_error(error)
            return
        selection.start_run(dataset, AtlasSettings())
    if demo or fetch:
        st.switch_page("pages/atlas.py", query_params=selection.link())


st.title("Data", anchor=False)
if not (visitor.may_edit() and upload()):
    if dataset := selection.dataset():
        show_dataset(dataset)
    if visitor.may_edit():
        offer_examples()
