"""Working copies of users' data. They lie in the workspace, where a deletion can reach them.

Each folder has a lock beside it, held while it is in use, so that of a killed process is known.
"""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import filelock

_SCRATCH = "scratch"


@contextmanager
def scratch_folder(folder: Path) -> Iterator[Path]:
    """An empty folder for the length of the block. `folder` is the workspace's."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    clear_abandoned(folder)
    own = folder / _SCRATCH / secrets.token_hex(8)
    with _removing(own):
        own.mkdir()
        yield own


def clear_abandoned(folder: Path) -> None:
    """Remove what killed processes left. `folder` is the workspace's."""
    for left in folder.glob(f"{_SCRATCH}/*/"):
        with suppress(filelock.Timeout), _removing(left):
            pass


@contextmanager
def _removing(own: Path) -> Iterator[None]:
    lock = own.with_suffix(".lock")
    held = filelock.FileLock(lock, blocking=False)
    held.acquire()
    try:
        yield
    finally:
        with suppress(FileNotFoundError):
            shutil.rmtree(own)
        held.release()
        lock.unlink(missing_ok=True)
