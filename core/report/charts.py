"""Altair charts."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from core.arrays import FloatArray
from core.ink.collection import alphabetical
from core.progress import Losses
from core.report.views import COLOURS

GREY = "#9aa0a8"

_MOST_CONFUSED = 64


def loss_curves(losses: Sequence[Losses] | FloatArray) -> alt.Chart:
    rows = pd.DataFrame(np.array(losses), columns=["Training", "Validation"])
    rows = rows.assign(Epoch=rows.index + 1).melt("Epoch", var_name="Samples", value_name="Loss")
    ticks = list(range(1, len(losses) + 1, len(losses) // 12 + 1))
    return (
        alt.Chart(rows, height=240)
        .mark_line(point=True)
        .encode(
            alt.X("Epoch:Q", axis=alt.Axis(format="d", values=ticks), scale={"zero": False}),
            alt.Y("Loss:Q", scale=alt.Scale(type="log", nice=False), title="Mean squared error"),
            alt.Color("Samples:N", scale={"range": COLOURS[:2]}, legend=_top_legend()),
            tooltip=["Epoch:Q", "Samples:N", alt.Tooltip("Loss:Q", format=".5f")],
        )
    )


def bars(names: Sequence[str], values: Sequence[float], what: str, title: str) -> alt.Chart:
    """A bar for each character or writer."""
    return (
        alt.Chart(pd.DataFrame({what: names, title: values}), height=220)
        .mark_bar(color=COLOURS[0], width=alt.RelativeBandSize(min(0.9, len(names) / 8)))
        .encode(
            alt.X(f"{what}:N", scale={"domain": list(names)}, axis=_name_axis(names)),
            alt.Y(f"{title}:Q", scale={} if np.nansum(values) else {"domain": [0, 1]}),
            tooltip=[f"{what}:N", alt.Tooltip(f"{title}:Q", format=",.2~f")],
        )
    )


def before_and_after(rows: pd.DataFrame, title: str) -> alt.Chart:
    """One measure by character. `rows` has Character, Run, Stage and Value."""
    names = list(rows["Character"].unique())
    runs = list(rows["Run"].unique())
    series = (
        rows["Stage"] + " the merge"
        if len(runs) == 1
        else rows["Run"] + ", " + rows["Stage"].str.lower()
    )
    shades = alt.Scale(
        domain=list(series.unique()), range=["#a9c6e8", COLOURS[0], "#f3c597", COLOURS[1]]
    )
    return (
        alt.Chart(rows.assign(Series=series), height=300)
        .mark_bar()
        .encode(
            alt.X("Character:N", sort=None, axis=_name_axis(names), scale={"paddingInner": 0.3}),
            alt.Y("Value:Q", title=title),
            alt.XOffset("Series:N", sort=None),
            alt.Color("Series:N", scale=shades, legend=_top_legend()),
            tooltip=["Character:N", "Run:N", "Stage:N", alt.Tooltip("Value:Q", format=".3f")],
        )
    )


@cache
def glyph_map() -> dict[str, object]:
    """The Vega-Lite of a map with a `brush`, for rows of x, y, colour and the tooltip's."""
    scale = alt.Scale(zero=False, padding=12, nice=False)
    chart = (
        alt.Chart(alt.NamedData("samples"), height=420)
        .mark_circle(size=46, opacity=0.8, aria=False)
        .encode(
            alt.X("x:Q", axis=None, scale=scale),
            alt.Y("y:Q", axis=None, scale=scale),
            alt.Color("colour:N", scale=None),
            tooltip=[
                "image:N",
                *(f"{name}:N" for name in ("Sample", "Writer", "Cluster", "Style")),
            ],
        )
        .add_params(alt.selection_interval(name="brush"))
    )
    return {key: value for key, value in chart.to_dict().items() if key not in ("data", "config")}


