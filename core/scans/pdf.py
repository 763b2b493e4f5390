"""The pages of a PDF, as images."""

import math
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from PIL import Image

from core.errors import BadFileError

_POINTS = 72  # an inch
_DPI = 300  # for a page that is not a scan
_MOST_PIXELS = 40_000_000  # A4 at 600 dpi, and a little more

_lock = threading.Lock()  # PDFium is not thread-safe, even between documents


def count_pages(data: bytes) -> int:
    with _document(data) as document:
        return len(document)


def render(data: bytes, frame: int, grey: bool) -> Image.Image:
    """A scan at its own resolution, and any other page at 300 dpi, with its annotations."""
    with (
        _document(data) as document,
        closing(document[frame]) as page,
        closing(page.render(_scale(page), grayscale=grey)) as bitmap,
    ):
        return bitmap.to_pil().convert("L" if grey else "RGB")  # a copy, which outlives it


def _scale(page: Any) -> float:
    """Pixels a point. Just under the exact figure, because the size is then rounded up."""
    area = max(math.prod(page.get_size()), 1)
    scale = max(_scan_scales(page, area), default=_DPI / _POINTS)
    return min(scale, math.sqrt(_MOST_PIXELS / area)) * (1 - 1e-6)


def _scan_scales(page: Any, area: float) -> Iterator[float]:
    """The resolution of each detailed image that fills much of the page."""
    from pypdfium2.raw import FPDF_PAGEOBJ_IMAGE

    for image in page.get_objects([FPDF_PAGEOBJ_IMAGE], max_depth=1):
        left, bottom, right, top = image.get_bounds()
        covered, pixels = (right - left) * (top - bottom), math.prod(image.get_px_size())
        if covered > area / 3 and pixels > 100_000:
            yield math.sqrt(pixels / covered)


@contextmanager
def _document(data: bytes) -> Iterator[Any]:
    with _lock:
        import pypdfium2

        try:
            with closing(pypdfium2.PdfDocument(data)) as document:
                yield document
        except (pypdfium2.PdfiumError, ValueError) as error:
            if "password" in str(error).lower():
                raise BadFileError("the PDF needs a password. Save a copy without one.") from error
            raise BadFileError("the PDF is damaged or incomplete.") from error
