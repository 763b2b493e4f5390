"""The numbers of an InkML trace: points apart by commas, with a value for each channel.

A value is explicit (`!`), a first difference (`'`) or a second one (`"`), and its channel stays so
until another mark. `*` repeats the channel's last entry and `?` is unknown. Values need no space
between them where a sign, a mark or a second decimal point shows where one ends.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from core import limits
from core.arrays import FloatArray, offsets_of
from core.ink.formats.numerals import numbers_in

_VALUE = re.compile(
    r"""\s*+(?:([!'"]?+)\s*+(?:([-+]?+)\s*+(#[0-9A-Fa-f]{1,16}|"""
    r"""(?:[0-9]++\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)|([TF*?]))|(\S{1,20}))"""
)
_PLAIN = b"0123456789.,+-eE? \t\r\n"
_UNDECLARED = 3  # values that a lone point may have beyond its channels


@dataclass(slots=True)
class Channel:
    """Where a channel stands after the points so far."""

    intermittent: bool = False
    value: float = math.nan
    step: float = 0.0
    change: float = 0.0
    order: str = "!"

    def advance(self, order: str, number: float | None) -> float:
        """The next value. None repeats the last entry."""
        self.order = order or self.order
        if self.order == "!":
            value = self.value if number is None else number
            step = value - self.value
        elif self.order == "'":
            step = self.step if number is None else number
            value = self.value + step
        else:
            step = self.step + (self.change if number is None else number)
            value = self.value + step
        step = 0.0 if math.isnan(step) else step
        self.value, self.step, self.change = value, step, step - self.step
        return value


def plain_values(texts: Sequence[str]) -> list[FloatArray | None]:
    """(points, values) of each whose values are explicit and apart, and as many in each point."""
    plain = [
        "" if text.encode().translate(None, _PLAIN) else text.replace("?", "nan") for text in texts
    ]
    counts = np.array([text.count(",") + 1 for text in plain], np.int64)
    # A word that is no number ends each point, so that its values can be counted.
    found, offsets = numbers_in([f"{text},".replace(",", " inf ") for text in plain])
    ends = np.flatnonzero(np.isinf(found))
    widths, spare = np.divmod(np.diff(offsets), counts)
    firsts = ends.searchsorted(offsets)
    uneven = np.diff(ends, prepend=-1) != np.repeat(widths, np.diff(firsts))
    sound = (np.diff(firsts) == counts) & (np.diff(offsets_of(uneven)[firsts]) == 0)
    sound &= (spare == 0) & (widths > 1) & (counts <= limits.POINTS_PER_SAMPLE)
    shapes = zip(pairwise(offsets.tolist()), (widths * sound).tolist(), strict=True)
    return [found[a:b].reshape(-1, width)[:, :-1] if width else None for (a, b), width in shapes]


def values(text: str, channels: Sequence[Channel]) -> FloatArray:
    """(points, values), NaN where a point stops short. A ValueError says what is wrong."""
    if text.count(",") > limits.POINTS_PER_SAMPLE:
        raise ValueError(f"it has more than {limits.POINTS_PER_SAMPLE:,} points.")
    points = [_VALUE.findall(point) for point in map(str.strip, text.split(",")) if point]
    counts = {len(point) for point in points}
    width = max(counts, default=0)
    if width > len(channels) and (len(counts) > 1 or width > len(channels) + _UNDECLARED):
        raise ValueError(
            f"a point has {width} values for {len(channels)} channels. Is a comma missing?"
        )
    rows = []
    for point in points:
        row = [_next(channel, *value) for channel, value in zip(channels, point, strict=False)]
        left_out = channels[len(row) : width]
        rows.append(row + [each.value if each.intermittent else math.nan for each in left_out])
    return np.array(rows, np.float64).reshape(len(rows), min(width, len(channels)))


def _next(channel: Channel, order: str, sign: str, digits: str, letter: str, other: str) -> float:
    if other:
        raise ValueError(f'"{other}" is not a number.')
    if letter == "?":
        return math.nan
    if letter:
        return channel.advance(order, None if letter == "*" else float(letter == "T"))
    number = float(int(digits[1:], 16) if digits[0] == "#" else digits)
    return channel.advance(order, -number if sign == "-" else number)
