"""Reports, exports and bundles for other people."""

import streamlit as st

st.title("Share", anchor=False)
