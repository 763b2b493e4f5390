"""One questioned document against one writer's known ones, for the Writers page and its report."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from markupsafe import Markup

from core.arrays import FloatArray
from core.report import curves, evidence, verdicts, views, wording
from core.report.canvas import chart_svg
from core.report.choices import Choices
from core.report.glyphs import lightened, svg_uri
from core.report.origins import Origin
from core.report.reliability import Errors, as_long
from core.workspace.verifiers import Source
from core.writers.documents import Content, Document
from core.writers.methods import METHODS
from core.writers.verifier import Comparison, Verifier

if TYPE_CHECKING:
    import altair as alt


@dataclass(frozen=True)
class Picture:
    key: str
    title: str
    words: str
    shown: "Markup | alt.LayerChart"


@dataclass(frozen=True, eq=False)
class Case:
    documents: Sequence[Document]  # the questioned one, and then the known
    contents: Sequence[Content]
    reference: Source | None
    verifier: Verifier
    compared: Comparison
    codebook: Callable[[], FloatArray]  # asked for only where there are pages

    @property
    def verdict(self) -> verdicts.Verdict:
        return verdicts.Verdict.of(self.verifier, self.compared)

    @property
    def is_ink(self) -> bool:
        return self.documents[0].is_ink

    def sides(self) -> list[evidence.Side]:
        writings = [content.writing for content in self.contents]
        return [evidence.Side.of(side) for side in (writings[:1], writings[1:])]

    def pictures(
        self, sides: Callable[[], list[evidence.Side]] | None = None, named: bool = True
    ) -> Iterator[Picture]:
        """What explains the score. Unless they are `named`, samples have no caption."""
        trials, compared = self.verifier.trials, self.compared
        if trials and not compared.withheld.item():
            yield Picture(
                "score",
                "The score among others",
                "How pairs of reference documents scored that had about as much writing. The "
                "method had not seen their writers.",
                curves.score_among_trials(trials, compared.scores.item(), compared.letters.item()),
            )
        if self.is_ink:
            ours, *theirs = (content.writing for content in self.contents)
            yield Picture(
                "characters",
                "Character by character",
                "Questioned samples are underlined in blue, on the left, and known ones in orange. "
                "The most telling matches come first.",
                evidence.characters(self.verifier, ours, theirs, named),
            )
            return
        both = (sides or self.sides)()
        yield Picture(
            "fragments",
            "Fragments",
            "Pieces of letters, questioned above and known below. They only illustrate: the score "
            "comes from all of the writing, and a letter may be missing just because the texts "
            "differ.",
            evidence.fragments(*both),
        )
        yield Picture(
            "hinges",
            "Slant and curvature",
            "At each point of the ink's outline, two short legs lead away. These hinge maps count "
            "their directions, one down and one across, through a full turn. Slant moves the dark "
            "spots along the diagonal band, and round writing spreads them out.",
            evidence.hinge_maps(*both),
        )
        yield Picture(
            "codebook",
            "Which shapes each uses",
            "A Kohonen map sorts letter fragments so that alike ones are neighbours. The stronger "
            "the colour, the more often the shape occurs.",
            evidence.codebook_use(self.codebook(), *both),
        )


def case_html(
    case: Case, origins: Mapping[str, Origin], choices: Choices | None = None, excerpts: bool = True
) -> bytes:
    """`origins` go by the documents' keys. First lines often hold names, so need `real_ids`."""
    choices = choices or Choices()
    legible = excerpts and choices.real_ids and not case.is_ink
    pictured = evidence.excerpt if legible else evidence.from_afar
    verifier, reference, known = case.verifier, case.reference, case.documents[1:]
    exhibits = [
        {
            "title": f"Known {number}" if number else "Questioned",
            "side": "known" if number else "questioned",
            "name": document.name * choices.real_ids,
            "writer": document.writer * (choices.real_ids and number > 0),
            "letters": round(content.letters),
            "origin": origins.get(document.key) or Origin.of_ink(content.writing),
            "picture": "" if case.is_ink else pictured(content.writing),
        }
        for number, (document, content) in enumerate(
            zip(case.documents, case.contents, strict=True)
        )
    ]
    pictures = [
        (
            each,
            each.shown if isinstance(each.shown, Markup) else svg_uri(chart_svg(each.shown, 400)),
        )
        for each in case.pictures(named=choices.real_ids)
    ]
    used = reference.documents if reference else ()
    html = views.page(
        "case.html",
        title=choices.title.strip() or "Did one person write these?",
        date=wording.date(time.time()),
        choices=choices,
        case=case,
        synthetic=any(map(_is_synthetic, case.documents, case.contents)),
        propositions=verdicts.PROPOSITIONS,
        caveat=verdicts.CAVEAT,
        exhibits=exhibits,
        legible=legible,
        pictures=pictures,
        method=METHODS[verifier.name].summary,
        reference=reference,
        reference_writers=len({each.writer for each in used} - {""}),
        shared=len({each.writer for each in known} & {each.writer for each in used} - {""}),
        errors=_errors(case),
        bounds=verifier.ratios and [verdicts.times(each) for each in verifier.ratios.bounds],
    )
    return lightened(html).encode()


def _errors(case: Case) -> dict[str, Errors]:
    trials, ratios = case.verifier.trials, case.verifier.ratios
    if not trials or not ratios:
        return {}
    pairs = {"Whole documents": trials.whole}
    if not case.compared.withheld.item():
        pairs["About as much writing as here"] = as_long(trials, case.compared.letters.item())
    return {title: Errors.of(trials, ratios, among) for title, among in pairs.items()}


def _is_synthetic(document: Document, content: Content) -> bool:
    return (
        bool(content.writing.synthetic)
        if document.is_ink
        else "synthetic-" in document.writer + document.name
    )
