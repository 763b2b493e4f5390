"""The thesis model and its training, in plain PyTorch."""

import time

import numpy as np
import torch
from torch import nn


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


def train(steps, epochs):
    """Seconds so far and validation loss after each epoch, on the same split as ours."""
    torch.manual_seed(0)
    steps = torch.from_numpy(steps)[np.random.default_rng(0).permutation(len(steps))]
    validation, training = steps.tensor_split([round(len(steps) / 10)])
    network = Plain()
    optimiser = torch.optim.Adam(network.parameters())
    start, history = time.perf_counter(), []
    for _ in range(epochs):
        for batch in training[torch.randperm(len(training))].split(32):
            optimiser.zero_grad()
            nn.functional.mse_loss(network(batch), batch).backward()
            nn.utils.clip_grad_norm_(network.parameters(), 0.5)
            optimiser.step()
        with torch.no_grad():
            loss = nn.functional.mse_loss(network(validation), validation).item()
        history.append((time.perf_counter() - start, loss))
    return np.array(history)
