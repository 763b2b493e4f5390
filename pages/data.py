"""Bring ink in, and look after the datasets."""

from collections import Counter

import numpy as np
import streamlit as st

from core.errors import InkatlasError
from core.ink.collection import Ink
from core.ink.download import UJI, download
from core.report import charts
from core.report.wording import label_text
from core.styles.settings import AtlasSettings, CatalogueSettings
from core.workspace import datasets, deleting, pages
from core.workspace.datasets import Dataset
from pages.widgets import downloads, selection, store, visitor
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
    st.write(plain(str(deleting.foresee(store.workspace(), [dataset.id]))))
    offer_deletion(dataset, [dataset.id])


@st.dialog("Delete a writer?")
def confirm_delete_writer(dataset: Dataset, writers: list[str]) -> None:
    writer = st.selectbox("Writer", sorted(writers), None, placeholder="Choose a writer")
    if writer is None:
        return
    ids, others = [dataset.id], deleting.places(store.workspace(), writer)
    others.pop(dataset.id, None)
    if others and st.checkbox(
        plain(f"Also from {deleting.quoted(list(others.values()))}"),
        help="The same id is used there. Tick this if it stands for the same person.",
    ):
        ids += others
    st.write(plain(str(deleting.foresee(store.workspace(), ids, writer))))
    st.write("The other writers' ink and your edits to it stay. Styles are then found again.")
    offer_deletion(dataset, ids, writer)


def offer_deletion(dataset: Dataset, ids: list[str], writer: str | None = None) -> None:
    if {"device", "page_id"} & store.ink(dataset).fields.keys():
        st.warning("Samples that were collected or boxed here exist nowhere else.")
    else:
        st.caption("Your own files, exports and bundles are not touched.")
    if st.button(f"Delete the {'writer' if writer else 'dataset'}", type="primary"):
        run = selection.run()
        with st.spinner("Deleting…"):
            left = deleting.delete(store.workspace(), ids, writer).get(dataset.id)
        selection.choose(dataset=left, run=None, character=None, next=None)
        if left and (rest := selection.dataset()) and run:
            again = AtlasSettings() if isinstance(run.settings, CatalogueSettings) else run.settings
            selection.start_run(rest, again)
        st.rerun()


def show_counts(sizes: dict[str, int], what: str) -> None:
    charted = dict(Counter(sizes).most_common(CHARTED)) if len(sizes) > CHARTED else sizes
    downloads.chart(charts.bars(list(charted), list(charted.values()), what, "Samples"), "counts")
    if len(sizes) > CHARTED:
        st.caption(f"The chart shows the {CHARTED} largest of {len(sizes):,}.")
    st.dataframe({what: list(sizes), "Samples": list(sizes.values())}, hide_index=True)


def link_to_pages(ink: Ink) -> None:
    """Letters that were boxed on scans lead back to them."""
    if "page_id" not in ink.fields:
        return
    names = dict(zip(ink.fields["page_id"], ink.field("page"), strict=True))
    if held := pages.collections_of(store.workspace(), list(names)[:CHARTED]):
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
    ink = store.relabelled(dataset)
    held = summary(ink)
    st.write(f"{held}, {ink.synthetic} synthetic." if ink.synthetic else f"{held}.")
    files_title = f"Files ({len(rejected):,} rejected)" if rejected else "Files"
    titles = ["Ink", "Characters", "Writers", files_title]
    titles += ["Add labels"] * ("" in imported.characters and visitor.may_edit())
    pictures, characters, writers, files, *labels = st.tabs(
        titles, key="data_tab", on_change="rerun", bind="query-params"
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
            names, codes = ink.encoded("writer")
            counted = zip(names, np.bincount(codes).tolist(), strict=True)
            hands = sorted(counted, key=lambda hand: -hand[1])
            show_counts({writer or "unknown": size for writer, size in hands}, "Writer")
            named = [writer for writer, _ in hands if writer]
            if named and visitor.edit_button("Delete a writer", icon=":material/person_remove:"):
                confirm_delete_writer(dataset, named)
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
