"""Bring scanned pages in, check what was kept as ink, and box regions and letters."""

from dataclasses import replace

import streamlit as st

from core.curation.edits import LONGEST
from core.errors import InkatlasError
from core.ink.reading import Upload
from core.report import views
from core.report.wording import count
from core.scans.collection import read_pages
from core.scans.page import Box
from core.workspace import boxed, datasets, deleting, pages
from core.workspace.pages import Collection, StoredPage
from pages.widgets import scans, selection, store
from pages.widgets.progress import progress_bar
from pages.widgets.sheet import sheet
from pages.widgets.text import plain
from pages.widgets.upload import show_rejected
from pages.widgets.visitor import edit_button, may_edit, show_error

ROUND, NEWS, LETTER = "scans_round", "scans_news", "boxed_letter"


def upload(known: list[Collection]) -> bool:
    """Whether files are waiting to be added."""
    files = st.file_uploader(
        "Add pages: PNG, JPEG, HEIC, TIFF or PDF. A ZIP can name their writers, by a folder for "
        "each or a `labels.csv`. They stay on the machine that runs Inkatlas.",
        accept_multiple_files=True,
        key=f"scans_{st.session_state.setdefault(ROUND, 0)}",
    )
    if not files:
        return False
    with st.container(horizontal=True, vertical_alignment="bottom"):
        names = [each.name for each in known]
        target = st.selectbox("Add to", ["", *names], format_func=lambda x: x or "A new collection")
        stem = datasets.free_name(
            files[0].name.split(".")[0] if len(files) == 1 else "Pages", known
        )
        name = target or datasets.free_name(st.text_input("Name", stem), known)
        writer = st.text_input(
            "Who wrote them all", placeholder="Empty if unknown or several"
        ).strip()
        if not st.button("Add the pages", type="primary"):
            return True
    with st.spinner("Opening the files…"):
        found, rejected = read_pages([Upload(file.name, file.getvalue()) for file in files])
    if not found:
        show_rejected(rejected, "scans_rejected")
        return True
    with progress_bar() as progress:
        found = [replace(page, writer=writer or page.writer) for page in found]
        collection, added, unusable = pages.enrol(store.workspace(), name, found, progress)
    st.session_state[NEWS] = added, len(found) - added, [*rejected, *unusable]
    st.session_state[ROUND] += 1
    selection.choose(collection=collection.id, page=None)
    st.rerun()


@st.dialog("Delete for good?")
def confirm_delete(collection: Collection, page: StoredPage | None) -> None:
    what = f"The page “{page.name}”" if page else f"“{collection.name}” with all its pages"
    st.write(plain(f"{what} will be deleted, and so will what was trained on the collection."))
    st.caption("Your own files, and letters that you boxed into a dataset, are not touched.")
    if st.button("Delete", type="primary"):
        with st.spinner("Deleting…"):
            deleting.delete_pages(store.workspace(), collection.id, page.id if page else None)
        st.rerun()


@st.dialog("Remove from the dataset?")
def confirm_remove(letters: list[boxed.Boxed]) -> None:
    listed = ", ".join(f"“{each.label}”" for each in letters)
    st.write(plain(f"{listed} will be excluded. The Curate page can bring it back."))
    if st.button("Remove the letter", type="primary"):
        boxed.remove_letters(store.workspace(), letters)
        st.session_state.pop(LETTER, None)
        st.rerun()


def show_region(page: StoredPage) -> None:
    def set_box(box: Box | None, turns: int = 0) -> None:
        with st.spinner("Reading the page again…"):
            pages.set_view(store.workspace(), page, box, page.turns + turns)

    if may_edit():
        with st.container(horizontal=True, vertical_alignment="center"):
            hint = "Drag a box round the handwriting to keep print and anything else out."
            st.markdown(hint, width="stretch")
            st.button("Turn", icon=":material/rotate_right:", on_click=set_box, args=(None, 1))
            st.button("Use the whole page", disabled=not page.box, on_click=set_box, args=(None,))
    left, right = st.columns(2)
    with left:
        st.caption("Original")
        scans.boxable(
            scans.original(page), [(page.box, "", "current")] if page.box else [], "region", set_box
        )
    with right:
        st.caption("Kept as ink")
        if kept := scans.kept_ink(page):
            sheet(views.render("picture", kept, "", "whole"), "kept")
        else:
            st.warning(plain(f"This page is left out of comparisons: {page.problem}"))


