"""A line of writing with its cuts in colour, which an editor can correct."""

import numpy as np
import streamlit as st

from core.curation.edits import Edit
from core.errors import InkatlasError
from core.segmenting.cuts import CONFIDENT
from core.segmenting.glitches import calmed
from core.segmenting.review import Line, Review
from core.workspace import words
from core.workspace.datasets import Dataset
from pages.widgets import store, visitor
from pages.widgets.component import component

_HTML = """
<section class="line">
  <div class="paper"><svg role="img"></svg></div>
  <div class="under">
    <div class="letters" role="group" aria-label="Its letters"></div>
    <small><bdi class="source"></bdi></small>
    <span class="actions">
      <button data-do="retype">Change the text</button>
      <button data-do="accept">Accept all</button>
    </span>
  </div>
  <div class="tools" hidden>
    <small>Drag along ink to give it to the chosen letter, or click a dot or a bar.</small>
    <span class="actions">
      <button data-do="earlier">Start earlier</button>
      <button data-do="later">Start later</button>
      <button data-do="mark">Take the nearest dot</button>
      <button data-do="keep"></button>
      <button data-do="cancel">Cancel</button>
      <button data-do="save" class="primary" title="Ctrl+Enter">Save</button>
    </span>
  </div>
  <form hidden>
    <input dir="auto" pattern=".*[^ ].*"
      maxlength="2000" required aria-label="What the line says">
    <button type="button" data-do="cancel">Cancel</button>
    <button class="primary">Cut it again</button>
  </form>
</section>
"""
_GRID = 4000  # across the line's longer side


def review_of(dataset: Dataset) -> Review:
    log = store.edits(dataset)
    state = repr((dataset.id, dataset.digest, [(edit.id, edit.undone) for edit in log]))
    return _review(state, dataset, log)


def show_line(dataset: Dataset, line: Line) -> None:
    key = f"cuts:{dataset.id}:{hash((line.samples.tobytes(), line.kept.tobytes(), line.text))}"

    def changed() -> None:
        if change := st.session_state[key].get("change"):
            try:
                if "text" in change:
                    cuts = line.retyped(change["text"])
                    kept = cuts.confidence >= CONFIDENT
                else:
                    cuts = line.painted(change["owners"])
                    kept = np.resize(np.array(change["kept"], bool), len(line.samples))
                words.correct(store.workspace(), dataset.id, line, cuts, kept)
                st.toast("Saved. Undo in the sidebar takes it back.")
            except InkatlasError as error:
                visitor.show_error(error)

    calm = calmed(line.ink.xy, line.ink.stroke_offsets)  # A glitch runs out of the picture.
    scale = _GRID / max(np.ptp(calm, axis=0).max(), 1e-300)
    xy = ((line.ink.xy - calm.min(axis=0)) * scale).clip(-9 * _GRID, 9 * _GRID)
    data = {
        "key": key,
        "points": xy.round().astype(int).tolist(),
        "size": (np.ptp(calm, axis=0) * scale).clip(1).tolist(),
        "lifts": line.ink.stroke_offsets[:-1].tolist(),
        "owners": line.cuts.owners.tolist(),
        "labels": line.cuts.labels,
        "words": line.cuts.words.tolist(),
        "kept": line.kept.tolist(),
        "text": line.text,
        "source": f"{line.ink.fields['sample'][0]}, line {line.cuts.lines[0] + 1}",
        "locked": not visitor.may_edit(),
    }
    component("cuts", _HTML)(data=data, key=key, on_change_change=changed)


@st.cache_resource(max_entries=3, show_spinner=False)
def _review(state: str, _dataset: Dataset, _log: list[Edit]) -> Review:
    return Review(store.ink(_dataset), _log)
