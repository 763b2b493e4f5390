"""The words that pages, report and commands share."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, fields

from core.settings import Settings


@dataclass(frozen=True)
class Measure:
    title: str
    digits: int
    sentence: str


MEASURES = {
    "writer_agreement": Measure(
        "Writer agreement",
        2,
        "People repeat their own letterforms, so two samples by one writer should land in the same "
        "group. 0 is no better than chance and 1 is always. It can compare two methods, at the "
        "same number of groups.",
    ),
    "dtw_silhouette": Measure(
        "DTW silhouette",
        2,
        "How much closer each pen path is to its own group than to the next one, from −1 to 1. "
        "Paths are compared by dynamic time warping (DTW), which lines up matching parts of two "
        "strokes. It can compare two methods.",
    ),
    "silhouette": Measure(
        "Silhouette",
        2,
        "How much closer each sample is to its own group than to the next one, from −1 to 1, in "
        "the method's own description of the samples. Higher is better.",
    ),
    "calinski_harabasz": Measure(
        "Calinski–Harabasz",
        1,
        "How far apart the groups lie, against how spread out each one is. Higher is better, and "
        "it grows with the number of samples.",
    ),
    "davies_bouldin": Measure(
        "Davies–Bouldin",
        2,
        "How much each group overlaps the one most like it. Lower is better, and 0 is the best.",
    ),
}
STABILITY = {
    "solid": "It comes back almost unchanged when a fifth of the samples are left out.",
    "likely": "It comes back in large part when a fifth of the samples are left out.",
    "doubtful": "It is tiny, or falls apart when a fifth of the samples are left out.",
}


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(items: Sequence[str], last: str = "and") -> str:
    """Such as "a, b and c"."""
    return f"{', '.join(items[:-1])} {last} {items[-1]}" if len(items) > 1 else "".join(items)


def date(moment: float) -> str:
    """Empty if unknown."""
    return time.strftime("%d %B %Y", time.localtime(moment)).lstrip("0") if moment else ""


def release() -> str:
    """Empty in a checkout that is not installed."""
    from importlib import metadata

    try:
        return metadata.version("inkatlas")
    except metadata.PackageNotFoundError:
        return ""


def percent(share: float) -> str:
    return "<1%" if share <= 0.005 else ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


def label_text(label: str) -> str:
    return label or "unlabelled"


def kind(label: str) -> str:
    """What tells apart such as o, O and 0."""
    if len(label) != 1:
        return ""
    return (
        "digit"
        if label.isdecimal()
        else "capital"
        if label.isupper()
        else "small" * label.islower()
    )


def contents(samples: int, labels: int, writers: int) -> str:
    """Such as "9,012 samples of 26 characters by 257 writers"."""
    text = count(samples, "sample" if labels else "unlabelled sample")
    text += f" of {count(labels, 'character')}" if labels else ""
    return text + (f" by {count(writers, 'writer')}" if writers else "")


def describe(settings: Settings) -> str:
    """The method, and each setting that is not the default."""
    options = settings.options()
    changed = [
        options[field.name].describe(value)
        for field in fields(settings)
        if field.name in options and (value := getattr(settings, field.name)) != field.default
    ]
    return ", ".join([settings.method, *changed])
