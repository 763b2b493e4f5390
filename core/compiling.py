"""Compiling the kernels of `atlas` while a newly installed server starts.

That takes some seconds, which the first visitor would otherwise wait for afterwards.
"""

import subprocess
import sys
from pathlib import Path
from threading import Thread

import numpy as np

from core.ink.collection import Ink
from core.styles import sums
from core.styles.dtw import cdist_dtw
from core.styles.shapes import Shapes, directed_paths


def compile_ahead() -> None:
    """In a process that fills numba's cache for all others, unless it has been filled before."""
    if not any(Path(sums._add_up.stats.cache_path).glob("sums.*.nbi")):
        command = [sys.executable, "-m", __name__]
        process = subprocess.Popen(
            command, cwd=Path(__file__).parents[1], stderr=subprocess.DEVNULL
        )
        Thread(target=process.wait, daemon=True).start()


def compile_kernels() -> None:
    """From the last kernel to the first, so that a run that starts meanwhile meets it halfway."""
    dash, only = Ink.from_strokes([[np.eye(2)]]), np.arange(1)
    sums.distance_sums(np.zeros((1, 2)), only)
    cdist_dtw(np.zeros((1, 2, 2)))
    cdist_dtw(np.zeros((1, 2, 5)), summed=True)
    directed_paths(dash, only)
    Shapes.of(dash, only, True)


if __name__ == "__main__":
    compile_kernels()
