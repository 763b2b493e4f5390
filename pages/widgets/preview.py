"""A first look at some ink."""

import numpy as np
import streamlit as st
from markupsafe import Markup

from core.arrays import IntArray, thinned
from core.ink.collection import Ink
from core.ink.extent import is_writing
from core.report import views
from core.report.wording import contents, count
from pages.widgets.gallery import page_of
from pages.widgets.sheet import sheet

_SIDE, _MOST_POINTS = 2000, 20_000  # of one picture
_PLATES = """
<div style="display: flex; flex-wrap: wrap; gap: .6rem">
{% for path, width, height, label, caption in plates %}
<figure style="flex: 1 1 {{ [140, 70 * width // height] | max }}px; min-width: 0; max-width: 100%;
  padding: .6rem .8rem; text-align: start; border: 1px solid var(--line); border-radius: 10px">
  <svg viewBox="-20 -20 {{ width + 40 }} {{ height + 40 }}" role="img" fill="none"
    preserveAspectRatio="xMinYMid" stroke="currentColor" stroke-width="1.5" stroke-linecap="round"
    stroke-linejoin="round" style="display: block; width: 100%; margin-bottom: .4rem;
    max-height: {{ 300 if path.count('M') > 60 else 90 }}px">
    <title>{{ caption }}</title><path vector-effect="non-scaling-stroke" d="{{ path }}"/></svg>
  <figcaption style="overflow-wrap: anywhere">
    {% if label %}<bdi style="display: block; max-height: 12em; overflow-y: auto;
      white-space: pre-line; font: .9rem/1.35 Georgia, serif; margin-bottom: .3rem">
      {{- label }}</bdi>{% endif %}
    <bdi>{{ caption }}</bdi></figcaption>
</figure>
{% endfor %}
</div>
"""


def preview(ink: Ink, key: str, rows: int) -> None:
    """A row of samples for each character, or else words and lines at a size that can be read."""
    pictured, everything = st.container(), np.arange(len(ink))
    if is_writing(ink, everything):
        shown = everything[page_of(len(ink), rows, key)]
        with pictured:
            writing(ink, shown, key)
        return
    characters = list(ink.characters.items())[page_of(len(ink.characters), rows, key)]
    lines = [
        (shortened(label), len(samples), views.pictures(ink, thinned(samples, 20)))
        for label, samples in characters
    ]
    with pictured:
        sheet(views.render("preview", lines), key)


def summary(ink: Ink) -> str:
    """How much there is, without calling a transcription a character."""
    counts = ink.counts()
    if not is_writing(ink, np.arange(len(ink))):
        return contents(counts["samples"], counts["labels"], counts["writers"])
    writers = f" by {count(counts['writers'], 'writer')}" * bool(counts["writers"])
    told = np.count_nonzero(ink.fields["label"] != "")
    share = "" if told == len(ink) else f"{told:,} of them " if told else "not "
    return f"{count(len(ink), 'piece')} of writing{writers}, {share}transcribed"


def writing(ink: Ink, samples: IntArray, key: str) -> None:
    """Each sample in its own proportions, over its transcription."""
    plates = [_plate(ink.take(samples[i : i + 1])) for i in range(len(samples))]
    sheet(Markup(views.environment().from_string(_PLATES).render(plates=plates)), key)


def _plate(sample: Ink) -> tuple[str, int, int, str, str]:
    placed = sample.centred(_SIDE)
    placed = np.rint(placed - placed.min(axis=0)).astype(int)
    step = len(placed) // _MOST_POINTS + 1
    strokes = np.split(placed, sample.stroke_offsets[1:-1])[:_MOST_POINTS]
    # The last point comes again, so that a dot is a line too.
    drawn = (np.concatenate([each[::step], each[-1:]]).ravel().tolist() for each in strokes)
    path = "".join("M" + " ".join(map(str, points)) for points in drawn)
    name, label, writer = (sample.fields[field][0] for field in ("sample", "label", "writer"))
    width, height = np.maximum(placed.max(axis=0), 1).tolist()
    return path, width, height, label, f"{name}, by {writer}" if writer else name


def shortened(label: str) -> str:
    text = " ".join(label.split())
    return text if len(text) <= 24 else f"{text[:23]}…"
