"""What the paper's networks share: how two documents meet, and the training loop."""

from abc import abstractmethod
from collections.abc import Callable, Sequence

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from core.arrays import FloatArray, IntArray
from core.progress import Progress
from core.recognition.fitting import learning_rate
from core.writers.methods.base import Descriptions, Method, Tally, Weights
from core.writers.methods.pieces import DIFFERENT, SAME, VOID, Pieces

_MARGIN = 1.0  # of the contrastive loss
_DECAY = 0.05
_ROWS = 4096  # pairs judged at once


class Twins(nn.Module):
    """One trunk describes both documents. A head judges their absolute difference, as the same
    writer, two writers or too little writing. Without a head, their distance is the answer."""

    def __init__(self, trunk: nn.Module, head: nn.Module | None) -> None:
        super().__init__()
        self.trunk, self.head = trunk, head

    def loss(self, these: Tensor, those: Tensor, voids: Tensor | None) -> Tensor:
        """Row i of each is by writer i. Each row is paired with a few other writers' too."""
        others = [those.roll(shift, 0) for shift in range(1, min(len(those), 8))]
        alike, unlike = these - those, torch.cat([these - other for other in others])
        if self.head is None:
            apart = (_MARGIN - unlike.norm(dim=1)).clamp(min=0)
            return alike.square().sum(dim=1).mean() + apart.square().mean()
        kinds = [(alike, SAME, 1.0), (unlike, DIFFERENT, 1.0)]
        kinds += [] if voids is None else [(voids - those[: len(voids)], VOID, 0.2)]
        losses = [
            weight * functional.cross_entropy(self.head(gaps.abs()), torch.full((len(gaps),), kind))
            for gaps, kind, weight in kinds
        ]
        return torch.stack(losses).sum()

    def scores(self, these: Tensor, those: Tensor) -> Tensor:
        if self.head is None:
            return -torch.cdist(these.double(), those.double()).float()
        parts = these.split(max(_ROWS // len(those), 1))
        judged = torch.cat([self.head((part[:, None] - those).abs()) for part in parts])
        return judged[..., SAME] - judged[..., DIFFERENT]


class Learned(Method):
    folds = 2
    needs_writers = True

    writers_a_step: int
    steps: int  # on a reference of 300 pages
    rate: float

    @abstractmethod
    def network(self) -> Twins: ...

    @abstractmethod
    def inputs(self, pieces: Sequence[Tally], random: Generator) -> Tensor:
        """What the trunk is trained on."""

    @abstractmethod
    def too_little(self, pieces: Sequence[Tally], random: Generator) -> list[Tally]:
        """The pieces cut down to a few letters, which the third output stands for."""

    @abstractmethod
    def started(self, network: Twins, pieces: Pieces, progress: Progress) -> Pieces:
        """Set the network up from the reference. Returns what the pairs are drawn from."""

    def fit(
        self,
        prepared: Weights,
        tallies: Sequence[Tally],
        writers: IntArray,
        random: Generator,
        progress: Progress,
    ) -> Weights:
        with torch.random.fork_rng([]):
            torch.manual_seed(int(random.integers(2**31)))
            network = self.network()
            self._train(
                network, self.started(network, Pieces(tallies, writers, random), progress), progress
            )
        return prepared | {
            f"net.{name}": values.contiguous().numpy()
            for name, values in network.state_dict().items()
        }

    def _train(self, network: Twins, pieces: Pieces, progress: Progress) -> None:
        def loss() -> Tensor:
            these, those = pieces.draw(self.writers_a_step)
            voids = (
                self.too_little(these[: len(these) // 8 + 1], pieces.random) if network.head else []
            )
            found = network.trunk(self.inputs([*these, *those, *voids], pieces.random))
            ours, theirs, void = found.split([len(these), len(those), len(voids)])
            return network.loss(ours, theirs, void if voids else None)

        minimise(loss, network, self.rate, scaled(self.steps, pieces), progress, "Training")

    def trained(self, weights: Weights) -> Twins:
        network = self.network()
        own = {name[4:]: torch.tensor(v) for name, v in weights.items() if name.startswith("net.")}
        network.load_state_dict(own)
        return network.eval().requires_grad_(False)

    def compare(self, weights: Weights, these: Descriptions, those: Descriptions) -> FloatArray:
        return self.trained(weights).scores(torch.tensor(these), torch.tensor(those)).numpy()


def scaled(steps: int, pieces: Pieces) -> int:
    """The steps for this reference, from those for one of 300 pages."""
    return round(steps * np.clip(len(pieces.tallies) / 300, 0.05, 2)) + 2


def minimise(
    loss: Callable[[], Tensor],
    network: nn.Module,
    rate: float,
    steps: int,
    progress: Progress,
    stage: str,
) -> None:
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=_DECAY, fused=True)
    for step in range(steps):
        progress(stage, step, steps)
        optimiser.param_groups[0]["lr"] = rate * learning_rate(step, steps)
        optimiser.zero_grad()
        loss().backward()
        optimiser.step()
