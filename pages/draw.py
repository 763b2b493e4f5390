"""Draw a character and see what it is, or collect a person's whole alphabet."""

import streamlit as st

from pages.widgets import visitor
from pages.widgets.collect import collect
from pages.widgets.recognise import recognise

st.title("Draw", anchor=False)
if not visitor.may_edit():
    recognise()
    st.stop()
first, second = st.tabs(["Recognise", "Collect"], key="tab", on_change="rerun", bind="query-params")
if second.open:
    with second:
        collect()
else:
    with first:
        recognise()
