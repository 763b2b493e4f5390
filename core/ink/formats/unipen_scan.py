"""The compiled parts of reading UNIPEN: splitting a file, and cutting out its segments."""

from dataclasses import dataclass

import numba
import numpy as np
from numpy.typing import NDArray

from core.arrays import FloatArray, IntArray
from core.errors import BadFileError
from core.ink.files import decode

# Any other keyword is passed over, with its arguments.
KEYWORDS = (
    *(".PEN_UP", ".PEN_DOWN", ".SEGMENT", ".INCLUDE", ".COORD", ".START_SET", ".DATA_SOURCE"),
    *(".HIERARCHY", ".WRITER_ID", ".COMMENT", ".AGE", ".SEX", ".HAND", ".COUNTRY", ".STYLE"),
)
_WORDS = np.array([list(word.encode().ljust(16, b"\0")) for word in KEYWORDS], np.uint8)
_NEWLINE, _SPACE, _PLUS, _MINUS, _DOT, _ZERO, _NINE = b"\n +-.09"


@dataclass(frozen=True)
class Scan:
    """A component is a pen block, up or down, that has points. Segments refer to them by number."""

    points: FloatArray  # (points, columns)
    offsets: IntArray  # (components + 1,), into the points
    down: IntArray  # (components,), 1 or 0
    keywords: list[tuple[int, int, str, str]]  # line, components before it, keyword, arguments


def scan(data: bytes) -> Scan:
    # Old files have Latin-1 in their comments, which must not cost the ink.
    plain = data.isascii() and b"\r" not in data and b"\0" not in data
    text = (data if plain else decode(data, errors="replace").encode()) + b"\n"
    numbers, offsets, down, spans, columns, bad_line = _scan(np.frombuffer(text, np.uint8), _WORDS)
    if bad_line:
        found = text.split(b"\n", bad_line)[bad_line - 1].decode().strip()[:40]
        cause = f'expected a point of {max(columns, 2)} numbers but found "{found}".'
        raise BadFileError(cause, bad_line)
    keywords = [
        (line, before, KEYWORDS[word], text[a:b].decode().strip())
        for line, before, word, a, b in spans.tolist()
    ]
    return Scan(numbers.reshape(-1, max(columns, 1)), offsets, down, keywords)


@numba.njit(inline="always")
def _keyword(text: NDArray[np.uint8], at: int, words: NDArray[np.uint8]) -> tuple[int, int]:
    """Which of the words stands at `at`, or -1, and where it ends."""
    for word in range(len(words)):
        # The text ends in a newline, which no word holds, so a mismatch stops this in bounds.
        length = 0
        while words[word, length] and text[at + length] == words[word, length]:
            length += 1
        if not words[word, length] and text[at + length] <= _SPACE:
            return word, at + length
    return -1, at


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
def _scan(
    text: NDArray[np.uint8], words: NDArray[np.uint8]
) -> tuple[FloatArray, IntArray, IntArray, IntArray, int, int]:
    """Numbers, blocks' offsets and pens, keyword spans, columns, and the first bad line or 0."""
    dots = 1
    for at in range(len(text) - 1):
        dots += (text[at] == _DOT) & (text[at + 1] > _NINE)
    numbers = np.empty(len(text) // 2 + 1)
    offsets, down = np.empty(dots, np.int64), np.empty(dots, np.int64)
    spans = np.empty((dots, 5), np.int64)
    n_numbers = n_points = n_blocks = n_spans = columns = line = at = bad_line = 0
    pen = -1  # 1 down, 0 up, -1 outside a pen block
    empty = in_span = False
    while at < len(text) and not bad_line:
        line += 1
        if text[at] == _DOT and text[at + 1] > _NINE:
            word, at = _keyword(text, at, words)
            in_span, empty, pen = word > 1, True, word if word <= 1 else -1
            if in_span:
                spans[n_spans, 0], spans[n_spans, 1] = line, n_blocks
                spans[n_spans, 2], spans[n_spans, 3] = word, at
                n_spans += 1
        found = 0
        while text[at] != _NEWLINE:
            if pen < 0 or text[at] <= _SPACE:
                at += 1
                continue
            value, at = _number(text, at)
            if np.isnan(value):
                bad_line = line
                break
            numbers[n_numbers] = value
            n_numbers, found = n_numbers + 1, found + 1
        if in_span:
            spans[n_spans - 1, 4] = at
        if found and not bad_line:
            columns = columns or found
            bad_line = line if found != columns or found < 2 else 0
            if empty:
                offsets[n_blocks], down[n_blocks] = n_points, pen
                n_blocks, empty = n_blocks + 1, False
            n_points += 1
        at += 1
    offsets[n_blocks] = n_points
    kept = numbers[:n_numbers].copy(), offsets[: n_blocks + 1], down[:n_blocks], spans[:n_spans]
    return (*kept, columns, bad_line)


@numba.njit(cache=True, nogil=True)
def cut(
    ranges: IntArray,
    sizes: IntArray,
    bases: IntArray,
    offsets: IntArray,
    down: IntArray,
    most: int,
) -> tuple[IntArray, IntArray, int]:
    """The pen-down runs that segments cover. Segment `i` has the next `sizes[i]` ranges.

    A range is (first component, its first point, last component, its last point or -1), counted
    from the segment's base. Returns (component, first point, size) for each run, how many runs
    each segment has, and the first range that is out of bounds or -1. It stops past `most` runs.
    """
    runs = np.empty((2 * len(ranges) + 16, 3), np.int64)
    counts, found, i = np.zeros(len(bases), np.int64), 0, -1
    for segment in range(len(bases)):
        for _ in range(sizes[segment]):
            i += 1
            a, b = bases[segment] + ranges[i, 0], bases[segment] + ranges[i, 2]
            if not a <= b < len(down):
                return runs[:found], counts, i
            start = offsets[a] + ranges[i, 1]
            end = offsets[b + 1] if ranges[i, 3] < 0 else offsets[b] + ranges[i, 3] + 1
            if start >= min(end, offsets[a + 1]) or end > offsets[b + 1]:
                return runs[:found], counts, i
            for component in range(a, b + 1):
                if down[component] and found <= most:
                    if found == len(runs):
                        runs = np.concatenate((runs, runs))
                    head = max(start, offsets[component])
                    runs[found, 0], runs[found, 1] = component, head
                    runs[found, 2] = min(end, offsets[component + 1]) - head
                    found += 1
                    counts[segment] += 1
            if found > most:
                return runs[:found], counts, -1
    return runs[:found], counts, -1


@numba.njit(cache=True, nogil=True)
def gather(
    points: FloatArray, runs: IntArray, counts: IntArray, x: int, y: int, y_sign: float
) -> tuple[FloatArray, IntArray, IntArray]:
    """Two columns of the runs' points, and the offsets of `Ink`. A count of 0 gives no sample."""
    taken, at = np.empty((runs[:, 2].sum(), 2)), 0
    for run in range(len(runs)):
        for point in range(runs[run, 1], runs[run, 1] + runs[run, 2]):
            # Adding zero makes -0.0 plain 0.
            taken[at, 0], taken[at, 1] = points[point, x] + 0.0, points[point, y] * y_sign + 0.0
            at += 1
    zero = np.zeros(1, np.int64)
    strokes = np.concatenate((zero, runs[:, 2].cumsum()))
    return taken, strokes, np.concatenate((zero, counts[counts > 0].cumsum()))
