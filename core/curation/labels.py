"""The edits that concern labels, and so hold without any run."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from core.curation.edits import Edit
from core.ink.collection import Ink

LABEL_EDITS = ("relabel", "exclude", "restore")


def corrected(ink: Ink, log: Sequence[Edit]) -> Ink:
    """The same samples with their labels corrected. An excluded sample has no label."""
    labels, included = ink.fields["label"].copy(), np.ones(len(ink), bool)
    for edit in log:
        if edit.kind in LABEL_EDITS and not edit.undone:
            samples = edit.samples[edit.samples < len(ink)]
            if edit.kind == "relabel":
                labels[samples] = edit.text
            else:
                included[samples] = edit.kind == "restore"
    labels[~included] = ""
    return replace(ink, fields={**ink.fields, "label": labels})
