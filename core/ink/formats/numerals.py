"""The numbers in the texts of many strokes, parsed all at once."""

import unicodedata
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core import arrow
from core.arrays import BoolArray, FloatArray, IntArray, offsets_of


def numbers_in(texts: Sequence[str], table: bytes | None = None) -> tuple[FloatArray, IntArray]:
    """The words between spaces as numbers, infinite where one is none, and each text's offset.

    The texts are first translated by `table`.
    """
    if not all(map(str.isascii, texts)):  # such as spaces that do not break
        texts = [unicodedata.normalize("NFKC", text) for text in texts]
    buffers = (
        offsets_of([*map(len, texts)]),
        "".join(texts).encode("ascii", "replace").translate(table),
    )
    lists = pc.ascii_split_whitespace(
        pa.Array.from_buffers(pa.large_string(), len(texts), [None, *map(pa.py_buffer, buffers)])
    )
    words, offsets = lists.values, arrow.to_numpy(lists.offsets).astype(np.int64)
    sizes = pc.binary_length(words)
    if len(empty := np.flatnonzero(arrow.to_numpy(sizes) == 0)):  # at the ends of a text
        words, offsets = words.filter(sizes.cast(pa.bool_())), offsets - empty.searchsorted(offsets)
    try:
        return arrow.to_numpy(words.cast(pa.float64())), offsets
    except pa.ArrowInvalid:
        return np.array([*map(_number, words.to_pylist())]), offsets


def all_finite(values: FloatArray, offsets: IntArray) -> BoolArray:
    """For each text."""
    return np.diff(np.flatnonzero(~np.isfinite(values)).searchsorted(offsets)) == 0


def _number(word: str) -> float:
    try:
        return float(word)
    except ValueError:
        return np.inf
