"""Download buttons that make their file only when clicked, on a thread that has no visitor."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

import streamlit as st

from core import limits
from core.arrays import IntArray
from core.findings import Findings
from core.output import file_name
from core.report.canvas import chart_svg, encoded
from core.report.choices import FIGURE_FORMATS
from core.report.sheets import FORMATS
from pages.widgets.visitor import may_edit

if TYPE_CHECKING:
    import altair as alt

FORMAT_NAMES = {"csv": "CSV", "xlsx": "Excel", "parquet": "Parquet"}
INK_FORMATS = {"csv": "CSV", "parquet": "Parquet", "jsonl": "JSON Lines", "inkml": "InkML"}


def download(name: str, make: Callable[[], bytes], label: str = "", **options: Any) -> None:
    options = {"icon": ":material/download:"} | options
    st.download_button(label or name, make, name, on_click="ignore", **options)


def csv_button(name: str, columns: Callable[[], Mapping[str, Any]], **options: Any) -> None:
    """With the same table for Excel and as Parquet beside it."""

    def make(kind: str) -> bytes:
        return FORMATS[kind](columns())

    with st.container(horizontal=True, vertical_alignment="center", width="content"):
        download(name, partial(make, "csv"), **options)
        for kind in ("xlsx", "parquet"):
            other = f"{name.removesuffix('.csv')}.{kind}"
            _link(other, partial(make, kind), FORMAT_NAMES[kind], options.get("key", ""))


def chart(drawn: "alt.Chart | alt.LayerChart", name: str, scrolls: bool = False) -> None:
    """Show a chart, and offer it as a figure for a paper. One that `scrolls` keeps its size."""

    def make(kind: str) -> bytes:
        return encoded(chart_svg(drawn), kind)

    with st.container(gap=None):
        place = st.container(horizontal=True, wrap=False) if scrolls else st
        place.altair_chart(drawn, width="content" if scrolls else "stretch")
        with st.container(
            horizontal=True,
            vertical_alignment="center",
            horizontal_alignment="left" if scrolls else "right",
        ):
            st.caption("Save as", width="content")
            for kind in FIGURE_FORMATS:
                _link(f"{file_name(name)}.{kind}", partial(make, kind), kind.upper())


def ink_button(
    findings: Findings, samples: IntArray, kind: str = "csv", real_ids: bool = True, **options: Any
) -> None:
    """Some samples as ink. Only those who may edit get real ids."""
    real_ids = real_ids and may_edit()
    name = f"selection.{kind if findings.ink.images is None else 'zip'}"

    def make() -> bytes:
        from core.report import packs

        return packs.ink_file(packs.selection_ink(findings, samples, real_ids), name)

    offsets = findings.ink.point_offsets
    too_many = (offsets[samples + 1] - offsets[samples]).sum() > limits.DOWNLOADED_POINTS
    label = options.pop("label", "Save as ink")
    download(name, make, label, disabled=bool(too_many) or not len(samples), **options)
    if too_many:
        st.caption("That is too much for a download. Choose fewer, or use `inkatlas select`.")


def real_ids_toggle(key: str) -> bool:
    """False for whoever may not edit, whatever their browser sends."""
    return may_edit() and st.toggle(
        "Show real names",
        key=key,
        help="Off, writers get pseudonyms such as Writer 12, and the names of samples and files "
        "and each person’s details are left out.",
    )


def _link(name: str, make: Callable[[], bytes], label: str, key: str = "") -> None:
    download(name, make, label, type="tertiary", icon=None, help=f"Download {name}", key=key + name)
