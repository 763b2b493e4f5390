"""The workspace, remembered between clicks. What is cached here is shared and never changed."""

import threading
from importlib import import_module

import numpy as np
import streamlit as st

from core.arrays import FloatArray
from core.ink.collection import Ink
from core.ink.reading import Rejection
from core.report.exports import Findings
from core.styles.results import Model
from core.workspace import datasets, runs
from core.workspace.database import Workspace
from core.workspace.datasets import Dataset
from core.workspace.runs import Run


def workspace() -> Workspace:
    return Workspace.at()


def all_datasets() -> list[Dataset]:
    return _catalogue(_stamp())[0]


def runs_of(dataset: Dataset) -> list[Run]:
    return [run for run in _catalogue(_stamp())[1] if run.dataset == dataset.id]


def ink(dataset: Dataset) -> Ink:
    return _ink(dataset.id, dataset.digest, dataset)


def findings(dataset: Dataset, run: Run) -> Findings:
    return _findings(dataset.id, run.id, dataset, run)


def files(dataset: Dataset) -> tuple[list[tuple[str, int]], list[Rejection]]:
    return _files(_stamp(), dataset.id)


def maps(run: Run, projection: str) -> dict[str, FloatArray]:
    return _maps(_stamp(), run.id, projection)


@st.cache_resource(max_entries=4, show_spinner=False)
def model(model_id: str) -> Model | None:
    return runs.load_model(workspace(), model_id)


@st.cache_resource(show_spinner=False)
def warm_up() -> None:
    """Once the first page is drawn, import what the charts need, so that they open at once."""
    threading.Thread(target=import_module, args=["core.report.charts"], daemon=True).start()


def _stamp() -> str:
    return repr((workspace().folder, workspace().stamp()))


@st.cache_resource(max_entries=2, show_spinner=False)
def _catalogue(stamp: str) -> tuple[list[Dataset], list[Run]]:
    return datasets.list_datasets(workspace()), runs.list_runs(workspace())


@st.cache_resource(max_entries=2, show_spinner=False)
def _files(stamp: str, dataset_id: str) -> tuple[list[tuple[str, int]], list[Rejection]]:
    return datasets.list_files(workspace(), dataset_id)


@st.cache_resource(max_entries=3, show_spinner="Opening the dataset…")
def _ink(dataset_id: str, digest: str, _dataset: Dataset) -> Ink:
    return datasets.load_ink(workspace(), _dataset)


@st.cache_resource(max_entries=6, show_spinner=False)
def _findings(dataset_id: str, run_id: str, _dataset: Dataset, _run: Run) -> Findings:
    whole = ink(_dataset)
    covered = whole if len(whole) == _run.samples else whole.take(np.arange(_run.samples))
    return Findings(_run, covered, runs.load_characters(workspace(), run_id))


@st.cache_resource(max_entries=4, show_spinner=False)
def _maps(stamp: str, run_id: str, projection: str) -> dict[str, FloatArray]:
    return runs.load_maps(workspace(), run_id, projection)
