"""Labels for characters that were cut without a transcription."""

from dataclasses import replace

import numpy as np

from core.arrays import FloatArray, IntArray
from core.ink.collection import Ink
from core.recognition.alphabets import STARTER_LABELS
from core.recognition.starter import starter
from core.segmenting.cuts import Cuts, cut_out
from core.segmenting.signs import SIGNS

_SAY = 0.8  # of the recogniser, beside the cutter's 1
_ODD = 0.03  # how often a character is not of its word's kind
_KINDS = np.array(  # (kinds of word, signs)
    [
        [1 if is_kind(sign) or not sign.isalnum() else _ODD for sign in SIGNS]
        for is_kind in (str.islower, str.isupper, str.isdigit)
    ]
)


def with_proposals(sample: Ink, cuts: Cuts, signs: FloatArray) -> Cuts:
    """`signs` (characters, signs) is what the cutter read, from each character's place in its line.

    The recogniser knows single shapes better, so it has a say among the letters and digits.
    """
    read = cuts.present < len(signs)
    present, recogniser, known = cuts.present[read], starter(), len(STARTER_LABELS)
    columns = [recogniser.labels.index(label) for label in STARTER_LABELS]
    seen = recogniser.see(cut_out(sample, cuts)).chances[read][:, columns]
    chances = signs[present] + 1e-9
    both = chances[:, :known] * (seen + 1e-3) ** _SAY
    chances[:, :known] = both * (chances[:, :known].sum(axis=1) / both.sum(axis=1))[:, None]
    chances = _in_keeping(chances, cuts.words[present])
    labels, confidence = list(cuts.labels), cuts.confidence.copy()
    for number, best in zip(present.tolist(), chances.argmax(axis=1).tolist(), strict=True):
        labels[number] = SIGNS[best]
    # The two often err alike, so their product alone would be too sure.
    confidence[present] *= chances.max(axis=1) * signs[present, chances.argmax(axis=1)] ** 0.4
    return replace(cuts, labels=labels, confidence=confidence, proposed=True)


def _in_keeping(chances: FloatArray, words: IntArray) -> FloatArray:
    """A word is mostly small letters (after a capital, perhaps), or capitals, or digits."""
    opening = np.diff(words, prepend=-1) != 0
    odds = chances[:, None] * _KINDS  # (characters, kinds, signs)
    odds[opening, 0] = chances[opening] * np.maximum(_KINDS[0], 0.3 * _KINDS[1])
    fits = odds.sum(axis=2)
    kinds = np.add.reduceat(np.log(fits), np.flatnonzero(opening))[np.cumsum(opening) - 1]
    kinds = np.exp(kinds - kinds.max(axis=1, keepdims=True))
    return np.einsum("ck,cks->cs", kinds / kinds.sum(axis=1, keepdims=True) / fits, odds)
