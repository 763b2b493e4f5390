"""Arrays that DuckDB holds, copied to flat files, which open without being read.

They lie among the mapped datasets, so every deletion removes them. They are then made again.
"""

import hashlib
import json
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.workspace.database import Workspace
from core.workspace.mapped import drafting, is_whole

Arrays = dict[str, NDArray[Any]]

_KEPT = 2  # of each kind
_NAMES = "names"


def load(workspace: Workspace, kind: str, key: str) -> Arrays | None:
    workspace.require(workspace.role.may_read)
    folder = _place(workspace, kind, key)
    if not is_whole(folder):
        return None
    with suppress(FileNotFoundError):  # It has just been pruned.
        names = enumerate(json.loads((folder / _NAMES).read_text()))
        # Copy-on-write, since torch and compiled code expect arrays that they could write to.
        return {name: np.asarray(np.load(folder / f"{i}.npy", "c")) for i, name in names}
    return None


def save(workspace: Workspace, kind: str, key: str, arrays: Arrays) -> None:
    """Call it in the transaction that found them still stored. On a full disk it does nothing."""
    folder = _place(workspace, kind, key)
    held = sorted(folder.parent.glob(f"{kind}-*"), key=lambda each: -each.stat().st_mtime)
    for old in held[_KEPT - 1 :]:
        shutil.rmtree(old, ignore_errors=True)
    with drafting(folder) as draft:
        (draft / _NAMES).write_text(json.dumps([*arrays]))
        for i, values in enumerate(arrays.values()):
            np.save(draft / f"{i}.npy", values)


def _place(workspace: Workspace, kind: str, key: str) -> Path:
    return workspace.folder / "mapped" / f"{kind}-{hashlib.sha256(key.encode()).hexdigest()[:32]}"
