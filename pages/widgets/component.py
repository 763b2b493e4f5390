"""Our own browser components. Each has its script, and by default its styles, beside this file."""

from pathlib import Path

import streamlit as st
from streamlit import config
from streamlit.components.v2.types import ComponentRenderer

# Turn off the browser's cache of messages. When input outruns the server, the browser drops an
# entry that the next answer refers to, and then closes its connection for good.
config.set_option("global.minCachedMessageSize", 1e12)


@st.cache_resource(show_spinner=False)
def component(name: str, html: str, css: str | None = None) -> ComponentRenderer:
    def source(suffix: str) -> str:
        return Path(__file__).with_name(name + suffix).read_text(encoding="utf-8")

    return st.components.v2.component(name, html=html, css=css or source(".css"), js=source(".js"))
