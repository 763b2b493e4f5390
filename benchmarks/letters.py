"""Both methods on `letters`, against a plain 26-epoch training of the thesis model."""

import time

import numpy as np
import torch
from torch import nn

from benchmarks.common import LETTERS, ink, show, whole_process
from core.styles.lstm import Lstm, preprocess
from core.styles.settings import LstmSettings

TARGET = 0.009


class Plain(nn.Module):
    """The thesis model as one would first write it in PyTorch."""

    def __init__(self):
        super().__init__()
        self.encoder, self.dense = nn.LSTM(3, 128, batch_first=True), nn.Linear(128, 8)
        self.decoder = nn.LSTM(8, 128, batch_first=True)
        self.output = nn.LSTM(128, 3, batch_first=True)

    def forward(self, steps):
        codes = self.dense(self.encoder(steps)[0][:, -1])
        return self.output(self.decoder(codes[:, None].repeat(1, 30, 1))[0])[0]


def plain_training():
    """Seconds so far and validation loss after each epoch, on the same split as ours."""
    torch.manual_seed(0)
    steps = torch.from_numpy(preprocess(ink(LETTERS), 30))
    steps = steps[np.random.default_rng(0).permutation(len(steps))]
    validation, training = steps.tensor_split([round(len(steps) / 10)])
    network = Plain()
    optimiser = torch.optim.Adam(network.parameters())
    start, history = time.perf_counter(), []
    for _ in range(26):
        for batch in training[torch.randperm(len(training))].split(32):
            optimiser.zero_grad()
            nn.functional.mse_loss(network(batch), batch).backward()
            nn.utils.clip_grad_norm_(network.parameters(), 0.5)
            optimiser.step()
        with torch.no_grad():
            loss = nn.functional.mse_loss(network(validation), validation).item()
        history.append((time.perf_counter() - start, loss))
    return np.array(history)


def our_training():
    moments = []
    method = Lstm(
        ink(LETTERS),
        LstmSettings(),
        None,
        lambda *_: moments.append(time.perf_counter()),
    )
    return np.column_stack((np.subtract(moments[1:], moments[0]), method.model.losses[:, 1]))


def main():
    plain, ours = plain_training(), our_training()
    for name, history in (("Plain loop", plain), ("lstm", ours)):
        moments, losses = history.T
        show(f"{name}: epochs, seconds in all", f"{len(history)}, {moments[-1]:.1f}")
        show(f"{name}: median seconds an epoch", f"{np.median(np.diff(moments)):.2f}")
        show(f"{name}: best validation loss", f"{losses.min():.4f}")
        for target in (TARGET, plain[:, 1].min()):
            reached = moments[losses <= target].min(initial=np.inf)
            show(f"{name}: seconds to a loss of {target:.4f}", f"{reached:.1f}")
    taken, memory = whole_process(LETTERS, repeats=5)
    ratio = plain[-1, 0] / taken
    show("`styles`, whole process", f"{taken:.2f} s, {memory:.2f} GB ({ratio:.0f}× the plain loop)")
