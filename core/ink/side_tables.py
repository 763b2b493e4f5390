"""Tables that lie beside the ink or images and give their labels, writers and metadata.

A row is only ever compared with the names of files that were given. It never opens one.
"""

import csv
import io
import posixpath
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from core.errors import BadFileError
from core.ink.files import Files, decode
from core.ink.formats import spreadsheet
from core.ink.formats.cells import tidy
from core.ink.formats.columns import column_name, names_axes
from core.ink.formats.delimited import HEAD, find_header

Row = dict[str, str]

_NAME = re.compile(r"(^|/)labels\.(csv|tsv|xlsx)(\.gz)?$", re.IGNORECASE)
_KEYS = ("file", "sample", "writer")


@dataclass(eq=False)
class SideTable:
    name: str
    key: str  # the first of `_KEYS` that it has
    rows: dict[str, dict[str, Row]]  # by that key's value, then by `sample` within a file
    used: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        # `a.png` and `A.png` may both be listed, so the case counts first.
        self._lowered = {name.lower(): name for name in self.rows}

    @classmethod
    def parse(cls, name: str, data: bytes) -> "SideTable":
        text = _text(data)
        header = find_header(text[:HEAD], lambda cells: len(cells) > 1 and bool(_key(cells)))
        if header is None:
            raise BadFileError(
                "it needs a column `file` or `sample`, then `label`, `writer` or both."
            )
        names, key = [column_name(cell) for cell in header.cells], _key(header.cells)
        body = "".join(text.split("\n", header.line)[header.line :])
        lines = csv.reader(
            io.StringIO(body), delimiter=header.separator, strict=True, skipinitialspace=True
        )
        rows: dict[str, dict[str, Row]] = {}
        try:
            for cells in lines:
                line = header.line + lines.line_num
                if any(map(str.strip, cells[len(names) :])):
                    cause = f"the header has {len(names)} cells but this row has {len(cells)}."
                    raise BadFileError(f"{cause} Fix or delete the row.", line)
                row = {name: tidy(cell) for name, cell in zip(names, cells, strict=False) if name}
                listed, sample = row.pop(key, ""), row.pop("sample", "")
                if listed and cells != header.cells:
                    listed = _spelled(listed) if key == "file" else listed
                    if rows.setdefault(listed, {}).setdefault(sample, row) != row:
                        raise BadFileError(f"{listed} is listed twice.", line)
        except csv.Error as error:
            cause = "a quotation mark is out of place, or never closed."
            raise BadFileError(cause, header.line + lines.line_num) from error
        if not rows:
            raise BadFileError("the table has a header but no rows.")
        return cls(name, key, rows)

    def of_file(self, path: str) -> dict[str, Row]:
        """A file's rows by sample. A row may leave out its folders, and its extension."""
        path = _spelled(path)
        parts = path.split("/")
        tails = ["/".join(parts[i:]) for i in range(len(parts))]
        for tail in (*tails, *(posixpath.splitext(each.removesuffix(".gz"))[0] for each in tails)):
            if listed := tail if tail in self.rows else self._lowered.get(tail.lower()):
                self.used.add(listed)
                return self.rows[listed]
        return {}

    def row(self, value: str) -> Row:
        if value not in self.rows:
            return {}
        self.used.add(value)
        return next(iter(self.rows[value].values()))

    def unused(self) -> list[str]:
        return [listed for listed in self.rows if listed not in self.used]


def is_named(name: str) -> bool:
    return _NAME.search(name) is not None


def tables_in(files: Files) -> dict[str, SideTable | BadFileError]:
    """By name. A file of that name that holds points is an ink table like any other."""
    if "side tables" not in files.noted:
        files.noted["side tables"] = dict(_parse_all(files))
        names = files.noted["side tables"]
        files.noted["side folders"] = {PurePosixPath(name).parent: name for name in names}
    return files.noted["side tables"]


def nearest(name: str, files: Files) -> tuple[SideTable, str] | None:
    """The table beside or above a file, and the file's path from there."""
    tables = tables_in(files)
    for folder in PurePosixPath(name).parents if tables else ():
        if found := files.noted["side folders"].get(folder):
            if isinstance(table := tables[found], BadFileError):
                raise BadFileError(f"its labels cannot be read from {found}: {table}")
            return table, PurePosixPath(name).relative_to(folder).as_posix()
    return None


def _parse_all(files: Files) -> Iterator[tuple[str, SideTable | BadFileError]]:
    for name in filter(is_named, files.loaders):
        try:
            data = files.read(name)
            if not _holds_points(data):
                yield name, SideTable.parse(name, data)
        except BadFileError as error:
            yield name, error


def _holds_points(data: bytes) -> bool:
    """Crops may be listed with their `x` and `y` on a page, but then by `file`."""
    with suppress(BadFileError):
        header = find_header(_text(data)[:HEAD], names_axes)
        return header is not None and _key(header.cells) != "file"
    return False


def _text(data: bytes) -> str:
    if spreadsheet.recognises(decode(data[:HEAD], errors="replace")):
        data = next((text for _, text in spreadsheet.sheets(data) if text), b"")
    return decode(data)


def _key(cells: list[str]) -> str:
    names = set(map(column_name, cells))
    return next((key for key in _KEYS if key in names), "")


def _spelled(path: str) -> str:
    """macOS stores "ä" as two code points, and Windows writes backslashes."""
    return posixpath.normpath(unicodedata.normalize("NFC", path.replace("\\", "/")))
