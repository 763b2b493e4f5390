"""What an author decides about a report. The defaults name nobody."""

from collections.abc import Sequence
from dataclasses import dataclass

SECTIONS = {
    "alphabet": "The alphabet at a glance",
    "styles": "Each character’s styles",
    "clusters": "Before the merge",
    "maps": "Maps",
    "metrics": "Measures",
    "groups": "Groups of writers",
    "about": "Data and method",
}
TABLES = {
    "styles": "Styles: a row for each",
    "assignments": "Samples: the cluster and style of each",
    "metrics": "Measures of each character",
    "writers": "Writers: the styles that each uses",
    "groups": "Groups of writers",
    "codes": "Codes: the numbers that describe each sample",
}
USUAL_TABLES = tuple(name for name in TABLES if name != "codes")
TABLE_FORMATS = ("csv", "xlsx", "parquet")
FIGURE_FORMATS = ("svg", "png")


@dataclass(frozen=True)
class Choices:
    title: str = ""
    notes: str = ""
    credits: str = ""  # for the handwriting
    characters: Sequence[str] = ()  # all, if none is named
    sections: Sequence[str] = tuple(SECTIONS)
    groups: Sequence[str] | None = None  # metadata; None for all that singles nobody out
    style_notes: bool = False  # They are working notes, and can say anything about anyone.
    real_ids: bool = False
