"""Each writer's alphabet, differences between groups of writers, and the pace of each style."""

from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from core.findings import Findings
from core.insights.dynamics import MEASURES
from core.insights.groups import compare_groups, writer_columns
from core.report import charts, tables, views
from core.report.differences import Differences, differences
from core.report.grouping import FEWEST_IN_A_GROUP, group_columns
from core.report.wording import count, percent
from pages.widgets import selection, store
from pages.widgets.downloads import chart, csv_button
from pages.widgets.gallery import page_of
from pages.widgets.progress import require_findings, require_writers
from pages.widgets.sheet import sheet

RARE = 0.1
PICTURED = 24


@st.cache_resource(max_entries=4, show_spinner=False)
def columns_of(key: str, _findings: Findings) -> list[str]:
    return list(writer_columns(_findings))


@st.cache_resource(max_entries=8, show_spinner="Comparing the groups…")
def compared(
    key: str, column: str, _findings: Findings
) -> tuple[dict[str, Any], list[Differences]]:
    """Every group's shares, and the differences as a report would give them."""
    firm = [column] * (column in group_columns(_findings, public=False))
    table = tables.groups_table(_findings, compare_groups(_findings, column, tested=False))
    return table, differences(_findings, firm, public=False)


@st.cache_resource(max_entries=64, show_spinner="Measuring the styles…")
def style_rows(key: str, label: str, _findings: Findings) -> dict[str, Any]:
    return tables.styles_table(_findings.only([label]))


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
    names, codes = findings.ink.encoded("writer")
    forms, own = [], codes == names.index(writer)
    for style in used[page_of(len(used), 120, "alphabet")]:
        members = findings.characters[usage.labels[style]].members(usage.numbers[style])
        (picture,) = views.pictures(findings.ink, members[own[members]][:1])
        remark = f"{percent(commonness[style])} of writers"
        forms.append(
            (usage.labels[style], picture, usage.titles[style], remark, commonness[style] < RARE)
        )
    sheet(views.render("forms", forms), "alphabet")
    csv_button("writers.csv", lambda: tables.profiles_table(findings))


def show_differences(findings: Findings, tested: list[Differences]) -> None:
    if not tested:
        st.write(
            f"To tell a difference from chance takes two groups of {FEWEST_IN_A_GROUP} writers or "
            "more, and there are fewer here."
        )
        return
    found, forms = tested[0].found, []
    for each in found[:PICTURED]:
        group, share, *_ = max(each.shares, key=lambda row: row[1])
        picture = store.styles(findings, each.label, evidence=False)[each.style].prototype
        forms.append((each.label, picture, group, f"use it most: {percent(share)}", False))
    st.write(
        f"**{len(found):,} of {count(findings.styles, 'style')}** "
        f"{'differs' if len(found) == 1 else 'differ'} between the groups by more than chance, "
        f"allowing for how many were tested. Groups and styles of fewer than {FEWEST_IN_A_GROUP} "
        "writers do not count. A difference in how the groups were recorded would show here too."
    )
    sheet(views.render("forms", forms), "differing")


def show_groups() -> None:
    findings, _ = require_writers()
    if not (columns := columns_of(findings.key, findings)):
        st.write(
            "Nothing in this dataset sorts the writers into groups. Add a column such as `age`, "
            "`country` or `hand` to the ink table and import it again."
        )
        return
    column = st.selectbox("Group the writers by", columns, key="by", bind="query-params", width=420)
    table, found = compared(findings.key, column, findings)
    show_differences(findings, found)
    rows = pd.DataFrame(table)
    character = selection.pick_character(findings)
    rows = rows[rows["label"] == character.label]
    chart(charts.group_shares(rows.assign(shown=short_names(rows))), f"groups-{character.label}")
    sheet(views.render("group_key", store.styles(findings, character.label, evidence=False)), "key")
    st.caption(
        "A dot is a group's share of a style, and the true share very likely lies on its line (the "
        "95% interval). Each writer counts once, however many samples they gave."
    )
    csv_button(
        "groups.csv", lambda: tables.groups_table(findings, compare_groups(findings, column))
    )


def show_dynamics() -> None:
    findings = require_findings()
    if findings.ink.images is not None:
        st.write("Images record neither time nor pressure.")
        return
    character = selection.pick_character(findings)
    table = style_rows(findings.key, character.label, findings)
    rows, measures = pd.DataFrame(table), [name for name in MEASURES if name in table]
    names = list(short_names(rows))
    sheet(views.render("group_key", store.styles(findings, character.label, evidence=False)), "key")
    for start in range(0, len(measures), 2):
        for column, name in zip(st.columns(2), measures[start : start + 2], strict=False):
            with column:
                bars = charts.bars(names, list(rows[name]), "Style", name)
                chart(bars, f"{name}-{character.label}")
    st.caption(
        "Each bar is the middle value (median) of a style's samples. Speed counts the time with "
        "the pen down, and measures length in the sample's own size. Pressure is in the "
        "tablet's units."
        + " This ink records no time, so there is no duration or speed."
        * (MEASURES[0] not in table)
    )
    csv_button("styles.csv", lambda: tables.styles_table(findings))


st.title("Profiles", anchor=False)
tabs = st.tabs(
    ["Writers", "Groups", "Pace and pressure"], key="tab", on_change="rerun", bind="query-params"
)
for tab, show in zip(tabs, (show_writer, show_groups, show_dynamics), strict=True):
    if tab.open:
        with tab:
            show()
