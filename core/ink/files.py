"""The files that a user gave, from folders, ZIPs or uploads, under relative names.

Readers get at bytes through `Files` alone, so nothing in a file can lead outside what was given.
"""

import gzip
import io
import json
import lzma
import os
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from core import limits
from core.errors import BadFileError

Loader = Callable[[], bytes]

ZIP_MARK = b"PK\x03\x04"

_DAMAGED = (
    OSError,
    EOFError,
    RuntimeError,
    ValueError,
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
)
_UNMEASURED = 2**28  # bytes
_CLUTTER = re.compile(r"/(?:(?:__macosx|thumbs\.db|desktop\.ini)/|~\$|\.(?!\.?/))")
_DOCUMENT_PART = re.compile(  # of Office and Xournal++
    r"\[Content_Types\]\.xml|word/document\.xml|ppt/slides/slide\d+\.xml|META-INF/version"
)
_NOTEBOOK = re.compile(r"[^/]+\.content")  # reMarkable's list of pages


@dataclass
class Files:
    """One folder, one ZIP, or all the files that were given singly."""

    name: str  # of the folder or ZIP; "" for single files
    loaders: dict[str, Loader] = field(default_factory=dict)
    included: dict[str, Any] = field(default_factory=dict)  # parts of other files, as parsed
    noted: dict[str, Any] = field(default_factory=dict)  # what readers worked out about them all
    members: set[str] = field(default_factory=set)  # the names that came out of a ZIP
    unpacked: int = 0
    copies: Counter[str] = field(default_factory=Counter)  # of each name that was taken

    @classmethod
    def of_folder(cls, folder: Path) -> "Files":
        root = folder.resolve()
        files = cls(root.name)
        for path in sorted(root.rglob("*")):
            name = path.relative_to(root).as_posix()
            if path.is_file() and not is_clutter(name):
                load = partial(_read_within, root, path)
                files.add(name, load, peek=partial(load, len(ZIP_MARK)))
        return files

    @classmethod
    def of_zip(cls, name: str, load: Loader) -> "Files":
        files = cls(name)
        files._add_zip("", load, depth=1)
        return files

    def add(self, name: str, load: Loader, depth: int = 0, peek: Loader | None = None) -> None:
        """Add a file, or a ZIP's members. A name that is taken gets a number.

        `peek` gives its first bytes, where that is quicker than `load`.
        """
        if len(self.loaders) >= limits.FILES:
            raise BadFileError(f"it holds more than {limits.FILES:,} files. Give it in parts.")
        name = wanted = name.encode(errors="replace").decode()
        while name in self.loaders:
            self.copies[wanted] += 1
            name = f"{wanted} ({self.copies[wanted] + 1})"
        if not is_zip(wanted, peek or load):
            self.loaders[name] = load
            return
        try:
            self._add_zip(f"{name}/", load, depth + 1)
        except BadFileError as error:
            self.loaders[name] = partial(_fail, error)

    def read(self, name: str) -> bytes:
        """A file's bytes, unpacked if they are gzip."""
        data = loaded(self.loaders[name])
        if data.startswith(b"\x1f\x8b"):
            data = loaded(partial(_gunzip, data))
            _check_size(len(data))
        return data

    def _add_zip(self, prefix: str, load: Loader, depth: int) -> None:
        if depth > limits.NESTING:
            raise BadFileError(f"ZIPs are nested more than {limits.NESTING} deep. Unpack it first.")
        archive = open_zip(loaded(load))
        whole = prefix.rstrip("/") or self.name
        if whole and _is_document(archive.namelist()):
            self.loaders[whole] = load
            return
        self.unpacked += sum(member.file_size for member in archive.infolist())
        _check_size(self.unpacked)
        for member in sorted(archive.infolist(), key=lambda member: member.filename):
            name = member.filename.replace("\\", "/")
            if not name.endswith("/") and not is_clutter(name):
                self.members.add(prefix + name)
                peek = partial(_start_of, archive, member)
                self.add(prefix + name, partial(archive.read, member), depth, peek)


