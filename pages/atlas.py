"""The whole alphabet at a glance."""

from functools import partial

import streamlit as st

from core.report import views
from core.report.document import report_html
from core.report.wording import contents, count
from core.styles.projection import PROJECTIONS
from pages.widgets import selection, store
from pages.widgets.downloads import download
from pages.widgets.gallery import page_of
from pages.widgets.progress import require_findings
from pages.widgets.sheet import sheet

CARDS = 72

heading = st.container(horizontal=True, vertical_alignment="center")
heading.title("Atlas", anchor=False)
findings = require_findings()
with heading:
    explained = "One file that opens in any browser, without Inkatlas or a network."
    make = partial(report_html, findings, maps=store.maps(findings.run, PROJECTIONS[0]))
    download("report.html", make, "Report", help=f"{explained} The Share page has its choices.")
made = findings.ink.synthetic
st.write(
    f"**{count(findings.styles, 'style')}** in {contents(*findings.counts)}"
    f"{f', {made} synthetic' if made else ''}. A style is one way of writing a character. Each "
    "picture is a style's most typical sample, with the share of samples written that way. Choose "
    "a character to see more."
)
labels = list(findings.characters)[page_of(len(findings.characters), CARDS, "atlas")]
cards = [(label, store.styles(findings, label, evidence=False)) for label in labels]
if (
    picked := sheet(views.legend(findings.ink) + views.render("atlas", cards), "atlas")
) is not None:
    st.switch_page("pages/styles.py", query_params=selection.link() | {"character": picked})
