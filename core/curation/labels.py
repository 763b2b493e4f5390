"""The edits that concern labels, and so hold without any run."""

from collections.abc import Sequence

import numpy as np

from core.arrays import BoolArray
from core.curation.edits import Edit
from core.ink.collection import Ink

LABEL_EDITS = ("relabel", "exclude", "restore", "recut")


def relabelled(ink: Ink, log: Sequence[Edit]) -> Ink:
    """The same samples with the labels given by hand, and their cuts marked as they now stand."""
    made = [edit for edit in log if edit.kind == "relabel" and not edit.undone]
    if made:
        labels = ink.fields["label"].copy()
        for edit in made:
            labels[edit.samples[edit.samples < len(ink)]] = edit.text
        ink = ink.with_fields(label=labels)
    if not (log and ink.is_cut):
        return ink
    kept, cut = included(ink, log), ink.fields["cut"].copy()
    cut[kept & ink.held_back] = "checked"
    cut[~kept & (cut != "")] = "doubtful"
    return ink.with_fields(cut=cut)


def as_it_stands(ink: Ink, log: Sequence[Edit]) -> Ink:
    """Relabelled, and without the cuts that were replaced."""
    stands, ink = standing(ink, log), relabelled(ink, log)
    return ink if stands.all() else ink.take(np.flatnonzero(stands))


def included(ink: Ink, log: Sequence[Edit]) -> BoolArray:
    return _switched(~ink.held_back, log, ("exclude", "restore", "recut"))


def standing(ink: Ink, log: Sequence[Edit]) -> BoolArray:
    """All but the cut characters that a correction has replaced, or that are an undone one."""
    return _switched(ink.field("cut") != "corrected", log, ("recut",))


def corrected(ink: Ink, log: Sequence[Edit]) -> Ink:
    """The same samples with their labels corrected. An excluded sample has no label."""
    labels = relabelled(ink, log).fields["label"].copy()
    labels[~included(ink, log)] = ""
    return ink.with_fields(label=labels)


def _switched(on: BoolArray, log: Sequence[Edit], kinds: tuple[str, ...]) -> BoolArray:
    for edit in log:
        if edit.kind in kinds and not edit.undone:
            on[edit.samples[edit.samples < len(on)]] = edit.kind != "exclude"
            on[edit.others[edit.others < len(on)]] = False
    return on
