"""Each writer's alphabet, differences between groups of writers, and the pace of each style."""

from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from core.findings import Findings
from core.insights.dynamics import MEASURES
from core.insights.groups import compare_groups, writer_columns
from core.report import charts, tables, views
from core.report.wording import count, percent
from pages.widgets import selection, store
from pages.widgets.downloads import csv_button
from pages.widgets.gallery import page_of
from pages.widgets.progress import require_findings, require_writers
from pages.widgets.sheet import sheet

RARE = 0.1
NOTABLE = 0.05


@st.cache_resource(max_entries=4, show_spinner=False)
def columns_of(key: str, _findings: Findings) -> list[str]:
    return list(writer_columns(_findings))


@st.cache_resource(max_entries=8, show_spinner="Comparing the groups…")
def compared(key: str, column: str, _findings: Findings) -> dict[str, Any]:
    return tables.groups_table(_findings, compare_groups(_findings, column))


@st.cache_resource(max_entries=4, show_spinner="Measuring the styles…")
def style_rows(key: str, _findings: Findings) -> dict[str, Any]:
    return tables.styles_table(_findings)


def short_names(rows: pd.DataFrame) -> pd.Series:
    """Each style's number, and its name if it has one."""
    numbers = rows["style"].astype(str)
    return numbers.where(
        rows["style_name"] == "Style " + numbers, numbers + " " + rows["style_name"]
    )


def show_writer() -> None:
    findings, usage = require_writers()
    writer = st.selectbox("Writer", usage.writers, key="writer", bind="query-params", width=420)
    used, commonness = np.flatnonzero(usage.counts[usage.writers.index(writer)]), usage.commonness
    st.write(
        f"This writer uses {count(len(used), 'style')}, shown in their own hand, with the share of "
        f"all writers who use each. The marked ones ({np.sum(commonness[used] < RARE)}) are rare, "
        f"at under {percent(RARE)}."
    )
    forms, own = [], findings.ink.fields["writer"] == writer
    for style in used[page_of(len(used), 120, "alphabet")]:
        members = findings.characters[usage.labels[style]].members(usage.numbers[style])
        (picture,) = views.pictures(findings.ink, members[own[members]][:1])
        remark = f"{percent(commonness[style])} of writers"
        forms.append(
            (usage.labels[style], picture, usage.titles[style], remark, commonness[style] < RARE)
        )
    sheet(views.render("forms", forms), "alphabet")
    csv_button("writers.csv", lambda: tables.profiles_table(findings))


def show_groups() -> None:
    findings, _ = require_writers()
    if not (columns := columns_of(findings.key, findings)):
        st.write(
            "Nothing in this dataset sorts the writers into groups. Add a column such as `age`, "
            "`country` or `hand` to the ink table and import it again."
        )
        return
    table = compared(
        findings.key,
        st.selectbox("Group the writers by", columns, key="by", bind="query-params", width=420),
        findings,
    )
    rows = pd.DataFrame(table)
    differing = rows[rows["false_discovery_rate"] < NOTABLE].sort_values("false_discovery_rate")
    forms = []
    for (label, style), each in list(differing.groupby(["label", "style"], sort=False))[:24]:
        most = each.loc[each["low"].idxmax()]
        picture = store.styles(findings, label, evidence=False)[style - 1].prototype
        forms.append(
            (label, picture, most["group"], f"use it most: {percent(most['share'])}", False)
        )
    total = differing.groupby(["label", "style"]).ngroups
    st.write(
        f"**{total:,} of {count(findings.styles, 'style')}** differ between the groups by more "
        "than chance, allowing for how many were tested. A difference in how the groups were "
        "recorded would show here too."
    )
    sheet(views.render("forms", forms), "differing")
    character = selection.pick_character(findings)
    rows = rows[rows["label"] == character.label]
    st.altair_chart(charts.group_shares(rows.assign(shown=short_names(rows))))
    sheet(views.render("group_key", store.styles(findings, character.label, evidence=False)), "key")
    st.caption(
        "A dot is a group's share of a style, and the true share very likely lies on its line (the "
        "95% interval). Each writer counts once, however many samples they gave."
    )
    csv_button("groups.csv", lambda: table)


def show_dynamics() -> None:
    findings = require_findings()
    table = style_rows(findings.key, findings)
    measures = [name for name in MEASURES if name in table]
    if not measures:
        st.write("Images record neither time nor pressure.")
        return
    character = selection.pick_character(findings)
    rows = pd.DataFrame(table)
    rows = rows[rows["label"] == character.label]
    names = list(short_names(rows))
    sheet(views.render("group_key", store.styles(findings, character.label, evidence=False)), "key")
    for start in range(0, len(measures), 2):
        for column, name in zip(st.columns(2), measures[start : start + 2], strict=False):
            column.altair_chart(charts.bars(names, list(rows[name]), "Style", name))
    st.caption(
        "Each bar is the middle value (median) of a style's samples. Speed counts the time with "
        "the pen down, and measures length in the sample's own size. Pressure is in the "
        "tablet's units."
        + " This ink records no time, so there is no duration or speed."
        * (MEASURES[0] not in table)
    )
    csv_button("styles.csv", lambda: table)


st.title("Profiles", anchor=False)
tabs = st.tabs(
    ["Writers", "Groups", "Pace and pressure"], key="tab", on_change="rerun", bind="query-params"
)
for tab, show in zip(tabs, (show_writer, show_groups, show_dynamics), strict=True):
    if tab.open:
        with tab:
            show()
