"""Who is looking at the page.

`store.workspace()` refuses what the visitor may not do, wherever it is tried. A page asks
`may_edit()` only to hide or disable what would be refused.
"""

from fnmatch import fnmatchcase
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from core.access import links
from core.access.roles import Role
from core.access.server import is_shared
from core.errors import InkatlasError
from core.faults import advice
from core.workspace.database import Workspace
from pages.widgets.text import plain

_KEY = "inkatlas_key"  # see `server.trustedUserHeaders`


def role() -> Role:
    if not is_shared():
        return Role.OWNER
    if get_script_run_ctx(suppress_warning=True) is None:
        return Role.VIEW  # A download or a thread, which a permitted page has set going.
    if _must_sign_in() and not _is_welcome():
        return Role.NOBODY
    return links.load(Workspace.at().folder).role_of(str(st.user.get(_KEY) or ""))


def may_edit() -> bool:
    return role().may_edit


def edit_button(label: str, **options: Any) -> bool:
    """A button that only editors get."""
    return may_edit() and st.button(label, **options)


def show_door() -> None:
    """All that someone without a role sees."""
    st.title("Inkatlas", anchor=False)
    if not _must_sign_in():
        st.write(Role.NOBODY.refusal)
    elif st.user.get("is_logged_in"):
        st.write(plain(f"{_email() or 'This account'} has not been given access. Ask the owner."))
        sign_out_button()
    else:
        st.write("Sign in to carry on.")
        st.button("Sign in", type="primary", on_click=st.login)


def sign_out_button() -> None:
    if is_shared() and st.user.get("is_logged_in"):
        st.button("Sign out", type="tertiary", help=plain(_email()) or None, on_click=st.logout)


def show_error(error: Exception) -> bool:
    """Whether it was put into words. Only the owner is left to see a traceback."""
    words = str(error) if isinstance(error, InkatlasError) else advice(error)
    if words:
        st.error(plain(Workspace.at().held_by(role()).worded(words)))
    elif is_shared():
        st.error("Something went wrong. The dashboard's owner can see why, where it was started.")
    return bool(words) or is_shared()


def show_stop(error: Exception) -> bool:
    """For an error that nothing caught, which in a callback leaves the page empty."""
    if worded := show_error(error):
        st.button("Back to the page")
    return worded


def _must_sign_in() -> bool:
    return st.secrets.load_if_toml_exists() and bool(st.secrets.get("auth"))


def _is_welcome() -> bool:
    """Signed in and, if the owner lists addresses, with one of them that the provider trusts."""
    allowed = st.secrets.get("inkatlas", {}).get("allow")
    if not st.user.get("is_logged_in") or allowed is None:
        return bool(st.user.get("is_logged_in"))
    patterns = [allowed] if isinstance(allowed, str) else allowed
    verified = str(st.user.get("email_verified")).lower() != "false"
    return verified and any(fnmatchcase(_email().lower(), each.lower()) for each in patterns)


def _email() -> str:
    return str(st.user.get("email") or "")
