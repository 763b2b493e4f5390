"""Split one UNIPEN file into its pen blocks and its other keywords."""

from dataclasses import dataclass

import numba
import numpy as np
from numpy.typing import NDArray

from core.arrays import FloatArray, IntArray
from core.errors import BadFileError
from core.ink.files import decode

_PEN_DOWN, _PEN_UP, _DT, _START_BOX = (
    np.frombuffer(word, np.uint8) for word in (b".PEN_DOWN", b".PEN_UP", b".DT", b".START_BOX")
)
_NEWLINE, _SPACE, _PLUS, _MINUS, _DOT, _ZERO, _NINE = b"\n +-.09"


@dataclass(frozen=True)
class Scan:
    """A component is a pen block, up or down, that has points. Segments refer to them by number."""

    points: FloatArray  # (points, columns)
    starts: IntArray  # (components,), into the points
    down: list[bool]  # (components,)
    keywords: list[tuple[int, int, str]]  # line, components before it, text with its arguments


def scan(data: bytes) -> Scan:
    # Old files have Latin-1 in their comments, which must not cost the ink.
    text = decode(data, errors="replace").encode() + b"\n"
    numbers, blocks, spans, columns, bad_line = _scan(np.frombuffer(text, np.uint8))
    if bad_line:
        found = text.split(b"\n", bad_line)[bad_line - 1].decode().strip()[:40]
        cause = f'expected a point of {max(columns, 2)} numbers but found "{found}".'
        raise BadFileError(cause, bad_line)
    return Scan(
        numbers.reshape(-1, max(columns, 1)),
        blocks[:, 0],
        (blocks[:, 1] == 1).tolist(),
        [(line, before, text[a:b].decode()) for line, before, a, b in spans.tolist()],
    )


@numba.njit(inline="always")
def _is_word(text: NDArray[np.uint8], at: int, word: NDArray[np.uint8]) -> bool:
    # The text ends in a newline, which no word holds, so a mismatch stops this in bounds.
    length = 0
    while length < len(word) and text[at + length] == word[length]:
        length += 1
    return bool(length == len(word) and text[at + length] <= _SPACE)


@numba.njit(inline="always")
def _number(text: NDArray[np.uint8], at: int) -> tuple[float, int]:
    """The decimal number at `at`, or NaN, and where it ends."""
    sign = -1.0 if text[at] == _MINUS else 1.0
    if text[at] == _MINUS or text[at] == _PLUS:
        at += 1
    value, scale, digits, point = 0.0, 1.0, 0, False
    while text[at] > _SPACE:
        if _ZERO <= text[at] <= _NINE and digits < 40:
            value = value * 10 + (text[at] - _ZERO)
            digits += 1
            if point:
                scale *= 10
        elif text[at] == _DOT and not point:
            point = True
        else:
            return np.nan, at
        at += 1
    return sign * value / scale if digits else np.nan, at


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _scan(text: NDArray[np.uint8]) -> tuple[FloatArray, IntArray, IntArray, int, int]:
    """Numbers, (first point, down) a block, keyword spans, columns, and the first bad line or 0."""
    dots = 0
    for at in range(len(text)):
        dots += text[at] == _DOT
    numbers = np.empty(len(text) // 2 + 1)
    blocks = np.empty((dots, 2), np.int64)
    spans = np.empty((dots, 4), np.int64)
    n_numbers = n_points = n_blocks = n_spans = columns = line = at = bad_line = 0
    pen = -1  # 1 down, 0 up, -1 outside a pen block
    empty = in_span = False
    while at < len(text) and not bad_line:
        line += 1
        if text[at] == _DOT and text[at + 1] > _NINE:
            in_span, empty, pen = False, True, -1
            if _is_word(text, at, _PEN_DOWN):
                pen, at = 1, at + len(_PEN_DOWN)
            elif _is_word(text, at, _PEN_UP):
                pen, at = 0, at + len(_PEN_UP)
            elif not (_is_word(text, at, _DT) or _is_word(text, at, _START_BOX)):
                spans[n_spans, 0], spans[n_spans, 1], spans[n_spans, 2] = line, n_blocks, at
                n_spans, in_span = n_spans + 1, True
        found = 0
        while text[at] != _NEWLINE and not bad_line:
            if pen < 0 or text[at] <= _SPACE:
                at += 1
                continue
            value, at = _number(text, at)
            bad_line = line if np.isnan(value) else 0
            numbers[n_numbers] = value
            n_numbers, found = n_numbers + 1, found + 1
        if in_span:
            spans[n_spans - 1, 3] = at
        if found and not bad_line:
            columns = columns or found
            bad_line = line if found != columns or found < 2 else 0
            if empty:
                blocks[n_blocks, 0], blocks[n_blocks, 1] = n_points, pen
                n_blocks, empty = n_blocks + 1, False
            n_points += 1
        at += 1
    return numbers[:n_numbers].copy(), blocks[:n_blocks].copy(), spans[:n_spans], columns, bad_line
