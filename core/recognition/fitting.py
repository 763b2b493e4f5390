"""The training loop, and the fresh variations of the samples that feed it."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import numpy as np
import torch
from numpy.random import Generator
from threadpoolctl import threadpool_limits
from torch.nn import functional

from core.arrays import FloatArray, IntArray, ranges
from core.ink.collection import Ink
from core.progress import Progress
from core.recognition import distortions, views
from core.recognition.networks import Network

BATCH = 128

_BATCHES = 16  # distorted at once
_SMOOTHING = 0.03
_DECAY = 11.0  # over the root of the number of steps

Feed = Callable[[IntArray, Generator], FloatArray]


def feeds_of(ink: Ink, others: Ink) -> dict[str, Feed]:
    """For each view, what makes fresh variations of some samples."""
    if ink.images is not None:
        drawn = np.concatenate((views.pictures(ink), views.pictures(others)))
        return {
            "picture": lambda at, r: distortions.repenned(distortions.skewed(drawn[at], r), r, 0.6)
        }
    placed = Ink.join([views.normalised(ink), views.normalised(others)])

    def movements(samples: IntArray, random: Generator) -> FloatArray:
        varied = distortions.distorted(placed.take(samples), random)
        return views.movements(distortions.sometimes_scrambled(varied, random))

    def pictures(samples: IntArray, random: Generator) -> FloatArray:
        varied = distortions.distorted(placed.take(samples), random)
        return distortions.repenned(views.pictures(varied), random)

    return {"movement": movements, "picture": pictures}


class Trainer:
    """Trains the networks side by side, on a thread each."""

    def __init__(
        self,
        networks: dict[str, Network],
        feeds: dict[str, Feed],
        classes: IntArray,
        steps: int,
        progress: Progress,
    ) -> None:
        self.networks, self.feeds, self.classes = networks, feeds, classes
        self.steps, self.progress = steps, progress
        self.done = dict.fromkeys(networks, 0)
        self.stopped = Event()

    def run(self, chances: FloatArray, share: float, rate: float, random: Generator) -> None:
        """Take that share of the steps, drawing each sample by its chance."""
        steps = round(share * self.steps)
        with threadpool_limits(1), ThreadPoolExecutor(len(self.networks)) as pool:
            try:
                pairs = zip(self.networks, random.spawn(len(self.networks)), strict=True)
                for each in [pool.submit(self._fit, v, chances, steps, rate, r) for v, r in pairs]:
                    each.result()
            except BaseException:
                self.stopped.set()
                raise

    def _fit(
        self, view: str, chances: FloatArray, steps: int, rate: float, random: Generator
    ) -> None:
        network = self.networks[view].train()
        optimiser = optimiser_of(network, _DECAY / self.steps**0.5)
        order = _evenly_drawn(chances, steps * BATCH, random)
        for step in range(steps):
            if self.stopped.is_set():
                return
            if (batch := step % _BATCHES) == 0:
                self.progress("Training", min(self.done.values()), self.steps)
                samples = order[step * BATCH : (step + _BATCHES) * BATCH]
                given = torch.from_numpy(self.feeds[view](samples, random)).split(BATCH)
                wanted = torch.from_numpy(self.classes[samples]).split(BATCH)
            for group in optimiser.param_groups:
                group["lr"] = rate * learning_rate(step, steps)
            scores, _ = network(given[batch])
            optimiser.zero_grad()
            functional.cross_entropy(scores, wanted[batch], label_smoothing=_SMOOTHING).backward()
            optimiser.step()
            self.done[view] += 1
        network.eval()


def optimiser_of(network: torch.nn.Module, decay: float) -> torch.optim.Optimizer:
    """Only matrices decay."""
    groups = [
        {
            "params": [p for p in network.parameters() if (p.dim() > 1) == decays],
            "weight_decay": decays * decay,
        }
        for decays in (True, False)
    ]
    return torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)


def learning_rate(step: int, steps: int) -> float:
    """As a share of its peak: up for a tenth of the steps, then down to nothing."""
    return min(10 * (step + 1), (steps - step) / 0.9) / steps


def _evenly_drawn(chances: FloatArray, count: int, random: Generator) -> IntArray:
    """Like shuffled epochs, but with each sample recurring as often as its chance says."""
    repeats = (chances * count + random.random(len(chances))).astype(np.int64)
    samples = np.repeat(np.arange(len(chances)), repeats)
    turn = ranges(np.zeros_like(repeats), repeats)
    return np.resize(
        samples[np.argsort((turn + random.random(len(turn))) / repeats[samples])], count
    )
