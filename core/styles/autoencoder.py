"""The thesis's LSTM autoencoder and its training."""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import reduce

import numpy as np
import torch
from torch import Tensor, nn

from core.arrays import FloatArray
from core.errors import InkatlasError
from core.progress import Progress
from core.styles.settings import LstmSettings

_CHANNELS = 3
_CHUNK = 512
_LEAST_GAIN = 0.01  # the share by which validation loss has to fall to count as progress


class Autoencoder(nn.Module):
    """LSTM → Dense, then repeat → LSTM → LSTM(3). With Keras's start and its one bias a gate."""

    def __init__(self, settings: LstmSettings) -> None:
        super().__init__()
        self.points = settings.points
        generator = torch.Generator().manual_seed(settings.seed)
        self.encoder = _lstm(_CHANNELS, settings.hidden, generator)
        self.dense = nn.Linear(settings.hidden, settings.code)
        self.decoder = _lstm(settings.code, settings.hidden, generator)
        self.output = _lstm(settings.hidden, _CHANNELS, generator)
        nn.init.xavier_uniform_(self.dense.weight, generator=generator)
        nn.init.zeros_(self.dense.bias)
        self.device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self.to(self.device)
        self.trainable = [values for values in self.parameters() if values.requires_grad]

    def forward(self, steps: Tensor) -> Tensor:
        return self._decode(self._encode(steps))

    def encode(self, steps: FloatArray) -> FloatArray:
        """(n, points, 3) to (n, code)."""
        with torch.inference_mode():
            chunks = self.tensor(steps).split(_CHUNK)
            return torch.cat([self._encode(chunk) for chunk in chunks]).cpu().numpy()

    def decode(self, codes: FloatArray) -> FloatArray:
        with torch.inference_mode():
            chunks = self.tensor(codes).split(_CHUNK)
            return torch.cat([self._decode(chunk) for chunk in chunks]).cpu().numpy()

    def tensor(self, values: FloatArray) -> Tensor:
        return torch.tensor(values, dtype=torch.float32, device=self.device)

    def weights(self) -> dict[str, FloatArray]:
        return {name: values.cpu().numpy().copy() for name, values in self.state_dict().items()}

    def load(self, weights: dict[str, FloatArray]) -> None:
        self.load_state_dict({name: self.tensor(values) for name, values in weights.items()})

    def _encode(self, steps: Tensor) -> Tensor:
        return self.dense(self.encoder(steps)[1][0][0])

    def _decode(self, codes: Tensor) -> Tensor:
        repeated = codes[:, None].expand(-1, self.points, -1)  # (batch, points, code)
        return self.output(self.decoder(repeated)[0])[0]


def _lstm(inputs: int, units: int, generator: torch.Generator) -> nn.LSTM:
    lstm = nn.LSTM(inputs, units, batch_first=True)
    from_input, from_state, bias, spare_bias = lstm.parameters()
    nn.init.xavier_uniform_(from_input, generator=generator)
    nn.init.orthogonal_(from_state, generator=generator)
    nn.init.zeros_(bias)
    nn.init.ones_(bias[units : 2 * units])  # the forget gate
    nn.init.zeros_(spare_bias).requires_grad_(False)
    return lstm


def train(
    network: Autoencoder,
    training: FloatArray,
    validation: FloatArray,
    settings: LstmSettings,
    progress: Progress,
) -> FloatArray:
    """Leave the network at its best epoch. Returns each epoch's training and validation loss."""
    optimiser = torch.optim.Adam(network.trainable, settings.learning_rate, fused=True)
    generator = torch.Generator().manual_seed(settings.seed)
    steps = network.tensor(training)
    losses: list[tuple[float, float]] = []
    best, best_weights, mark, waited = math.inf, network.weights(), math.inf, 0
    progress("Training", 0, settings.epochs)
    for epoch in range(1, settings.epochs + 1):
        batches = steps[torch.randperm(len(steps), generator=generator)].split(settings.batch)
        trained = _train_epoch(network, optimiser, batches, settings.clip) / len(steps)
        held_out = float(np.mean((network.decode(network.encode(validation)) - validation) ** 2))
        if not math.isfinite(held_out):
            raise InkatlasError("Training diverged. Lower the learning rate and try again.")
        losses.append((trained, held_out))
        progress("Training", epoch, settings.epochs, losses[-1])
        if held_out < best:
            best, best_weights = held_out, network.weights()
        mark, waited = (held_out, 0) if held_out < mark * (1 - _LEAST_GAIN) else (mark, waited + 1)
        if waited == settings.patience:
            break
    network.load(best_weights)
    return np.array(losses)


def _train_epoch(
    network: Autoencoder, optimiser: torch.optim.Optimizer, batches: Sequence[Tensor], clip: float
) -> float:
    """Returns the loss summed over the samples.

    An LSTM this small gains little from torch's own threads. Two halves of a batch side by side,
    a thread each, add up to the same gradient sooner.
    They are halved on any machine, to round alike.
    """
    halves = 2 if network.device.type == "cpu" else 1

    def gradient(part: Tensor, size: int) -> tuple[Tensor, ...]:
        loss = nn.functional.mse_loss(network(part), part, reduction="sum") / size
        return loss.detach(), *torch.autograd.grad(loss, network.trainable)

    total = torch.zeros((), device=network.device)
    with ThreadPoolExecutor(1, initializer=torch.set_num_threads, initargs=(1,)) as pool:
        for batch in batches:
            first, *rest = batch.chunk(halves)
            others = [pool.submit(gradient, part, batch.numel()) for part in rest]
            parts = [gradient(first, batch.numel()), *(other.result() for other in others)]
            loss, *gradients = (reduce(torch.add, each) for each in zip(*parts, strict=True))
            for values, summed in zip(network.trainable, gradients, strict=True):
                values.grad = summed
            nn.utils.clip_grad_norm_(network.trainable, clip, foreach=True)
            optimiser.step()
            total += loss * len(batch)
    return float(total)
