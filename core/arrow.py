"""Arrow arrays to and from NumPy, by buffer.

`pyarrow.array` and `to_numpy` import pandas, which would add a third to a short command's time.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike, NDArray

from core.arrays import IntArray, offsets_of


def numbers(values: NDArray[Any]) -> pa.Array:
    flat = np.ascontiguousarray(values).reshape(-1)
    kind = pa.from_numpy_dtype(flat.dtype)
    return pa.Array.from_buffers(kind, len(flat), [None, pa.py_buffer(flat)])


def strings(values: Iterable[str]) -> pa.Array:
    return blobs([*map(str.encode, values)]).view(pa.large_string())


def blobs(encoded: Sequence[bytes]) -> pa.Array:
    return cut_bytes(b"".join(encoded), offsets_of(np.fromiter(map(len, encoded), np.int64)))


def cut_bytes(content: bytes, offsets: IntArray) -> pa.Array:
    buffers = map(pa.py_buffer, (np.asarray(offsets, np.int64), content))
    return pa.Array.from_buffers(pa.large_binary(), len(offsets) - 1, [None, *buffers])


def joined_bytes(column: pa.ChunkedArray) -> bytes:
    """The inverse of `cut_bytes`."""
    parts = []
    for chunk in filter(len, column.cast(pa.large_binary()).chunks):
        _, offsets, content = chunk.buffers()
        bounds = np.frombuffer(offsets, np.int64)[chunk.offset :]
        parts.append(memoryview(content)[bounds[0] : bounds[len(chunk)]])
    return b"".join(parts)


def optional(values: ArrayLike) -> pa.Array:
    """Floats, with None and NaN as null."""
    floats = np.ascontiguousarray(values, np.float64)
    buffers = [np.packbits(~np.isnan(floats), bitorder="little"), floats]
    return pa.Array.from_buffers(pa.float64(), len(floats), [*map(pa.py_buffer, buffers)])


def lists(values: NDArray[Any], offsets: IntArray) -> pa.Array:
    """Cut flat values into one list a row."""
    buffers = [None, pa.py_buffer(np.ascontiguousarray(offsets, np.int64))]
    flat = numbers(values)
    return pa.Array.from_buffers(
        pa.large_list(flat.type), len(offsets) - 1, buffers, children=[flat]
    )


def optional_lists(values: NDArray[Any], offsets: IntArray) -> pa.Array:
    """As `lists`, with null for one that holds nothing but NaN. None may be empty."""
    known, sizes = np.logical_or.reduceat(~np.isnan(values), offsets[:-1]), np.diff(offsets)
    if known.all() or not known.any():
        return lists(values, offsets)
    flat = numbers(values[np.repeat(known, sizes)])
    buffers = [np.packbits(known, bitorder="little"), offsets_of(sizes * known)]
    return pa.Array.from_buffers(
        pa.large_list(flat.type), len(known), [*map(pa.py_buffer, buffers)], children=[flat]
    )


def ragged(column: pa.ChunkedArray) -> tuple[NDArray[Any], IntArray]:
    """The inverse of `lists`."""
    return to_numpy(pc.list_flatten(column)), offsets_of(to_numpy(pc.list_value_length(column)))


def list_column(arrays: Sequence[NDArray[Any]]) -> pa.Array:
    """One flattened array a row."""
    flat = np.concatenate([array.ravel() for array in arrays])
    return lists(flat, offsets_of([array.size for array in arrays]))


def rows_of(column: pa.ChunkedArray) -> list[NDArray[Any]]:
    """The inverse of `list_column`."""
    values, offsets = ragged(column)
    return np.split(values, offsets[1:])[:-1]


def to_numpy(values: pa.Array | pa.ChunkedArray) -> NDArray[Any]:
    """Numbers or booleans without nulls."""
    if pa.types.is_boolean(values.type):
        return to_numpy(values.cast(pa.uint8())).view(np.bool_)
    if isinstance(values, pa.ChunkedArray):
        values = pa.concat_arrays(values.chunks or [pa.nulls(0, values.type)])
    return np.from_dlpack(values)
