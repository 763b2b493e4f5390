"""The edits that concern labels, and so hold without any run."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from core.arrays import BoolArray
from core.curation.edits import Edit
from core.ink.collection import Ink

LABEL_EDITS = ("relabel", "exclude", "restore")


def relabelled(ink: Ink, log: Sequence[Edit]) -> Ink:
    """The same samples with the labels that were given by hand, or `ink` itself if none were."""
    made = [edit for edit in log if edit.kind == "relabel" and not edit.undone]
    labels = ink.fields["label"].copy()
    for edit in made:
        labels[edit.samples[edit.samples < len(ink)]] = edit.text
    return replace(ink, fields={**ink.fields, "label": labels}) if made else ink


def included(ink: Ink, log: Sequence[Edit]) -> BoolArray:
    kept = np.ones(len(ink), bool)
    for edit in log:
        if edit.kind in ("exclude", "restore") and not edit.undone:
            kept[edit.samples[edit.samples < len(ink)]] = edit.kind == "restore"
    return kept


def corrected(ink: Ink, log: Sequence[Edit]) -> Ink:
    """The same samples with their labels corrected. An excluded sample has no label."""
    labels = relabelled(ink, log).fields["label"].copy()
    labels[~included(ink, log)] = ""
    return replace(ink, fields={**ink.fields, "label": labels})
