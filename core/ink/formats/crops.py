"""Letter crops. Labels come from a `labels.csv` beside or above them, else from their folders."""

import csv
import io
import posixpath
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


def facts_of(name: str, files: Files, folders_name: str) -> dict[str, str]:
    """An image's row in `labels.csv`, or else its subfolder as the field `folders_name`."""
    facts = _listed(name, files)
    if facts is None:
        return {folders_name: PurePosixPath(name).parent.name if _has_subfolders(files) else ""}
    return facts


def is_table(name: str) -> bool:
    return posixpath.basename(name).lower() == TABLE


def _has_subfolders(files: Files) -> bool:
    """One folder around everything, as zipping a folder leaves it, is no label."""
    if "folders" not in files.noted:
        files.noted["folders"] = len({posixpath.dirname(name) for name in files.loaders})
    return files.noted["folders"] > 1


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
