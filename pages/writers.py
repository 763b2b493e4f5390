"""Who wrote it: compare documents, rank known writers, and measure the methods."""

import streamlit as st

from core.writers.methods import FOR_INK, FOR_PAGES, METHODS
from pages.widgets import scans, selection, store, writers
from pages.widgets.comparing import compare, identify
from pages.widgets.evaluating import evaluate

NONE = "none"

st.title("Writers", anchor=False)
st.write(
    "Weigh whether a document in question is by a known writer (Compare), find the most alike "
    "writer (Identify), or see how often the methods err (Evaluate)."
)
collections = scans.collections()
of_pages = {each.id: each.name for each in collections}
of_ink = {each.id: each.name for each in store.all_datasets()}
if not of_pages and not of_ink:
    st.write("There is no handwriting here yet.")
    st.page_link("pages/scans.py", label="Add scanned pages", query_params=selection.link())
    st.stop()

with st.container(horizontal=True):
    names = of_pages | {key: f"{name} (characters)" for key, name in of_ink.items()}
    chosen = selection.pick(
        "Documents",
        "collection",
        {key: key for key in names},
        names.__getitem__,
        "The pages, or the pen ink, in which to compare writers. Add pages on the Scans page.",
        questioned=None,
        reference=None,
    )
    selection.pin(collection=chosen)
    documents = writers.source(chosen)
    alike = {
        key: name
        for key, name in (of_pages if chosen in of_pages else of_ink).items()
        if key != chosen
    }
    # The demo's case comes with its reference. Any other reference is the visitor's to choose.
    demos = [each.id for each in collections if each.synthetic]
    paired = [key for key in demos if key != chosen] if chosen in demos else []
    options = {key: key for key in (*paired, NONE, *alike)}
    reference_id = selection.pick(
        "Reference",
        "reference",
        options,
        lambda key: alike.get(key, "None: similarity only"),
        help="Pages by other people, in the same script, with two or more from several of them. "
        "They show how alike one writer's pages are, and how alike two writers' are.",
    )
    reference = None if reference_id == NONE else writers.source(reference_id)
    methods = FOR_PAGES if chosen in of_pages else [FOR_INK]
    usable = methods if reference or chosen not in of_pages else ["hinge"]
    method = selection.pick(
        "Method",
        "method",
        {name: name for name in usable},
        str,
        help="\n\n".join(f"**{name}**: {METHODS[name].summary}" for name in methods)
        + "\n\nAll but hinge need a reference." * (chosen in of_pages),
        width=190,
    )

first, second, third = st.tabs(
    ["Compare", "Identify", "Evaluate"], key="tab", on_change="rerun", bind="query-params"
)
if third.open:
    with third:
        evaluate(documents, reference, methods)
else:
    with second if second.open else first:
        if len(documents.documents) < 2:
            st.write("Comparing takes two documents or more, and there are fewer here.")
            st.stop()
        key, verifier = writers.require_verifier(method, documents, reference)
        if second.open:
            identify(documents, key, verifier)
        else:
            compare(documents, reference, verifier)