def is_zip(name: str, peek: Loader = bytes) -> bool:
    """By its name or its first bytes. If those cannot be had, reading the file will say why."""
    with suppress(BadFileError):
        return name.lower().endswith(".zip") or loaded(peek).startswith(ZIP_MARK)
    return False


def open_zip(data: bytes) -> zipfile.ZipFile:
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
    except _DAMAGED as error:
        raise BadFileError(f"the ZIP is damaged or incomplete ({error}).") from error
    _check_size(sum(member.file_size for member in archive.infolist()))
    return archive


def read_file(path: Path, most: int = -1) -> bytes:
    _check_size(path.stat().st_size)
    with path.open("rb") as stream:
        return stream.read(most)


def relative_names(paths: Iterable[Path]) -> list[str]:
    """The shortest names that keep the files' places among each other."""
    parts = [path.absolute().parts for path in paths]
    shared = len(os.path.commonprefix([part[:-1] for part in parts]))  # noqa: RUF071
    return ["/".join(part[shared:]) for part in parts]


def decode(data: bytes, errors: str = "strict") -> str:
    """UTF-8 text, or UTF-16 or -32 where the first bytes say so, with plain line ends."""
    try:
        text = data.decode(json.detect_encoding(data), errors)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise BadFileError("the text is not UTF-8. Save the file as UTF-8.", line) from error
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def parse_json(data: bytes) -> Any:
    try:
        return json.loads(decode(data))
    except json.JSONDecodeError as error:
        raise BadFileError(f"the JSON is not valid ({error.msg.lower()}).", error.lineno) from error
    except RecursionError as error:
        raise BadFileError("the JSON is nested too deeply.") from error
    except ValueError as error:
        raise BadFileError("a number in the JSON is too long.") from error


def is_clutter(name: str) -> bool:
    return name.endswith("~") or _CLUTTER.search(f"/{name.lower()}/") is not None


def _is_document(parts: list[str]) -> bool:
    """Whether a ZIP is one file, and not a collection."""
    notebooks = [part for part in parts if _NOTEBOOK.fullmatch(part)]
    return len(notebooks) == 1 or any(map(_DOCUMENT_PART.fullmatch, parts))


def _start_of(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    """Nothing for a member that packed well: that is no ZIP, and opening each one is slow."""
    if 2 * member.compress_size < member.file_size:
        return b""
    with archive.open(member) as stream:
        return stream.read(len(ZIP_MARK))


def _read_within(root: Path, path: Path, most: int = -1) -> bytes:
    if path.is_symlink() and not path.resolve().is_relative_to(root):
        raise BadFileError("it is a link to a file outside the folder. Give that file itself.")
    return read_file(path, most)


def _gunzip(data: bytes) -> bytes:
    """Gzip does not tell its size, so a large one is measured before it is held in memory."""
    with gzip.open(io.BytesIO(data)) as stream:
        start = stream.read(_UNMEASURED)
        if len(start) < _UNMEASURED:
            return start
        while stream.read(2**20):
            _check_size(stream.tell())
        stream.seek(0)
        return stream.read()


def loaded(load: Loader) -> bytes:
    """The bytes, or a `BadFileError`."""
    try:
        return load()
    except _DAMAGED as error:
        cause = getattr(error, "strerror", None) or error
        if "encrypted" in str(cause):
            cause = "it needs a password"
        raise BadFileError(f"it cannot be opened or unpacked ({cause}).") from error


def _check_size(size: int) -> None:
    if size > limits.UNPACKED_BYTES:
        limit = limits.UNPACKED_BYTES / 2**30
        raise BadFileError(f"it unpacks to more than {limit:g} GB. Give it in parts.")


def _fail(error: BadFileError) -> bytes:
    raise error
