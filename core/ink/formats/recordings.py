"""What a tablet's own columns add to a table's points: times, pressures and pen lifts."""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from core.arrays import IntArray
from core.errors import BadFileError
from core.ink.collection import CHANNELS, Ink
from core.ink.formats import pen
from core.ink.formats.cells import Column, Rows, clock_seconds, numbers
from core.ink.formats.columns import Layout

_VAGUE = ("type", "state", "status", "action", "phase", "pen", "button")
_AGREEING = 0.8  # the share of rows in which a likely pen state has to agree with the pressure


def interpreted(ink: Ink, rows: Rows, layout: Layout, order: IntArray | slice) -> Ink:
    """`ink` has a point for each row, and `order` says which."""
    # Beside ids or labels, a column such as `time` that is constant in each sample is metadata.
    bare, stroked = {"sample", "label", "stroke"}.isdisjoint(layout.names), "stroke" in layout.names
    likely = {role: name for role, name in layout.likely.items() if bare or name not in ink.fields}
    ink = _with_channels(ink, rows, likely, order)
    if stroked and "pressure" not in ink.channels:
        # Nothing could confirm that a column such as `type` is about the pen, or needs it to be.
        likely = {role: name for role, name in likely.items() if name not in _VAGUE}

    contact = _stated_contact(rows, layout.given, likely, ink, order)
    if contact is None and "pressure" in ink.channels and not stroked:
        contact = pen.by_pressure(ink, mouse=not (bare and "pressure" in likely))
    hovers = contact is not None and not contact.down.all()
    ink = ink if contact is None else pen.inked(ink, contact)

    # The ink table's own `t` is in seconds. A tablet's is in anything.
    recorded = (hovers or "pressure" in likely) and not stroked
    if "t" in ink.channels and (layout.per_second or "t" in likely or recorded):
        dated = clock_seconds(rows.cells[likely.get("t", "t")][:1000])
        return ink if dated else pen.in_seconds(ink, layout.per_second)
    return ink


def _with_channels(ink: Ink, rows: Rows, likely: Mapping[str, str], order: IntArray | slice) -> Ink:
    """With the likely channels that hold numbers, and without any that is empty."""
    fields, channels = dict(ink.fields), dict(ink.channels)
    for role in [name for name in CHANNELS if name in likely and name not in channels]:
        try:
            channels[role] = numbers(rows, likely[role], gaps=True, times=role == "t")[order] + 0.0
            fields.pop(likely[role], None)
        except BadFileError:
            if re.fullmatch(r"[-\d.,\s]+", str(rows.cells[likely[role]][0])):
                raise  # It holds numbers, and one of them is bad.
    known = [name for name in CHANNELS if name in channels and not np.isnan(channels[name]).all()]
    return replace(ink, fields=fields, channels={name: channels[name] for name in known})


def _stated_contact(
    rows: Rows,
    given: Mapping[str, str],
    likely: Mapping[str, str],
    ink: Ink,
    order: IntArray | slice,
) -> pen.Contact | None:
    """From the column that the user named, or else one that behaves like the pen's state."""
    for role, name in (given or likely).items():
        if role in CHANNELS:
            continue
        states = Column.of(rows.cells[name])
        if (row := pen.unknown_state(states)) is None:
            contact = pen.by_states(replace(states, codes=states.codes[order]), role == "up")
            pressure = ink.channel("pressure")
            agrees = not (pressure > 0).any() or (contact.down == (pressure > 0)).mean() > _AGREEING
            if given or (agrees and (contact.down.any() or "pen" in name)):
                return contact
        elif given:
            found = states.values[states.codes[row]][:40]
            cause = f'`{name}` is "{found}", but the state of the pen is 1 or 0, or down or up.'
            raise rows.error(row, cause)
    return None
