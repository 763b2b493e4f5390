"""What a tablet's rows say of the pen: when it is down, and what its clock counts."""

import re
from dataclasses import dataclass, replace

import numpy as np

from core.arrays import BoolArray, FloatArray, IntArray, offsets_of
from core.errors import BadFileError
from core.ink.collection import Ink
from core.ink.formats.cells import Column, last_where

_OFF, _ON, _SAME, _UNKNOWN = range(4)
_DEVICE = r"(?:pen|pointer|mouse|touch|action)?[ _-]?"
_FLAGS = {_OFF: r"0([.,]0*)?|false|no|f|n", _ON: r"1([.,]0*)?|true|yes|t|y"}
_EVENTS = {
    _OFF: _DEVICE + "(up|end|ended|release|hover|hovering|air|in.?air|cancel|leave|out)",
    _ON: _DEVICE + "(down|start|begin|began|press|contact|on.?surface)",
    _SAME: _DEVICE + "(move|moved|drag|enter|over)|",
}
_MOST_STATES = 100  # spellings in one column
_SLOWEST_STEP = 0.5  # seconds from one point of a stroke to the next
_EPOCH_MILLISECONDS = 1e12  # in 2001
_SMOOTH = 3  # times the steps beside it, for a gap that is no lift


@dataclass(frozen=True)
class Contact:
    """For each point, whether it is ink, and whether the pen came down afresh for it."""

    down: BoolArray
    lands: BoolArray

    @classmethod
    def of(cls, down: BoolArray) -> "Contact":
        return cls(down, down & ~np.append(False, down[:-1]))


def unknown_state(states: Column) -> int | None:
    """The first row whose cell says nothing of a pen, if any."""
    meanings = np.full(len(states.values), _UNKNOWN)
    meanings[:_MOST_STATES] = _meanings(replace(states, values=states.values[:_MOST_STATES]))
    unknown = meanings[states.codes] == _UNKNOWN
    return int(unknown.argmax()) if unknown.any() else None


def by_states(states: Column, means_up: bool) -> Contact:
    """From flags such as 1 and 0, states such as `hover`, or the events `down`, `move` and `up`."""
    meanings = _meanings(states)
    if means_up:
        flags = [
            re.fullmatch("|".join(_FLAGS.values()), v, re.I) is not None for v in states.values
        ]
        meanings[flags] = 1 - meanings[flags]
        meanings[0] = _ON
    said = meanings[states.codes]
    down = said[last_where(said != _SAME)] == _ON
    if means_up and (~down[1:] & ~down[:-1]).sum() <= (~down).sum() / 4:
        # Flags that stand alone mark the last point of each stroke, and not a hovering pen.
        return Contact(np.ones(len(down), bool), np.append(True, ~down[:-1]))
    contact = Contact.of(down)
    moves = ((said == _SAME) & (states.codes > 0)).any()
    return replace(contact, lands=said == _ON) if moves else contact


def by_pressure(ink: Ink, mouse: bool) -> Contact:
    """No pressure is hovering, except in a sample that has none at all if it may be a `mouse`."""
    pressure, sizes = ink.channels["pressure"], np.diff(ink.point_offsets)
    pressed = np.logical_or.reduceat(pressure > 0, ink.point_offsets[:-1])
    contact = Contact.of(~(pressure <= 0) | np.repeat(~pressed & mouse, sizes))
    contact.lands[_dropouts(ink, contact.down) + 1] = False
    return contact


def inked(ink: Ink, contact: Contact) -> Ink:
    """Only the points at which the pen is down, with a new stroke after each lift."""
    kept = np.flatnonzero(contact.down)
    if not len(kept):
        raise BadFileError("the pen never touches the surface, so it holds no ink.")
    lands = contact.lands.copy()
    lands[ink.stroke_offsets[:-1]] = True
    starts = np.flatnonzero(np.diff(np.cumsum(lands)[kept], prepend=0))
    owners = np.searchsorted(ink.point_offsets, kept[starts], side="right") - 1
    samples, counts = np.unique(owners, return_counts=True)
    return Ink(
        ink.xy[kept],
        np.append(starts, len(kept)),
        offsets_of(counts),
        {name: values[samples] for name, values in ink.fields.items()},
        {name: values[kept] for name, values in ink.channels.items()},
    )


def in_seconds(ink: Ink, per_second: float | None = None) -> Ink:
    """Without a unit, it is the largest in which the points follow as fast as a pen's do."""
    if "t" not in ink.channels:
        return ink
    t = ink.channels["t"]
    if per_second is None:
        steps = np.delete(np.diff(t), ink.stroke_offsets[1:-1] - 1)
        step = np.median(steps[steps > 0]) if (steps > 0).any() else 0
        per_second = next((n for n in (1, 1e3, 1e6) if step < _SLOWEST_STEP * n), 1e9)
        if per_second == 1 and np.nanmin(t) > _EPOCH_MILLISECONDS:
            # Wacom's export starts each stroke in milliseconds, and counts on in seconds.
            firsts = np.repeat(t[ink.stroke_offsets[:-1]], ink.stroke_sizes)
            t = firsts / 1e3 + (t - firsts)
    return replace(ink, channels={**ink.channels, "t": t / per_second})


def _meanings(states: Column) -> IntArray:
    patterns = [*_FLAGS.items(), *_EVENTS.items()]
    found = (
        next((meaning for meaning, words in patterns if re.fullmatch(words, value, re.I)), _UNKNOWN)
        for value in states.values
    )
    return np.fromiter(found, np.int8)


def _dropouts(ink: Ink, down: BoolArray) -> IntArray:
    """Lone rows without pressure, across which the pen neither jumps nor pauses."""
    lone = 2 + np.flatnonzero(down[:-4] & down[1:-3] & ~down[2:-2] & down[3:-1] & down[4:])

    def smooth(values: FloatArray, least: float) -> BoolArray:
        before, across, after = (
            np.linalg.norm(values[lone + b] - values[lone + a], axis=1)
            for a, b in ((-2, -1), (-1, 1), (1, 2))
        )
        return ~(across > _SMOOTH * np.maximum(np.maximum(before, after), least))

    if not len(lone):
        return lone
    t = ink.channel("t")[:, None]
    return lone[smooth(ink.xy, _usual_step(ink.xy)) & smooth(t, _usual_step(t))]


def _usual_step(values: FloatArray) -> float:
    steps = np.linalg.norm(np.diff(values, axis=0), axis=1)
    return float(np.median(steps[steps > 0])) if (steps > 0).any() else 0.0
