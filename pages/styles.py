"""One character's galleries before and after the merge."""

import streamlit as st

from core.findings import Findings
from core.report import views
from core.report.wording import STABILITY, count, label_text
from core.styles.results import Character
from pages.widgets import selection, store
from pages.widgets.editing import commit
from pages.widgets.gallery import gallery
from pages.widgets.progress import require_findings
from pages.widgets.sheet import sheet
from pages.widgets.terms import MERGE
from pages.widgets.text import plain
from pages.widgets.visitor import edit_button

VIEWS = {"after": "After the merge", "before": "Before the merge"}
VERDICTS = "\n\n".join(f"**{verdict.title()}**: {words}" for verdict, words in STABILITY.items())
EXAMPLES = {"after": (24, 0), "before": (0, 13)}


def threshold_control(findings: Findings, label: str) -> Findings:
    """The findings as they would be at the slider's threshold."""
    clustering = findings.characters[label].clustering
    key, kept = f"threshold:{findings.key}:{label}", round(clustering.threshold, 2)
    top = round(max(clustering.tree.threshold_after(len(clustering.tree.heights)), kept, 0.01), 2)
    tried = selection.number("threshold")
    st.session_state[key] = kept if tried is None else round(min(tried, top), 2)
    threshold = st.slider(
        "Merge threshold",
        0.0,
        top,
        step=0.01,
        key=key,
        on_change=lambda: selection.choose(threshold=f"{st.session_state[key]:.2f}"),
        help="Clusters that differ by less than this are merged. Move it right for fewer, "
        "broader styles and left for more, finer ones.",
    )
    if threshold == kept:
        return findings
    edit = findings.edit("threshold", label, text=f"{threshold:.2f}")

    def keep() -> None:
        commit(findings, edit)
        selection.choose(threshold=None)

    with st.container(horizontal=True):
        explained = "The other pages, the metrics and the report then follow it."
        edit_button("Keep", type="primary", help=explained, on_click=keep)
        st.button("Reset", on_click=selection.choose, kwargs={"threshold": None})
    return findings.trying(edit)


@st.dialog(
    "All samples", width="large", on_dismiss=lambda: selection.choose(browse=None, browse_page=None)
)
def browse(findings: Findings, character: Character, stage: str, group: int) -> None:
    samples = views.ranked_samples(character, stage)[group]
    st.write(
        f"{'Style' if stage == 'after' else 'Cluster'} {group + 1} of "
        f"**{plain(label_text(character.label))}**: {count(len(samples), 'sample')}, from the "
        "most typical to the least."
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
        f"{count(len(character.samples), 'sample')}.",
        help=f"{MERGE}\n\n{VERDICTS}",
    )
    html = views.legend(findings.ink) + views.render(view, styles, browsable=True)
    if pick := sheet(html, "galleries"):
        stage, group = pick.split(":")
        if stage == "after" and findings is stored:
            style = {"character": label, "style": str(styles[int(group)].prototype.sample)}
            st.switch_page("pages/curate.py", query_params=selection.link() | style)
        selection.choose(browse=str(int(group) + 1))
    opened = int(selection.number("browse") or 0) - 1
    if opened >= 0 and opened in views.ranked_samples(character, view):
        browse(findings, character, view, opened)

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
