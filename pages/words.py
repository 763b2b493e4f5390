"""Cut words and lines into characters, and check the cuts."""

import streamlit as st

from core.report.packs import ink_file
from core.report.wording import count, percent
from core.segmenting.review import Review
from core.styles.settings import AtlasSettings
from core.workspace import words
from core.workspace.datasets import Dataset
from pages.widgets import selection, store, visitor
from pages.widgets.cuts import review_of, show_line
from pages.widgets.downloads import download
from pages.widgets.gallery import page_of
from pages.widgets.preview import preview
from pages.widgets.progress import progress_bar

LINES = 6  # on a page
DOUBTFUL, EVERY = "With doubtful letters", "All"


def offer_cutting(dataset: Dataset) -> None:
    ink = store.ink(dataset)
    if ink.images is not None:
        st.write("Only pen ink can be cut into characters, and this dataset holds images.")
        return
    if any(ink.characters) and max(map(len, ink.characters)) == 1:
        st.write("Each sample here is one character already, so there is nothing to cut.")
        st.page_link("pages/data.py", label="Add words or lines", icon=":material/upload_file:")
        return
    preview(ink, "words_preview", rows=3)
    st.write(
        "If these are words, lines or pages, they can be cut into a new dataset of characters. "
        "Each label is read as what its sample says. Where there is none, labels are proposed."
    )
    if visitor.edit_button("Cut into characters", type="primary", icon=":material/content_cut:"):
        with st.spinner("Cutting…"), progress_bar() as progress:
            cut = words.cut_dataset(store.workspace(), dataset, progress)
        selection.start_run(cut, AtlasSettings())
        st.rerun()


def show_summary(dataset: Dataset, review: Review) -> None:
    total, doubtful = int(review.standing.sum()), int(review.doubtful.sum())
    st.write(
        f"{count(total, 'character')} on {count(len(review.lines), 'line')}, each in a colour of "
        f"its own. The {doubtful:,} dotted ones ({percent(doubtful / total)}) are doubtful, and "
        "stay out of the styles."
        + " Choose a letter under the writing to correct or accept it."
        * visitor.may_edit()
    )
    run = selection.run()
    stale = run is not None and review.kept[run.samples :].any()
    if stale and visitor.edit_button("Find styles again, with the corrections", type="primary"):
        selection.start_run(dataset, AtlasSettings())
        st.switch_page("pages/atlas.py", query_params=selection.link())


def show_review(dataset: Dataset, review: Review) -> None:
    with st.container():
        show_summary(dataset, review)
    with st.container(
        horizontal=True, horizontal_alignment="distribute", vertical_alignment="bottom"
    ):
        which = st.segmented_control(
            "Lines",
            (DOUBTFUL, EVERY),
            default=DOUBTFUL,
            required=True,
            key="lines",
            bind="query-params",
            label_visibility="collapsed",
        )
        if visitor.may_edit():
            name = "characters.csv"
            download(name, lambda: ink_file(review.characters(), name), "Save the characters")
    lines = [each for each in review.lines if which == EVERY or review.doubtful[each].any()]
    if not lines:
        st.success("No letter is doubtful.")
    shown = st.container()
    for samples in lines[page_of(len(lines), LINES, "cuts")]:
        with shown:
            show_line(dataset, review.line(samples))


st.title("Words", anchor=False)
if (dataset := selection.dataset()) is None:
    st.page_link("pages/data.py", label="Add words or lines", icon=":material/upload_file:")
elif store.ink(dataset).is_cut and (review := review_of(dataset)).lines:
    show_review(dataset, review)
else:
    offer_cutting(dataset)
