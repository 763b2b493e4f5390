"""Navigation, and the choice of dataset and run."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from core.report.wording import describe
from core.workspace.runs import Run
from pages.widgets import contents, selection, store, visitor
from pages.widgets.editing import undo_and_redo

# Two links a row and little air, so that all of it fits a laptop's screen.
_STYLE = """<style>
[data-testid=stSidebarHeader] { height: 0; margin: 0; transform: translateY(1.9rem); z-index: 1;
  position: relative; }
[data-testid=stSidebarUserContent] { padding-bottom: 1rem; }
.st-key-contents [data-testid=stHorizontalBlock] { display: grid; grid-template-columns: 1fr 1fr; }
.st-key-contents [data-testid=stPageLink-NavLink] { line-height: 1.7; padding-inline: .35rem; }
.st-key-contents [data-testid=stCaptionContainer] { margin: .5rem 0 0; }
.st-key-contents [data-testid=stCaptionContainer] p { margin: 0; font-size: .8rem; }
.st-key-contents [data-testid=stElementContainer] { margin: 0; width: 100%; }
</style>"""


def show(pages: Sequence[Any], with_dataset: bool) -> None:
    st.html(_STYLE)
    with st.sidebar, st.container(gap="xsmall"):
        st.header("Inkatlas", anchor=False)
        with st.container(gap=None, key="contents"):
            _show_contents({page.title: page for page in pages})
        if with_dataset and (dataset := selection.dataset()):
            known = {found.id: found for found in store.all_datasets()}
            selection.pick(
                "Dataset",
                "dataset",
                known,
                lambda found: found.name,
                "A collection of samples. A sample is one written character.",
                run=None,
                character=None,
            )
            if names := run_names(store.runs_of(dataset)):
                explained = "One search for the dataset's styles. The Train page starts others."
                selection.pick("Run", "run", names, str, explained)
            if visitor.may_edit():
                undo_and_redo(dataset)
            if dataset.synthetic:
                st.caption("This dataset is synthetic: a program wrote it.")
        if not visitor.may_edit():
            st.caption(":material/visibility: Your link is for looking, not changing.")
        visitor.sign_out_button()


def run_names(runs: Sequence[Run]) -> dict[str, str]:
    return {run.id: f"Run {run.number}: {describe(run.settings)}" for run in runs}


def _show_contents(pages: dict[str, Any]) -> None:
    role, link = visitor.role(), selection.link()
    for heading, group in contents.GROUPS.items():
        titles = [title for title in group if contents.opens(title, role)]
        st.caption(heading, help="  \n".join(f"**{each}**: {group[each][1]}" for each in titles))
        with st.container(horizontal=True, gap=None):
            for title in titles:
                st.page_link(pages[title], query_params=link, width="stretch")
