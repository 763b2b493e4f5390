"""Reports, exports and bundles for other people."""

import streamlit as st

from pages.widgets.bundling import show_bundles
from pages.widgets.exporting import show_figures, show_ink, show_tables
from pages.widgets.reporting import show_report

TABS = {
    "Report": show_report,
    "Figures": show_figures,
    "Tables": show_tables,
    "Ink": show_ink,
    "Bundles and backups": show_bundles,
}

st.title("Share", anchor=False)
tabs = st.tabs(list(TABS), key="tab", on_change="rerun", bind="query-params")
for tab, show in zip(tabs, TABS.values(), strict=True):
    if tab.open:
        with tab:
            show()
