"""The dashboard's entry: who may see it, and its pages."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import streamlit as st

from core.access.roles import Role
from core.access.server import announcing, guard
from core.errors import InkatlasError
from core.sweeping import sweep_in_background
from pages.widgets import contents, selection, sidebar, store, visitor


def main() -> None:
    st.set_page_config(page_icon=str(Path(__file__).parent / "data/icon.svg"), layout="wide")
    pages = contents.pages()
    page, role = st.navigation(pages, position="hidden"), visitor.role()
    st.set_page_config(page_title=f"{page.title} · Inkatlas" if role.may_read else "Inkatlas")
    try:
        if role is Role.NOBODY:
            visitor.show_door()
        elif role is Role.COLLECT:
            from pages.widgets.collect import collect_only

            collect_only()
        else:
            selection.settle()
            sidebar.show(pages, page.title not in contents.WITHOUT_DATASET)
            store.workspace().require(contents.opens(page.title, role))
            page.run()
    except InkatlasError as error:
        visitor.show_error(error)
    if role.may_read:
        store.warm_up()


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    sweep_in_background()
    async with announcing(app):
        yield


app = st.App(main, middleware=[guard()], lifespan=lifespan, on_script_error=visitor.show_stop)
