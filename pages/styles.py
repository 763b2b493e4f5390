"""One character's galleries before and after the merge."""

from dataclasses import replace

import streamlit as st

from core.report import views
from core.report.exports import Findings
from core.report.wording import count, label_text
from core.styles.results import Character
from pages.widgets import selection
from pages.widgets.gallery import gallery
from pages.widgets.progress import require_dataset, require_findings
from pages.widgets.sheet import sheet
from pages.widgets.text import plain

VIEWS = {"after": "After the merge", "before": "Before the merge"}


def threshold_control(findings: Findings, stored: Character) -> Character:
    """The character at the slider's threshold."""
    clustering = stored.clustering
    key = f"threshold:{findings.run.id}:{stored.label}"
    st.session_state.setdefault(key, round(clustering.threshold, 2))
    top = max(clustering.tree.threshold_after(len(clustering.tree.heights)), clustering.threshold)
    threshold = st.slider(
        "Merge threshold",
        0.0,
        max(round(top, 2), 0.01),
        step=0.01,
        key=key,
        help="Clusters that differ by less than this are merged. Move it right for fewer, "
        "broader styles and left for more, finer ones.",
    )
    if threshold == round(clustering.threshold, 2):
        return stored
    settings = findings.run.settings
    kept = replace(settings, thresholds={**settings.thresholds, stored.label: threshold})
    with st.container(horizontal=True):
        if st.button("Keep as a new run", help="The other pages and the report then follow it."):
            selection.start_run(require_dataset(), kept)
            st.rerun()
        st.button("Reset", type="tertiary", on_click=st.session_state.pop, args=(key,))
    return replace(stored, clustering=clustering.at_threshold(threshold))


@st.dialog("All samples", width="large")
def browse(findings: Findings, character: Character, pick: str) -> None:
    stage, group = pick.split(":")
    samples = character.samples[character.clustering.ranked(stage)[int(group)]]
    st.write(
        f"{'Style' if stage == 'after' else 'Cluster'} {int(group) + 1} of "
        f"**{plain(label_text(character.label))}**: {count(len(samples), 'sample')}, from the "
        "most typical to the least. Point at one to see who wrote it."
    )
    gallery(findings.ink, samples, "browse")


st.title("Styles", anchor=False)
findings = require_findings()
character = selection.pick_character(findings)
main, side = st.columns([5, 2], gap="medium")

with side:
    if character.clustering.tree.clusters > 1:
        character = threshold_control(findings, character)

with main:
    with st.container(horizontal=True, vertical_alignment="center"):
        sentence = st.container()
        view = st.segmented_control(
            "View",
            list(VIEWS),
            format_func=VIEWS.__getitem__,
            default="after",
            required=True,
            key="view",
            label_visibility="collapsed",
        )
    examples = (31, 0) if view == "after" else (0, 15)
    styles = views.styles_of(findings.ink, character, *examples)
    sentence.markdown(
        f"**{plain(label_text(character.label))}** has **{count(len(styles), 'style')}**, merged "
        f"from {count(character.clustering.tree.clusters, 'cluster')} of "
        f"{count(len(character.samples), 'sample')}."
    )
    html = views.render("legend") + views.render(view, styles, browsable=True)
    if pick := sheet(html, "galleries"):
        browse(findings, character, pick)

with side:
    if character.clustering.tree.clusters > 1:
        sheet(views.render("tree", views.merge_tree(character.clustering, styles)), "tree")
        st.caption(
            "The merge tree. Each row is a cluster, and the more two differ, the further right "
            "they join. Those that join left of the dashed line are one style."
        )
