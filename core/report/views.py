"""What the templates show, picked from a run, and their rendering."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
from markupsafe import Markup

from core.arrays import FloatArray, IntArray, count_distinct, thinned
from core.ink.collection import Ink
from core.report import wording
from core.report.glyphs import STROKE_COLOURS, glyphs
from core.styles.results import CANDIDATE, Character, Clustering, is_stand_in

TEMPLATES = Path(__file__).parent / "templates"
_MACROS = ("parts.html", "drawing.html", "writers.html")
# The first eight stay apart for colour-blind readers, and a number or a picture always stands
# beside a group's colour.
COLOURS = (
    *("#3b7dc4", "#e8821e", "#3fd0a4", "#a5216d", "#bcabfd", "#6f6310", "#b06a5e", "#86c5d6"),
    *("#8c6d52", "#7f8a96", "#7fb241", "#f2a0a8", "#2a5e8c", "#a85a10", "#146b5a", "#8a2f60"),
    *("#b9a3e3", "#d9c957", "#8f2d26", "#9ccfc2"),
)


@dataclass(frozen=True)
class Glyph:
    drawing: Markup
    caption: str
    sample: int = -1


@dataclass(frozen=True)
class Group:
    """A cluster or a style. Numbers start at 1."""

    number: int
    colour: str
    size: int
    share: float
    writers: int
    writer_share: float
    prototype: Glyph
    examples: list[Glyph]
    name: str = ""
    note: str = ""
    description: str = ""
    stability: str = ""
    clusters: Sequence["Group"] = ()  # those that joined to make this style
    replay: Glyph | None = None  # of the prototype
    writer: str = ""  # of the prototype


def colour(group: int) -> str:
    return COLOURS[group % len(COLOURS)]


def pictures(ink: Ink, samples: IntArray, numbered: bool = False) -> list[Glyph]:
    """Samples without a name get no caption."""
    names, writers = ink.fields["sample"][samples], ink.fields["writer"][samples]
    rows = zip(glyphs(ink, samples, numbered), names, writers, samples.tolist(), strict=True)
    return [
        Glyph(drawing, f"{name}, by {writer}" if name and writer else name, sample)
        for drawing, name, writer, sample in rows
    ]


def sketches(paths: FloatArray) -> list[Glyph]:
    """Pictures of (n, points, 3) arrays of x, y and a stroke index, which need not be whole."""
    cuts = (np.flatnonzero(np.diff(np.rint(path[:, 2]))) + 1 for path in paths)
    ink = Ink.from_strokes(
        [np.split(path[:, :2], at) for path, at in zip(paths, cuts, strict=True)]
    )
    return [Glyph(drawing, "") for drawing in glyphs(ink, np.arange(len(ink)))]


def styles_of(
    ink: Ink,
    character: Character,
    examples: int = 0,
    cluster_examples: int | None = None,
    evidence: bool = False,
) -> list[Group]:
    """A character's styles. Their clusters are filled in unless `cluster_examples` is None."""
    clustering = character.clustering
    ranked = ranked_samples(character, "after")
    styles = _groups(ink, character, ranked, examples)
    if cluster_examples is not None:
        clusters = _groups(ink, character, ranked_samples(character, "before"), cluster_examples)
        style_of = clustering.style_of_cluster
        for i, style in enumerate(styles):
            styles[i] = replace(
                style, clusters=[c for c in clusters if style_of[c.number - 1] == i]
            )
    if evidence:
        from core.insights.description import describe
        from core.insights.stability import in_a_word, stability

        # A catalogue's many small candidates would crowd its own styles out of the test.
        scores = stability(clustering.codes, clustering.styles)
        saved = [i for i in ranked if not character.names.get(i, "").startswith(CANDIDATE)]
        if 0 < len(saved) < len(ranked):
            rows = np.isin(clustering.styles, saved)
            scores[saved] = stability(
                clustering.codes[rows], np.searchsorted(saved, clustering.styles[rows])
            )
        for i, score in enumerate(scores):
            words = describe(ink, ranked[i]), in_a_word(score)
            styles[i] = replace(styles[i], description=words[0], stability=words[1])
    return [
        replace(style, name=character.names.get(i, ""), note=character.notes.get(i, ""))
        for i, style in enumerate(styles)
    ]


