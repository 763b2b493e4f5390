"""What a run says of each sample, as one safetensors file in many short rows.

DuckDB rewrites a row group whenever it gains a row. With a row a character, each save would rewrite
all earlier runs. Short rows fill their groups, so a save costs the same however many are stored.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import safetensors.numpy

from core import arrow
from core.arrays import FloatArray, IntArray
from core.workspace.database import Connection, insert, select

_PIECE = 256  # bytes


class Members(NamedTuple):
    """One character's."""

    positions: IntArray
    clusters: IntArray
    codes: FloatArray


def store(db: Connection, run_id: str, characters: Mapping[str, Members]) -> None:
    content = safetensors.numpy.save(
        {
            f"{name} {label}": np.ascontiguousarray(values, "f4" if name == "codes" else "i8")
            for label, each in characters.items()
            for name, values in each._asdict().items()
        }
    )
    offsets = np.append(np.arange(0, len(content), _PIECE), len(content))
    pieces = arrow.cut_bytes(content, offsets)
    columns = {"piece": arrow.numbers(np.arange(len(pieces))), "content": pieces}
    insert(db, "members", columns, run=run_id)


def load(db: Connection, run_id: str, labels: list[str]) -> list[Members]:
    rows = select(db, "SELECT piece, content FROM members WHERE run = ?", run_id)
    if (np.diff(arrow.to_numpy(rows["piece"])) < 0).any():
        rows = rows.sort_by("piece")
    arrays = safetensors.numpy.load(arrow.joined_bytes(rows["content"]))
    return [Members(*(arrays[f"{name} {label}"] for name in Members._fields)) for label in labels]
