"""Prompt a person through an alphabet, and show them their styles."""

import secrets
import string
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from core.errors import InkatlasError
from core.recognition.alphabets import split_labels
from core.report.wording import count
from core.styles.settings import AtlasSettings
from core.workspace import jobs
from core.workspace.collecting import Sitting, parse_details
from pages.widgets import selection, store
from pages.widgets.canvas import prompting_canvas
from pages.widgets.progress import require_findings
from pages.widgets.sheet import sheet
from pages.widgets.text import plain

_ALPHABETS = {"a–z": string.ascii_lowercase, "A–Z": string.ascii_uppercase, "0–9": string.digits}
_DEVICES = ("mouse", "touch", "pen")
_STATE = "collecting"
_BACK = "Redo the last one"


@dataclass
class _State:
    sitting: Sitting
    key: str = field(default_factory=secrets.token_hex)
    problem: str = ""
    stopped: bool = False
    compared: bool = False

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
        self.sitting.back()
        self.start_again()

    def save(self, drawings: list[dict[str, Any]]) -> None:
        for drawing in drawings:
            if drawing["prompt"] == self.sitting.done and not self.finished:
                device = drawing.get("device") if drawing.get("device") in _DEVICES else None
                try:
                    self.sitting.save(drawing["strokes"], device or "")
                except InkatlasError as error:
                    return self.start_again(str(error))
                self.problem, self.stopped = "", bool(drawing.get("last"))


def collect() -> None:
    state = st.session_state.get(_STATE)
    if state is None:
        _form()
    elif state.finished:
        _finished(state)
    else:
        _prompts(state)


def _form() -> None:
    st.write(
        "Have someone write an alphabet, one character at a time. Each is saved at once, into a "
        "dataset like any other. To carry on after a break, give the same dataset and writer."
    )
    kept: dict[str, Any] = {"persist_state": "session"}
    with st.form("collect", border=False, width=720):
        with st.container(horizontal=True):
            writer = st.text_input("Writer id", placeholder="Initials or a number", max_chars=80)
            dataset = st.text_input("Dataset", "Collected", key="collect_into", **kept)
        with st.container(horizontal=True):
            presets = st.pills(
                "Alphabet", _ALPHABETS, selection_mode="multi", default="a–z", key="presets", **kept
            )
            own = st.text_input(
                "Other characters",
                placeholder="äöß, a–f, or with spaces: ch ll",
                key="own_alphabet",
                **kept,
            )
            repetitions = st.number_input("Times each", 1, 20, 2, key="times", width=120, **kept)
        with st.container(horizontal=True):
            details = {
                "age": st.text_input("Age", width=90),
                "hand": st.selectbox("Hand", ["right", "left"], None, placeholder="", width=120)
                or "",
            }
            more = st.text_input("Other details", placeholder="school: North; year: 4")
        if not st.form_submit_button("Start", type="primary"):
            return
    labels = [*"".join(_ALPHABETS[name] for name in presets), *split_labels(own)]
    try:
        details |= parse_details(more)
        st.session_state[_STATE] = _State(
            Sitting.plan(
                store.workspace(), dataset, writer, details, [*dict.fromkeys(labels)], repetitions
            )
        )
        st.rerun()
    except InkatlasError as error:
        st.error(plain(str(error)))


@st.fragment
def _prompts(state: _State) -> None:
    sitting = state.sitting
    if state.finished:
        st.rerun()
    prompting_canvas(state.key, sitting.prompts, sitting.done, state.save)
    if state.problem:
        st.error(plain(f"That one was not saved. {state.problem}"))
    with st.container(horizontal=True, vertical_alignment="center", width=440):
        st.caption(plain(f"{count(len(sitting.saved), 'sample')} saved in “{sitting.name}”."))
        st.button(_BACK, type="tertiary", on_click=state.back, disabled=not sitting.done)


def _finished(state: _State) -> None:
    sitting = state.sitting
    collected, written = sitting.stored(), sitting.written()
    with st.container(horizontal=True, vertical_alignment="center"):
        held = f"{count(len(written), 'sample')} by {sitting.writer}"
        before = "" if sitting.prompts else " Ask for more times each to add to them."
        st.markdown(plain(f"“{sitting.name}” holds {held}.{before}"), width="stretch")
        if sitting.done and collected:
            st.button(_BACK, type="tertiary", on_click=state.back)
        st.button("Next writer", type="primary", on_click=st.session_state.pop, args=(_STATE,))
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
