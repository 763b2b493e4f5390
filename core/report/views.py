"""What the templates show, picked from a run, and their rendering."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
from markupsafe import Markup

from core.arrays import FloatArray, IntArray
from core.ink.collection import Ink
from core.report import wording
from core.report.glyphs import STROKE_COLOURS, glyphs
from core.styles.results import Character, Clustering

TEMPLATES = Path(__file__).parent / "templates"
# A number or a picture always stands beside a group's colour.
COLOURS = (
    *("#3b7dc4", "#e8821e", "#1fa187", "#c9528f", "#8d6bc9", "#b39b00", "#d1493f", "#4fb3d9"),
    *("#8c6d52", "#7f8a96", "#7fb241", "#f2a0a8", "#2a5e8c", "#a85a10", "#146b5a", "#8a2f60"),
    *("#b9a3e3", "#d9c957", "#8f2d26", "#9ccfc2"),
)


@dataclass(frozen=True)
class Glyph:
    drawing: Markup
    caption: str


@dataclass(frozen=True)
class Group:
    """A cluster or a style. Numbers start at 1."""

    number: int
    colour: str
    size: int
    share: float
    writers: int
    prototype: Glyph
    examples: list[Glyph]
    clusters: list["Group"]  # those that joined to make this style


def colour(group: int) -> str:
    return COLOURS[group % len(COLOURS)]


def pictures(ink: Ink, samples: IntArray, numbered: bool = False) -> list[Glyph]:
    """Samples without a name get no caption."""
    names, writers = ink.fields["sample"][samples], ink.fields["writer"][samples]
    return [
        Glyph(drawing, f"{name}, by {writer}" if name and writer else name)
        for drawing, name, writer in zip(
            glyphs(ink, samples, numbered), names, writers, strict=True
        )
    ]


def sketches(paths: FloatArray) -> list[Glyph]:
    """Pictures of (n, points, 3) arrays of x, y and a stroke index, which need not be whole."""
    cuts = (np.flatnonzero(np.diff(np.rint(path[:, 2]))) + 1 for path in paths)
    ink = Ink.from_strokes(
        [np.split(path[:, :2], at) for path, at in zip(paths, cuts, strict=True)]
    )
    return [Glyph(drawing, "") for drawing in glyphs(ink, np.arange(len(ink)))]


def spread(samples: IntArray, count: int) -> IntArray:
    """At most `count` of them, evenly spaced, so that a gallery shows their whole range."""
    count = min(count, len(samples))
    return samples[np.arange(count) * len(samples) // max(count, 1)]


def styles_of(
    ink: Ink, character: Character, examples: int = 0, cluster_examples: int | None = None
) -> list[Group]:
    """A character's styles. Their clusters are filled in unless `cluster_examples` is None."""
    clustering = character.clustering
    style_of = clustering.style_of_cluster
    joined: dict[int, list[Group]] = {}
    if cluster_examples is not None:
        for cluster in _groups(ink, character, "before", cluster_examples, {}):
            joined.setdefault(style_of[cluster.number - 1], []).append(cluster)
    return _groups(ink, character, "after", examples, joined)


def _groups(
    ink: Ink, character: Character, stage: str, examples: int, joined: Mapping[int, list[Group]]
) -> list[Group]:
    ranked = [character.samples[group] for group in character.clustering.ranked(stage)]
    prototypes = pictures(ink, np.array([group[0] for group in ranked]), numbered=True)
    shown = [spread(group[1:], examples) for group in ranked]
    drawn = iter(pictures(ink, np.concatenate(shown)))
    return [
        Group(
            number=index + 1,
            colour=colour(index),
            size=len(group),
            share=len(group) / len(character.samples),
            writers=len(set(ink.fields["writer"][group].tolist()) - {""}),
            prototype=prototypes[index],
            examples=[next(drawn) for _ in shown[index]],
            clusters=joined.get(index, []),
        )
        for index, group in enumerate(ranked)
    ]


def merge_tree(clustering: Clustering, styles: Iterable[Group]) -> dict[str, Any]:
    """The tree's layout: a row for each cluster, and heights from 0 to 1."""
    tree = clustering.tree
    top = max(tree.threshold_after(len(tree.heights)), clustering.threshold)
    clusters = {c.number - 1: (c, style.colour) for style in styles for c in style.clusters}
    order = tree.leaf_order()
    nodes = [(0.0, float(order.index(leaf)), clusters[leaf][1]) for leaf in range(tree.clusters)]
    joins = []
    for step, ((a, b), height) in enumerate(zip(tree.pairs, tree.heights / top, strict=True)):
        shade = nodes[a][2] if step < clustering.steps else ""
        joins.append((nodes[a], nodes[b], height, shade))
        nodes.append((height, (nodes[a][1] + nodes[b][1]) / 2, shade))
    return {
        "leaves": [clusters[leaf] for leaf in order],
        "joins": joins,
        "threshold": clustering.threshold,
        "cut": clustering.threshold / top,
    }


def render(macro: str, *args: Any, **kwargs: Any) -> Markup:
    """One macro of `parts.html`. Whatever came from users is escaped."""
    return getattr(environment().get_template("parts.html").module, macro)(*args, **kwargs)


@cache
def stylesheet() -> Markup:
    return Markup((TEMPLATES / "parts.css").read_text(encoding="utf-8"))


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
    templates.filters["label"] = wording.label_text
    templates.globals |= {"stroke_colours": STROKE_COLOURS, "measures": wording.MEASURES}
    return templates
