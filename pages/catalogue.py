"""Save named styles, and sort new ink into them."""

from functools import partial

import streamlit as st

from core.findings import Findings
from core.report import views
from core.report.wording import count
from core.styles.catalogue import Catalogue
from core.styles.results import CANDIDATE
from core.styles.settings import CatalogueSettings
from core.workspace import catalogues
from core.workspace.catalogues import Saved
from pages.widgets import selection, store
from pages.widgets.downloads import download
from pages.widgets.progress import show_jobs
from pages.widgets.sheet import sheet
from pages.widgets.text import plain
from pages.widgets.visitor import edit_button, may_edit

SHOWN = 120


@st.dialog("Delete this catalogue?")
def confirm_delete(saved: Saved) -> None:
    st.write(f"**{plain(saved.name)}** will be deleted. Runs that used it stay.")
    if st.button("Delete the catalogue", type="primary"):
        catalogues.delete_catalogue(store.workspace(), saved.id)
        st.rerun()


def show_candidates(findings: Findings) -> None:
    forms, flagged = [], 0
    for label in findings.characters:
        for style in store.styles(findings, label, evidence=False):
            if style.name.startswith(CANDIDATE):
                flagged += style.size
                forms.append((style.size, label, style.prototype, f"Style {style.number}"))
    st.subheader("What did not fit", anchor=False)
    st.write(
        f"{flagged:,} of {count(len(findings.included), 'sample')} fit no style in the catalogue. "
        f"They fall into {count(len(forms), 'candidate new style')}, the largest first. "
        "Name the real ones on the Curate page, then save the catalogue again."
    )
    forms.sort(key=lambda form: -form[0])
    rows = [(*form, count(size, "sample"), size >= 3) for size, *form in forms[:SHOWN]]
    sheet(views.render("forms", rows), "candidates")


def save_form(findings: Findings, name: str) -> None:
    with st.form("save_catalogue"):
        named = sum(len(character.names) for character in findings.characters.values())
        st.markdown(f"**Save this run's {count(findings.styles, 'style')}** ({named:,} named)")
        with st.container(horizontal=True, vertical_alignment="bottom"):
            name = st.text_input("Catalogue name", name, 200).strip()
            if st.form_submit_button("Save as a catalogue", type="primary"):
                with st.spinner("Choosing examples of each style…"):
                    catalogues.save_styles(store.workspace(), findings, name)
                st.rerun()


def show_saved(saved: Saved) -> None:
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{plain(saved.name)}** · {count(saved.styles, 'style')}", width="stretch")
        if dataset := selection.dataset():
            settings = CatalogueSettings(catalogue=saved.id)
            edit_button(
                "Apply to this dataset",
                key=f"apply_{saved.id}",
                on_click=selection.start_run,
                args=(dataset, settings),
            )
        content = partial(catalogues.catalogue_file, store.workspace(), saved.id)
        download("catalogue.json", content, "Export", key=f"export_{saved.id}")
        if edit_button("Delete", key=f"delete_{saved.id}", type="tertiary"):
            confirm_delete(saved)


st.title("Catalogue", anchor=False)
st.write(
    "A catalogue keeps your styles and their names, with a few example shapes of each and nothing "
    "on who wrote them. Applied to other ink, it sorts the samples into the same styles without "
    "training, and flags those that fit none."
)
dataset, run = selection.dataset(), selection.run()
if dataset:
    show_jobs(dataset)
for saved in store.catalogues():
    show_saved(saved)
if not store.catalogues():
    st.caption("No catalogue has been saved yet.")
if dataset and run:
    findings = store.findings(dataset, run)
    if isinstance(run.settings, CatalogueSettings):
        show_candidates(findings)
    if may_edit():
        save_form(findings, dataset.name)
uploads = st.session_state.setdefault("catalogue_uploads", 0)
if may_edit() and (
    file := st.file_uploader(
        "Import a catalogue that was exported from Inkatlas", "json", key=f"catalogue_{uploads}"
    )
):
    catalogues.save_catalogue(store.workspace(), Catalogue.from_json(file.getvalue()))
    st.session_state["catalogue_uploads"] += 1
    st.rerun()
