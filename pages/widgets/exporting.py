"""A run's tables, its figures, and any part of its ink."""

from functools import partial

import streamlit as st

from core.arrays import FloatArray, thinned
from core.findings import Findings
from core.output import zipped
from core.report import packs, views
from core.report.canvas import encoded
from core.report.choices import FIGURE_FORMATS, TABLES, USUAL_TABLES
from core.report.figures import Figure, figure_files, figures
from core.report.glyphs import svg_uri
from core.report.wording import count, label_text
from core.styles.projection import PROJECTIONS
from pages.widgets import selection, store
from pages.widgets.downloads import (
    FORMAT_NAMES,
    INK_FORMATS,
    download,
    ink_button,
    real_ids_toggle,
)
from pages.widgets.progress import require_findings
from pages.widgets.reporting import pick_characters
from pages.widgets.sheet import sheet
from pages.widgets.visitor import may_edit

_SHOWN = 72  # samples of a selection


def show_tables() -> None:
    findings = require_findings()
    st.write("The results as tables, for a spreadsheet or for statistics.")
    held = packs.tables_with_rows(findings)
    names = [
        name
        for name in held
        if st.checkbox(TABLES[name], name in USUAL_TABLES, key=f"table_{name}", bind="query-params")
    ]
    real_ids = real_ids_toggle("tables_real_ids")

    def make(kind: str) -> bytes:
        files = packs.table_files(findings, names, kind, real_ids)
        return files["tables.xlsx"] if kind == "xlsx" else zipped(files)

    with st.container(horizontal=True):
        for kind in ("xlsx", "csv", "parquet"):
            download(
                "tables.xlsx" if kind == "xlsx" else f"tables-{kind}.zip",
                partial(make, kind),
                FORMAT_NAMES[kind],
                type="primary" if kind == "xlsx" else "secondary",
                disabled=not names,
            )
    st.caption("Excel gets one file with a sheet for each table. The others come as a ZIP.")


def show_figures() -> None:
    findings = require_findings()
    st.write(
        "Pictures for a paper, 170 mm wide, in colours that colour-blind readers can tell apart. "
        "SVG stays sharp at any size, and PNG opens everywhere."
    )
    side, main = st.columns([1, 2.5], gap="medium")
    with side:
        top = st.container()
        characters, maps = (
            pick_characters(findings, "characters"),
            store.maps(findings.run, PROJECTIONS[0]),
        )
        every = _figures(findings.key, characters, sorted(maps), findings, maps)
        with top:
            figure = selection.pick("Figure", "figure", {f.name: f for f in every}, _title)
    with main:
        svg = _drawn(findings.key, characters, sorted(maps), figure.name, figure)
        sheet(views.render("picture", svg_uri(svg), _title(figure)), "figure")
    with side:
        with st.container(horizontal=True):
            for kind in FIGURE_FORMATS:
                make = partial(encoded, svg, kind)
                download(
                    f"{figure.name}.{kind}", make, kind.upper(), type="primary", width="stretch"
                )
        for kind in FIGURE_FORMATS:
            download(
                f"figures-{kind}.zip",
                lambda kind=kind: zipped(figure_files(every, [kind])),  # type: ignore[misc]
                f"All {len(every):,} as {kind.upper()}",
                type="tertiary",
            )


def show_ink() -> None:
    findings = require_findings()
    st.write("Some of the handwriting itself, with its corrected labels, for other programs.")
    with st.container(horizontal=True):
        characters = pick_characters(findings, "characters")
        narrowed = findings.only(characters) if characters else findings
        titles = {
            f"{label_text(label)}: {style + 1} {each.names.get(style, '')}".strip(): (
                label,
                style + 1,
            )
            for label, each in narrowed.characters.items()
            for style in range(each.style_count)
        }
        styles, writers = _some("Styles", list(titles)), []
        if may_edit() and (known := store.usage(findings).writers):
            writers = _some("Writers", known)
    samples = packs.selected(narrowed, [titles[each] for each in styles], writers)
    with st.container(horizontal=True, vertical_alignment="center"):
        first, kind = st.container(width="content"), "zip"
        if findings.ink.images is None:
            kind = st.segmented_control(
                "Format",
                list(INK_FORMATS),
                default="csv",
                required=True,
                format_func=INK_FORMATS.__getitem__,
                key="format",
                bind="query-params",
                label_visibility="collapsed",
            )
        real_ids = real_ids_toggle("ink_real_ids")
    with first:
        label = f"Download {count(len(samples), 'sample')}"
        ink_button(findings, samples, kind, real_ids, label=label, type="primary")
    shown = views.pictures(findings.ink, thinned(samples, _SHOWN))
    sheet(views.render("gallery", shown), "selection")
    if len(samples) > _SHOWN:
        st.caption(f"These are {_SHOWN} of them.")


def _some(title: str, options: list[str]) -> list[str]:
    return st.multiselect(
        title, options, placeholder="All of them", key=title.lower(), bind="query-params"
    )


def _title(figure: Figure) -> str:
    return figure.title if figure.label is None else f"{figure.title} of {label_text(figure.label)}"


@st.cache_resource(max_entries=4, show_spinner="Listing the figures…")
def _figures(
    key: str,
    characters: list[str],
    mapped: list[str],
    _findings: Findings,
    _maps: dict[str, FloatArray],
) -> list[Figure]:
    return figures(_findings.only(characters) if characters else _findings, _maps)


@st.cache_resource(max_entries=16, show_spinner="Drawing…")
def _drawn(key: str, characters: list[str], mapped: list[str], name: str, _figure: Figure) -> str:
    return _figure.draw()
