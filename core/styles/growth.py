"""What lets the result for a growing character be built on, and still equal one from nothing."""

import math

_FEWEST = 1_000
_STEP = 1.1


def settled(samples: int) -> int:
    """How many of a character's samples, from the first, its costliest steps look at.

    It is all of a small character, and over nine tenths of any. It holds still as a few are added.
    """
    if samples <= _FEWEST:
        return samples
    return int(_FEWEST * _STEP ** math.floor(math.log(samples / _FEWEST, _STEP)))
