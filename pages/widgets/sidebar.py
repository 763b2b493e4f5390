"""Navigation, and the choice of dataset and run."""

from collections.abc import Mapping, Sequence
from typing import Any

import streamlit as st

from core.report.wording import describe
from core.workspace.runs import Run
from pages.widgets import selection, store
from pages.widgets.editing import undo_and_redo


def show(pages: Sequence[Any]) -> None:
    with st.sidebar:
        st.header("Inkatlas", anchor=False)
        with st.container(gap="xxsmall"):
            for page in pages:
                st.page_link(page, query_params=selection.link(), width="stretch")
        if dataset := selection.dataset():
            names = {found.id: found.name for found in store.all_datasets()}
            _choice("dataset", names, dataset.id, run=None, character=None)
            if run := selection.run():
                _choice("run", run_names(store.runs_of(dataset)), run.id)
            undo_and_redo(dataset)
            if dataset.synthetic:
                st.caption("This dataset holds synthetic handwriting, made by a program.")


def run_names(runs: Sequence[Run]) -> dict[str, str]:
    return {run.id: f"Run {run.number}: {describe(run.settings)}" for run in runs}


def _choice(name: str, options: Mapping[str, str], current: str, **dropped: None) -> None:
    key = f"choose_{name}"
    st.session_state[key] = current
    st.selectbox(
        name.title(),
        list(options),
        format_func=options.__getitem__,
        key=key,
        on_change=lambda: selection.choose(**{name: st.session_state[key]}, **dropped),
    )
