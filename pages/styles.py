"""One character's galleries before and after the merge."""

import streamlit as st

from core.findings import Findings
from core.report import views
from core.report.wording import count, label_text
from core.styles.results import Character
from pages.widgets import selection, store
from pages.widgets.editing import commit
from pages.widgets.gallery import gallery
from pages.widgets.progress import require_findings
from pages.widgets.sheet import sheet
from pages.widgets.text import plain

VIEWS = {"after": "After the merge", "before": "Before the merge"}
EXAMPLES = {"after": (24, 0), "before": (0, 13)}


def threshold_control(findings: Findings, label: str) -> Findings:
    """The findings as they would be at the slider's threshold."""
    clustering = findings.characters[label].clustering
    key, kept = f"threshold:{findings.key}:{label}", round(clustering.threshold, 2)
    st.session_state.setdefault(key, kept)
    top = max(clustering.tree.threshold_after(len(clustering.tree.heights)), kept, 0.01)
    threshold = st.slider(
        "Merge threshold",
        0.0,
        round(top, 2),
        step=0.01,
        key=key,
        help="Clusters that differ by less than this are merged. Move it right for fewer, "
        "broader styles and left for more, finer ones.",
    )
    if threshold == kept:
        return findings
    edit = findings.edit("threshold", label, text=f"{threshold:.2f}")
    with st.container(horizontal=True):
        explained = "The other pages, the metrics and the report then follow it."
        st.button("Keep", type="primary", help=explained, on_click=commit, args=(findings, edit))
        st.button("Reset", on_click=st.session_state.pop, args=(key,))
    return findings.trying(edit)


@st.dialog("All samples", width="large")
def browse(findings: Findings, character: Character, stage: str, group: int) -> None:
    samples = views.ranked_samples(character, stage)[group]
    st.write(
        f"{'Style' if stage == 'after' else 'Cluster'} {group + 1} of "
        f"**{plain(label_text(character.label))}**: {count(len(samples), 'sample')}, from the "
        "most typical to the least. Point at one to see who wrote it."
    )
    gallery(findings.ink, samples, "browse")


st.title("Styles", anchor=False)
stored = require_findings()
label = selection.pick_character(stored).label
tree = stored.characters[label].clustering.tree
has_tree = (
    label in stored.found and stored.found[label].clustering.tree is tree and tree.clusters > 1
)
main, side = st.columns([5, 2], gap="medium")
with side:
    findings = threshold_control(stored, label) if has_tree else stored
character = findings.characters[label]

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
            bind="query-params",
            label_visibility="collapsed",
        )
    styles = store.styles(findings, label, *EXAMPLES[view], evidence=view == "after")
    sentence.markdown(
        f"**{plain(label_text(label))}** has **{count(len(styles), 'style')}**, merged from "
        f"{count(sum(len(style.clusters) for style in styles), 'cluster')} of "
        f"{count(len(character.samples), 'sample')}."
    )
    html = views.legend(findings.ink) + views.render(view, styles, browsable=True)
    if pick := sheet(html, "galleries"):
        stage, group = pick.split(":")
        if stage == "after" and findings is stored:
            style = {"character": label, "style": str(styles[int(group)].prototype.sample)}
            st.switch_page("pages/curate.py", query_params=selection.link() | style)
        browse(findings, character, stage, int(group))

if has_tree:
    with side:
        layout = views.merge_tree(findings.ink, findings.found[label], character.clustering)
        sheet(views.render("tree", layout), "tree")
        st.caption(
            "The merge tree. Each row is a cluster, and the more two differ, the further right "
            "they join. Those that join left of the dashed line are one style"
            + ", until edits by hand regroup them" * (character.clustering.by_hand is not None)
            + "."
        )
