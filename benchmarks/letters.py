"""Both methods on `letters`, against a plain 26-epoch training of the thesis model."""

import time

import numpy as np

from benchmarks import thesis
from benchmarks.common import LETTERS, ink, show, whole_process
from core.styles.lstm import Lstm, preprocess
from core.styles.settings import LstmSettings

TARGET = 0.009


def plain_training():
    return thesis.train(preprocess(ink(LETTERS), 30), 26)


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
