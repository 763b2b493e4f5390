"""The blocks and tagged fields of a reMarkable version 6 file.

A field's tag holds its number and its kind. Damage shows as one of `DAMAGE`.
"""

import struct
from collections.abc import Iterator
from typing import Any

DAMAGE = (struct.error, AttributeError, LookupError, TypeError, ValueError)

Id = tuple[int, int]  # a count that rises as things are made, then the author
Fields = dict[int, Any]

_ID, _NESTED = 0xF, 0xC
_WIDTHS = (1, 4, 8)


class Stream:
    def __init__(self, data: bytes) -> None:
        self._data, self._at = data, 0

    def __bool__(self) -> bool:
        return self._at < len(self._data)

    def take(self, size: int) -> bytes:
        if self._at + size > len(self._data):
            raise ValueError("cut short")
        self._at += size
        return self._data[self._at - size : self._at]

    def count(self) -> int:
        value = 0
        for shift in range(0, 70, 7):
            (byte,) = self.take(1)
            value |= (byte & 0x7F) << shift
            if byte < 0x80:
                return value
        raise ValueError("endless number")

    def field(self) -> tuple[int, Any]:
        """The next field's number, and its id or bytes."""
        number, kind = divmod(self.count(), 16)
        if kind == _ID:
            (author,) = self.take(1)
            return number, (self.count(), author)
        if kind != _NESTED and kind not in _WIDTHS:
            raise ValueError("unknown kind of field")
        return number, self.take(integer(self.take(4)) if kind == _NESTED else kind)


def blocks(data: bytes) -> Iterator[tuple[int, int, bytes]]:
    """Each block's type, version and content."""
    stream = Stream(data)
    while stream:
        size, version, kind = struct.unpack("<I2xBB", stream.take(8))
        yield kind, version, stream.take(size)


def fields(data: bytes, last: int) -> Fields:
    """The fields up to one. Those after it may be of kinds that newer tablets have added."""
    stream = Stream(data)
    found: Fields = {}
    while stream and last not in found:
        number, found[number] = stream.field()
    return found


def integer(data: bytes) -> int:
    return struct.unpack("<I", data)[0]
