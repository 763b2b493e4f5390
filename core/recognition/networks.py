"""A small convolutional network for each view."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from core.arrays import FloatArray
from core.ink.collection import Ink
from core.recognition.likeness import Features
from core.recognition.views import CHANNELS, STEPS, VIEWS, normalised, views_of
from core.styles.looks import SIZE

# Each layer's features at width 1, its window and its stride.
_LAYERS = {
    "movement": ((48, 5, 2), (64, 3, 1), (96, 3, 2), (96, 3, 1), (128, 3, 2)),
    "picture": ((32, 8, 4), (64, 3, 2), (96, 3, 2)),
}
_HIDDEN = 192
_CHUNK = 256


class Convolution(nn.Module):
    """Along a line or over a square, with batch norm and ReLU, and a shortcut if the shape stays.

    Gathering the windows for one matrix product trains a third faster on a CPU than `nn.Conv2d`.
    """

    windows: Tensor

    def __init__(self, inputs: int, outputs: int, windows: Tensor, shortcut: bool) -> None:
        super().__init__()
        self.register_buffer("windows", windows.flatten(), persistent=False)
        self.linear = nn.Linear(inputs * windows.shape[1], outputs, bias=False)
        self.norm, self.shortcut = nn.BatchNorm1d(outputs), shortcut

    def forward(self, given: Tensor) -> Tensor:  # (batch, places, features)
        gathered = given.squeeze(2).index_select(1, self.windows).view(-1, self.linear.in_features)
        found = (
            self.norm(self.linear(gathered)).relu_().view(len(given), -1, self.norm.num_features)
        )
        return given + found if self.shortcut else found


class Network(nn.Module):
    def __init__(self, view: str, classes: int, width: float) -> None:
        super().__init__()
        self.square = view == "picture"
        side, inputs = (SIZE, 1) if self.square else (STEPS, CHANNELS)
        self.body = nn.Sequential()
        for features, window, stride in _LAYERS[view]:
            outputs = 16 * round(features * width / 16)
            windows = _windows(side, window, stride, self.square)
            self.body.append(
                Convolution(inputs, outputs, windows, (inputs, 1) == (outputs, stride))
            )
            side, inputs = side // stride, outputs
        hidden = 16 * round(_HIDDEN * width / 16)
        summary = nn.Linear(inputs * side**2 if self.square else inputs, hidden, bias=False)
        self.head = nn.Sequential(summary, nn.BatchNorm1d(hidden), nn.ReLU())
        self.scores = nn.Linear(hidden, classes)

    def forward(self, view: Tensor) -> tuple[Tensor, Tensor]:
        """Each class's score, and the features that the scores come from."""
        found = self.body(view.view(len(view), -1, 1) if self.square else view)
        features = found.flatten(1) if self.square else found.mean(dim=1)
        return self.scores(self.head(features)), features


def look(networks: Mapping[str, Network], ink: Ink) -> tuple[FloatArray, Features]:
    """Scores (views, samples, classes) and features, by each view that the ink has too."""
    placed, scores, features = normalised(ink), [], {}
    with torch.inference_mode():
        for view in (view for view in networks if view in views_of(ink)):
            parts = torch.from_numpy(VIEWS[view](placed)).split(_CHUNK)
            scored, found = map(torch.cat, zip(*map(networks[view], parts), strict=True))
            scores.append(scored)
            features[view] = nn.functional.normalize(found).numpy()
    return torch.stack(scores).numpy(), features


def _windows(side: int, window: int, stride: int, square: bool) -> Tensor:
    """(places after the layer, places in a window). Past the edge, the edge repeats."""
    line = (
        torch.arange(0, side, stride)[:, None] + torch.arange(window) - (window - stride + 1) // 2
    )
    line = line.clamp(0, side - 1)
    return (line[:, None, :, None] * side + line[:, None]).view(-1, window**2) if square else line
