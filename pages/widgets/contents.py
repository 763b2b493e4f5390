"""The dashboard's pages, grouped by what a visitor has come to do."""

from pathlib import Path
from typing import Any

import streamlit as st

from core.access.roles import Role

# Each page's icon, and what it is for.
GROUPS = {
    "See the styles": {
        "Atlas": ("grid_view", "The whole alphabet at a glance"),
        "Styles": ("gesture", "One character's styles, with examples"),
        "Map": ("scatter_plot", "One character's samples as dots"),
        "Metrics": ("table_chart", "How well the styles stand apart"),
        "Profiles": ("group", "Which writers use which styles"),
        "Coverage": ("trending_up", "Whether there are enough writers"),
    },
    "Add handwriting": {
        "Data": ("upload_file", "Upload pen ink or images of letters"),
        "Draw": ("draw", "Draw a character, or collect an alphabet"),
        "Scans": ("document_scanner", "Upload scanned pages"),
        "Words": ("content_cut", "Cut words into characters"),
    },
    "Refine the styles": {
        "Curate": ("edit", "Name, merge and split styles"),
        "Audit": ("fact_check", "Find wrong labels and scribbles"),
        "Train": ("play_circle", "Find styles again, or train a recogniser"),
        "Catalogue": ("collections_bookmark", "Keep styles, to sort other ink into them"),
    },
    "Compare and share": {
        "Writers": ("person_search", "Are two documents by one writer?"),
        "Share": ("ios_share", "Reports and files to send"),
        "Links": ("link", "Let others into this dashboard"),
    },
}
WITHOUT_DATASET = ("Scans", "Writers", "Links")
_FOR_EDITORS = ("Words", "Links")


def pages() -> list[Any]:
    return [
        st.Page(
            Path(__file__).parents[1] / f"{title.lower()}.py",
            title=title,
            icon=f":material/{icon}:",
            default=title == "Atlas",
        )
        for group in GROUPS.values()
        for title, (icon, _) in group.items()
    ]


def opens(title: str, role: Role) -> bool:
    return role.may_edit if title in _FOR_EDITORS else role.may_read
