"""What the Writers page keeps between clicks, and the training that it waits for."""

import threading
from collections.abc import Sequence

import numpy as np
import streamlit as st

from core.arrays import FloatArray
from core.curation.labels import LABEL_EDITS
from core.errors import BadFileError, InkatlasError
from core.scans.kohonen import train_codebook
from core.workspace import jobs, verifiers
from core.workspace.profiles import profiles_of
from core.workspace.verifiers import Source
from core.writers import training
from core.writers.documents import Content, Document
from core.writers.evaluation import Result
from core.writers.methods import METHODS
from core.writers.verifier import Profiles, Verifier
from pages.widgets import store, visitor
from pages.widgets.progress import progress_bar, show_job

_Held = dict[tuple[str, ...], tuple[set[str], Profiles | None]]  # by the keys of the documents


def source(source_id: str) -> Source:
    """A dataset's outlasts all changes to the workspace but those to its ink and its labels."""
    for dataset in store.all_datasets():
        if dataset.id == source_id:
            made = [(e.id, e.undone) for e in store.edits(dataset) if e.kind in LABEL_EDITS]
            return _source(repr((dataset, made)), source_id)
    return _source(store.stamp(), source_id)


def is_stored(key: str) -> bool:
    return key in _keys(store.stamp())


def require_verifier(
    method: str, documents: Source, reference: Source | None
) -> tuple[str, Verifier]:
    """With its key. The page ends here until it is trained. Quick methods start by themselves."""
    if reference is None:
        return f"untrained {documents.is_ink}", training.untrained(documents.is_ink)
    key = verifiers.verifier_key(method, reference)
    if is_stored(key) and (reference.is_ink or is_stored(verifiers.codebook_key(reference))):
        return key, _verifier(key, method, reference)
    job = jobs.writers_job(store.workspace(), key)
    if not show_job(job):
        st.write(
            "This method learns from the reference collection first. That is needed only once."
        )
        if not visitor.may_edit():
            st.write("Someone with the edit link has to open this view before you can.")
        elif (METHODS[method].quick and not job.request()) or st.button("Train it", type="primary"):
            jobs.start_writers(job, "verifier", [method], reference.id)
            st.rerun()
    st.stop()


def result(method: str, tested: Source, reference: Source | None) -> Result | None:
    key = verifiers.result_key(method, tested, reference)
    return _result(key, method, tested, reference) if is_stored(key) else None


def content(document: Document) -> Content:
    try:
        return _content(document.key, document)
    except BadFileError as error:
        raise InkatlasError(f"{document.name}: {error}") from error


def profile(verifier: Verifier, document: Document) -> Profiles:
    return verifier.profile_of(content(document))


def profiles(
    key: str, verifier: Verifier, documents: Sequence[Document]
) -> tuple[list[Document], Profiles]:
    """Enrolled pages are read only once. The last answers are kept, as they can be large."""
    lock, held = _held(key)
    asked = tuple(each.key for each in documents)
    with lock:
        if asked not in held:
            with progress_bar() as progress:
                read, found, _ = profiles_of(store.workspace(), verifier, documents, progress)
            held.clear()
            held[asked] = {each.key for each in read}, found
        readable, found = held[asked]
    if found is None:
        raise InkatlasError("There is no writing here that can be compared.")
    return [each for each in documents if each.key in readable], found


def codebook(reference: Source | None, documents: Sequence[Document]) -> FloatArray:
    """The reference's or, without one, one made of the documents themselves."""
    if reference:
        return _codebook(verifiers.codebook_key(reference), reference)
    return _own_codebook([each.key for each in documents], documents)


@st.cache_resource(max_entries=4, show_spinner="Opening the documents…")
def _source(stamp: str, source_id: str) -> Source:
    return verifiers.stored_source(store.workspace(), source_id)


@st.cache_resource(max_entries=2, show_spinner=False)
def _keys(stamp: str) -> set[str]:
    return verifiers.stored_keys(store.workspace())


@st.cache_resource(max_entries=3, show_spinner="Loading the method…")
def _verifier(key: str, _method: str, _reference: Source) -> Verifier:
    return verifiers.ensure_verifier(store.workspace(), _method, _reference)


@st.cache_resource(max_entries=2, show_spinner=False)
def _codebook(key: str, _reference: Source) -> FloatArray:
    return verifiers.ensure_codebook(store.workspace(), _reference)


@st.cache_resource(max_entries=8, show_spinner="Sorting the fragments of letters…")
def _own_codebook(keys: list[str], _documents: Sequence[Document]) -> FloatArray:
    return train_codebook([content(each).writing for each in _documents], np.random.default_rng(0))


@st.cache_resource(max_entries=16, show_spinner=False)
def _result(key: str, _method: str, _tested: Source, _reference: Source | None) -> Result:
    return verifiers.ensure_result(store.workspace(), _method, _tested, _reference)


@st.cache_resource(max_entries=32, show_spinner="Reading the writing…")
def _content(key: str, _document: Document) -> Content:
    return _document.read()


@st.cache_resource(max_entries=2, show_spinner=False)
def _held(key: str) -> tuple[threading.Lock, _Held]:
    return threading.Lock(), {}
