"""What happens to pages on their way to an examiner. Each takes and gives an image file's bytes."""

import io

import numpy as np
from PIL import Image


def pixels(data):
    return np.asarray(Image.open(io.BytesIO(data)).convert("L"))


def saved(image, kind="PNG", **options):
    if isinstance(image, np.ndarray):
        image = Image.fromarray(image.round().clip(0, 255).astype(np.uint8))
    buffer = io.BytesIO()
    image.save(buffer, kind, **({"compress_level": 1} if kind == "PNG" else {}), **options)
    return buffer.getvalue()


def halved(data):
    image = Image.fromarray(pixels(data))
    return saved(image.resize((image.width // 2, image.height // 2), Image.Resampling.LANCZOS))


def as_jpeg(data, quality=50):
    return saved(pixels(data), "JPEG", quality=quality)


def shadowed(data, seed=0):
    """Light that falls off across the page, the soft-edged shadow of a phone, and sensor noise."""
    grey = pixels(data).astype(np.float32)
    rng = np.random.default_rng(seed)
    y, x = (np.linspace(0, 1, size, dtype=np.float32) for size in grey.shape)
    beyond = x + 0.6 * y[:, None] - float(rng.uniform(0.7, 1))
    light = (0.95 - 0.25 * x) * (0.75 - 0.25 * np.tanh(beyond / 0.015))
    return saved((20 + 0.92 * grey) * light + 2 * rng.standard_normal(grey.shape, np.float32))


def ruled(data, shade=120, slant=0.006, bend=0.002, grid=False):
    """Lines 0.25 mm wide and 8 mm apart if the page is A4, and a margin. `shade` 0 is black.

    `slant` and `bend` are the lines' rise and sag, as shares of the page's width.
    """
    grey = pixels(data).astype(np.float32)
    height, width = grey.shape
    y, x = np.arange(height, dtype=np.float32)[:, None], np.arange(width, dtype=np.float32)
    pitch = width / 26
    down = y + slant * x + bend * width * np.sin(np.pi * x / width)
    across = x - slant * y - width / 12
    away = np.minimum(
        abs(down % pitch - pitch / 2), abs(across % pitch - pitch / 2) if grid else abs(across)
    )
    cover = (max(width / 1680, 0.5) + 0.5 - away).clip(0, 1)
    return saved(grey * (1 - (cover.round() if shade == 0 else cover) * (1 - shade / 255)))
