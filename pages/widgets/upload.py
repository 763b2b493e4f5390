"""Upload files, check how they were read, and import them."""

from collections.abc import Sequence

import numpy as np
import streamlit as st
from streamlit.typing import UploadedFile

from core.errors import InkatlasError
from core.ink.collection import Ink
from core.ink.extent import is_writing
from core.ink.orientation import likely_turn
from core.ink.reading import Hints, Reading, Rejection, Upload, read_sources
from core.report.views import render
from core.report.wording import count
from core.styles.settings import AtlasSettings
from core.workspace import datasets, words
from pages.widgets import hints, selection, store
from pages.widgets.preview import preview, summary
from pages.widgets.progress import progress_bar
from pages.widgets.sheet import sheet
from pages.widgets.text import plain

_ROUND, _READING = "upload_round", "upload_reading"
_TURNS = {
    "": "As it is",
    "flip": "Flip top and bottom",
    "left": "Turn left",
    "right": "Turn right",
    "half": "Turn half round",
    "swap": "Swap X and Y",
}
_FORMATS = """
- **Tables** (CSV, TSV, Excel, Parquet, JSON Lines) have a row for each point, in writing order,
  with columns `sample`, `label`, `writer`, `stroke`, `x` and `y`. Only `x` and `y` are required.
- **Tablet recordings** (.svc, .txyp, CSV) lose the rows where the pen only hovers.
- **Collections** are read as they are: InkML, IAM-OnDB, UNIPEN, UJI, Omniglot and Quick, Draw!
- So are **notes and drawings**: ink in Word and PowerPoint, reMarkable, Xournal++, Wacom UIM,
  SVG and signature_pad.
- **Letter images** come with a `labels.csv` (`file`, `label`, `writer`) or in a folder for each
  character. Whole pages go in on the Scans page.
"""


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
        st.markdown(_FORMATS)
    files = uploader.file_uploader(
        "Add pen ink (tables, tablet recordings, notes) or a ZIP of letter images. "
        "It stays in this workspace.",
        accept_multiple_files="directory" if folder else True,
        key=f"upload_{st.session_state.setdefault(_ROUND, 0)}",
    )
    if not files:
        st.session_state.pop(_READING, None)
        return False
    # The answers last as long as the first of the files does.
    key, faults, questions = f"hints_{files[0].file_id}", st.container(), st.container()
    try:
        reading = _read(files, only.strip(), hints.given(key))
    except InkatlasError as error:
        faults.error(plain(str(error)))
        reading = Reading(headings=st.session_state.get(_READING, (None, Reading()))[1].headings)
    with faults:
        show_rejected(reading.rejected, "upload_rejected")
        for note in reading.notes:
            st.warning(plain(note))
    with questions:
        if reading.headings:
            hints.ask_columns(key, reading.headings, needed=reading.unmapped)
        names = [file.name for file in reading.files] or [each.file for each in reading.rejected]
        hints.ask_labels(key, (names or [files[0].name])[0])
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


def _read(files: Sequence[UploadedFile], only: str, given: Hints) -> Reading:
    """Read once for each set of files, and not on every click."""
    request = ([file.file_id for file in files], only, given)
    if st.session_state.get(_READING, [None])[0] != request:
        uploads = [Upload(file.name, file.getvalue()) for file in files]
        with progress_bar() as progress:
            st.session_state[_READING] = (
                request,
                read_sources(uploads, [only] * bool(only), progress, given),
            )
    return st.session_state[_READING][1]


def _offer(reading: Reading, name: str) -> None:
    st.subheader("Does this look right?", anchor=False)
    copies = len(reading.files) - len(reading.distinct())
    st.write(
        f"{summary(reading.ink)}."
        + f" Left out as given twice: {count(copies, 'file')}." * bool(copies)
        + " You can add labels on this page after importing." * ("" in reading.ink.characters)
    )
    pictured = st.container()
    if reading.ink.images is None:
        reading = _upright(reading)
    with pictured:
        preview(reading.ink, "upload_preview", rows=4)

    known = store.all_datasets()
    cutting = _is_to_be_cut(reading.ink)
    twin = next((found for found in known if found.digest == reading.ink.digest), None)
    if twin and not cutting:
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
            if cutting:
                with st.spinner("Cutting into characters…"), progress_bar() as progress:
                    reading = words.cut_reading(reading, progress)
            with st.spinner("Importing…"):
                name = target or datasets.free_name(name, known)
                dataset, added = datasets.import_ink(store.workspace(), name, reading)
            if not added:
                st.toast("That dataset already holds these files, so nothing was added.")
            _open(dataset)


def _is_to_be_cut(ink: Ink) -> bool:
    labels = ink.characters
    if ink.images is not None or all(len(label) == 1 for label in labels):
        return False
    # A label of a word or two may name a drawing, so only the user can say that it is a text.
    worded = [each for label, each in labels.items() if len(label.split()) not in (1, 2)]
    likely = 2 * sum(map(len, worded)) > len(ink) and is_writing(ink, np.concatenate(worded))
    return st.radio(
        "What is each sample?",
        (False, True),
        int(likely),
        ("One character or sign", "Words or lines").__getitem__,
        key=f"cutting_{st.session_state[_ROUND]}",
        horizontal=True,
        captions=("Its label names it.", "It is cut into characters. Its label is what it says."),
    )


def _upright(reading: Reading) -> Reading:
    likely = likely_turn([file.ink for file in reading.files])
    turn = st.selectbox(
        "Upside down, or on its side?",
        list(_TURNS),
        list(_TURNS).index(likely),
        _TURNS.__getitem__,
        key=f"turn_{st.session_state[_ROUND]}_{likely}",
        width=260,
    )
    if likely and turn == likely:
        st.caption("The writing ran down the page, as when a tablet lies on its side.")
    return reading.flipped() if turn == "flip" else reading.turned(turn) if turn else reading


def _open(dataset: datasets.Dataset) -> None:
    st.session_state[_ROUND] += 1
    del st.session_state[_READING]
    selection.start_run(dataset, AtlasSettings())
    st.switch_page("pages/atlas.py", query_params=selection.link())
