"""The canvas to draw on."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from core.ink.collection import Ink
from core.ink.drawn import drawn_ink
from core.report.wording import kind
from pages.widgets.component import component

_HTML = """
<div class="canvas">
  <div class="ask" hidden aria-live="polite">
    <span><span class="kind"></span><bdi></bdi></span>
    <small></small><progress aria-label="Progress"></progress>
  </div>
  <svg viewBox="0 0 1000 1000" tabindex="0" role="application"
       aria-label="The canvas. Arrow keys move the pen, and Space puts it down or lifts it.">
    <text class="hint" x="500" y="515">Draw one character here</text>
    <text class="guess" x="965" y="95"></text>
    <text class="keys" x="500" y="970">Arrows move the pen. Space puts it down or lifts it.</text>
    <circle class="nib" r="16"/>
  </svg>
  <div class="buttons">
    <button class="undo" title="Ctrl+Z">Undo</button>
    <button class="clear" title="Esc">Clear</button>
    <button class="skip" hidden>Skip</button>
    <button class="stop" hidden>Stop</button>
    <button class="next" title="Enter" hidden>Next</button>
  </div>
</div>
"""


def drawing_on(key: str) -> Ink | None:
    """It outlasts a visit to another page."""
    strokes = st.session_state.get(f"{key}_strokes")
    return drawn_ink(strokes) if strokes else None


def canvas(key: str, guess: str) -> None:
    """`guess` shows in its corner, where a narrow screen hides the full answer."""

    def keep() -> None:
        st.session_state[f"{key}_strokes"] = st.session_state[key]["strokes"]

    # Strokes are sent back only to a canvas that is new, or each one would draw it again.
    if key not in st.session_state:
        st.session_state[f"{key}_start"] = st.session_state.get(f"{key}_strokes")
    data = {"strokes": st.session_state.get(f"{key}_start"), "guess": guess}
    component("canvas", _HTML)(data=data, key=key, on_strokes_change=keep)


def prompting_canvas(
    key: str, prompts: Sequence[str], saved: int, save: Callable[[list[dict[str, Any]]], None]
) -> None:
    """`save` gets each drawing as `prompt`, `strokes`, `device` and `last`, until it is saved."""
    component("canvas", _HTML)(
        data={"prompts": [(label, kind(label)) for label in prompts], "saved": saved, "name": key},
        key=key,
        on_finished_change=lambda: save(st.session_state[key]["finished"]),
    )
