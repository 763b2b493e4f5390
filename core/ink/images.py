"""Letter crops: pictures of one character each, with no pen path."""

import io
import warnings
from functools import lru_cache

import numpy as np
from PIL import Image, ImageOps

from core import limits
from core.arrays import FloatArray
from core.errors import BadFileError

_FORMATS = ("PNG", "JPEG", "TIFF", "BMP", "GIF", "WEBP")
_THUMBNAIL = 96
_FAINTEST = 10  # grey levels between ink and ground


def check_image(data: bytes) -> bytes:
    """The bytes, if they decode to a picture with something on it."""
    if not darkness(data).any():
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
    dark = grey <= _otsu(grey)
    if dark.all() or not dark.any():
        return np.zeros(grey.shape, np.float32)
    # Ink is usually the darker side. It is the lighter only if dark surrounds and outweighs it.
    edge = np.concatenate((dark[0], dark[-1], dark[:, 0], dark[:, -1]))
    inked = ~dark if edge.mean() > 0.75 and dark.mean() > 0.55 else dark
    ink, ground = float(np.median(grey[inked])), float(np.median(grey[~inked]))
    if abs(ink - ground) < _FAINTEST:
        return np.zeros(grey.shape, np.float32)
    return (((grey.astype(np.float32) - ground) / (ink - ground) - 0.3) / 0.5).clip(0, 1)


def _otsu(grey: np.ndarray) -> int:
    """The level that best parts dark from light. Clipping the tails keeps a fleck from winning."""
    low, high = np.quantile(grey, [0.005, 0.995]).astype(int)
    counts = np.bincount(
        (grey.clip(low, high) if high - low > _FAINTEST else grey).ravel(), minlength=256
    )
    below, sums = counts.cumsum(), (counts * np.arange(256.0)).cumsum()
    return int(
        (
            (sums[-1] * below / below[-1] - sums) ** 2 / (below * (below[-1] - below)).clip(1)
        ).argmax()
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
    try:
        with warnings.catch_warnings(action="ignore"):
            picture: Image.Image = Image.open(io.BytesIO(data), formats=_FORMATS)
        if picture.width * picture.height > limits.CROP_PIXELS:
            raise Image.DecompressionBombError
        picture.draft(None, (2 * _THUMBNAIL, 2 * _THUMBNAIL))
        picture = ImageOps.exif_transpose(picture)
    except Image.DecompressionBombError as error:
        cause = f"a letter crop may have {limits.CROP_PIXELS / 1e6:g} million pixels at most."
        raise BadFileError(cause) from error
    except (OSError, ValueError, SyntaxError, EOFError) as error:
        raise BadFileError("the image is damaged or incomplete.") from error
    if picture.mode.startswith(("I", "F")):
        values = np.nan_to_num(np.asarray(picture, np.float32))
        picture = Image.fromarray(
            (values * (255 / max(values.max(), 1e-9))).clip(0).astype(np.uint8)
        )
    if picture.has_transparency_data:
        picture = _flattened(picture.convert("RGBA"))
    picture = picture.convert("L" if picture.mode in ("1", "L") else "RGB")
    picture.thumbnail((_THUMBNAIL, _THUMBNAIL), Image.Resampling.BILINEAR)
    return picture


def _flattened(picture: Image.Image) -> Image.Image:
    """On white, unless all that is opaque is white itself."""
    pixels = np.asarray(picture)
    pale = (pixels[pixels[..., 3] > 127][:, :3] > 200).all()
    return Image.alpha_composite(
        Image.new("RGBA", picture.size, "black" if pale else "white"), picture
    )
