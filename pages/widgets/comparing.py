"""One questioned document against one known writer, or against all of them."""

from collections.abc import Sequence

import streamlit as st
from markupsafe import Markup

from core.report import curves, evidence, verdicts, views
from core.report.wording import count
from core.workspace.verifiers import Source
from core.writers import identification
from core.writers.documents import Document
from core.writers.verifier import Comparison, Verifier, Withheld
from pages.widgets import selection, writers
from pages.widgets.downloads import csv_button
from pages.widgets.sheet import sheet
from pages.widgets.text import plain

_MOST_KNOWN = 20
_RANKED = 5


def compare(source: Source, reference: Source | None, key: str, verifier: Verifier) -> None:
    with st.container(horizontal=True):
        questioned = _pick_questioned(source)
        others = {each.name: each for each in source.documents if each is not questioned}
        named = [each for each in others.values() if each.writer]
        known = [
            others[name]
            for name in st.multiselect(
                "Known writing, all by one person",
                others,
                (named or [*others.values()])[0].name,
                lambda name: _title(others[name]),
                max_selections=_MOST_KNOWN,
                placeholder="Choose documents",
            )
        ]
    if len({each.writer for each in known} - {""}) > 1:
        st.warning("The known documents are by different writers. Identify ranks several writers.")
    elif known:
        contents = [writers.content(each) for each in (questioned, *known)]
        compared = verifier.compare_with_known(
            writers.profiles(key, verifier, [questioned])[1], contents[1:]
        )
        verdict = verdicts.Verdict.of(verifier, compared)
        html = views.render("verdict", verdict, verdicts.PROPOSITIONS, verdicts.CAVEAT)
        if reference and (warning := verdicts.shared_writers(known, reference.documents)):
            st.warning(plain(warning))
        sheet(html + _excerpts(questioned, known), "verdict")
        _show_why(questioned, known, reference, verifier, compared)


def identify(source: Source, reference: Source | None, key: str, verifier: Verifier) -> None:
    questioned = _pick_questioned(source)
    named = [each for each in source.documents if each.writer and each is not questioned]
    if not named:
        st.write("No other document here names its writer. Name some on the Scans page.")
        return
    writers.content(questioned)
    known, profiles = writers.profiles(key, verifier, named)
    found = identification.identify(
        verifier, writers.profiles(key, verifier, [questioned])[1], profiles, known
    )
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
    first = {each.writer: each for each in reversed(known)}
    shares = verifier.trials.standing(scores) if verifier.trials else [None] * len(scores)
    rows = [
        (
            found.writers[i],
            scores[i],
            shares[i],
            None if source.is_ink else writers.excerpt(first[found.writers[i]]),
        )
        for i in order[:_RANKED]
    ]
    sheet(_excerpts(questioned, []) + views.render("ranking", rows), "ranking")
    csv_button(
        "ranking.csv",
        lambda: verdicts.ranking_table([questioned], found),
        label="The whole ranking",
    )
    st.caption(verdicts.CAVEAT)


def _title(document: Document) -> str:
    named = document.writer and document.writer not in document.name
    return f"{document.name}, by {document.writer}" if named else document.name


def _pick_questioned(source: Source) -> Document:
    """Documents whose writer is unknown come first."""
    ordered = sorted(source.documents, key=lambda each: bool(each.writer))
    return selection.pick(
        "Questioned document", "questioned", {each.name: each for each in ordered}, _title
    )


def _excerpts(questioned: Document, known: Sequence[Document]) -> Markup:
    if questioned.is_ink:
        return Markup()
    sides = [(questioned, "questioned"), *((each, "known") for each in known[:3])]
    return views.render(
        "pages",
        [(writers.excerpt(each), f"{side.title()}: {each.name}", side) for each, side in sides],
    )


@st.cache_resource(max_entries=8, show_spinner="Cutting the writing into fragments…")
def _side(keys: list[str], _documents: Sequence[Document]) -> evidence.Side:
    return evidence.Side.of([writers.content(each).writing for each in _documents])


def _show_why(
    questioned: Document,
    known: Sequence[Document],
    reference: Source | None,
    verifier: Verifier,
    compared: Comparison,
) -> None:
    if verifier.trials and not compared.withheld.item():
        _section(
            "The score among others",
            "How pairs of reference documents scored that had about as much writing. The method "
            "had not seen their writers.",
        )
        st.altair_chart(
            curves.score_among_trials(
                verifier.trials, compared.scores.item(), compared.letters.item()
            )
        )
    if questioned.is_ink:
        _section(
            "Character by character",
            "Questioned samples are underlined in blue and known ones in orange. The most "
            "telling matches come first.",
        )
        ours, *theirs = (writers.content(each).writing for each in (questioned, *known))
        sheet(evidence.characters(verifier, ours, theirs), "characters")
        return
    sides = [_side([each.key for each in side], side) for side in ([questioned], known)]
    _section(
        "Fragments",
        "Pieces of letters, questioned above and known below. They only illustrate: the score "
        "comes from all of the writing, and a letter may be missing just because the texts "
        "differ.",
    )
    sheet(evidence.fragments(*sides), "fragments")
    _section(
        "Slant and curvature",
        "At each point of the ink's outline, two short legs lead away. These hinge maps count "
        "their directions, one down and one "
        "across, through a full turn. Slant moves the dark spots along the diagonal band, and "
        "round writing spreads them out.",
    )
    sheet(evidence.hinge_maps(*sides), "hinges")
    _section(
        "Which shapes each uses",
        "A Kohonen map sorts letter fragments so that alike ones are neighbours. The stronger "
        "the colour, the more often the shape occurs.",
    )
    sheet(
        evidence.codebook_use(writers.codebook(reference, [questioned, *known]), *sides), "codebook"
    )


def _section(title: str, words: str) -> None:
    st.subheader(title, anchor=False)
    st.write(words)
