"""Download buttons that make their file only when clicked."""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

from core.report.sheets import to_csv


def download(name: str, make: Callable[[], bytes], label: str = "", **options: Any) -> None:
    st.download_button(
        label or name, make, name, icon=":material/download:", on_click="ignore", **options
    )


def csv_button(name: str, columns: Callable[[], Mapping[str, Any]], **options: Any) -> None:
    download(name, lambda: to_csv(columns()), **options)
