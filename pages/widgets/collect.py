"""Prompt a person through an alphabet, and show them their styles."""

import secrets
import string
import threading
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import streamlit as st

from core.access.roles import Role
from core.errors import InkatlasError
from core.recognition.alphabets import split_labels
from core.report import views
from core.report.wording import count
from core.styles.settings import AtlasSettings
from core.workspace import jobs
from core.workspace.collecting import Sitting, parse_details
from pages.widgets import selection, store, visitor
from pages.widgets.canvas import prompting_canvas
from pages.widgets.progress import require_findings
from pages.widgets.sheet import sheet
from pages.widgets.text import plain

_ALPHABETS = {"a–z": string.ascii_lowercase, "A–Z": string.ascii_uppercase, "0–9": string.digits}
_DEVICES = ("mouse", "touch", "pen", "keyboard")
_SITTING = "sitting"  # in the URL and the session: the name of the one under way
_MOST_SITTINGS = 2000
_BACK = "Redo the last one"


@dataclass
class _State:
    sitting: Sitting
    key: str = field(default_factory=secrets.token_hex)
    problem: str = ""
    stopped: bool = False
    compared: bool = False
    lock: threading.Lock = field(default_factory=threading.Lock)  # for two tabs on one sitting

    @property
    def finished(self) -> bool:
        return self.stopped or self.sitting.done == len(self.sitting.prompts)

    def start_again(self, problem: str = "") -> None:
        """With a new canvas, at the first prompt that is not done."""
        self.key, self.problem, self.stopped, self.compared = (
            secrets.token_hex(),
            problem,
            False,
            False,
        )

    def back(self) -> None:
        with self.lock:
            self.sitting.back()
            self.start_again()

    def save(self, drawings: list[dict[str, Any]]) -> None:
        with self.lock:
            self._save(drawings)

    def _save(self, drawings: list[dict[str, Any]]) -> None:
        for drawing in drawings:
            if drawing["prompt"] == self.sitting.done and not self.finished:
                device = drawing.get("device") if drawing.get("device") in _DEVICES else None
                try:
                    self.sitting.save(drawing["strokes"], device or "")
                except InkatlasError as error:
                    return self.start_again(str(error))
                self.problem, self.stopped = "", bool(drawing.get("last"))


@st.cache_resource(show_spinner=False)
def _sittings() -> dict[str, _State]:
    """Kept by the server under unguessable names, so that a reload finds its own again."""
    return {}


def _begin(sitting: Sitting) -> None:
    sittings, name = _sittings(), secrets.token_urlsafe(12)
    for oldest in list(sittings)[:-_MOST_SITTINGS]:
        sittings.pop(oldest, None)
    sittings[name] = _State(sitting)
    _follow(name)


def _end() -> None:
    _sittings().pop(st.session_state.get(_SITTING, ""), None)
    _follow(None)


def _follow(name: str | None) -> None:
    st.session_state[_SITTING] = name
    selection.choose(sitting=name)


def _current() -> _State | None:
    name = st.query_params.get(_SITTING) or st.session_state.get(_SITTING) or ""
    state = _sittings().get(name)
    if state and state.sitting.role is visitor.role():
        _follow(name)
        return state
    if name:
        st.toast("That sitting has ended. The samples that it saved are kept.")
        _follow(None)
    return None


def collect_only() -> None:
    """The whole dashboard, for a holder of the collect link."""
    with st.container(horizontal_alignment="center"), st.container(width=720):
        st.title("Write an alphabet", anchor=False)
        collect()
        visitor.sign_out_button()


def collect() -> None:
    state = _current()
    if state is None:
        _form(guest=visitor.role() is Role.COLLECT)
    elif state.finished and state.sitting.role is Role.COLLECT:
        _thank(state)
    elif state.finished:
        _finished(state)
    else:
        _prompts(state)


