"""The whole alphabet at a glance."""

from functools import partial

import streamlit as st
from markupsafe import Markup

from core.report import exports, views
from core.report.exports import Findings
from core.report.wording import contents, count
from pages.widgets import selection
from pages.widgets.gallery import page_of
from pages.widgets.progress import require_findings
from pages.widgets.sheet import sheet

CARDS = 72


@st.cache_resource(max_entries=16, show_spinner=False)
def cards(run_id: str, start: int, _findings: Findings) -> tuple[Markup, str]:
    characters = list(_findings.characters.values())[start : start + CARDS]
    styles = [(each.label, views.styles_of(_findings.ink, each)) for each in characters]
    counts = _findings.ink.counts()
    held = contents(counts["samples"], counts["labels"], counts["writers"])
    return views.render("legend") + views.render("atlas", styles), held


heading = st.container(horizontal=True, vertical_alignment="center")
heading.title("Atlas", anchor=False)
findings = require_findings()
heading.download_button(
    "Report",
    partial(exports.report_html, findings),
    "report.html",
    "text/html",
    help="One file that opens in any browser, without Inkatlas or a network.",
    icon=":material/download:",
    on_click="ignore",
)
introduction = st.container()
page = page_of(len(findings.characters), CARDS, "atlas")
html, held = cards(findings.run.id, page.start, findings)
introduction.write(
    f"**{count(findings.run.styles, 'style')}** in {held}"
    f"{', all synthetic' if findings.ink.synthetic else ''}. Each picture is the most typical "
    "sample of one style, with that style's share. Choose a character to see more."
)
if (label := sheet(html, "atlas")) is not None:
    st.switch_page("pages/styles.py", query_params=selection.link() | {"character": label})
