"""Any number of samples, a page at a time."""

import streamlit as st

from core.arrays import IntArray
from core.ink.collection import Ink
from core.report.views import pictures, render
from pages.widgets.sheet import sheet

_PAGE = 144


def page_of(count: int, size: int, key: str) -> slice:
    """Draw page numbers if there is more than one page."""
    pages = -(-count // size)
    page = st.pagination(pages, key=f"{key}_page_of_{count}") if pages > 1 else 1
    return slice((page - 1) * size, page * size)


def gallery(ink: Ink, samples: IntArray, key: str) -> None:
    pictured = st.container()
    shown = samples[page_of(len(samples), _PAGE, key)]
    with pictured:
        sheet(render("gallery", pictures(ink, shown)), key)
