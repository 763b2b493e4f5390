"""Ask what a table's columns hold, and where labels come from."""

from collections.abc import Sequence

import streamlit as st

from core.ink.naming import EXAMPLE
from core.ink.reading import Hints, Upload

_ROLES = {
    "x": "X",
    "y": "Y",
    "stroke": "Stroke number",
    "down": "Pen is down",
    "t": "Time",
    "pressure": "Pressure",
    "sample": "Sample",
    "label": "Label",
    "writer": "Writer",
}
_UNITS = {"t": "Work it out", "s": "Seconds", "ms": "Milliseconds", "us": "Microseconds"}


def given(key: str) -> Hints:
    """What the visitor has said so far. The files are read before the questions are drawn."""
    state = st.session_state
    columns = {role: state[f"{key}_{role}"] for role in _ROLES if state.get(f"{key}_{role}")}
    if "t" in columns:
        columns[state.get(f"{key}_unit", "t")] = columns.pop("t")
    table = state.get(f"{key}_table")
    labels = [Upload(table.name, table.getvalue())] if table else []
    return Hints(columns, state.get(f"{key}_names", "").strip(), labels)


def ask_columns(key: str, headings: Sequence[str], needed: bool) -> None:
    # Having opened by itself, it must not close when the second choice makes the file readable.
    st.session_state[f"{key}_asked"] = needed or st.session_state.get(f"{key}_asked", False)
    with st.expander("Columns", expanded=st.session_state[f"{key}_asked"]):
        st.write("Say which column holds what. Only X and Y are needed.")
        with st.container(horizontal=True):
            for role, title in _ROLES.items():
                st.selectbox(
                    title,
                    headings,
                    index=None,
                    format_func=lambda name: f"Column {name}" if name.isdigit() else name,
                    key=f"{key}_{role}",
                    placeholder="Automatic",
                    width=180,
                )
            st.selectbox(
                "Unit of time",
                list(_UNITS),
                format_func=_UNITS.__getitem__,
                key=f"{key}_unit",
                disabled=not st.session_state.get(f"{key}_t"),
                width=180,
            )


def ask_labels(key: str, example: str) -> None:
    with st.expander("Labels and writers from file names or a table"):
        st.text_input(
            "How the files are named",
            key=f"{key}_names",
            placeholder=EXAMPLE,
            help="Put `{label}`, `{writer}` or any other field, such as `{age}`, where the name "
            "or its folders hold it. `*` stands for anything else.",
        )
        st.text(f"One of yours is {example}")
        st.file_uploader(
            "Or a table with a column `file`, `sample` or `writer`, then the labels, writers or "
            "anything else that you know",
            key=f"{key}_table",
        )
