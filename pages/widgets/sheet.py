"""Show the report's templates on a page. Streamlit's own HTML element would strip the SVG."""

import hashlib
from collections.abc import Callable

import streamlit as st
from markupsafe import Markup
from streamlit.components.v2.types import ComponentRenderer

from core.report.views import stylesheet
from pages.widgets.component import component


def sheet(html: Markup, key: str, on_pick: Callable[[str], None] | None = None) -> str | None:
    """Returns the `data-pick` of a button that was just clicked, after `on_pick` has had it."""

    def picked() -> None:
        if on_pick and (pick := st.session_state[key].get("pick")):
            on_pick(pick["value"])

    result = _component()(data={"html": str(html)}, key=key, on_pick_change=picked)
    return result["pick"]["value"] if result.get("pick") else None


def selecting_sheet(html: Markup, key: str) -> list[int]:
    """Returns the `data-sample` of each selected button. New content starts with none selected."""
    key = f"{key}:{hashlib.sha256(html.encode()).hexdigest()[:12]}"
    result = _component()(data={"html": str(html)}, key=key, on_selected_change=lambda: None)
    return result.get("selected") or []


def _component() -> ComponentRenderer:
    return component("sheet", '<div class="sheet"></div>', str(stylesheet()))
