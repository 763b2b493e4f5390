"""Show the report's templates on a page. Streamlit's own HTML element would strip the SVG."""

import hashlib
from collections.abc import Callable

import streamlit as st
from markupsafe import Markup
from streamlit.components.v2.types import ComponentRenderer

from core.report.views import stylesheet
from pages.widgets import visitor
from pages.widgets.component import component

_NAMED = Markup(
    '<p class="named"><small><bdi>Choose a sample to see its id and writer.</bdi></small></p>'
)


def sheet(
    html: Markup, key: str, on_pick: Callable[[str], None] | None = None, edits: bool = False
) -> str | None:
    """Returns the `data-pick` of a button that was just clicked, after `on_pick` has had it.

    With `edits`, the buttons change the workspace, so only editors get them.
    """

    def picked() -> None:
        if on_pick and (pick := st.session_state[key].get("pick")):
            on_pick(pick["value"])

    data = {"html": str(html), "locked": edits and not visitor.may_edit()}
    result = _component()(data=data, key=key, on_pick_change=picked)
    return result["pick"]["value"] if result.get("pick") else None


def naming_sheet(html: Markup, key: str) -> None:
    """A gallery that names the sample that is clicked, tapped or reached by the arrow keys."""
    _component()(data={"html": str(_NAMED + html), "named": True}, key=key)


def selecting_sheet(html: Markup, key: str) -> list[int]:
    """Returns the `data-sample` of each selected button. New content starts with none selected."""
    key = f"{key}:{hashlib.sha256(html.encode()).hexdigest()[:12]}"
    result = _component()(data={"html": str(html)}, key=key, on_selected_change=lambda: None)
    return result.get("selected") or []


def _component() -> ComponentRenderer:
    return component("sheet", '<div class="sheet"></div>', str(stylesheet()))
