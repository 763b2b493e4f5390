"""Everything Inkatlas computes and stores. Nothing here imports Streamlit."""