def _form(guest: bool) -> None:
    st.write(
        "You will be asked to write one character at a time. Your writing, its timing and what "
        "you fill in here go to the person who gave you the link. Only the writer id is needed."
        if guest
        else "Have someone write an alphabet, one character at a time. Each is saved at once, "
        "into a dataset like any other. To carry on after a break, give the same dataset and "
        "writer."
    )
    kept: dict[str, Any] = {"persist_state": "session"}
    linked: dict[str, Any] = kept | {"bind": "query-params"}
    with st.form("collect", border=False, width=720):
        with st.container(horizontal=True):
            writer = st.text_input("Writer id", placeholder="Initials or a number", max_chars=80)
            dataset = "" if guest else st.text_input("Dataset", "Collected", key="into", **kept)
        with st.container(horizontal=True):
            presets = st.pills(
                "Alphabet",
                _ALPHABETS,
                selection_mode="multi",
                default="a–z",
                key="alphabet",
                **linked,
            )
            own = st.text_input(
                "Other characters",
                placeholder="äöß, a–f, or with spaces: ch ll",
                key="characters",
                max_chars=20_000,
                **linked,
            )
            repetitions = st.number_input("Times each", 1, 20, 2, key="times", width=120, **linked)
        with st.container(horizontal=True):
            details = {
                "age": st.text_input("Age", max_chars=20, width=90),
                "hand": st.selectbox("Hand", ["right", "left"], None, placeholder="", width=120)
                or "",
            }
            more = st.text_input(
                "Other details", placeholder="school: North; year: 4", max_chars=500
            )
        if not st.form_submit_button("Start", type="primary"):
            return
    labels = [*"".join(_ALPHABETS[name] for name in presets), *split_labels(own)]
    try:
        details |= parse_details(more)
        _begin(
            Sitting.plan(
                store.workspace(), dataset, writer, details, [*dict.fromkeys(labels)], repetitions
            )
        )
        st.rerun()
    except InkatlasError as error:
        visitor.show_error(error)


@st.fragment
def _prompts(state: _State) -> None:
    sitting = state.sitting
    if state.finished:
        st.rerun()
    prompting_canvas(state.key, sitting.prompts, sitting.done, state.save)
    if state.problem:
        st.error(plain(f"That one was not saved. {state.problem}"))
    with st.container(horizontal=True, vertical_alignment="center", width=440):
        where = f" in “{sitting.name}”" * sitting.role.may_read
        st.caption(plain(f"{count(len(sitting.saved), 'sample')} saved{where}."))
        st.button(_BACK, type="tertiary", on_click=state.back, disabled=not sitting.done)


def _thank(state: _State) -> None:
    written = state.sitting.written()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"Thank you. You gave **{count(len(written), 'sample')}**.", width="stretch")
        st.button(_BACK, type="tertiary", on_click=state.back)
        st.button("Next writer", type="primary", on_click=_end)
    if len(written):
        sheet(views.render("gallery", views.pictures(written, np.arange(len(written)))), "own")


def _finished(state: _State) -> None:
    sitting = state.sitting
    collected, written = sitting.stored(), sitting.written()
    with st.container(horizontal=True, vertical_alignment="center"):
        held = f"{count(len(written), 'sample')} by {sitting.writer}"
        before = "" if sitting.prompts else " Ask for more times each to add to them."
        st.markdown(plain(f"“{sitting.name}” holds {held}.{before}"), width="stretch")
        if sitting.done and collected:
            st.button(_BACK, type="tertiary", on_click=state.back)
        st.button("Next writer", type="primary", on_click=_end)
    if collected is None or not len(written):
        return
    shown = selection.dataset()
    if not state.compared:
        state.compared = True
        # The visitor's own choice of people to compare with stands, unless it has nothing to show.
        if (
            shown
            and shown.id != collected.id
            and selection.run()
            and not (shown.synthetic and collected.writers > 1)
        ):
            jobs.start_styles(store.workspace(), collected.id, collected.digest, AtlasSettings())
        else:
            selection.start_run(collected, AtlasSettings())
            st.rerun()
    findings = require_findings()
    assert shown is not None
    st.subheader(plain(f"Beside the writers of “{shown.name}”"), anchor=False)
    st.write(
        "Each row starts with this writer's samples. Then come the styles that people use, with "
        "their shares, and this writer's are framed. Choose another dataset in the sidebar to "
        "compare with other people."
    )
    sheet(store.placings(shown, findings.run).of_alphabet(written), "beside")
