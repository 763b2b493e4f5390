"""Upload files, check how they were read, and import them."""

from collections.abc import Sequence

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from core.ink.reading import Reading, Rejection, Upload, read_sources
from core.report.views import render
from core.report.wording import contents, count
from core.styles.settings import AtlasSettings
from core.workspace import datasets
from pages.widgets import selection, store
from pages.widgets.preview import preview
from pages.widgets.progress import progress_bar
from pages.widgets.sheet import sheet

_ROUND, _READING = "upload_round", "upload_reading"


def upload() -> bool:
    """Whether files are waiting to be imported."""
    uploader, options = st.container(), st.expander("Folders, ZIPs and formats", type="compact")
    with options:
        folder = st.toggle("Choose a whole folder")
        only = st.text_input(
            "Read only some files of a ZIP or folder",
            placeholder="*/data/1c/*",
            help="A pattern for their paths, in which * stands for anything.",
        )
        st.markdown(
            "An **ink table** (CSV, TSV or Parquet, gzipped or not) has a row for each point, in "
            "writing order, with columns `sample`, `label`, `writer`, `stroke`, `x` and `y`. "
            "Only `x` and `y` are required. **UNIPEN** and **UJI** files are read as they are. "
            "**Letter images** come with a `labels.csv` (`file`, `label`, `writer`) or in a "
            "folder for each character. Whole pages go in on the Scans page."
        )
    files = uploader.file_uploader(
        "Add pen ink (tables, UNIPEN, UJI) or a ZIP of letter images. It stays on this machine.",
        accept_multiple_files="directory" if folder else True,
        key=f"upload_{st.session_state.setdefault(_ROUND, 0)}",
    )
    if not files:
        st.session_state.pop(_READING, None)
        return False
    reading = _read(files, only.strip())
    show_rejected(reading.rejected, "upload_rejected")
    if reading.files:
        _offer(reading, files[0].name.split("/")[0].split(".")[0])
    return True


def show_rejected(rejected: Sequence[Rejection], key: str) -> None:
    if rejected:
        with st.container(border=True):
            st.markdown(
                f":orange[:material/warning:] **{count(len(rejected), 'file')} could not be read**"
            )
            sheet(render("rejections", rejected), key)


def _read(files: Sequence[UploadedFile], only: str) -> Reading:
    """Read once for each set of files, and not on every click."""
    request = ([file.file_id for file in files], only)
    if st.session_state.get(_READING, [None])[0] != request:
        uploads = [Upload(file.name, file.getvalue()) for file in files]
        with progress_bar() as progress:
            st.session_state[_READING] = (
                request,
                read_sources(uploads, [only] * bool(only), progress),
            )
    return st.session_state[_READING][1]


def _offer(reading: Reading, name: str) -> None:
    st.subheader("Does this look right?", anchor=False)
    counts = reading.ink.counts()
    copies = len(reading.files) - len(reading.distinct())
    st.write(
        f"{contents(counts['samples'], counts['labels'], counts['writers'])}."
        + f" Left out as given twice: {count(copies, 'file')}." * bool(copies)
    )
    if reading.ink.images is None and st.toggle(
        "It is upside down: flip it", key=f"flip_{st.session_state[_ROUND]}"
    ):
        reading = reading.flipped()
    preview(reading.ink, "upload_preview", rows=4)

    known = store.all_datasets()
    twin = next((found for found in known if found.digest == reading.ink.digest), None)
    if twin:
        st.info("This ink is already here, so it will not be added again.")
        if st.button("Open it", type="primary"):
            _open(twin)
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        target = st.selectbox(
            "Import into",
            ["", *(found.name for found in known)],
            format_func=lambda choice: choice or "A new dataset",
        )
        if not target:
            name = st.text_input("Name", datasets.free_name(name, known))
        if st.button("Import and find styles", type="primary"):
            with st.spinner("Importing…"):
                name = target or datasets.free_name(name, known)
                dataset, added = datasets.import_ink(store.workspace(), name, reading)
            if not added:
                st.toast("That dataset already holds these files, so nothing was added.")
            _open(dataset)


def _open(dataset: datasets.Dataset) -> None:
    st.session_state[_ROUND] += 1
    del st.session_state[_READING]
    selection.start_run(dataset, AtlasSettings())
    st.switch_page("pages/atlas.py", query_params=selection.link())
