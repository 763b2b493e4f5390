"""`cnn-rnn`: a CNN describes 64 × 64 patches, and a two-way LSTM reads a row of them.

The CNN learns first, by naming each patch's writer. The LSTM then learns from pairs of rows.
"""

import math
from collections.abc import Sequence

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn

from core.progress import Progress
from core.scans.patches import PATCH, raw_patches
from core.scans.writing import Writing
from core.writers.methods.base import Descriptions, Tally, Weights
from core.writers.methods.pieces import Pieces
from core.writers.methods.twins import Learned, Twins, minimise, scaled

_A_SLICE, _ROW = 16, 32  # patches
_FEATURES, _FORWARD, _BACKWARD = 1024, 256, 128
_CNN_STEPS, _CNN_BATCH, _CNN_RATE = 1_200, 64, 0.004


class _Trunk(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.cnn = nn.Sequential()
        for inputs, outputs, pool in ((1, 8, (1, 2)), (8, 16, 2), (16, 32, 2), (32, 32, 2)):
            self.cnn.extend((nn.Conv2d(inputs, outputs, 5, padding=2), nn.MaxPool2d(pool)))
            self.cnn.extend((nn.BatchNorm2d(outputs), nn.ReLU()))
        self.cnn.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.onward = nn.LSTM(_FEATURES, _FORWARD, batch_first=True)
        self.back = nn.LSTM(_FEATURES, _BACKWARD, batch_first=True)

    def see(self, patches: Tally) -> Tensor:
        """(n, 32, 8, 4) from (..., 64, 64)."""
        return self.cnn(
            torch.from_numpy(patches).reshape(-1, PATCH, PATCH, 1).permute(0, 3, 1, 2) / 255
        )

    def forward(self, rows: Tensor) -> Tensor:  # (batch, patches, 1024)
        states = self.onward(rows)[0], self.back(rows.flip(1))[0]
        return torch.cat([each.mean(dim=1) for each in states], dim=1)


class CnnRnn(Learned):
    writers_a_step, steps, rate = 16, 150, 0.001

    def tally(self, weights: Weights, content: Writing) -> Tally:
        return raw_patches(content, _A_SLICE)

    def network(self) -> Twins:
        head = nn.Linear(_FORWARD + _BACKWARD, 3)
        # It starts out taking any difference as a sign of two writers.
        with torch.no_grad():
            head.weight.copy_(torch.tensor([[-0.1], [0.1], [0.0]]).expand_as(head.weight))
            head.bias.copy_(torch.tensor([2.5, -2.5, -3.0]))
        return Twins(_Trunk(), head)

    def started(self, network: Twins, pieces: Pieces, progress: Progress) -> Pieces:
        trunk, random = network.trunk, pieces.random
        assert isinstance(trunk, _Trunk)
        namer = nn.Sequential(
            nn.AdaptiveAvgPool2d((4, 1)),
            nn.Flatten(),
            nn.BatchNorm1d(128),
            nn.Linear(128, int(pieces.writers.max()) + 1),
        )

        def loss() -> Tensor:
            pages = random.integers(len(pieces.tallies), size=_CNN_BATCH)
            patches = np.array(
                [random.choice(pieces.tallies[i].reshape(-1, PATCH, PATCH)) for i in pages.tolist()]
            )
            return nn.functional.cross_entropy(
                namer(trunk.see(patches)), torch.from_numpy(pieces.writers[pages])
            )

        both = nn.ModuleList([trunk.cnn, namer])
        minimise(loss, both, _CNN_RATE, scaled(_CNN_STEPS, pieces), progress, "Training on patches")
        trunk.cnn.eval().requires_grad_(False)
        seen = []
        for done, tally in enumerate(pieces.tallies):
            progress("Describing patches", done, len(pieces.tallies))
            seen.append(trunk.see(tally).reshape(len(tally), -1, _FEATURES).numpy())
        return Pieces(seen, pieces.writers, random)

    def inputs(self, pieces: Sequence[Tally], random: Generator) -> Tensor:
        rows = [random.permutation(piece.reshape(-1, _FEATURES))[:_ROW] for piece in pieces]
        return torch.from_numpy(np.array(rows))

    def too_little(self, pieces: Sequence[Tally], random: Generator) -> list[Tally]:
        return [piece * (np.arange(_A_SLICE) == 0)[:, None] for piece in pieces]

    def describe(self, weights: Weights, tallies: Sequence[Tally]) -> Descriptions:
        """The mean over all of a document's rows."""
        trunk, described = self.trained(weights).trunk, []
        assert isinstance(trunk, _Trunk)
        for tally in tallies:
            rows = math.gcd(len(tally) * _A_SLICE, max(len(tally) * _A_SLICE // _ROW, 1))
            seen = trunk.see(tally).reshape(-1, rows, _FEATURES)
            described.append(trunk(seen.transpose(0, 1)).mean(dim=0))
        return torch.stack(described).numpy()
