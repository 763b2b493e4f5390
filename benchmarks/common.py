"""Inputs and clocks."""

import subprocess
import sys
import tempfile
import time
from functools import cache
from pathlib import Path

import numba
import numpy as np

from core.ink.reading import read_sources
from core.styles.paths import resample
from tests.helpers import DATA, ROOT

THREADS = numba.config.NUMBA_NUM_THREADS
LETTERS = DATA / "ink/letters.csv.gz"
UNIPEN = DATA / "ink/unipen.zip"
LOWER_CASE = "*/data/1c/*"
INKATLAS = [sys.executable, ROOT / "launch.py"]

# A child's peak memory starts at its parent's, so a small process has to be the parent.
_MEASURED = (
    "import resource, subprocess, sys, time; start = time.perf_counter(); "
    "subprocess.run(sys.argv[1:], check=True, capture_output=True); "
    "print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


@cache
def ink(source, *only):
    return read_sources([source], only).ink


def three_channels(collection, samples):
    """(samples, 30, 3): the sequences on which DTW is timed."""
    return resample(collection, samples, 30)


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def whole_process(*arguments, repeats=3):
    """Median seconds and peak gigabytes of `inkatlas styles`, each time in an empty workspace."""
    results = []
    for _ in range(repeats):
        with tempfile.TemporaryDirectory() as folder:
            places = ["--out", Path(folder, "out"), "--workspace", Path(folder, "workspace")]
            command = [sys.executable, "-c", _MEASURED, *INKATLAS, "styles", *arguments, *places]
            results.append([float(word) for word in subprocess.check_output(command).split()])
    taken, kilobytes = np.transpose(results)
    return np.median(taken), kilobytes.max() / 2**20


def show(name, value):
    print(f"{name:<72} {value}", flush=True)


def command_seconds(*arguments):
    return seconds(lambda: subprocess.run([*INKATLAS, *arguments], check=True, capture_output=True))
