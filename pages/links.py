"""The secret links that let others into the dashboard."""

import segno
import streamlit as st

from core.access import links
from core.access.roles import LINKED, Role
from core.access.server import is_shared
from core.workspace.datasets import checked_name
from pages.widgets import store
from pages.widgets.text import plain


def change(*revoked: Role, **changes: str) -> None:
    workspace = store.workspace()
    workspace.require_edit()
    links.update(workspace.folder, revoked, **changes)


@st.dialog("Revoke this link?")
def confirm_revoke(role: Role) -> None:
    st.write(
        f"The {role} link will stop working, and everyone who came in by it will be shut out at "
        "once. A new link takes its place."
    )
    if role is store.workspace().role:
        st.warning(
            "That includes you. To get the new link, type `inkatlas links` on the machine that "
            "runs the dashboard."
        )
    if st.button("Revoke the link", type="primary"):
        change(role)
        st.rerun()


def choose_dataset(current: str) -> None:
    names = dict.fromkeys([current, *(dataset.name for dataset in store.all_datasets())])
    key = f"collect_into:{current}"
    st.selectbox(
        "Samples go into this dataset, and no other",
        names,
        key=key,
        accept_new_options=True,
        help="Type a name for a new dataset.",
        on_change=lambda: change(collect_into=checked_name(st.session_state[key] or current)),
        width=420,
    )


def show_link(known: links.Links, role: Role) -> None:
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**{role.title()}.** {LINKED[role]}.", width="stretch")
            with st.popover("QR code", icon=":material/qr_code:", key=f"qr_{role}"):
                st.image(segno.make(known.url(role)).svg_data_uri(scale=7, light="white"))
                st.caption("Point a tablet's camera at it.")
            if st.button("Revoke", key=f"revoke_{role}", icon=":material/link_off:"):
                confirm_revoke(role)
        # Folded away, so that a class can be shown one link without the others.
        st.expander(f"Show the {role} link", type="compact").code(
            known.url(role), None, wrap_lines=True
        )
        if role is Role.VIEW:
            st.caption(
                "It shows all datasets and scanned pages. For someone who should not learn who "
                "wrote what, send a report from the Share page instead."
            )
        if role is Role.COLLECT:
            choose_dataset(known.collect_into)


st.title("Links", anchor=False)
known = links.load(store.workspace().folder)
if is_shared():
    st.write(
        "Whoever has one of these links can use the dashboard, so send each only to people who "
        "should. The address in your browser holds no secret: send it to point someone who has "
        "opened a link to the very view that you are on."
    )
else:
    st.write(
        "This dashboard is open to this machine only. To let in colleagues or a tablet on your "
        "network, stop Inkatlas and start it with the line below. This page then shows three "
        "secret links: to view, to collect handwriting and to edit."
    )
    st.code("inkatlas serve --host 0.0.0.0", None, width=420)
    if known.address:
        st.write(plain(f"The links from when it was shared at {known.address} will work again."))
for role in LINKED if known.address else ():
    show_link(known, role)
