"""Any ZIP that no other format claims: a document is told from the list of its parts."""

from core.errors import BadFileError
from core.ink.collection import Ink
from core.ink.files import Files
from core.ink.formats import office, remarkable, xournal
from core.ink.formats.package import MAGIC, Package


def recognises(head: str) -> bool:
    return head.startswith(MAGIC)


def read(data: bytes, name: str, files: Files) -> Ink:
    package = Package(data)
    for kind in (office, xournal, remarkable):
        if kind.holds(package):
            return kind.read(data, name, files)
    raise BadFileError(
        "it is a ZIP, but no document with pen ink. If it is a collection of files, give it a "
        "name that ends in .zip."
    )
