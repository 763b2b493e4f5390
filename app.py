"""The dashboard's entry: who may see it, and its pages."""

from pathlib import Path

import streamlit as st
from streamlit import net_util

from core.access import LOOPBACK, REFUSAL
from core.errors import InkatlasError
from pages.widgets import selection, sidebar, store
from pages.widgets.text import plain

# Faced with an unknown origin, Streamlit would ask a web service for this machine's address.
net_util.get_external_ip = net_util.get_internal_ip = lambda: None  # type: ignore[assignment]

_ROOT = Path(__file__).parent
_PAGES = {
    "atlas": "grid_view",
    "draw": "draw",
    "data": "upload_file",
    "words": "content_cut",
    "train": "play_circle",
    "styles": "gesture",
    "metrics": "table_chart",
    "map": "scatter_plot",
    "curate": "edit",
    "audit": "fact_check",
    "catalogue": "collections_bookmark",
    "coverage": "trending_up",
    "profiles": "group",
    "scans": "document_scanner",
    "writers": "person_search",
    "share": "ios_share",
}


def main() -> None:
    st.set_page_config(page_icon=str(_ROOT / "data/icon.svg"), layout="wide")
    if st.get_option("server.address") not in LOOPBACK:
        st.error(REFUSAL)
        return
    pages = [
        st.Page(
            _ROOT / f"pages/{name}.py",
            title=name.title(),
            icon=f":material/{icon}:",
            default=name == "atlas",
        )
        for name, icon in _PAGES.items()
    ]
    page = st.navigation(pages, position="hidden")
    st.set_page_config(page_title=f"{page.title} · Inkatlas")
    try:
        selection.settle()
        sidebar.show(pages, page.title not in ("Scans", "Writers"))
        page.run()
    except InkatlasError as error:
        st.error(plain(str(error)))
    store.warm_up()


app = st.App(main)
