"""The formats that are read, in the order in which they are tried."""

from typing import Protocol

from core.ink.collection import Ink
from core.ink.files import Files
from core.ink.formats import iam, omniglot, uji, unipen
from core.ink.formats.tables import TABLES


class Format(Protocol):
    def recognises(self, head: str) -> bool:
        """Whether a file that starts with this text is of this format."""

    def read(self, data: bytes, name: str, files: Files) -> Ink:
        """The file's samples, or a `BadFileError`."""


FORMATS: tuple[Format, ...] = (iam, unipen, uji, omniglot, *TABLES)

UNKNOWN = (
    "it is not an ink table (CSV, TSV or Parquet with columns `x` and `y`), UJI v2 text, "
    "UNIPEN, Omniglot strokes or an image."
)
