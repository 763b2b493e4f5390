"""Importing ink, against DuckDB only reading the table and a plain Python reader of UNIPEN.

The contenders take turns, and each figure is the best of its rounds.
"""

import gzip
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import duckdb
import numpy as np

from benchmarks import plain
from benchmarks.common import INKATLAS, LETTERS, LOWER_CASE, UNIPEN, ink, show
from core.ink.reading import read_sources
from core.ink.writing import write_ink
from core.workspace.database import Workspace
from core.workspace.datasets import import_ink, list_datasets

_DUCKDB = "import duckdb, sys; duckdb.read_csv(sys.argv[1]).to_arrow_table()"


def cpu_seconds():
    """Of this process, and of its children that have ended."""
    return time.process_time() + sum(os.times()[2:4])


def race(contenders, rounds):
    """The least wall and CPU seconds of each. A contender prepares, then returns its work."""
    times = {name: [] for name in contenders}
    for _ in range(rounds):
        for name, prepare in contenders.items():
            with tempfile.TemporaryDirectory() as folder:
                work = prepare(Path(folder))
                wall, cpu = time.perf_counter(), cpu_seconds()
                work()
                times[name].append((time.perf_counter() - wall, cpu_seconds() - cpu))
    return {name: np.min(each, axis=0) for name, each in times.items()}


def ours(source, only=()):
    def importing(folder):
        workspace = Workspace(folder)
        list_datasets(workspace)  # An empty workspace is made once, not at each import.
        return lambda: import_ink(workspace, "Ink", read_sources([source], only))

    return {
        "reading into Ink": lambda _: lambda: read_sources([source], only).ink,
        "importing into the workspace": importing,
    }


def process(*command):
    return lambda: subprocess.run(command, check=True, capture_output=True)


def command(source, *flags):
    return lambda folder: process(
        *INKATLAS, "import", source, *flags, "--name", "Ink", "--workspace", folder
    )


def table(title, path, rounds):
    def peer(_):
        connection = duckdb.connect()
        connection.execute("SET enable_progress_bar = false")
        return lambda: connection.read_csv(path).to_arrow_table()

    times = race({"DuckDB": peer, **ours(path)}, rounds)
    wall, cpu = times.pop("DuckDB")
    show(f"{title}: DuckDB reading it", f"{wall:.3f} s, CPU {cpu:.3f} s")
    for name, (w, c) in times.items():
        show(f"{title}: {name}", f"{w:.3f} s ({w / wall:.2f}×), CPU {c:.3f} s ({c / cpu:.2f}×)")
    whole = {"peer": lambda _: process(sys.executable, "-c", _DUCKDB, path), "ours": command(path)}
    (peer_wall, _), (wall, _) = race(whole, 3).values()
    verdict = f"{wall:.2f} s ({wall / peer_wall:.2f}× DuckDB's process, {peer_wall:.2f} s)"
    show(f"{title}: whole `import` command", verdict)


def unipen(rounds):
    samples, letters = plain.unipen(UNIPEN, LOWER_CASE), ink(UNIPEN, LOWER_CASE)
    assert sum(len(stroke) for _, strokes in samples for stroke in strokes) == len(letters.xy)
    del samples
    contenders = {"plain": lambda _: lambda: plain.unipen(UNIPEN, LOWER_CASE)}
    contenders |= ours(UNIPEN, [LOWER_CASE])
    contenders["whole `import` command"] = command(UNIPEN, "--only", LOWER_CASE)
    times = race(contenders, rounds)
    wall, cpu = times.pop("plain")
    show("UNIPEN 1c: plain Python reader", f"{wall:.2f} s, CPU {cpu:.2f} s")
    for name, (w, c) in times.items():
        verdict = f"{w:.2f} s ({wall / w:.1f}× faster), CPU {c:.2f} s ({cpu / c:.1f}×)"
        show(f"UNIPEN 1c: {name}", verdict)


def main():
    unipen(rounds=3)
    with tempfile.TemporaryDirectory() as folder:
        small, large = Path(folder, "letters.csv"), Path(folder, "large.csv")
        small.write_bytes(gzip.decompress(LETTERS.read_bytes()))
        write_ink(ink(UNIPEN, LOWER_CASE), large)
        table("letters.csv.gz", LETTERS, rounds=7)
        table("letters.csv", small, rounds=7)
        table(f"{len(ink(UNIPEN, LOWER_CASE).xy) / 1e6:.1f} million rows", large, rounds=3)
