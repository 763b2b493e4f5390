"""Whether two documents are, in whole or in part, the same piece of writing."""

import hashlib
from collections.abc import Iterable

import numpy as np

from core.arrays import BoolArray, FloatArray, IntArray

_SKETCH = 2048
_SHARED = 0.15  # Sketches with no part in common lie within 0.022 of 0, give or take.
_SAME_LAYOUT = 0.75  # Copies reach 0.98, and other pages 0.35.


def fingerprint(parts: Iterable[bytes], layout: FloatArray | None = None) -> FloatArray:
    """Exact `parts` survive cropping, and a page's `layout` survives rescaling and compression."""
    digests = b"".join(hashlib.shake_128(part).digest(_SKETCH // 8) for part in set(parts))
    bits = np.unpackbits(np.frombuffer(digests, np.uint8)).reshape(-1, _SKETCH)
    sketch = 2 * bits.sum(axis=0, dtype=np.float32) - len(bits)
    sketch /= max(float(np.linalg.norm(sketch)), 1)
    return sketch if layout is None else np.concatenate((sketch, layout))


def copies(these: FloatArray, those: FloatArray) -> BoolArray:
    """(these, those), from their fingerprints."""
    shared = these[:, :_SKETCH] @ those[:, :_SKETCH].T > _SHARED
    return shared | (these[:, _SKETCH:] @ those[:, _SKETCH:].T > _SAME_LAYOUT)


def originals(fingerprints: FloatArray) -> IntArray:
    """The documents that are no copy of an earlier one."""
    return np.flatnonzero(~np.tril(copies(fingerprints, fingerprints), -1).any(axis=1))
