"""Each character's measures before and after the merge, for one run or two."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from core.findings import Findings
from core.insights.published import letters_of_uji
from core.report import charts, exports
from core.report.wording import MEASURES, label_text
from pages.widgets import store
from pages.widgets.downloads import chart, csv_button
from pages.widgets.progress import require_dataset, require_findings
from pages.widgets.published import beside_the_thesis
from pages.widgets.sidebar import run_names

CHARTED = 100
TITLES = {"groups": "Groups"} | {key: measure.title for key, measure in MEASURES.items()}
DIGITS = {"Groups": 0} | {measure.title: measure.digits for measure in MEASURES.values()}


def long_table(runs: dict[str, Findings]) -> pd.DataFrame:
    """A row for each run, character and stage."""
    return pd.DataFrame(
        {"Run": name, "Character": label_text(label), "Stage": stage.title(), **vars(metrics)}
        for name, findings in runs.items()
        for label, character in findings.measured.items()
        for stage, metrics in character.metrics.items()
    ).astype(dict.fromkeys(MEASURES, float))


def wide_table(rows: pd.DataFrame, compared: bool) -> pd.DataFrame:
    """A row for each character, and under each measure a column for each run and stage."""
    heading = rows["Stage"].str.lower()
    rows = rows.assign(heading=rows["Run"] + " " + heading if compared else heading)
    table = rows.pivot_table(
        list(TITLES), "Character", "heading", "first", dropna=False, sort=False
    )
    table.insert(0, ("", "Samples"), rows.groupby("Character")["samples"].first())
    return table.rename(columns=TITLES, level=0).rename_axis(columns=[None, None])


def number(digits: int) -> Any:
    return st.column_config.NumberColumn(format=f"%.{digits}f")


st.title("Metrics", anchor=False)
findings = require_findings()
dataset = require_dataset()
if (letters := letters_of_uji(findings)) and st.toggle(
    "Show the thesis’s published figures for a–z beside this run", key="thesis", bind="query-params"
):
    beside_the_thesis(dataset, findings, letters)
    st.stop()
others = {run.id: run for run in store.runs_of(dataset)}
names = run_names(list(others.values()))
del others[findings.run.id]

with st.container(horizontal=True):
    defined = [
        key
        for key in MEASURES
        if any(getattr(c.metrics["before"], key) is not None for c in findings.measured.values())
    ]
    key = st.selectbox(
        "Measure",
        defined or list(MEASURES),
        format_func=TITLES.__getitem__,
        key="measure",
        bind="query-params",
    )
    other = st.selectbox(
        "Compare with",
        list(others),
        index=None,
        format_func=names.__getitem__,
        placeholder="Another run" if others else "Start a second run on the Train page",
        disabled=not others,
        key="against",
        bind="query-params",
    )
shown = [findings, *([store.findings(dataset, others[other])] if other else [])]
rows = long_table({names[each.run.id].partition(":")[0]: each for each in shown})

st.write(MEASURES[key].sentence)
charted = rows["Character"].isin(
    rows.groupby("Character")["samples"].first().nlargest(CHARTED).index
)
values = rows.loc[charted, ["Character", "Run", "Stage"]].assign(Value=rows[key])
chart(charts.before_and_after(values, TITLES[key]), key)
if not charted.all():
    st.caption(f"The chart shows the {CHARTED} commonest characters, and the tables all of them.")

st.subheader("Mean over the characters", anchor=False)
means = rows.groupby(["Run", "Stage"], sort=False)[list(TITLES)].mean().rename(columns=TITLES)
st.dataframe(
    means.reset_index(),
    hide_index=True,
    placeholder="–",
    column_config={title: number(digits or 1) for title, digits in DIGITS.items()},
)
if rows[list(MEASURES)].isna().any(axis=None):
    st.caption(
        "A mean leaves out the characters for which that measure is undefined at that stage."
    )
if other:
    st.caption(
        "Only writer agreement and the DTW silhouette can compare two methods, and fairly only at "
        "the same number of groups."
    )

st.subheader("Each character", anchor=False)
table = wide_table(rows, compared=bool(other))
formats: Any = {i: number(DIGITS.get(top, 0)) for i, (top, _) in enumerate(table.columns, 1)}
st.dataframe(
    table,
    height="content" if len(table) <= CHARTED else 600,
    placeholder="–",
    column_config=formats,
)
st.caption(
    "Groups are clusters before the merge and styles after it. Click a heading to sort. A dash "
    "means that the measure is undefined, as with one group or with no writer who repeats."
)
with st.container(horizontal=True, gap="medium"):
    for name in ("metrics", "assignments", "codes"):
        csv_button(f"{name}.csv", partial(exports.TABLES[name], findings))

st.subheader("What the measures say", anchor=False)
st.markdown("\n".join(f"- **{each.title}.** {each.sentence}" for each in MEASURES.values()))
