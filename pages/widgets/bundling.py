"""Packing a dataset or the whole workspace, and opening what someone else packed."""

import io
import time
from collections.abc import Sequence
from functools import partial

import streamlit as st

from core.output import file_name
from core.workspace.bundles.layout import SUFFIX
from core.workspace.bundles.merging import open_bundle
from core.workspace.bundles.packing import pack
from core.workspace.database import Workspace
from pages.widgets import selection, store
from pages.widgets.downloads import download
from pages.widgets.progress import progress_bar
from pages.widgets.text import plain
from pages.widgets.visitor import may_edit

_NEWS, _UPLOADS = "bundle_news", "bundle_uploads"


def show_bundles() -> None:
    st.write(
        "A bundle is one file that opens in someone else’s Inkatlas with the same results. It "
        "holds all of the handwriting, with the real names of writers and files."
    )
    if not may_edit():
        st.write(
            "As it also holds each writer’s details, it takes the edit link to make or open one."
        )
        return
    workspace = store.workspace()
    send, back_up, receive = (
        each.container(border=True, height="stretch") for each in st.columns(3)
    )
    with send:
        st.subheader("Send a dataset", anchor=False)
        if dataset := selection.dataset():
            st.write(
                f"**{plain(dataset.name)}**, with its runs, edits, catalogues and recognisers."
            )
            make = partial(_packed, workspace, [dataset.id])
            download(file_name(dataset.name) + SUFFIX, make, "Download the bundle", type="primary")
        else:
            st.write("There is no dataset here yet.")
    with back_up:
        st.subheader("Back up", anchor=False)
        st.write("Everything here: all datasets, scanned pages, catalogues and taught examples.")
        name = f"backup-{time.strftime('%Y-%m-%d')}{SUFFIX}"
        download(name, partial(_packed, workspace, None), "Download a backup")
    with receive:
        st.subheader("Open or restore", anchor=False)
        st.write("What it holds is added. Nothing that is here is changed or lost.")
        key = f"bundle_{st.session_state.setdefault(_UPLOADS, 0)}"
        file = st.file_uploader("A bundle or a backup", key=key, label_visibility="collapsed")
    for news in st.session_state.pop(_NEWS, ()):
        st.success(plain(news))
    if file:
        with st.spinner("Opening the bundle…"), progress_bar() as progress:
            opened = open_bundle(workspace, file, progress)
        st.session_state[_UPLOADS] += 1
        st.session_state[_NEWS] = [*map(str, opened)] or ["The bundle was opened."]
        if shown := [each for each in opened if each.kind == "dataset"]:
            selection.choose(dataset=shown[-1].id, run=None, character=None)
        st.rerun()


def _packed(workspace: Workspace, ids: Sequence[str] | None) -> bytes:
    pack(workspace, file := io.BytesIO(), ids)
    return file.getvalue()
