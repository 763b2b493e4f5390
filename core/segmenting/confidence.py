"""The chance that a character has the right ink and the right label."""

import numpy as np

from core.arrays import FloatArray, IntArray

# A logistic regression on `clues`. docs/words.md says what it was fitted to.
_WEIGHTS = np.array([2.14, 0.36, 0.58, -2.47, -1.87])
_UNLIKE, _UNLIKE_LINE = 0.02, 0.14  # the fit of a character, and the mean fit of a line
_SOUND_LINE = 0.65  # the mean confidence below which a line's text may be the wrong one
_BROKEN_WORD = 0.75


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
    """From the clues of one line. However clean its cuts, ink unlike its label is doubtful."""
    fits = np.exp(found[:, 2])
    likeness = np.minimum(0.5 + fits / _UNLIKE / 2, fits.mean() / _UNLIKE_LINE).clip(0, 1)
    return likeness / (1 + np.exp(-(found @ _WEIGHTS).clip(-50)))


def in_company(confidence: FloatArray, lines: IntArray, words: IntArray) -> FloatArray:
    """Lower on a line that fits its text badly, and in a word of which some letters have no ink.

    `lines` is -1 for such a letter.
    """
    means = np.bincount(lines + 1, confidence) / np.bincount(lines + 1).clip(1)
    broken = np.bincount(words, lines < 0)[words] > 0
    return confidence * (means[lines + 1] / _SOUND_LINE).clip(0, 1) * _BROKEN_WORD**broken
