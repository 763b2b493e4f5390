"""The chance that a character has the right ink and the right label."""

import numpy as np

from core.arrays import FloatArray

# A logistic regression on `clues`. docs/words.md says what it was fitted to.
_WEIGHTS = np.array([2.14, 0.36, 0.58, -2.47, -1.87])


def clues(
    sureness: FloatArray, fits: FloatArray, stretch: FloatArray, added: FloatArray
) -> FloatArray:
    """(characters, 5), from a value for each character.

    `sureness` is of its cuts, `fits` is how well its ink reads as its label, `stretch` is its
    length against the usual one, and `added` is the length of its late marks against its own.
    """
    sureness = sureness.clip(0.001, 0.999)
    return np.column_stack(
        (
            np.ones(len(fits)),
            np.log(sureness / (1 - sureness)),
            np.log(fits),
            (np.abs(np.log(stretch)) - 0.4).clip(0),
            (added - 0.5).clip(0),
        )
    )


def confidence_of(found: FloatArray) -> FloatArray:
    return 1 / (1 + np.exp(-(found @ _WEIGHTS).clip(-50)))
