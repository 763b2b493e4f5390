"""Letter crops. Labels come from a `labels.csv` beside or above them, else from their folders."""

import csv
import io
import posixpath
from itertools import takewhile
from pathlib import PurePosixPath

from core.errors import BadFileError
from core.ink.collection import Ink
from core.ink.files import Files, decode
from core.ink.formats.delimited import find_header
from core.ink.formats.table import column_name

TABLE = "labels.csv"

_SIGNATURES = (b"\x89PNG", b"\xff\xd8\xff", b"II*\0", b"MM\0*", b"GIF87a", b"GIF89a")


def is_image(data: bytes) -> bool:
    is_bitmap = data.startswith(b"BM") and data[6:10] == bytes(4)
    return data.startswith(_SIGNATURES) or data[8:12] == b"WEBP" or is_bitmap


def read(data: bytes, name: str, files: Files) -> Ink:
    from core.ink.images import check_image

    check_image(data)
    facts = facts_of(name, files, "label") | {"sample": name}
    return Ink.from_images([data], **{key: [value] for key, value in facts.items()})


def facts_of(name: str, files: Files, folders_name: str, outermost: bool = False) -> dict[str, str]:
    """An image's row in `labels.csv`, or else its subfolder as the field `folders_name`.

    That is the folder that it lies in or, if `outermost`, the first one that not all files share.
    """
    if (facts := _listed(name, files)) is not None:
        return facts
    if "shared" not in files.noted:
        # One folder around everything, as zipping a folder leaves it, is no label.
        folders = {PurePosixPath(each).parent.parts for each in files.loaders}
        same = takewhile(lambda level: len(set(level)) == 1, zip(*folders, strict=False))
        files.noted["shared"] = len(list(same)) if len(folders) > 1 else None
    parts, shared = PurePosixPath(name).parent.parts, files.noted["shared"]
    own = () if shared is None else parts[shared:] if outermost else parts[-1:]
    return {folders_name: own[0] if own else ""}


def is_table(name: str) -> bool:
    return posixpath.basename(name).lower() == TABLE


def _listed(name: str, files: Files) -> dict[str, str] | None:
    """The image's row in the nearest table, or None if there is no table."""
    if "tables" not in files.noted:
        tables = filter(is_table, files.loaders)
        files.noted["tables"] = {PurePosixPath(each).parent: each for each in tables}
    for folder in PurePosixPath(name).parents:
        if table := files.noted["tables"].get(folder):
            if files.included.setdefault(table, None) is None:
                files.included[table] = _rows(table, files)
            rows, path = files.included[table], PurePosixPath(name).relative_to(folder).as_posix()
            for spelling in (path, path.lower(), posixpath.basename(path).lower()):
                if spelling in rows:
                    return rows[spelling]
            raise BadFileError(f"it has no row in {table}.")
    return None


def _rows(table: str, files: Files) -> dict[str, dict[str, str]]:
    """By file, as spelled and in lower case. `a.png` and `A.png` may both be listed."""
    try:
        text = decode(files.read(table))
        header = find_header(text[: 2**16], {"file"})
        if header is None:
            raise BadFileError("it needs a column `file`, then `label`, `writer` or both.")
        skipped, separator, headers = header
        names = [column_name(each) for each in headers]
        lines = csv.reader(
            io.StringIO("".join(text.split("\n", skipped)[skipped:])), delimiter=separator
        )
        rows: dict[str, dict[str, str]] = {}
        for cells in lines:
            row = {key: cell.strip() for key, cell in zip(names, cells, strict=False) if key}
            file = row.pop("file", "").replace("\\", "/")
            if file and rows.setdefault(posixpath.normpath(file), row) != row:
                raise BadFileError(f"{file} is listed twice.", skipped + lines.line_num)
    except (BadFileError, csv.Error) as error:
        raise BadFileError(f"its labels cannot be read from {table}: {error}") from error
    return {file.lower(): row for file, row in rows.items()} | rows
