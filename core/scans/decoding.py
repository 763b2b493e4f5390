"""A page's pixels, whatever its format."""

import io
from functools import cache

import numpy as np
from PIL import Image

from core import limits
from core.errors import BadFileError
from core.ink import images
from core.ink.formats.crops import is_image
from core.scans import pdf
from core.scans.page import Page, Pixels

SUFFIXES = (
    *(".png", ".jpg", ".jpeg", ".jfif", ".heic", ".heif"),
    *(".tif", ".tiff", ".bmp", ".gif", ".webp", ".pdf"),
)

_HEIF_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"msf1")
_SUBFILE_TYPE = 254  # the TIFF tag whose lowest bit marks a preview
_TOO_LARGE = (
    f"a page may have {limits.PAGE_PIXELS / 1e6:g} million pixels at most. Scan it at 300 dpi."
)


def is_page(data: bytes) -> bool:
    return is_image(data) or _is_heif(data) or _is_pdf(data)


def frames_of(data: bytes) -> list[int]:
    """The frames of a file that are pages, from its headers alone."""
    if not is_page(data):
        raise BadFileError(
            "it is not a PNG, JPEG, HEIC, TIFF or PDF file." if data else "the file is empty."
        )
    if _is_pdf(data):
        count = pdf.count_pages(data)
        _check_count(count)
        return list(range(count))
    with images.refusing_damage(_TOO_LARGE):
        picture = _opened(data, 0)
        return _tiff_frames(picture) if picture.format == "TIFF" else [0]


def decode(page: Page, grey: bool = False) -> Image.Image:
    """The whole page, upright and opaque, in mode L or RGB. `grey` gives L, and is faster."""
    picture = _as_filed(page, grey)
    return picture.rotate(-90 * page.turns, expand=True) if page.turns else picture


def _as_filed(page: Page, grey: bool) -> Image.Image:
    if _is_pdf(page.data):
        return pdf.render(page.data, page.frame, grey)
    with images.refusing_damage(_TOO_LARGE):
        picture = _opened(page.data, page.frame)
        if grey:
            picture.draft("L", None)
        picture = images.plain(picture)
    return picture.convert("L") if grey and picture.mode != "L" else picture


def grey_of(page: Page) -> Pixels:
    return np.asarray(decode(page, grey=True))


def _opened(data: bytes, frame: int) -> Image.Image:
    formats = (_heif_format(),) if _is_heif(data) else images.FORMATS
    picture = Image.open(io.BytesIO(data), formats=formats)
    if frame:
        picture.seek(frame)
    if picture.width * picture.height > limits.PAGE_PIXELS:
        raise BadFileError(_TOO_LARGE)
    return picture


def _tiff_frames(picture: Image.Image) -> list[int]:
    frames = []
    while True:
        _check_count(picture.tell() + 1)
        if not picture.getexif().get(_SUBFILE_TYPE, 0) & 1:
            frames.append(picture.tell())
        try:
            picture.seek(picture.tell() + 1)
        except EOFError:
            return frames or [0]


def _check_count(count: int) -> None:
    if count > limits.PAGES_PER_FILE:
        raise BadFileError(f"it has more than {limits.PAGES_PER_FILE} pages. Give it in parts.")


def _is_pdf(data: bytes) -> bool:
    return b"%PDF-" in data[:1024] and not is_image(data)


def _is_heif(data: bytes) -> bool:
    return data[4:8] == b"ftyp" and data[8:12] in _HEIF_BRANDS


@cache
def _heif_format() -> str:
    from pi_heif import register_heif_opener

    register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
    return "HEIF"
