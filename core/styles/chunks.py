"""Samples a few at a time, so that their pictures and distances take little room."""


def chunks(count: int, size: int = 2048) -> list[slice]:
    return [slice(start, start + size) for start in range(0, count, size)]
