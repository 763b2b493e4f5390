"""Navigation, and the choice of dataset and run."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from core.report.wording import describe
from core.workspace.runs import Run
from pages.widgets import selection, store
from pages.widgets.editing import undo_and_redo


def show(pages: Sequence[Any], with_dataset: bool) -> None:
    with st.sidebar:
        st.header("Inkatlas", anchor=False)
        with st.container(gap="xxsmall"):
            for page in pages:
                st.page_link(page, query_params=selection.link(), width="stretch")
        if with_dataset and (dataset := selection.dataset()):
            known = {found.id: found for found in store.all_datasets()}
            selection.pick("Dataset", "dataset", known, lambda d: d.name, run=None, character=None)
            if names := run_names(store.runs_of(dataset)):
                selection.pick("Run", "run", names, str)
            undo_and_redo(dataset)
            if dataset.synthetic:
                st.caption("This dataset holds synthetic handwriting, made by a program.")


def run_names(runs: Sequence[Run]) -> dict[str, str]:
    return {run.id: f"Run {run.number}: {describe(run.settings)}" for run in runs}
