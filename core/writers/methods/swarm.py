"""`pso`: a feed-forward network on the hinge, whose weights and tanh curves a swarm finds."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from core.arrays import FloatArray, IntArray
from core.progress import Progress
from core.scans.hinges import classic_hinges
from core.scans.writing import Writing
from core.writers.methods.base import Descriptions, Method, Tally, Weights, shares, totals
from core.writers.methods.pieces import DIFFERENT, SAME, VOID, Pieces, thinned_counts

_BINS, _HIDDEN, _OUTPUTS = 300, 4, 3
_SIZES = (_BINS * _HIDDEN, _HIDDEN, _HIDDEN, _HIDDEN, _HIDDEN * _OUTPUTS, _OUTPUTS)
_PARTICLES, _STEPS = 40, 600
_INERTIA, _PULL, _TOP_SPEED = 0.7298, 1.4962, 0.5  # Clerc and Kennedy's constriction
_PAIRS, _FEW = 1_200, 300
_DECAY = 0.02


class Swarm(Method):
    folds = 2
    needs_writers = True

    def tally(self, weights: Weights, content: Writing) -> Tally:
        return classic_hinges(content)

    def fit(
        self,
        prepared: Weights,
        tallies: Sequence[Tally],
        writers: IntArray,
        random: Generator,
        progress: Progress,
    ) -> Weights:
        gaps, kinds = self._examples(Pieces(tallies, writers, random))
        real = gaps[kinds != VOID]
        weights = {"mean": real.mean(axis=0), "spread": real.std(axis=0) + real.std() / 4 + 1e-6}
        given = (gaps - weights["mean"]) / weights["spread"]

        def costs(particles: FloatArray) -> FloatArray:
            outputs = _outputs(particles, given)  # (particles, outputs, pairs)
            losses = np.log(np.exp(outputs).sum(axis=1)) - outputs[:, kinds, np.arange(len(kinds))]
            return losses.mean(axis=1) + _DECAY * particles[:, : _SIZES[0]].var(axis=1)

        places = random.standard_normal((_PARTICLES, sum(_SIZES)), np.float32)
        speeds, best, lowest = np.zeros_like(places), places.copy(), costs(places)
        ring = (np.arange(_PARTICLES)[:, None] + (-2, -1, 0, 1, 2)) % _PARTICLES
        for step in range(_STEPS):
            progress("Training", step, _STEPS)
            leaders = best[ring[np.arange(_PARTICLES), lowest[ring].argmin(axis=1)]]
            own, social = _PULL * random.random((2, *places.shape), np.float32)
            speeds = _INERTIA * speeds + own * (best - places) + social * (leaders - places)
            places = places + speeds.clip(-_TOP_SPEED, _TOP_SPEED, out=speeds)
            better = (now := costs(places)) < lowest
            best[better], lowest[better] = places[better], now[better]
        return weights | {"particle": best[lowest.argmin()]}

    def describe(self, weights: Weights, tallies: Sequence[Tally]) -> Descriptions:
        return np.sqrt(shares(totals(tallies)))

    def compare(self, weights: Weights, these: Descriptions, those: Descriptions) -> FloatArray:
        rows = ((np.abs(one - those) - weights["mean"]) / weights["spread"] for one in these)
        outputs = np.array([_outputs(weights["particle"][None], row)[0] for row in rows])
        return outputs[:, SAME] - outputs[:, DIFFERENT]

    def _examples(self, pieces: Pieces) -> tuple[FloatArray, IntArray]:
        """Absolute differences between two pieces' hinges, and the kind of each pair."""
        gaps = []
        kinds: list[int] = []
        while len(kinds) < 2 * _PAIRS:
            these, those = pieces.draw(64)
            voids = thinned_counts(these[:4], _FEW, pieces.random)
            ours, theirs, void = (self.describe({}, each) for each in (these, those, voids))
            found = ours - theirs, ours - np.roll(theirs, 1, axis=0), void - theirs[: len(void)]
            for kind, each in zip((SAME, DIFFERENT, VOID), found, strict=True):
                gaps.append(np.abs(each))
                kinds += [kind] * len(each)
        return np.concatenate(gaps), np.array(kinds)


def _outputs(particles: FloatArray, given: FloatArray) -> FloatArray:
    """(particles, 3, pairs). Each hidden unit is `height × tanh(slope × x)`."""
    first, bias, slope, height, second, last = np.split(particles, np.cumsum(_SIZES)[:-1], axis=1)
    sums = (first.reshape(-1, _BINS) @ given.T).reshape(len(particles), _HIDDEN, -1) / _BINS**0.75
    hidden = height[..., None] * np.tanh(slope[..., None] * sums + bias[..., None])
    outputs = second.reshape(-1, _OUTPUTS, _HIDDEN) @ hidden + last[..., None]
    return outputs.clip(-40, 40)
