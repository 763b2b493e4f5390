"""The network that says of each frame which sign it is part of, and whether one starts there."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import safetensors.torch
import torch
from torch import Tensor, nn
from torch.nn import functional

from core.arrays import FloatArray
from core.segmenting.frames import CHANNELS
from core.segmenting.signs import SIGNS

FILE = Path(__file__).parents[2] / "data/cutter.safetensors"

HEADS = (len(SIGNS), 3, 2)
STRIDE = 4  # A sequence's length is a multiple of this.
MARGIN = 8  # empty frames around a line

_FINE, _MIDDLE, _COARSE = 48, 96, 144


@dataclass(frozen=True, eq=False)
class Opinions:
    """Probabilities, a row for each frame."""

    signs: FloatArray  # (frames, signs)
    starts: FloatArray  # (frames, 3): of nothing, of a character within a word, of a word
    late: FloatArray  # (frames,): part of a dot or bar that was added after later characters


class _Layer(nn.Module):
    """Sequences are (batch, features, 1, frames) with channels last, which is fastest on a CPU."""

    def __init__(self, inputs: int, outputs: int, stride: int = 1, gap: int = 1) -> None:
        super().__init__()
        self.shortcut = inputs == outputs
        self.window = nn.Conv2d(
            inputs, outputs, (1, 3), (1, stride), (0, gap), (1, gap), bias=False
        )
        self.norm = nn.BatchNorm2d(outputs)

    def forward(self, given: Tensor) -> Tensor:
        found = self.norm(self.window(given)).relu_()
        return given + found if self.shortcut else found


class Network(nn.Module):
    """A U-net along the path. Its coarsest level sees about four characters each way."""

    lengths: Tensor  # (signs,): how many frames each usually takes

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("lengths", torch.ones(len(SIGNS)))
        self.down = nn.ModuleList(
            (
                nn.Sequential(_Layer(CHANNELS, _FINE), _Layer(_FINE, _FINE)),
                nn.Sequential(_Layer(_FINE, _MIDDLE, 2), _Layer(_MIDDLE, _MIDDLE)),
                nn.Sequential(
                    _Layer(_MIDDLE, _COARSE, 2),
                    *(_Layer(_COARSE, _COARSE, gap=gap) for gap in (1, 2, 4, 1, 3, 1)),
                ),
            )
        )
        self.narrow = nn.ModuleList((nn.Conv2d(_COARSE, _MIDDLE, 1), nn.Conv2d(_MIDDLE, _FINE, 1)))
        self.up = nn.ModuleList((_Layer(_MIDDLE, _MIDDLE), _Layer(_FINE, _FINE)))
        self.signs = nn.Linear(_MIDDLE, HEADS[0])
        self.events = nn.Linear(_FINE, sum(HEADS[1:]))

    def forward(self, frames: Tensor) -> tuple[Tensor, ...]:
        """From (batch, frames, CHANNELS), the scores of each head. Signs come every other frame."""
        levels = [frames.transpose(1, 2)[:, :, None]]
        for layers in self.down:
            levels.append(layers(levels[-1]))
        for narrow, layer, across in zip(self.narrow, self.up, levels[2:0:-1], strict=True):
            wide = functional.interpolate(narrow(levels[-1]), scale_factor=(1, 2))
            levels.append(layer(wide + across))
        middle, fine = (level[:, :, 0].transpose(1, 2) for level in levels[-2:])
        return self.signs(middle), *self.events(fine).split(HEADS[1:], dim=2)

    def to_bytes(self) -> bytes:
        tensors = self.state_dict().items()
        return safetensors.torch.save(
            {k: t.half().contiguous() if t.dim() > 1 else t for k, t in tensors}
        )

    @classmethod
    def from_bytes(cls, data: bytes) -> "Network":
        network = cls().eval()
        network.load_state_dict(safetensors.torch.load(data))
        return network

    def opinions(self, features: FloatArray) -> Opinions:
        padding = (MARGIN, MARGIN + -len(features) % STRIDE)
        with torch.inference_mode():
            scores = self(torch.from_numpy(np.pad(features, (padding, (0, 0))))[None])
            signs, starts, late = (each[0].softmax(dim=1).numpy() for each in scores)
        kept = slice(MARGIN, MARGIN + len(features))
        return Opinions(signs.repeat(2, axis=0)[kept], starts[kept], late[kept, 1])


@cache
def shipped() -> Network:
    return Network.from_bytes(FILE.read_bytes())