def letter_form(
    collection: Collection, page: StoredPage, box: Box | None, letters: list[boxed.Boxed]
) -> None:
    under = [each for each in letters if box and each.overlaps(box)]
    with (
        st.form("letter", border=False),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        label = st.text_input("Character in the box", max_chars=LONGEST["relabel"], width=170)
        name = st.text_input(
            "Dataset", f"Letters from {collection.name}"[:200], key=f"into_{collection.id}"
        )
        added = st.form_submit_button("Add the letter", type="primary", disabled=box is None)
        removed = st.form_submit_button("Remove", disabled=not under)
    st.caption(
        "Drag a box round one letter, say which it is, and add it. The letters make a dataset. "
        "To correct or remove one, box it again."
    )
    if removed:
        confirm_remove(under)
    if box and added:
        try:
            with st.spinner("Adding…"):
                boxed.add_letter(store.workspace(), name, page, box, label.strip())
            del st.session_state[LETTER]
            st.rerun()
        except InkatlasError as error:
            show_error(error)


def show_letters(collection: Collection, page: StoredPage) -> None:
    box = st.session_state.get(LETTER, {}).get(page.id)
    letters = boxed.letters_on(store.workspace(), page)
    if may_edit():
        letter_form(collection, page, box, letters)
    boxes = [(each.box, each.label, "") for each in letters] + [(box, "", "current")] * bool(box)
    scans.boxable(
        scans.original(page),
        boxes,
        "letters",
        lambda new: st.session_state.update({LETTER: {page.id: new}}),
    )


def show_collection(known: list[Collection]) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        collection = selection.pick(
            "Collection", "collection", {c.id: c for c in known}, lambda c: c.name, page=None
        )
        selection.pin(collection=collection.id)
        listed = scans.pages_of(collection)
        page = selection.pick(
            "Page",
            "page",
            {p.id: p for p in listed},
            lambda p: p.name + " (left out)" * bool(p.problem),
        )
        key = f"writer_{page.id}_{page.writer}"
        st.text_input(
            "Writer",
            page.writer,
            placeholder="Unknown",
            key=key,
            on_change=lambda: pages.set_writer(store.workspace(), page, st.session_state[key]),
            width=170,
            disabled=not may_edit(),
        )
    with st.container(horizontal=True, vertical_alignment="center"):
        writers, unusable = (
            {each.writer for each in listed} - {""},
            sum(bool(p.problem) for p in listed),
        )
        st.caption(
            count(len(listed), "page")
            + f" by {count(len(writers), 'named writer')}" * bool(writers)
            + f", {unusable} left out" * bool(unusable)
            + (". They are synthetic." if collection.synthetic else "."),
            width="stretch",
        )
        if edit_button("Delete the page", type="tertiary"):
            confirm_delete(collection, page)
        if edit_button("Delete the collection", type="tertiary"):
            confirm_delete(collection, None)
    region, letters = st.tabs(["Ink", "Letters"], key="tab", on_change="rerun", bind="query-params")
    if letters.open:
        with letters:
            show_letters(collection, page)
    else:
        with region:
            show_region(page)


st.title("Scans", anchor=False)
known = scans.collections()
if not (may_edit() and upload(known)):
    if news := st.session_state.pop(NEWS, None):
        added, twice, rejected = news
        st.toast(f"Added {count(added, 'page')}." + f" {twice} were there already." * bool(twice))
        show_rejected(rejected, "scans_rejected")
    if known:
        show_collection(known)
    elif not may_edit():
        st.write("There are no scanned pages here yet.")
    if not any(each.synthetic for each in known) and edit_button("Try the synthetic demo"):
        scans.open_demo()
        st.rerun()
