"""From scores to probabilities, so that 80% means right four times in five."""

from dataclasses import dataclass

import numpy as np

from core.arrays import FloatArray, IntArray

_FACTORS = np.geomspace(0.4, 3, 60)
_USUAL, _PULL = 1.1, 8.0  # the factor where few samples cannot tell, and how firmly it holds
_WITHIN_REACH = 0.997  # the share of well-read samples
_EDGE = 0.015  # how soft the edge of the reach is


@dataclass(frozen=True)
class Calibration:
    factor: float  # on the mean of the views' scores
    reach: float  # the strangeness at which "none of these" is as likely as not

    @classmethod
    def fit(cls, scores: FloatArray, strangeness: FloatArray, classes: IntArray) -> "Calibration":
        """From the scores (views, samples, classes) of held-out samples.

        The views count equally. Unusual stroke order is rare among these samples, so they would
        put too much trust in movement.
        """
        fused = scores.mean(axis=0)

        def cost(factor: float) -> float:
            right = _softmax(factor * fused)[np.arange(len(classes)), classes]
            return _PULL * np.log(factor / _USUAL) ** 2 - np.log(right + 1e-9).sum()

        read = strangeness[fused.argmax(axis=1) == classes]
        reach = np.quantile(read, _WITHIN_REACH) + 0.5 / len(read) ** 0.5 if len(read) else 1.0
        return cls(min(_FACTORS.tolist(), key=cost), float(reach))

    def chances(self, scores: FloatArray, strangeness: FloatArray) -> FloatArray:
        """(samples, classes). Networks are sure even of ink unlike any they saw, so that counts."""
        chances = _softmax(self.factor * scores.mean(axis=0, dtype=np.float64))
        chances[:, -1] += np.exp((strangeness.astype(np.float64) - self.reach) / _EDGE)
        return chances / chances.sum(axis=1, keepdims=True)


def _softmax(scores: FloatArray) -> FloatArray:
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)