def ranked_samples(character: Character, stage: str) -> dict[int, IntArray]:
    """Each group's samples as positions in the ink, the most typical first."""
    return {i: character.samples[rows] for i, rows in character.clustering.ranked(stage).items()}


def _groups(
    ink: Ink, character: Character, ranked: Mapping[int, IntArray], examples: int
) -> list[Group]:
    def writers(samples: IntArray) -> int:
        return count_distinct(ink.writer_codes[samples])

    prototypes = pictures(ink, np.array([group[0] for group in ranked.values()]), numbered=True)
    shown = {index: thinned(group[1:], examples) for index, group in ranked.items()}
    drawn = iter(pictures(ink, np.concatenate(list(shown.values()))))
    everyone = max(writers(character.samples), 1)
    return [
        Group(
            number=index + 1,
            colour=colour(index),
            size=len(group),
            share=len(group) / len(character.samples),
            writers=(users := writers(group)),
            writer_share=users / everyone,
            prototype=prototype,
            examples=[next(drawn) for _ in shown[index]],
        )
        for (index, group), prototype in zip(ranked.items(), prototypes, strict=True)
    ]


def merge_tree(ink: Ink, found: Character, shown: Clustering) -> dict[str, Any]:
    """The layout of the method's own tree, cut and coloured as `shown`: a row for each cluster."""
    tree = shown.tree
    top = max(tree.threshold_after(len(tree.heights)), shown.threshold)
    clusters = _groups(ink, found, ranked_samples(found, "before"), 0)
    order, style_of = tree.leaf_order(), shown.style_of_cluster
    nodes = [
        (0.0, float(order.index(leaf)), colour(style_of[leaf])) for leaf in range(tree.clusters)
    ]
    joins = []
    for step, ((a, b), height) in enumerate(zip(tree.pairs, tree.heights / top, strict=True)):
        shade = nodes[a][2] if step < shown.steps else ""
        joins.append((nodes[a], nodes[b], height, shade))
        nodes.append((height, (nodes[a][1] + nodes[b][1]) / 2, shade))
    leaves = [clusters[leaf] for leaf in order]
    return {
        "leaves": leaves,
        "joins": joins,
        "threshold": shown.threshold,
        "cut": shown.threshold / top,
    }


def legend(ink: Ink) -> Markup:
    return render("legend") if ink.images is None else Markup()


def render(macro: str, *args: Any, **kwargs: Any) -> Markup:
    """One macro of the templates. Whatever came from users is escaped."""
    modules = (environment().get_template(name).module for name in _MACROS)
    return next(getattr(each, macro) for each in modules if hasattr(each, macro))(*args, **kwargs)


def page(template: str, **values: Any) -> str:
    """A whole report."""
    shared = {"stylesheet": stylesheet, "release": wording.release()}
    return environment().get_template(template).render(shared | values)


@cache
def stylesheet(name: str = "parts.css") -> Markup:
    return Markup((TEMPLATES / name).read_text(encoding="utf-8"))


@cache
def environment() -> jinja2.Environment:
    loader = jinja2.FileSystemLoader(TEMPLATES)
    templates = jinja2.Environment(
        loader=loader,
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        undefined=jinja2.StrictUndefined,
    )
    templates.filters |= {"counted": wording.count, "percent": wording.percent}
    templates.filters |= {"label": wording.label_text, "kind": wording.kind}
    templates.globals |= {
        "stroke_colours": STROKE_COLOURS,
        "is_stand_in": is_stand_in,
        "measures": wording.MEASURES,
        "stability": wording.STABILITY,
    }
    return templates
