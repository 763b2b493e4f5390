"""Array types, and the index arithmetic of ragged arrays kept flat."""

from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

FloatArray = NDArray[np.floating[Any]]
IntArray = NDArray[np.integer[Any]]
BoolArray = NDArray[np.bool_]
TextArray = NDArray[np.object_]

_Item = TypeVar("_Item")


def texts(values: Iterable[str]) -> TextArray:
    return np.fromiter(values, dtype=object)


def offsets_of(sizes: ArrayLike) -> IntArray:
    """Where each of some consecutive runs starts, then where the last one ends."""
    return np.concatenate(([0], np.cumsum(sizes, dtype=np.int64)))


def ranges(starts: IntArray, sizes: IntArray) -> IntArray:
    """`arange(start, start + size)` for each pair, joined."""
    offsets = offsets_of(sizes)
    return np.repeat(starts - offsets[:-1], sizes) + np.arange(offsets[-1])


def members(groups: IntArray) -> list[IntArray]:
    """The positions that hold 0, those that hold 1, and so on."""
    sizes = np.bincount(groups)
    narrow = groups.astype(np.min_scalar_type(len(sizes)))  # which NumPy sorts in linear time
    return np.split(np.argsort(narrow, kind="stable"), np.cumsum(sizes)[:-1])


def count_distinct(codes: IntArray) -> int:
    """Without -1, which stands for an unknown value."""
    return int(np.count_nonzero(np.bincount(codes + 1)[1:]))


def cross_counts(rows: IntArray, columns: IntArray, shape: tuple[int, int]) -> IntArray:
    """How often each pair occurs."""
    return np.bincount(rows * shape[1] + columns, minlength=shape[0] * shape[1]).reshape(shape)


def thinned(values: IntArray, most: int) -> IntArray:
    """At most that many of the values, evenly spaced."""
    count = min(most, len(values))
    return values[np.arange(count) * len(values) // max(count, 1)]


def picked(items: Sequence[_Item], rows: IntArray) -> list[_Item]:
    return [items[row] for row in rows.tolist()]


def encode(values: TextArray) -> tuple[list[str], IntArray]:
    """The distinct values, sorted, and each value's place among them."""
    listed = values.tolist()
    place = {value: i for i, value in enumerate(sorted(set(listed)))}
    return list(place), np.fromiter(map(place.__getitem__, listed), np.int64, len(listed))