def confusion(columns: Mapping[str, Any]) -> tuple[alt.LayerChart, int]:
    """From `recognition.confusion_table`. Also how many characters had no room in it."""
    rows = pd.DataFrame(columns)
    rows["right"] = rows["label"] == rows["predicted"]
    every = pd.unique(
        rows.sort_values("right", kind="stable")[["label", "predicted"]].values.ravel()
    )
    names = alphabetical(every[:_MOST_CONFUSED])
    rows = rows[rows["label"].isin(names) & rows["predicted"].isin(names)]
    cell = int(np.clip(640 // len(names), 12, 36))
    axis: dict[str, Any] = {
        "labelOverlap": False,
        "labelFontSize": min(cell - 2, 13),
        "labelLimit": 90,
    }
    angle = 0 if max(map(len, names)) <= 2 else -90
    base = alt.Chart(rows).encode(
        alt.X("predicted:N", title="Answer", scale={"domain": names}).axis(
            orient="top", labelAngle=angle, **axis
        ),
        alt.Y("label:N", title="Character", scale={"domain": names}).axis(**axis),
        tooltip=[
            alt.Tooltip("label:N", title="Character"),
            alt.Tooltip("predicted:N", title="Answer"),
            alt.Tooltip("samples:Q", title="Samples"),
            alt.Tooltip("share:Q", title="Share of the character", format=".1%"),
        ],
    )
    cells = base.mark_rect().encode(
        alt.Color("right:N", scale={"domain": [True, False], "range": COLOURS[:2]}, legend=None),
        alt.Opacity(
            "share:Q", scale={"type": "sqrt", "domain": [0, 1], "range": [0.5, 1]}, legend=None
        ),
    )
    numbers = base.mark_text(
        fontSize=11, fontWeight="bold", color="#14171f", opacity=int(cell >= 18)
    ).encode(text="samples:Q")
    size = {"width": alt.Step(cell), "height": alt.Step(cell)}
    return (cells + numbers.transform_filter("!datum.right")).properties(**size), len(every) - len(
        names
    )


def _top_legend() -> alt.Legend:
    return alt.Legend(orient="top", title=None, columns=2)


def _name_axis(names: Sequence[str]) -> alt.Axis:
    short = max(map(len, names), default=0) <= 2 or len(names) <= 4
    angle = 0 if short else -45 if len(names) <= 20 else -90
    # Vega takes slanted labels to overlap when they do not, and drops every other one.
    return alt.Axis(labelAngle=angle, labelOverlap=angle != -45, title=None)


def discovery(curve: FloatArray) -> alt.Chart:
    rows = pd.DataFrame({"Writers": np.arange(len(curve)) + 1, "Styles": curve})
    return (
        alt.Chart(rows.iloc[:: len(rows) // 1000 + 1], height=280)
        .mark_line(color=COLOURS[0])
        .encode(
            alt.X("Writers:Q", title="Writers collected", axis=alt.Axis(tickMinStep=1)),
            alt.Y("Styles:Q", title="Styles seen"),
            tooltip=["Writers:Q", alt.Tooltip("Styles:Q", format=".1f")],
        )
    )


def group_shares(rows: pd.DataFrame) -> alt.LayerChart:
    """Shares with their intervals, from one character's rows of `tables.groups_table`."""
    percent = {"format": ".0%"}
    base = alt.Chart(rows).encode(
        alt.Y("shown:N", sort=None, title="Style", scale={"paddingInner": 0.3}),
        alt.YOffset("group:N", sort=None),
        alt.Color(
            "group:N",
            sort=None,
            scale={"range": COLOURS},
            legend=alt.Legend(orient="top", title=None, columns=3),
        ),
        tooltip=["group:N", "writers:Q", {"field": "share", "type": "quantitative", **percent}],
    )
    axis = alt.X("low:Q", title="Share", axis=percent, scale={"domain": [0, 1]})
    bars = base.mark_rule(strokeWidth=2).encode(axis, x2="high:Q")
    dots = base.mark_circle(size=70, opacity=1).encode(x="share:Q")
    return (bars + dots).properties(height=110 + 13 * len(rows) + 10 * rows["shown"].nunique())
