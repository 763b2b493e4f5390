"""The formats that are read, in the order in which they are tried."""

from typing import Protocol

from core.ink.collection import Ink
from core.ink.files import Files
from core.ink.formats import (
    iam,
    inkml,
    office,
    omniglot,
    quickdraw,
    remarkable,
    signature_pad,
    svg,
    uim,
    uji,
    unipen,
    xournal,
    zipped,
)
from core.ink.formats.tables import TABLES


class Format(Protocol):
    def recognises(self, head: str) -> bool:
        """Whether a file that starts with this text is of this format."""

    def read(self, data: bytes, name: str, files: Files) -> Ink:
        """The file's samples, or a `BadFileError`."""


# Those with a certain mark at their start come first, since a label can quote any other format.
FORMATS: tuple[Format, ...] = (
    *(inkml, iam, xournal, svg, office, remarkable, uim, quickdraw, signature_pad),
    *(zipped, unipen, uji, omniglot, *TABLES),
)

UNKNOWN = (
    "it is not an ink table (CSV, TSV, Parquet, Excel or JSON Lines with columns `x` and `y`), a "
    "tablet recording (.svc, .txyp), InkML, IAM-OnDB, UNIPEN, UJI v2, Omniglot, Quick, Draw!, "
    "signature_pad, SVG, Xournal++, reMarkable, Wacom UIM, Word or PowerPoint ink, or an image."
)
