"""One character's samples as a map."""

from collections import Counter
from copy import deepcopy
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from core.arrays import FloatArray, IntArray
from core.findings import Findings
from core.report import charts, views
from core.report.glyphs import data_uri, glyphs
from core.styles.projection import PROJECTIONS, is_quick, project
from core.workspace import jobs
from core.workspace.runs import Run
from pages.widgets import selection, store, visitor
from pages.widgets.editing import sample_actions
from pages.widgets.gallery import gallery
from pages.widgets.progress import require_findings
from pages.widgets.sheet import sheet
from pages.widgets.terms import MERGE
from pages.widgets.text import plain

VIEWS = {
    "Both": ["Cluster", "Style"],
    "Cluster": ["Cluster"],
    "Style": ["Style"],
    "Writer": ["Writer"],
}
HEADINGS = {"Cluster": "Clusters, before the merge", "Style": "Styles, after the merge"}
HIGHLIGHTS = 8


@st.cache_resource(max_entries=32, show_spinner="Drawing the samples…")
def sample_rows(key: str, label: str, _findings: Findings) -> pd.DataFrame:
    character, ink = _findings.characters[label], _findings.ink
    shown = np.flatnonzero(np.isin(character.samples, _findings.on_map(label)[0]))
    samples = character.samples[shown]
    return pd.DataFrame(
        {
            "image": [data_uri(glyph) for glyph in glyphs(ink, samples)],
            "Sample": ink.fields["sample"][samples],
            "Writer": ink.fields["writer"][samples],
            "Cluster": character.clustering.clusters[shown] + 1,
            "Style": character.clustering.styles[shown] + 1,
        },
        index=samples,
    )


def places(run: Run, label: str, codes: FloatArray, projection: str) -> tuple[FloatArray, str]:
    """The map and its projection, which is PCA until the one asked for is ready."""
    if not is_quick(codes, projection):
        if (ready := store.maps(run, projection).get(label)) is not None:
            return ready, projection
        job = jobs.maps_job(store.workspace(), run.id, projection)
        status = job.status()
        if not (visitor.may_edit() or status.active):
            st.caption(
                f"This is the quick PCA layout. {projection} is worked out when someone with the "
                "edit link opens this page."
            )
        elif status.state == "failed":
            st.error(plain(status.stage))
            st.button("Try again", on_click=job.dismiss)
        else:
            if visitor.may_edit():
                jobs.start_maps(store.workspace(), run.id, projection, label, run.settings.seed)
            wait_for(job, run, label, projection)
    return project(codes, "PCA"), "PCA"


@st.fragment(run_every=1)
def wait_for(job: jobs.Job, run: Run, label: str, projection: str) -> None:
    if not job.status().active or label in store.maps(run, projection):
        st.rerun()
    st.markdown(
        f":material/hourglass_top: Showing a quick PCA map while {projection} is worked out, "
        "which takes up to a minute the first time."
    )


def highlighted_writers(writers: pd.Series) -> dict[str, str]:
    """Too many writers share a map for each to have a colour, so the visitor picks a few."""
    known = [writer for writer, _ in Counter(writers).most_common() if writer]
    chosen = st.multiselect(
        "Writers to colour",
        known,
        known[:5],
        max_selections=HIGHLIGHTS,
        key="writers",
        bind="query-params",
    )
    return {writer: views.colour(i) for i, writer in enumerate(chosen)}


def draw(rows: pd.DataFrame, by: str, styles: list[views.Group], key: str) -> IntArray:
    """One map with its legend. Returns the samples inside the brush."""
    if by == "Writer":
        colours: dict[Any, str] = highlighted_writers(rows["Writer"])
        legend = views.render("writer_key", colours)
        rows = rows.iloc[np.argsort(rows["Writer"].isin(colours), kind="stable")]
    else:
        groups = styles if by == "Style" else [c for style in styles for c in style.clusters]
        colours = {group.number: group.colour for group in groups}
        legend = views.render("group_key", sorted(groups, key=lambda group: group.number))
        st.markdown(f"**{HEADINGS[by]}**")
    with st.container(border=True):
        coloured = rows.assign(colour=rows[by].map(colours).fillna(charts.GREY))
        event = st.vega_lite_chart(
            coloured, deepcopy(charts.glyph_map()), key=f"{key}:{by}", on_select="rerun"
        )
    sheet(legend, f"legend_{by}")
    brush = event["selection"].get("brush")
    if not brush:
        return np.empty(0, np.int64)
    return rows.index[
        rows.x.between(*sorted(brush["x"])) & rows.y.between(*sorted(brush["y"]))
    ].to_numpy()


def chosen_cluster(rows: pd.DataFrame) -> IntArray:
    """For those who cannot drag."""
    number = st.selectbox(
        "Or open the gallery of",
        sorted(set(rows["Cluster"].tolist())),
        index=None,
        format_func="Cluster {}".format,
        placeholder="Choose a cluster",
        key="cluster",
        bind="query-params",
        width=240,
    )
    return rows.index[rows["Cluster"] == number].to_numpy()


st.title("Map", anchor=False)
findings = require_findings()
character = selection.pick_character(findings)
rows = sample_rows(findings.key, character.label, findings)

with st.container(horizontal=True, gap="medium"):
    view = st.segmented_control(
        "Colour by",
        [name for name in VIEWS if name != "Writer" or any(rows["Writer"])],
        format_func=lambda name: "Before and after" if name == "Both" else name,
        default="Both",
        key="colour",
        bind="query-params",
        help=MERGE,
        required=True,
    )
    wanted = st.segmented_control(
        "Layout",
        PROJECTIONS,
        default=PROJECTIONS[0],
        key="layout",
        bind="query-params",
        required=True,
        help="Three ways to lay the samples out flat. UMAP and t-SNE keep neighbours together, but "
        "the gaps between islands mean little. PCA is a plain flattening that keeps large "
        "distances.",
    )
thinned = len(rows) < len(character.samples)
st.write(
    "Each dot is a sample, and samples that are alike lie close together. Point at a dot to see "
    "it, or drag across the map to open a gallery."
    + f" Only {len(rows):,} of the {len(character.samples):,} samples are shown."
    * thinned
)
with st.container():
    samples, codes = findings.on_map(character.label)
    wanted = wanted if character.label in findings.found else "PCA"
    xy, projection = places(findings.run, character.label, codes, wanted)
rows = rows.join(pd.DataFrame(xy, samples, ["x", "y"]))
styles = store.styles(findings, character.label, 0, 0, evidence=False)

if rows.empty:
    st.write("All the samples of this character were relabelled into it, so the map lacks them.")
    st.stop()

brushed = []
for column, by in zip(st.columns(len(VIEWS[view])), VIEWS[view], strict=True):
    with column:
        brushed.append(draw(rows, by, styles, f"{findings.run.id}:{character.label}:{projection}"))
if not len(picked := np.unique(np.concatenate(brushed))):
    picked = chosen_cluster(rows)
if len(picked):
    sample_actions(findings, character, picked)
    gallery(findings.ink, picked, "brushed")
