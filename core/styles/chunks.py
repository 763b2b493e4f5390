"""Samples a few at a time, so that their pictures and distances take little room."""

_SIZE = 2048


def chunks(count: int) -> list[slice]:
    return [slice(start, start + _SIZE) for start in range(0, count, _SIZE)]
