"""Explanations that several pages give."""

MERGE = (
    "A character's samples are first split into many small clusters. Clusters that are alike are "
    "then merged into styles."
)
