"""Letter crops. Labels come from a `labels.csv` beside or above them, else from their folders."""

from itertools import takewhile
from pathlib import PurePosixPath

from core.ink import side_tables
from core.ink.collection import Ink
from core.ink.files import Files

is_table = side_tables.is_named

_SIGNATURES = (b"\x89PNG", b"\xff\xd8\xff", b"II*\0", b"MM\0*", b"GIF87a", b"GIF89a")


def is_image(data: bytes) -> bool:
    is_bitmap = data.startswith(b"BM") and data[6:10] == bytes(4)
    return data.startswith(_SIGNATURES) or data[8:12] == b"WEBP" or is_bitmap


def read(data: bytes, name: str, files: Files, by_folder: bool) -> Ink:
    from core.ink.images import check_image

    check_image(data)
    return Ink.from_images([data], sample=[name], label=[folder_of(name, files) * by_folder])


def folder_of(name: str, files: Files, outermost: bool = False) -> str:
    """The one that the file lies in or, if `outermost`, the first one that not all files share."""
    if "shared" not in files.noted:
        # One folder around everything, as zipping a folder leaves it, is no label.
        folders = {PurePosixPath(each).parent.parts for each in files.loaders}
        same = takewhile(lambda level: len(set(level)) == 1, zip(*folders, strict=False))
        files.noted["shared"] = len(list(same)) if len(folders) > 1 else None
    parts, shared = PurePosixPath(name).parent.parts, files.noted["shared"]
    own = () if shared is None else parts[shared:] if outermost else parts[-1:]
    return own[0] if own else ""
