"""Our own browser components. Each has its script, and by default its styles, beside this file."""

from pathlib import Path

import streamlit as st
from streamlit.components.v2.types import ComponentRenderer


@st.cache_resource(show_spinner=False)
def component(name: str, html: str, css: str | None = None) -> ComponentRenderer:
    def source(suffix: str) -> str:
        return Path(__file__).with_name(name + suffix).read_text(encoding="utf-8")

    return st.components.v2.component(name, html=html, css=css or source(".css"), js=source(".js"))
