"""The author's choices for a report, beside its preview."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from core.arrays import FloatArray
from core.findings import Findings
from core.report import grouping, privacy
from core.report.choices import SECTIONS, Choices
from core.report.document import report_html
from core.report.sheets import to_excel
from core.report.wording import label_text
from core.styles.projection import PROJECTIONS
from pages.widgets import selection, store
from pages.widgets.downloads import download, real_ids_toggle
from pages.widgets.progress import require_dataset, require_findings
from pages.widgets.visitor import may_edit

_DOWNLOAD = "Download the report"
_LARGE, _PREVIEWED = 100_000, 3  # samples, from which a preview has only so many characters
_KEPT: dict[str, Any] = {"persist_state": "session"}


def show_report() -> None:
    findings, name = require_findings(), require_dataset().name
    st.write(
        "One file that opens in any browser, on a phone too, and prints well. Whoever gets it "
        "needs neither Inkatlas nor a network."
    )
    side, main = st.columns([1, 2.5], gap="medium")
    with side:
        top = button_place()
        choices = _choices(findings)
        st.page_link(
            "pages/writers.py",
            label="Comparison report",
            icon=":material/person_search:",
            query_params=selection.link(),
        )
    with main:
        maps = store.maps(findings.run, PROJECTIONS[0])
        every = [*(choices.characters or findings.characters)]
        whole = len(findings.ink) < _LARGE or len(every) <= _PREVIEWED
        shown = choices if whole else replace(choices, characters=every[:_PREVIEWED], groups=[])
        if not whole:
            st.caption(
                f"For speed, the preview has only the first {_PREVIEWED} characters, and no groups "
                "of writers. The file has everything."
            )
        mapped = sorted(maps.keys() & (shown.characters or every))
        html = _report(findings.key, repr(shown), mapped, name, findings, shown, maps)
        preview(html, 820)
    file = html if whole else partial(report_html, findings, choices, maps, name)
    report_button(top, "report.html", file, choices)


def words(key: str, title: str) -> dict[str, Any]:
    """The author's own words, which a report shows as they are."""
    return {
        "title": st.text_input(
            "Title", placeholder=title, max_chars=200, key=f"{key}_title", **_KEPT
        ),
        "notes": st.text_area(
            "Notes for the reader", max_chars=20_000, key=f"{key}_notes", **_KEPT
        ),
    }


def credits(key: str) -> str:
    return st.text_input(
        "Credits",
        max_chars=2_000,
        key=f"{key}_credits",
        help="Whom to thank or cite for the handwriting. It goes on the closing page.",
        **_KEPT,
    )


def button_place() -> Any:
    """While a report is being written, the one for the earlier choices cannot be had."""
    with (place := st.empty()).container():
        st.button(_DOWNLOAD, icon=":material/download:", disabled=True, width="stretch")
        st.caption("The report is being written with your choices, which takes a moment.")
    return place


def report_button(
    place: Any, name: str, html: bytes | Callable[[], bytes], choices: Choices
) -> None:
    """For a report that has been written, or one that will be when it is asked for."""
    named = "It shows real names." if choices.real_ids else "It names no writer or file."
    size = "" if callable(html) else f"{max(len(html) / 1e6, 0.1):.1f} MB. "
    with place.container():
        download(
            name,
            html if callable(html) else lambda: html,
            _DOWNLOAD,
            type="primary",
            width="stretch",
        )
        st.caption(f"{size}{named} For a PDF, open it and print.")


def preview(html: bytes, height: int) -> None:
    """Without a base of its own, a link within the frame would load the dashboard there."""
    with st.container(border=True):
        framed = html.decode().replace("<head>", '<head><base href="about:srcdoc">', 1)
        st.iframe(framed, height=height, alt="A preview of the report")


def pick_characters(findings: Findings, key: str) -> list[str]:
    return st.multiselect(
        "Characters",
        list(findings.characters),
        format_func=label_text,
        placeholder="All of them",
        key=key,
        bind="query-params",
    )


def _choices(findings: Findings) -> Choices:
    given = words(f"report_{findings.run.dataset}", "How each character is written")
    characters = pick_characters(findings, "characters")
    with st.expander("Sections, credits and privacy"):
        sections = st.pills(
            "Sections",
            list(SECTIONS),
            selection_mode="multi",
            default=list(SECTIONS),
            format_func=SECTIONS.__getitem__,
            key="sections",
            bind="query-params",
        )
        groups = None
        if "groups" in sections and (columns := _columns(findings.key, characters, findings)):
            groups = st.multiselect(
                "Group the writers by",
                columns,
                placeholder="Everything that suits",
                key="groups",
                bind="query-params",
                help=f"Only groups of {grouping.FEWEST_IN_A_GROUP} writers or more are shown. "
                "Columns such as `teacher` or `school` are used only if you choose them.",
            )
        given["credits"] = credits(f"report_{findings.run.dataset}")
        noted = any(character.notes for character in findings.characters.values())
        style_notes = noted and st.toggle(
            "Show the notes on styles",
            key="style_notes",
            help="Notes made on the Curate page can say anything about anyone, so read them in "
            "the preview before you send it.",
        )
        real_ids = real_ids_toggle("report_real_ids")
        if may_edit() and not real_ids:
            download(
                "who-is-who.xlsx",
                lambda: to_excel(privacy.key_table(findings)),
                "Who is who",
                type="tertiary",
                help="Each pseudonym beside the real id. Keep it to yourself.",
            )
    return Choices(
        **given,
        characters=characters,
        sections=sections,
        groups=groups or None,
        style_notes=style_notes,
        real_ids=real_ids,
    )


@st.cache_resource(max_entries=8, show_spinner=False)
def _columns(key: str, characters: list[str], _findings: Findings) -> list[str]:
    return list(grouping.group_columns(_findings.only(characters) if characters else _findings))


@st.cache_resource(max_entries=6, show_spinner="Writing the report…")
def _report(
    key: str,
    chosen: str,
    mapped: list[str],
    name: str,
    _findings: Findings,
    _choices: Choices,
    _maps: dict[str, FloatArray],
) -> bytes:
    return report_html(_findings, _choices, _maps, name)
