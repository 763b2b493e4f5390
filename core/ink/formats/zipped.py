"""Any archive that no other format claims: a document is told from the list of its parts."""

from core.errors import BadFileError
from core.ink.collection import Ink
from core.ink.files import Files
from core.ink.formats import office, remarkable, spreadsheet, xournal
from core.ink.formats.package import MAGIC, Package


def recognises(head: str) -> bool:
    is_tar = "\0ustar" in head[:262]
    return is_tar or (head.startswith(MAGIC) and not spreadsheet.recognises(head))


def read(data: bytes, name: str, files: Files) -> Ink:
    if not data.startswith(MAGIC.encode()):
        raise BadFileError("it is a tar archive. Unpack it and give the folder, or a ZIP of it.")
    package = Package(data)
    for kind in (office, xournal, remarkable):
        if kind.holds(package):
            return kind.read(data, name, files)
    raise BadFileError(
        "it is a ZIP, but no document with pen ink. If it holds a collection, unpack it first."
    )
