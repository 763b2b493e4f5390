"""From a score to a likelihood ratio, which depends on how much writing there was."""

from dataclasses import dataclass

import numpy as np

from core.arrays import BoolArray, FloatArray, IntArray

_RIDGE = 1e-4
_STEP = 0.02  # of the search for the bounds


@dataclass(frozen=True, eq=False)
class Trials:
    """Pairs of different documents, by writers that the scoring model had not seen."""

    scores: FloatArray
    letters: FloatArray  # how much writing each pair had to compare
    writers: IntArray  # (pairs, 2)
    whole: BoolArray  # whether neither document was cut short

    @property
    def same(self) -> BoolArray:
        return self.writers[:, 0] == self.writers[:, 1]

    def standing(self, scores: FloatArray) -> FloatArray:
        """From 0, as two writers usually score, to 1, as one does."""
        usual = [np.median(self.scores[self.whole & kind]) for kind in (~self.same, self.same)]
        return np.interp(scores, usual, (0, 1))

    def weights(self, among: BoolArray) -> FloatArray:
        """The pairs of one writer, or of the same two, are not independent, so they add up to 1."""
        pairs = np.sort(self.writers[among], axis=1) @ (self.writers.max() + 1, 1)
        _, pair, counts = np.unique(pairs, return_inverse=True, return_counts=True)
        return 1 / counts[pair]


@dataclass(frozen=True, eq=False)
class Ratios:
    """Logistic regression on the score and the logarithm of the amount, with bounds."""

    coefficients: FloatArray
    standard: FloatArray  # the score's centre and spread
    letters: FloatArray  # the least and the most writing that it was fitted on
    bounds: FloatArray  # of log10 of the ratio

    @classmethod
    def fit(cls, trials: Trials) -> "Ratios":
        same, weights = trials.same, trials.weights(np.ones(len(trials.scores), bool))
        standard = np.array([trials.scores.mean(), trials.scores.std() + 1e-9], np.float64)
        letters = np.quantile(trials.letters, (0.01, 0.99))
        rows = _terms(trials.scores, trials.letters, standard, letters)
        # A reference whose writers are all consistent does not show that everyone is. So one more
        # writer's worth of pairs is taken to lie anywhere between alike and unrelated.
        kept = np.random.default_rng(0).random(same.sum())
        usual = np.median(trials.scores[~same])
        lapsed = _terms(
            usual + kept * (trials.scores[same] - usual), trials.letters[same], standard, letters
        )
        ours = np.concatenate((weights[same], weights[same] / weights[same].sum()))
        balanced = np.concatenate([each / each.sum() / 2 for each in (ours, weights[~same])])
        kinds = np.arange(len(balanced)) < len(ours)
        coefficients = _logistic(np.vstack((rows[same], lapsed, rows[~same])), kinds, balanced)
        ratios = rows[trials.whole] @ coefficients / np.log(10)
        bounds = empirical_bounds(ratios, same[trials.whole], trials.weights(trials.whole))
        return cls(coefficients, standard, letters, np.array(bounds))

    def unbounded(self, scores: FloatArray, letters: FloatArray) -> FloatArray:
        return _terms(scores, letters, self.standard, self.letters) @ self.coefficients / np.log(10)

    def log10(self, scores: FloatArray, letters: FloatArray) -> FloatArray:
        return self.unbounded(scores, letters).clip(*self.bounds)


def empirical_bounds(
    log10_lrs: FloatArray, same: BoolArray, weights: FloatArray
) -> tuple[float, float]:
    """The empirical lower and upper bound (ELUB) of Vergeer and others, 2016.

    Past them, deciding by the ratios would do worse than ignoring them if just one more pair of
    each kind were as misleading as can be.
    """
    totals = weights[same].sum() + 1, weights[~same].sum() + 1
    order = np.argsort(log10_lrs)
    below = [np.append(0, np.cumsum((weights * kind)[order])) for kind in (same, ~same)]

    def furthest(sign: int, most: float) -> float:
        steps = sign * np.arange(0, max(most, 0) + _STEP / 2, _STEP)
        at, odds = np.searchsorted(log10_lrs[order], steps, "right"), 10**steps
        cost = (below[0][at] + 1) / totals[0] + odds * (1 - below[1][at] / totals[1])
        useful = np.logical_and.accumulate(cost <= np.minimum(odds, 1))
        return float(steps[max(useful.sum() - 1, 0)])

    return (
        furthest(-1, min(-log10_lrs.min(), np.log10(totals[0]))),
        furthest(1, min(log10_lrs.max(), np.log10(totals[1]))),
    )


def _terms(
    scores: FloatArray, letters: FloatArray, standard: FloatArray, span: FloatArray
) -> FloatArray:
    score, amount = (scores - standard[0]) / standard[1], np.log(letters.clip(*span) / span[1])
    return np.stack((np.ones_like(score), score, amount, score * amount), axis=-1)


def _logistic(rows: FloatArray, same: BoolArray, weights: FloatArray) -> FloatArray:
    """By Newton's method. Importing scikit-learn for this would add a tenth to a whole command."""
    coefficients, ridge = np.zeros(rows.shape[1]), _RIDGE * np.diag([0.01, 1, 1, 1])
    for _ in range(50):
        chances = (1 + np.tanh(rows @ coefficients / 2)) / 2
        curvature = rows.T * (weights * chances * (1 - chances)) @ rows + ridge
        step = np.linalg.solve(
            curvature, rows.T @ (weights * (same - chances)) - ridge @ coefficients
        )
        coefficients += step / max(1, np.abs(step).max() / 3)
        if np.abs(step).max() < 1e-7:
            break
    return coefficients
