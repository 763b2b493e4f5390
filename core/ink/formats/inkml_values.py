"""The numbers of an InkML trace: points apart by commas, with a value for each channel.

A value is explicit (`!`), a first difference (`'`) or a second one (`"`), and its channel stays so
until another mark. `*` repeats the channel's last entry and `?` is unknown. Values need no space
between them where a sign, a mark or a second decimal point shows where one ends.
"""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from core import limits
from core.arrays import FloatArray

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


def plain_values(text: str) -> FloatArray | None:
    """(points, values) if all are explicit and apart, and each point has as many. Else None."""
    if text.encode().translate(None, _PLAIN) or text.count(",") > limits.POINTS_PER_SAMPLE:
        return None
    cells = f"{text},".replace("?", "nan").replace(",", " inf ").split()
    with suppress(ValueError):
        values = np.array(cells, np.float64).reshape(text.count(",") + 1, -1)
        if values.shape[1] > 1 and values[:, -1].min() == np.inf:
            return values[:, :-1]
    return None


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
