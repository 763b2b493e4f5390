"""Images as plain pixels, and letter crops: pictures of one character with no pen path."""

import io
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

import numpy as np
from PIL import Image, ImageOps

from core import limits
from core.arrays import FloatArray, IntArray
from core.errors import BadFileError

FORMATS = ("PNG", "JPEG", "TIFF", "BMP", "GIF", "WEBP")

_THUMBNAIL = 96
_FAINTEST = 10  # grey levels between ink and ground
_TOO_LARGE = f"a letter crop may have {limits.CROP_PIXELS / 1e6:g} million pixels at most."
_DAMAGED = (
    OSError,
    ValueError,
    SyntaxError,
    EOFError,
    RuntimeError,
    TypeError,
    LookupError,
    OverflowError,
    struct.error,
)

# Odd metadata is harmless and sizes are checked here. `catch_warnings` is not thread-safe.
warnings.filterwarnings("ignore", module=r"PIL\.")


def check_image(data: bytes) -> bytes:
    """The bytes, if they decode to a picture with something on it."""
    if not _shades(np.asarray(_small(data).convert("L"))).any():
        raise BadFileError("the image is blank.")
    return data


@lru_cache(maxsize=8192)
def thumbnail(data: bytes) -> bytes:
    """A small PNG on an opaque ground, without the original's metadata."""
    picture = _small(data)
    picture.info.clear()
    buffer = io.BytesIO()
    picture.save(buffer, "PNG", compress_level=3)
    return buffer.getvalue()


def darkness(data: bytes) -> FloatArray:
    """How much ink each pixel holds, from 0 to 1, whatever the colours of ink and ground."""
    grey = np.asarray(_small(data).convert("L"))
    return _shades(grey).take(grey)


def _shades(grey: np.ndarray) -> FloatArray:
    """The darkness of each of the 256 grey levels. It is all worked out on their counts."""
    below, blank = np.bincount(grey.ravel(), minlength=256).cumsum(), np.zeros(256, np.float32)
    level = _otsu(below)
    dark = int(below[level])
    if dark in (0, grey.size):
        return blank
    middles = (dark - 1) / 2, (dark + grey.size - 1) / 2
    ink, ground = (_level_at(below, middle) for middle in middles)
    # Ink is usually the darker side. It is the lighter only if dark surrounds and outweighs it.
    if dark / grey.size > 0.55:
        edge = np.concatenate((grey[0], grey[-1], grey[:, 0], grey[:, -1]))
        ink, ground = (ground, ink) if (edge <= level).mean() > 0.75 else (ink, ground)
    if abs(ink - ground) < _FAINTEST:
        return blank
    return (((np.arange(256, dtype=np.float32) - ground) / (ink - ground) - 0.3) / 0.5).clip(0, 1)


def _level_at(below: IntArray, place: float) -> float:
    """Of the pixels in order, between two if need be. `below` counts those up to each level."""
    low, high = below.searchsorted((int(place), int(place) + 1), "right").tolist()
    return low + (high - low) * (place % 1)


def _otsu(below: IntArray) -> int:
    """The level that best parts dark from light. Clipping the tails keeps a fleck from winning."""
    total = int(below[-1])
    low, high = (int(_level_at(below, share * (total - 1))) for share in (0.005, 0.995))
    if high - low > _FAINTEST:
        below = below.copy()
        below[:low], below[high:] = 0, total
    sums = (np.diff(below, prepend=0) * np.arange(256.0)).cumsum()
    return int(
        ((sums[-1] * below / total - sums) ** 2 / (below * (total - below)).clip(1)).argmax()
    )


def fitted(data: bytes, size: int, margin: int) -> FloatArray:
    """The ink's darkness, centred in a square of `size` pixels with a margin around it."""
    ink = darkness(data)
    (top, bottom), (left, right) = (_span(ink.sum(axis=axis)) for axis in (1, 0))
    side = round(max(bottom - top, right - left) * size / (size - 2 * margin))
    x, y = (left + right - side) // 2, (top + bottom - side) // 2
    square = Image.fromarray(ink).crop((x, y, x + side, y + side))
    return np.asarray(square.resize((size, size), Image.Resampling.BILINEAR))


def _span(mass: FloatArray) -> tuple[int, int]:
    """Where the ink lies along one axis, leaving out a speck at either end."""
    total = np.cumsum(mass)
    first, last = np.searchsorted(total, total[-1] * np.array([0.004, 0.996]))
    return int(first), int(last) + 1


def _small(data: bytes) -> Image.Image:
    with refusing_damage(_TOO_LARGE):
        picture: Image.Image = Image.open(io.BytesIO(data), formats=FORMATS)
        if picture.width * picture.height > limits.CROP_PIXELS:
            raise BadFileError(_TOO_LARGE)
        picture.draft(None, (2 * _THUMBNAIL, 2 * _THUMBNAIL))
        picture = plain(picture)
    picture.thumbnail((_THUMBNAIL, _THUMBNAIL), Image.Resampling.BILINEAR)
    return picture


@contextmanager
def refusing_damage(too_large: str) -> Iterator[None]:
    """Turn the many ways in which Pillow fails on a file into a `BadFileError`."""
    try:
        yield
    except Image.DecompressionBombError as error:
        raise BadFileError(too_large) from error
    except _DAMAGED as error:
        raise BadFileError("the image is damaged or incomplete.") from error


def plain(picture: Image.Image) -> Image.Image:
    """An opened image's pixels: upright, opaque, and 8-bit grey or RGB."""
    picture.load()
    ImageOps.exif_transpose(picture, in_place=True)
    if picture.mode.startswith(("I", "F")):
        values = np.nan_to_num(np.array(picture, np.float32), copy=False)
        values *= 255 / max(values.max(), 1e-9)
        picture = Image.fromarray(values.clip(0, out=values).astype(np.uint8))
    if picture.has_transparency_data:
        picture = _flattened(picture.convert("RGBA"))
    if picture.mode in ("L", "RGB"):
        return picture
    return picture.convert("L" if picture.mode == "1" else "RGB")


def _flattened(picture: Image.Image) -> Image.Image:
    """On white, unless all that is most opaque is white itself."""
    alpha = picture.getchannel("A")
    half = int(np.asarray(alpha).max()) // 2
    counts = picture.histogram(alpha.point(lambda level: 255 * (level > half)))
    pale = any(counts) and not np.reshape(counts, (4, 256))[:3, :201].any()
    ground = Image.new("RGB", picture.size, "black" if pale else "white")
    ground.paste(picture, mask=alpha)
    return ground
