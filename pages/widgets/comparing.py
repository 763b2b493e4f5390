"""One questioned document against one known writer, or against all of them."""

from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st
from markupsafe import Markup

from core.arrays import picked
from core.parallel import map_threads
from core.progress import silent
from core.report import evidence, origins, verdicts, views
from core.report.case import Case, case_html
from core.report.choices import Choices
from core.report.wording import count
from core.workspace.pages import list_pages
from core.workspace.verifiers import Source
from core.writers import identification
from core.writers.documents import Content, Document
from core.writers.verifier import Verifier, Withheld
from pages.widgets import reporting, selection, store, writers
from pages.widgets.downloads import chart, csv_button, real_ids_toggle
from pages.widgets.sheet import sheet
from pages.widgets.text import plain

_MOST_KNOWN = 20
_RANKED = 5


def compare(source: Source, reference: Source | None, verifier: Verifier) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        questioned = _pick_questioned(source)
        known = _pick_known(source, questioned)
        corner = st.container(width="content")
    if len({each.writer for each in known} - {""}) > 1:
        st.warning("The known documents are by different writers. Identify ranks several writers.")
    elif known:
        documents = [questioned, *known]
        contents = [*map(writers.content, documents)]
        compared = verifier.compare_with_known(writers.profile(verifier, questioned), contents[1:])
        codebook = partial(writers.codebook, reference, documents)
        case = Case(documents, contents, reference, verifier, compared, codebook)
        html = views.render("verdict", case.verdict, verdicts.PROPOSITIONS, verdicts.CAVEAT)
        if reference and (warning := verdicts.shared_writers(known, reference.documents)):
            st.warning(plain(warning))
        sheet(html + _excerpts(questioned, known), "verdict")
        for picture in case.pictures(partial(_sides, [each.key for each in documents], case)):
            st.subheader(picture.title, anchor=False)
            st.write(picture.words)
            if isinstance(picture.shown, Markup):
                sheet(picture.shown, picture.key)
            else:
                chart(picture.shown, picture.key)
        explained = "This comparison as one file, for someone who does not have Inkatlas."
        if corner.button("Report", icon=":material/description:", help=explained):
            _report(case, source)


def identify(source: Source, key: str, verifier: Verifier) -> None:
    questioned = _pick_questioned(source)
    named = [each for each in source.documents if each.writer]
    if all(each is questioned for each in named):
        st.write("No other document here names its writer. Name some on the Scans page.")
        return
    known, profiles = writers.profiles(key, verifier, named)
    found = identification.identify(
        verifier, writers.profile(verifier, questioned), profiles, known, questioned
    )
    known = [each for each in known if each is not questioned]
    order, scores = found.ranking(0), found.scores[0]
    st.subheader(plain(verdicts.identified(found, 0)), anchor=False)
    cause = Withheld(found.withheld[0])
    st.write(
        f"It was compared with {count(len(known), 'document')} by {count(len(order), 'writer')}. "
        + (
            verdicts.reason(cause, verifier)
            if cause
            else "Compare gives the strength of the evidence for one of them."
        )
    )
    pictured = st.container()
    csv_button(
        "ranking.csv",
        lambda: verdicts.ranking_table([questioned], found),
        label="The whole ranking",
    )
    st.caption(verdicts.CAVEAT)
    # The answer stands by now. Each picture takes reading a page.
    first, best = {each.writer: each for each in reversed(known)}, order[:_RANKED]
    names = picked(found.writers, best)
    shares = verifier.trials.standing(scores[best]) if verifier.trials else [None] * len(best)
    pictures = map_threads(_ranked_excerpt, [first[name] for name in names], silent, "")
    rows = [*zip(names, scores[best], shares, pictures, strict=True)]
    with pictured:
        sheet(_excerpts(questioned, []) + views.render("ranking", rows), "ranking")


def _title(document: Document) -> str:
    named = document.writer and document.writer not in document.name
    return f"{document.name}, by {document.writer}" if named else document.name


def _pick_questioned(source: Source) -> Document:
    """Documents whose writer is unknown come first."""
    ordered = sorted(source.documents, key=lambda each: bool(each.writer))
    return selection.pick(
        "Questioned document", "questioned", {each.name: each for each in ordered}, _title
    )


def _pick_known(source: Source, questioned: Document) -> list[Document]:
    """Kept in the URL, where one empty name stands for none."""
    others = {each.name: each for each in source.documents if each is not questioned}
    asked = st.query_params.get_all("known")
    usual = min(others.values(), key=lambda each: not each.writer).name
    chosen = [name for name in dict.fromkeys(asked) if name in others][:_MOST_KNOWN]
    st.session_state["pick_known"] = chosen or [usual] * (asked != [""])
    names = st.multiselect(
        "Known writing, all by one person",
        others,
        format_func=lambda name: _title(others[name]),
        max_selections=_MOST_KNOWN,
        placeholder="Choose documents",
        key="pick_known",
        on_change=lambda: st.query_params.update(known=st.session_state["pick_known"] or ""),
    )
    return [others[name] for name in names]


def _excerpts(questioned: Document, known: Sequence[Document]) -> Markup:
    if questioned.is_ink:
        return Markup()
    sides = [(questioned, "questioned"), *((each, "known") for each in known[:3])]
    return views.render(
        "pages",
        [
            (
                _excerpt(each.key, partial(writers.content, each)),
                f"{side.title()}: {each.name}",
                side,
            )
            for each, side in sides
        ],
    )


def _ranked_excerpt(document: Document) -> str | None:
    return None if document.is_ink else _excerpt(document.key, document.read)


@st.cache_resource(max_entries=256, show_spinner=False)
def _excerpt(key: str, _read: Callable[[], Content]) -> str:
    return evidence.excerpt(_read().writing)


@st.cache_resource(max_entries=4, show_spinner="Cutting the writing into fragments…")
def _sides(keys: list[str], _case: Case) -> list[evidence.Side]:
    return _case.sides()


@st.dialog("Report on this comparison", width="large")
def _report(case: Case, source: Source) -> None:
    side, main = st.columns([1, 2.5], gap="medium")
    with side:
        top, key = reporting.button_place(), f"case_{case.documents[0].key}"
        given = reporting.words(key, "Did one person write these?")
        given["credits"] = reporting.credits(key)
        choices = Choices(**given, real_ids=real_ids_toggle("case_real_ids"))
        excerpts = not case.is_ink and st.toggle(
            "Show each page’s first lines",
            choices.real_ids,
            disabled=not choices.real_ids,
            help="They can be read and may name someone, so they come only with real names.",
        )
    with main:
        with st.spinner("Writing the report…"):
            known = origins.of_stored(list_pages(store.workspace(), source.id))
            html = case_html(case, known, choices, excerpts)
        reporting.preview(html, 640)
    reporting.report_button(top, "comparison.html", html, choices)
