"""Cut words and lines into characters, and check the cuts."""

import streamlit as st

st.title("Words", anchor=False)
