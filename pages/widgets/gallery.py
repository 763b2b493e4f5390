"""Any number of samples, a page at a time."""

import numpy as np
import streamlit as st

from core.arrays import IntArray
from core.findings import Findings
from core.ink.collection import Ink
from core.report.views import pictures, render
from pages.widgets import selection
from pages.widgets.editing import COMMITS
from pages.widgets.sheet import naming_sheet, selecting_sheet

_PAGE = 144


def page_of(count: int, size: int, key: str) -> slice:
    """Draw page numbers if there is more than one page. The URL keeps which is on show."""
    pages, name = -(-count // size), f"{key}_page"
    page = min(max(int(selection.number(name) or 1), 1), max(pages, 1))

    def turned() -> None:
        selection.choose(**{name: str(to) if (to := st.session_state[name]) > 1 else None})

    if pages > 1:
        if st.session_state.get(name, 1) != page:
            st.session_state[name] = page
        st.pagination(pages, key=name, on_change=turned)
    return slice((page - 1) * size, page * size)


def gallery(ink: Ink, samples: IntArray, key: str) -> None:
    pictured = st.container()
    shown = samples[page_of(len(samples), _PAGE, key)]
    with pictured:
        naming_sheet(render("gallery", pictures(ink, shown)), key)


def selectable_gallery(findings: Findings, samples: IntArray, key: str) -> IntArray:
    """Returns those that the visitor has selected on the page on show."""
    pictured = st.container()
    shown = samples[page_of(len(samples), _PAGE, key)]
    with pictured:
        html = render("selectable", pictures(findings.ink, shown))
        return shown[
            np.isin(shown, selecting_sheet(html, f"{key}:{st.session_state.get(COMMITS)}"))
        ]
