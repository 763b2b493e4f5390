"""Whether the collection has enough writers, and a fair split of them."""

import numpy as np
import streamlit as st

from core.arrays import BoolArray
from core.insights.coverage import THIN, discovery_curve, split_writers
from core.insights.usage import Usage
from core.report import charts, tables, views
from core.report.wording import count, percent
from pages.widgets import store
from pages.widgets.downloads import chart, csv_button
from pages.widgets.gallery import page_of
from pages.widgets.progress import require_writers
from pages.widgets.sheet import sheet


@st.cache_resource(max_entries=16, show_spinner=False)
def split(key: str, share: float, _usage: Usage) -> BoolArray:
    return split_writers(_usage, share)


st.title("Coverage", anchor=False)
findings, usage = require_writers()
users, writers = usage.users, len(usage.writers)

curve = discovery_curve(usage)
chart(charts.discovery(curve), "coverage")
enough = count(int(np.argmax(curve >= 0.9 * curve[-1])) + 1, "writer")
st.write(
    "The curve shows how many of this run's styles turn up as writers are added, averaged over "
    f"every order of collecting them. Nine tenths of them take **{enough}** of the {writers:,}. "
    "If it still climbs at the end, more writers would bring new styles."
)

st.subheader("Styles with few writers", anchor=False)
thin = [style for style in np.argsort(users, kind="stable") if users[style] < THIN]
st.write(
    f"{len(thin):,} of {count(len(users), 'style')} come from fewer than {THIN} writers. "
    + "They may be rare, or one person's habit, or slips. Collect more before relying on them."
    * bool(thin)
)
pictured = st.container()
prototypes = store.prototypes(findings)
forms = [
    (usage.labels[i], prototypes[i], usage.titles[i], count(users[i], "writer"), False)
    for i in thin[page_of(len(thin), 48, "thin")]
]
with pictured:
    sheet(views.render("forms", forms), "thin")

st.subheader("Train and test split", anchor=False)
st.write(
    "To test a recogniser fairly, train it on some writers and test it on the others. This shares "
    "the writers out so that each style is tested in about the same proportion."
)
if writers < 2:
    st.write("A split by writer needs at least two writers.")
    st.stop()
share = (
    st.slider(
        "Share of writers for testing",
        5,
        50,
        20,
        5,
        format="%d%%",
        width=420,
        key="test_share",
        bind="query-params",
    )
    / 100
)
test = split(findings.key, share, usage)
tested = usage.counts[test].sum(axis=0) / usage.counts.sum(axis=0).clip(1)
st.write(
    f"No writer is in both sets. The test set has {count(int(test.sum()), 'writer')} and "
    f"{percent(usage.counts[test].sum() / usage.counts.sum())} of the samples, and "
    f"{np.count_nonzero((tested > 0) & (tested < 1)):,} of the {len(users):,} styles are in both."
)
csv_button("split.csv", lambda: tables.split_table(findings, share))
