"""What is on show, such as the dataset and run. The URL is the only place where that is kept."""

import re
from collections.abc import Callable, Mapping
from itertools import chain
from typing import TypeVar

import streamlit as st

from core.findings import Findings
from core.ink.reading import DEMO_NAME, Reading, demo_file
from core.report.views import render
from core.report.wording import label_text
from core.styles.results import Character
from core.styles.settings import AtlasSettings, StyleSettings
from core.workspace import datasets, jobs
from core.workspace.datasets import Dataset
from core.workspace.runs import Run
from pages.widgets import store, visitor
from pages.widgets.sheet import sheet

_NAMES = ("dataset", "run", "character", "recogniser", "collection", "reference", "next")
_PARTS = ("threshold", "browse")  # of a view, like its page numbers
_Option = TypeVar("_Option")
_ROOM = 300  # for buttons, in characters of text


def link() -> dict[str, str]:
    """The query that takes the selection to another page."""
    return {name: st.query_params[name] for name in _NAMES if name in st.query_params}


def choose(**values: str | None) -> None:
    """Change the URL, where None drops a name. Names that widgets bind to it stay as they are.

    Another view starts on its first page, with no trial threshold and no open gallery.
    """
    if any(not _is_part(name) and to != st.query_params.get(name) for name, to in values.items()):
        values = dict.fromkeys(filter(_is_part, st.query_params)) | values
    pin(**values)


def _is_part(name: str) -> bool:
    return name in _PARTS or name.endswith("_page")


def pin(**values: str | None) -> None:
    """Spell out in the URL what is on show already."""
    changed = {name: value for name, value in values.items() if value != st.query_params.get(name)}
    if given := {name: value for name, value in changed.items() if value is not None}:
        st.query_params.update(given)
    for name in changed.keys() - given.keys():
        del st.query_params[name]


def number(name: str) -> float | None:
    """None if the URL lacks it, or holds anything else there."""
    text = st.query_params.get(name, "")
    return float(text) if re.fullmatch(r"[0-9]{1,9}(\.[0-9]{1,9})?", text) else None


def dataset() -> Dataset | None:
    """The one in the URL, else the newest. Those who cannot start a run get the newest with one."""
    known = store.all_datasets()
    wanted = (found for found in known if found.id == st.query_params.get("dataset"))
    usable = (found for found in known if visitor.may_edit() or store.runs_of(found))
    return next(chain(wanted, usable, known), None)


def run() -> Run | None:
    """The one that this visitor has waited for, else the one in the URL, else the newest."""
    known = store.runs_of(current) if (current := dataset()) else []
    ids = st.query_params.get("next"), st.query_params.get("run")
    wanted = (found for each in ids for found in known if found.id == each)
    return next(wanted, known[0] if known else None)


def settle() -> None:
    """Spell out the selection in the URL. The very first visit gets the demo."""
    welcomed = store.workspace().folder / "welcomed"
    if not welcomed.exists() and visitor.may_edit():
        if not store.all_datasets():
            open_demo()
        welcomed.touch()
    waiting = _is_waiting()  # first, since a job saves its run before it ends
    chosen = {"dataset": dataset(), "run": run()}
    ids = {name: found.id if found else None for name, found in chosen.items()}
    for name, found in ids.items():
        if found not in (st.query_params.get(name, found), st.query_params.get("next", "")):
            st.toast(f"The {name} in that link is not in this workspace.")
            break
    pin(**ids, key=None, next=st.query_params["next"] if waiting else None)


def _is_waiting() -> bool:
    if "next" not in st.query_params or (current := dataset()) is None:
        return False
    return any(
        job.request().get("run") == st.query_params["next"] and job.status().active
        for job in jobs.jobs_of(store.workspace(), current.id, "styles")
    )


def watched_jobs() -> set[jobs.Job]:
    """Those that this visitor has seen running."""
    return st.session_state.setdefault("watched_jobs", set())


def open_demo() -> None:
    demo = datasets.dataset_with(store.workspace(), Reading([demo_file()]), DEMO_NAME)
    start_run(demo, AtlasSettings())


def start_run(of: Dataset, settings: StyleSettings) -> None:
    """Select the run if it is stored, and else start the job that makes it.

    The URL names the awaited run as `next`, so that it opens after a reload, and for nobody else.
    """
    run_id = settings.run_key(of.digest)
    if any(found.id == run_id for found in store.runs_of(of)):
        choose(dataset=of.id, run=run_id, next=None)
        st.toast("This run was already stored, so it opened at once.")
        return
    job = jobs.start_styles(store.workspace(), of.id, of.digest, settings)
    watched_jobs().add(job)
    if st.query_params.get("dataset") != of.id:
        choose(dataset=of.id, run=None, character=None)
    pin(next=run_id)


def pick(
    title: str,
    name: str,
    options: Mapping[str, _Option],
    words: Callable[[_Option], str],
    help: str | None = None,
    width: int | None = None,
    **dropped: None,
) -> _Option:
    """A list whose choice is kept in the URL. A change drops the names that depend on it."""
    current, key = st.query_params.get(name, ""), f"pick_{name}"
    st.session_state[key] = current = current if current in options else next(iter(options))
    st.selectbox(
        title,
        list(options),
        format_func=lambda choice: words(options[choice]),
        key=key,
        on_change=lambda: choose(**{name: st.session_state[key]}, **dropped),
        help=help,
        width=width or "stretch",
    )
    return options[current]


def pick_character(findings: Findings) -> Character:
    """Draw the row of characters, and return the chosen one."""
    labels = list(findings.characters)
    label = st.query_params.get("character", labels[0])
    if label not in findings.characters:
        label = labels[0]
    if sum(len(each) + 2 for each in labels) > _ROOM:
        st.session_state["character_list"] = label
        st.selectbox(
            "Character",
            labels,
            format_func=label_text,
            key="character_list",
            on_change=lambda: choose(character=st.session_state["character_list"]),
            width=320,
        )
    elif len(labels) > 1:
        sheet(render("picker", labels, label), "picker", lambda picked: choose(character=picked))
    return findings.characters[label]
