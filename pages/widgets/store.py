"""The workspace, remembered between clicks. What is cached here is shared and never changed."""

import threading
from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING

import numpy as np
import streamlit as st

from core.arrays import FloatArray
from core.curation import labels
from core.curation.edits import Edit
from core.findings import Findings
from core.ink.collection import Ink
from core.ink.reading import Rejection
from core.insights.usage import Usage
from core.recognition.alphabets import STARTER_LABELS
from core.recognition.evaluation import Evaluation
from core.report.placings import Placings
from core.report.views import Glyph, Group, styles_of
from core.styles.projection import PROJECTIONS
from core.styles.results import Character, Model
from core.workspace import datasets, runs
from core.workspace.catalogues import Saved, list_catalogues
from core.workspace.database import Workspace
from core.workspace.datasets import Dataset
from core.workspace.edits import load_edits
from core.workspace.lessons import load_lessons
from core.workspace.recognisers import Trained, list_recognisers, load_evaluation, recogniser_file
from core.workspace.runs import Run
from pages.widgets import visitor

if TYPE_CHECKING:
    from core.recognition.answers import Classifier
    from core.recognition.recogniser import Recogniser


def workspace() -> Workspace:
    """As the visitor holds it: it refuses what their role may not do."""
    return Workspace.at().held_by(visitor.role())


def all_datasets() -> list[Dataset]:
    return _listing(stamp())[0]


def runs_of(dataset: Dataset) -> list[Run]:
    return [run for run in _listing(stamp())[1] if run.dataset == dataset.id]


def ink(dataset: Dataset) -> Ink:
    return _ink(dataset.id, dataset.digest, dataset)


def relabelled(dataset: Dataset) -> Ink:
    log = edits(dataset)
    return _relabelled(dataset.id, dataset.digest, _state(log), dataset, log)


def findings(dataset: Dataset, run: Run) -> Findings:
    log = edits(dataset)
    return _findings(dataset.id, run.id, _state(log), dataset, run, log)


def edits(dataset: Dataset) -> list[Edit]:
    return _edits(stamp(), dataset.id)


def catalogues() -> list[Saved]:
    return _catalogues(stamp())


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


def placings(dataset: Dataset, run: Run) -> Placings:
    found, drawn = findings(dataset, run), maps(run, PROJECTIONS[0])
    return _placings(found.key, sorted(drawn), found, drawn)


def recognisers() -> list[Trained]:
    return _recognisers(stamp())


def lessons(dataset_id: str) -> Ink:
    return _lessons(stamp(), dataset_id)


def labels_of(trained: Trained | None) -> Sequence[str]:
    """The starter's are known without loading it, so that the canvas shows at once."""
    return _recogniser(trained.id).labels if trained else STARTER_LABELS


def classifier(trained: Trained | None, taught: Ink) -> "Classifier":
    return _classifier(trained.id if trained else "", taught.digest, taught)


@st.cache_resource(max_entries=4, show_spinner=False)
def evaluation(recogniser_id: str) -> Evaluation:
    return load_evaluation(workspace(), recogniser_id)


def files(dataset: Dataset) -> tuple[list[tuple[str, int]], list[Rejection]]:
    return _files(stamp(), dataset.id)


def maps(run: Run, projection: str) -> dict[str, FloatArray]:
    return _maps(stamp(), run.id, projection)


@st.cache_resource(max_entries=4, show_spinner=False)
def model(model_id: str) -> Model | None:
    return runs.load_model(workspace(), model_id)


@st.cache_resource(show_spinner=False)
def warm_up() -> None:
    """Once the first page is drawn, load what the others need, so that they open at once."""

    def load() -> None:
        from core.recognition.answers import Classifier
        from core.recognition.starter import starter

        dash = Ink.from_strokes([[np.eye(2)]])
        Classifier(starter()).classify(dash)
        import_module("core.report.charts").glyph_map()
        import_module("core.insights.stability")
        import_module("core.insights.description").describe(dash, np.arange(1))

    threading.Thread(target=load, daemon=True).start()


def stamp() -> str:
    """Changes with every write to the workspace."""
    held = workspace()
    return repr((held.folder, held.stamp()))


def _state(log: Sequence[Edit]) -> str:
    return repr([(edit.id, edit.undone) for edit in log])


@st.cache_resource(max_entries=2, show_spinner=False)
def _listing(stamp: str) -> tuple[list[Dataset], list[Run]]:
    return datasets.list_datasets(workspace()), runs.list_runs(workspace())


@st.cache_resource(max_entries=2, show_spinner=False)
def _files(stamp: str, dataset_id: str) -> tuple[list[tuple[str, int]], list[Rejection]]:
    return datasets.list_files(workspace(), dataset_id)


@st.cache_resource(max_entries=3, show_spinner="Opening the dataset…")
def _ink(dataset_id: str, digest: str, _dataset: Dataset) -> Ink:
    return datasets.load_ink(workspace(), _dataset)


@st.cache_resource(max_entries=2, show_spinner=False)
def _relabelled(
    dataset_id: str, digest: str, state: str, _dataset: Dataset, _log: list[Edit]
) -> Ink:
    return labels.relabelled(ink(_dataset), _log)


@st.cache_resource(max_entries=6, show_spinner=False)
def _characters(run_id: str) -> dict[str, Character]:
    return runs.load_characters(workspace(), run_id)


@st.cache_resource(max_entries=6, show_spinner="Opening the run…")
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


@st.cache_resource(max_entries=4, show_spinner="Counting who uses each style…")
def _usage(key: str, _findings: Findings) -> Usage:
    return Usage.of(_findings)


@st.cache_resource(max_entries=4, show_spinner=False)
def _maps(stamp: str, run_id: str, projection: str) -> dict[str, FloatArray]:
    return runs.load_maps(workspace(), run_id, projection)


@st.cache_resource(max_entries=2, show_spinner=False)
def _placings(
    key: str, mapped: list[str], _findings: Findings, _maps: dict[str, FloatArray]
) -> Placings:
    made = Placings(_findings, _maps)
    threading.Thread(target=made.prepare, daemon=True).start()
    return made


@st.cache_resource(max_entries=2, show_spinner=False)
def _recognisers(stamp: str) -> list[Trained]:
    return list_recognisers(workspace())


@st.cache_resource(max_entries=4, show_spinner=False)
def _lessons(stamp: str, dataset_id: str) -> Ink:
    return load_lessons(workspace(), dataset_id)


@st.cache_resource(max_entries=4, show_spinner="Loading the recogniser…")
def _recogniser(recogniser_id: str) -> "Recogniser":
    from core.recognition.recogniser import Recogniser
    from core.recognition.starter import starter

    if not recogniser_id:
        return starter()
    return Recogniser.from_bytes(recogniser_file(workspace(), recogniser_id))


@st.cache_resource(max_entries=4, show_spinner="Loading the recogniser…")
def _classifier(recogniser_id: str, lessons: str, _taught: Ink) -> "Classifier":
    from core.recognition.answers import Classifier

    return Classifier(_recogniser(recogniser_id), _taught)
