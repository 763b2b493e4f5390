"""A first look at some ink."""

import streamlit as st

from core.arrays import thinned
from core.ink.collection import Ink
from core.report import views
from pages.widgets.gallery import page_of
from pages.widgets.sheet import sheet


def preview(ink: Ink, key: str, rows: int) -> None:
    """A row of samples for each character, a page at a time."""
    pictured = st.container()
    characters = list(ink.characters.items())[page_of(len(ink.characters), rows, key)]
    shown = [
        (label, len(samples), views.pictures(ink, thinned(samples, 20)))
        for label, samples in characters
    ]
    with pictured:
        sheet(views.render("preview", shown), key)
