"""Labels for characters that were cut without a transcription."""

from dataclasses import replace

from core.arrays import FloatArray
from core.ink.collection import Ink
from core.recognition.alphabets import STARTER_LABELS
from core.recognition.starter import starter
from core.segmenting.cuts import Cuts, cut_out
from core.segmenting.signs import SIGNS

_SAY = 0.8  # of the recogniser, beside the cutter's 1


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
    labels, confidence = list(cuts.labels), cuts.confidence.copy()
    for number, best in zip(present.tolist(), chances.argmax(axis=1).tolist(), strict=True):
        labels[number] = SIGNS[best]
    confidence[present] *= chances.max(axis=1)
    return replace(cuts, labels=labels, confidence=confidence, proposed=True)
