"""The paper's four networks on maps: of hinges or of graphemes, with an MLP or as Siamese twins."""

from abc import abstractmethod
from collections.abc import Sequence

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn

from core.progress import Progress
from core.scans.graphemes import Graphemes
from core.scans.hinges import DIRECTIONS, classic_hinges, hinge_map
from core.scans.kohonen import CELLS, cell_counts, train_codebook
from core.scans.writing import Writing
from core.writers.methods.base import Descriptions, Tally, Weights, shares, totals
from core.writers.methods.pieces import Pieces, thinned_counts
from core.writers.methods.twins import Learned, Twins

_HIDDEN = 512


class _Standardised(nn.Module):
    """A histogram's roots, less the reference's mean, at unit spread."""

    mean: Tensor
    spread: Tensor

    def __init__(self, side: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(side, side))
        self.register_buffer("spread", torch.ones(side, side))

    def forward(self, maps: Tensor) -> Tensor:
        return ((maps - self.mean) / self.spread)[:, None].contiguous(
            memory_format=torch.channels_last
        )


class _Scaled(nn.Module):
    """Onto the unit sphere, where the contrastive margin has a meaning."""

    def forward(self, features: Tensor) -> Tensor:
        return nn.functional.normalize(features)


class _OnMaps(Learned):
    siamese: bool
    side: int
    features: int
    few: int  # counts that make too little writing

    writers_a_step = 48

    @abstractmethod
    def layers(self) -> list[nn.Module]: ...

    def network(self) -> Twins:
        trunk = nn.Sequential(_Standardised(self.side), *self.layers(), nn.Flatten())
        if self.siamese:
            return Twins(trunk.append(_Scaled()), None)
        hidden = nn.Linear(self.features, _HIDDEN)
        return Twins(trunk, nn.Sequential(hidden, nn.ReLU(), nn.Linear(_HIDDEN, 3)))

    def started(self, network: Twins, pieces: Pieces, progress: Progress) -> Pieces:
        maps, first = self._maps(pieces.tallies), network.trunk.get_submodule("0")
        spread = maps.std(dim=0)
        first.load_state_dict(
            {"mean": maps.mean(dim=0), "spread": spread + spread.mean() / 2 + 1e-6}
        )
        return pieces

    def inputs(self, pieces: Sequence[Tally], random: Generator) -> Tensor:
        return self._maps(pieces)

    def too_little(self, pieces: Sequence[Tally], random: Generator) -> list[Tally]:
        return thinned_counts(pieces, self.few, random)

    def describe(self, weights: Weights, tallies: Sequence[Tally]) -> Descriptions:
        return self.trained(weights).trunk(self._maps(tallies)).numpy()

    def _maps(self, tallies: Sequence[Tally]) -> Tensor:
        roots = np.sqrt(shares(totals(tallies)))
        square = hinge_map(roots) if self.side == DIRECTIONS else roots.reshape(-1, CELLS, CELLS)
        return torch.from_numpy(square)


class TextureCnn(_OnMaps):
    siamese, side, features, few = False, DIRECTIONS, 1152, 300
    steps, rate = 400, 0.002

    def tally(self, weights: Weights, content: Writing) -> Tally:
        return classic_hinges(content)

    def layers(self) -> list[nn.Module]:
        return [
            *(nn.Conv2d(1, 16, 3, padding=1), nn.MaxPool2d(2), nn.ReLU()),  # 16 × 12 × 12
            *(nn.Conv2d(16, 32, 3, padding=1), nn.MaxPool2d(2), nn.ReLU()),  # 32 × 6 × 6
        ]


class TextureSiamese(TextureCnn):
    siamese = True
    steps, rate = 600, 0.005


class GraphemeCnn(_OnMaps):
    siamese, side, features, few = False, CELLS, 1024, 8
    steps, rate = 300, 0.001

    def prepare(
        self, contents: Sequence[Writing], random: Generator, progress: Progress
    ) -> Weights:
        progress("Making the Kohonen map", 0, 1)
        return {"codebook": train_codebook(contents, random)}

    def tally(self, weights: Weights, content: Writing) -> Tally:
        return cell_counts(weights["codebook"], Graphemes.of(content))

    def layers(self) -> list[nn.Module]:
        """The paper's sizes need padding on one side, and then a dilation."""
        return [
            nn.ZeroPad2d((0, 1, 0, 1)),
            *(nn.Conv2d(1, 16, 3), nn.MaxPool2d(2), nn.ReLU()),  # 16 × 24 × 24, then 12 × 12
            *(nn.Conv2d(16, 32, 3, dilation=2), nn.MaxPool2d((1, 2)), nn.ReLU()),  # 32 × 8 × 4
        ]


class GraphemeSiamese(GraphemeCnn):
    siamese = True
    steps, rate = 600, 0.005
