"""The workspace, remembered between clicks. What is cached here is shared and never changed."""

import threading
from importlib import import_module

import numpy as np
import streamlit as st

from core.arrays import FloatArray
from core.curation.edits import Edit
from core.findings import Findings
from core.ink.collection import Ink
from core.ink.reading import Rejection
from core.insights.usage import Usage
from core.report.views import Glyph, Group, styles_of
from core.styles.results import Character, Model
from core.workspace import datasets, runs
from core.workspace.catalogues import Saved, list_catalogues
from core.workspace.database import Workspace
from core.workspace.datasets import Dataset
from core.workspace.edits import load_edits
from core.workspace.runs import Run


def workspace() -> Workspace:
    return Workspace.at()


def all_datasets() -> list[Dataset]:
    return _listing(_stamp())[0]


def runs_of(dataset: Dataset) -> list[Run]:
    return [run for run in _listing(_stamp())[1] if run.dataset == dataset.id]


def ink(dataset: Dataset) -> Ink:
    return _ink(dataset.id, dataset.digest, dataset)


def findings(dataset: Dataset, run: Run) -> Findings:
    log = edits(dataset)
    state = repr([(edit.id, edit.undone) for edit in log])
    return _findings(dataset.id, run.id, state, dataset, run, log)


def edits(dataset: Dataset) -> list[Edit]:
    return _edits(_stamp(), dataset.id)


def catalogues() -> list[Saved]:
    return _catalogues(_stamp())


def styles(
    findings: Findings,
    label: str,
    examples: int = 0,
    cluster_examples: int | None = None,
    evidence: bool = True,
) -> list[Group]:
    return _styles(findings.key, label, examples, cluster_examples, evidence, findings)


def prototypes(findings: Findings) -> list[Glyph]:
    """Of all characters' styles, in the order of `Usage`."""
    every = (styles(findings, label, evidence=False) for label in findings.characters)
    return [style.prototype for each in every for style in each]


def usage(findings: Findings) -> Usage:
    return _usage(findings.key, findings)


def files(dataset: Dataset) -> tuple[list[tuple[str, int]], list[Rejection]]:
    return _files(_stamp(), dataset.id)


def maps(run: Run, projection: str) -> dict[str, FloatArray]:
    return _maps(_stamp(), run.id, projection)


@st.cache_resource(max_entries=4, show_spinner=False)
def model(model_id: str) -> Model | None:
    return runs.load_model(workspace(), model_id)


@st.cache_resource(show_spinner=False)
def warm_up() -> None:
    """Once the first page is drawn, load what the others need, so that they open at once."""

    def load() -> None:
        import_module("core.report.charts").glyph_map()
        import_module("core.insights.stability")
        dash = Ink.from_strokes([[np.eye(2)]])
        import_module("core.insights.description").describe(dash, np.arange(1))

    threading.Thread(target=load, daemon=True).start()


def _stamp() -> str:
    return repr((workspace().folder, workspace().stamp()))


@st.cache_resource(max_entries=2, show_spinner=False)
def _listing(stamp: str) -> tuple[list[Dataset], list[Run]]:
    return datasets.list_datasets(workspace()), runs.list_runs(workspace())


@st.cache_resource(max_entries=2, show_spinner=False)
def _files(stamp: str, dataset_id: str) -> tuple[list[tuple[str, int]], list[Rejection]]:
    return datasets.list_files(workspace(), dataset_id)


@st.cache_resource(max_entries=3, show_spinner="Opening the dataset…")
def _ink(dataset_id: str, digest: str, _dataset: Dataset) -> Ink:
    return datasets.load_ink(workspace(), _dataset)


@st.cache_resource(max_entries=6, show_spinner=False)
def _characters(run_id: str) -> dict[str, Character]:
    return runs.load_characters(workspace(), run_id)


@st.cache_resource(max_entries=6, show_spinner=False)
def _findings(
    dataset_id: str, run_id: str, state: str, _dataset: Dataset, _run: Run, _log: list[Edit]
) -> Findings:
    return Findings.of(_run, ink(_dataset), _characters(run_id), _log)


@st.cache_resource(max_entries=4, show_spinner=False)
def _edits(stamp: str, dataset_id: str) -> list[Edit]:
    return load_edits(workspace(), dataset_id)


@st.cache_resource(max_entries=2, show_spinner=False)
def _catalogues(stamp: str) -> list[Saved]:
    return list_catalogues(workspace())


@st.cache_resource(max_entries=512, show_spinner=False)
def _styles(
    key: str,
    label: str,
    examples: int,
    cluster_examples: int | None,
    evidence: bool,
    _findings: Findings,
) -> list[Group]:
    character = _findings.characters[label]
    return styles_of(_findings.ink, character, examples, cluster_examples, evidence)


@st.cache_resource(max_entries=4, show_spinner=False)
def _usage(key: str, _findings: Findings) -> Usage:
    return Usage.of(_findings)


@st.cache_resource(max_entries=4, show_spinner=False)
def _maps(stamp: str, run_id: str, projection: str) -> dict[str, FloatArray]:
    return runs.load_maps(workspace(), run_id, projection)
