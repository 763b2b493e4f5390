"""Collections of pages, remembered between clicks, and the picture to drag boxes on."""

from collections.abc import Callable, Sequence

import numpy as np
import streamlit as st
from PIL import Image

from core.errors import BadFileError
from core.report.evidence import image_uri
from core.scans.cleaning import ink_of
from core.scans.decoding import decode
from core.scans.page import Box
from core.workspace import pages
from core.workspace.pages import Collection, StoredPage
from pages.widgets import store, visitor
from pages.widgets.component import component
from pages.widgets.progress import progress_bar

_HTML = """
<div class="frame" role="application" aria-label="The page. {0}">
  <p class="keys"><span>{0}</span></p><img alt="The page">
</div>
""".format("Arrows move a box, with Shift they size it, and Enter takes it.")
_SHOWN = (1600, 2400)  # pixels at most


def collections() -> list[Collection]:
    """The first visit gets the demo's."""
    welcomed = store.workspace().folder / "welcomed-to-scans"
    if not welcomed.exists() and visitor.may_edit():
        if not _collections(store.stamp()):
            open_demo()
        welcomed.touch()
    return _collections(store.stamp())


def open_demo() -> None:
    with st.spinner("Making the synthetic demo's pages…"), progress_bar() as progress:
        pages.enrol_demos(store.workspace(), progress)


def pages_of(collection: Collection) -> list[StoredPage]:
    return _pages(store.stamp(), collection.id)


def original(page: StoredPage) -> str:
    return _original(page.hash, page.frame, page.turns, page)


def kept_ink(page: StoredPage) -> str | None:
    return _kept_ink(page.key, page)


def boxable(
    image: str,
    boxes: Sequence[tuple[Sequence[float], str, str]],
    key: str,
    on_box: Callable[[Box], None],
) -> None:
    """`boxes` holds (box, label, "current" or "")."""

    def boxed() -> None:
        if box := st.session_state[key].get("box"):
            left, top, right, bottom = np.clip(np.array(box, float), 0, 1).round(5).tolist()
            on_box((left, top, right, bottom))

    data = {"image": image, "boxes": boxes, "locked": not visitor.may_edit()}
    component("boxes", _HTML)(data=data, key=key, on_box_change=boxed)


@st.cache_resource(max_entries=2, show_spinner=False)
def _collections(stamp: str) -> list[Collection]:
    return pages.list_collections(store.workspace())


@st.cache_resource(max_entries=4, show_spinner=False)
def _pages(stamp: str, collection_id: str) -> list[StoredPage]:
    return pages.list_pages(store.workspace(), collection_id)


@st.cache_resource(max_entries=16, show_spinner="Opening the page…")
def _original(file_hash: str, frame: int, turns: int, _page: StoredPage) -> str:
    picture = decode(pages.load_page(store.workspace(), _page))
    picture.thumbnail(_SHOWN, Image.Resampling.BILINEAR)
    return image_uri(picture, "JPEG")


@st.cache_resource(max_entries=16, show_spinner="Parting the ink from the paper…")
def _kept_ink(key: str, _page: StoredPage) -> str | None:
    try:
        picture = Image.fromarray(255 - 255 * ink_of(pages.load_page(store.workspace(), _page)))
    except BadFileError:
        return None
    picture.thumbnail(_SHOWN, Image.Resampling.BILINEAR)
    return image_uri(picture)
