"""Draw a character and see what it is, or collect a person's whole alphabet."""

import streamlit as st

from pages.widgets.collect import collect
from pages.widgets.recognise import recognise

st.title("Draw", anchor=False)
first, second = st.tabs(["Recognise", "Collect"], key="draw_tab", on_change="rerun")
if second.open:
    with second:
        collect()
else:
    with first:
        recognise()
