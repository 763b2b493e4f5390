"""A large dataset's points or images as flat files, of which only what is looked at gets read.

They are a copy of what DuckDB holds, and are made again when missing or cut short. A folder is
named after one state of one dataset, and gets that name only once it is whole. Whatever writes or
removes one needs the workspace's lock.
"""

import hashlib
import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

import numpy as np
from duckdb import DuckDBPyConnection as Connection
from numpy.typing import NDArray

from core.arrays import IntArray, TextArray
from core.ink.collection import CHANNELS, Ink

LEAST = 100_000  # samples. Fewer load whole in under half a second.

_OFFSETS = ("strokes", "samples", "images")
_SIZES = "sizes.txt"


def place(home: Path, dataset_id: str, digest: str) -> Path:
    """Ids and digests can come from a bundle, so neither is used as a name."""
    return home / "mapped" / hashlib.sha256(f"{dataset_id} {digest}".encode()).hexdigest()[:32]


def prune(db: Connection, home: Path) -> None:
    """Remove every folder, `flat`'s too, but those of the datasets as they are now."""
    kept = {place(home, *row) for row in db.execute("SELECT id, digest FROM datasets").fetchall()}
    for folder in set(home.glob("mapped/*/")) - kept:
        shutil.rmtree(folder)


def is_whole(folder: Path) -> bool:
    """Whether it is there, with every file as long as it was written."""
    try:
        return (folder / _SIZES).read_bytes() == _sizes(folder)
    except OSError:
        return False


@contextmanager
def drafting(folder: Path, after: Path | None = None) -> Iterator[Path]:
    """A draft, empty or taken over from `after`, which becomes the folder if the block ends well.

    A failure such as a full disk leaves no folder, and its content is then loaded whole.
    """
    draft = folder.with_name("draft")
    shutil.rmtree(draft, ignore_errors=True)
    try:
        with suppress(OSError):  # Writing into it then fails too.
            if not after:
                draft.mkdir(parents=True)
            elif is_whole(after):
                after.rename(draft)
        with suppress(OSError):
            yield draft
            (draft / _SIZES).write_bytes(_sizes(draft))
            for file in draft.iterdir():
                with file.open("r+b") as written:
                    os.fsync(written.fileno())
            shutil.rmtree(folder, ignore_errors=True)
            draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def write(folder: Path, parts: Iterable[Ink], after: Path | None = None) -> None:
    """The parts, appended to the files of an earlier state if there is one."""
    with drafting(folder, after) as draft:
        for name in () if after else _OFFSETS:
            _append(draft / name, np.zeros(1, np.int64))
        for part in parts:
            _add(draft, part)


def read(folder: Path, fields: Mapping[str, TextArray]) -> Ink:
    strokes, samples, images = (_map(folder / name, np.int64) for name in _OFFSETS)
    crops = _Images(_map(folder / "files", np.uint8), images) if len(images) > 1 else None
    return Ink(
        _map(folder / "xy", np.float64).reshape(-1, 2),
        strokes,
        samples,
        fields,
        {name: _map(folder / name, np.float64) for name in CHANNELS if (folder / name).exists()},
        cast(Any, crops),
    )


def _sizes(folder: Path) -> bytes:
    """Of our files, beside which a file manager may have put its own."""
    ours = (file for file in sorted(folder.iterdir()) if file.suffix in ("", ".npy"))
    return repr([(f.name, f.stat().st_size) for f in ours if not f.name.startswith(".")]).encode()


def _add(folder: Path, part: Ink) -> None:
    ends = {name: int(_map(folder / name, np.int64)[-1]) for name in _OFFSETS}
    _append(folder / "strokes", ends["strokes"] + part.stroke_offsets[1:].astype(np.int64))
    _append(folder / "samples", ends["samples"] + part.sample_offsets[1:].astype(np.int64))
    _append(folder / "xy", part.xy.astype(np.float64, copy=False))
    for name in CHANNELS:
        if name in part.channels and not (folder / name).exists():
            _append(folder / name, np.full(ends["strokes"], np.nan))
        if (folder / name).exists():
            _append(folder / name, part.channel(name).astype(np.float64, copy=False))
    if part.images is not None:
        _append(folder / "images", ends["images"] + np.cumsum([*map(len, part.images)]))
        _append(folder / "files", np.frombuffer(b"".join(part.images), np.uint8))


def _append(file: Path, values: NDArray[Any]) -> None:
    with file.open("ab") as opened:
        opened.write(np.ascontiguousarray(values).data)


def _map(file: Path, kind: type) -> NDArray[Any]:
    return np.asarray(np.memmap(file, kind, "r")) if file.stat().st_size else np.empty(0, kind)


@dataclass(frozen=True)
class _Images:
    """Stands in for an array of each image's bytes."""

    files: NDArray[np.uint8]
    offsets: IntArray

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __iter__(self) -> Iterator[bytes]:
        return map(self.__getitem__, range(len(self)))

    def __array__(self, dtype: None = None, copy: None = None) -> NDArray[np.object_]:
        return np.fromiter(self, object)

    def __getitem__(self, samples: Any) -> Any:
        if isinstance(samples, slice):
            start, stop, _ = samples.indices(len(self))
            return _Images(self.files, self.offsets[start : stop + 1])
        if np.ndim(samples):
            return np.fromiter(map(self.__getitem__, samples), object)
        return self.files[self.offsets[:-1][samples] : self.offsets[1:][samples]].tobytes()
