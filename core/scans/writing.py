"""A page's handwriting at a standard size, as a picture and as outlines."""

from dataclasses import dataclass

import cv2
import numpy as np

from core.arrays import FloatArray, IntArray, offsets_of
from core.errors import BadFileError
from core.scans.page import Pixels

SLICES = 8
MARGIN = 96  # of blank paper round the picture

_SIZE = 12.0  # pixels, by `_band`: that of usual writing at 300 dpi
_LARGEST_ZOOM, _MOST_PIXELS = 6.0, 40e6
_SHORTEST, _DISTINCTIVE = 12, 80  # points of an outline
_SLANT, _STRETCH = 0.08, 0.08
_LAYOUT = (24, 48)
_LETTER = 150  # points of outline that make about one Latin letter


@dataclass(frozen=True, eq=False)
class Writing:
    """Resolution is often unknown, so the size of the writing says nothing and is taken out.

    Each outline lies in one of `SLICES` equal parts of the text, from top to bottom. Some slices
    together stand for a shorter text by the same writer.
    """

    bits: Pixels  # the picture, eight pixels to a byte
    points: IntArray  # (points, 2): x and y, pixel by pixel along the outlines
    offsets: IntArray  # (outlines + 1,), into the points
    slices: IntArray  # (outlines,)
    marks: list[bytes]  # a signature of each large outline, as it was on the page

    @classmethod
    def of(cls, mask: Pixels) -> "Writing":
        left, top, width, height = cv2.boundingRect(mask)
        mask = np.pad(mask[top : top + height, left : left + width], 8)
        original = _outlines(mask, 1)
        ink = np.pad(_standard(mask, *original), MARGIN)
        points, offsets = _outlines(ink, _SHORTEST)
        sizes = np.diff(offsets)
        order = np.argsort(np.add.reduceat(points[:, 1], offsets[:-1], dtype=np.int64) / sizes)
        slices = np.empty(len(sizes), np.int64)
        slices[order] = (np.cumsum(sizes[order]) - sizes[order] / 2) * SLICES // len(points)
        return cls(np.packbits(ink, axis=1), points, offsets, slices, _signatures(*original))

    def picture(self) -> Pixels:
        """255 is ink."""
        return np.unpackbits(self.bits, axis=1) * np.uint8(255)

    def varied(self, random: np.random.Generator) -> "Writing":
        """As on another day: with a finer or a broader pen, and a little slanted and stretched."""
        picture = self.picture()
        height, width = picture.shape
        slant, stretch = random.normal(0, _SLANT), np.exp(random.normal(0, _STRETCH))
        affine = np.array([[stretch, slant, max(-slant * height, 0)], [0, 1, 0]])
        picture = cv2.warpAffine(
            picture, affine, (int(stretch * width + abs(slant) * height), height)
        )
        pen = 2 * np.count_nonzero(picture > 127) / len(self.points)
        soft = cv2.GaussianBlur(picture, (0, 0), pen / 2.5)
        # A stroke's middle now has about 200, and its edge 127.
        return Writing.of((soft > random.choice((35, 60, 90, 150, 165))).view(np.uint8))

    def layout(self) -> FloatArray:
        """Where the ink lies, as a unit vector that is nearly equal for copies of one image."""
        (left, top), (right, bottom) = np.quantile(self.points[::5], (0.02, 0.98), axis=0)
        box = ((top, bottom + 1), (left, right + 1))
        grid = np.histogramdd(self.points[::3, ::-1], _LAYOUT, box)[0]
        grid = cv2.GaussianBlur(grid, (0, 0), 0.7)
        grid -= cv2.blur(grid, (7, 1))  # Any two pages have lines and margins.
        return (grid / max(np.linalg.norm(grid), 1e-9)).astype(np.float32).ravel()

    @property
    def letters(self) -> float:
        """How much writing there is, as about this many Latin letters."""
        return len(self.points) / _LETTER

    def spots(self, most: int) -> tuple[IntArray, IntArray]:
        """Evenly spaced points of the outlines, as indices, and the slice of each."""
        chosen = np.arange(0, len(self.points), max(-(-len(self.points) // most), 3))
        return chosen, self.slices[np.searchsorted(self.offsets, chosen, "right") - 1]


def _outlines(mask: Pixels, shortest: int) -> tuple[IntArray, IntArray]:
    found, _ = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    if not (kept := [outline for outline in found if len(outline) >= shortest]):
        raise BadFileError("it holds no handwriting.")
    return np.concatenate(kept)[:, 0].astype(np.int32), offsets_of([len(each) for each in kept])


def _signatures(points: IntArray, offsets: IntArray) -> list[bytes]:
    """Each outline's length, box and centre of gravity, which together no other outline shares."""
    sizes, starts = np.diff(offsets)[:, None], offsets[:-1]
    low, high = np.minimum.reduceat(points, starts), np.maximum.reduceat(points, starts)
    rows = np.hstack(
        (sizes, high - low, np.add.reduceat(points, starts, dtype=np.int64) - sizes * low)
    )
    return [row.tobytes() for row in rows[sizes[:, 0] >= _DISTINCTIVE]]


def _standard(mask: Pixels, points: IntArray, offsets: IntArray) -> Pixels:
    rough = np.exp(np.average(np.log(_spreads(points, offsets)), weights=np.diff(offsets)))
    zoom = min(_SIZE / _band(points, rough), _LARGEST_ZOOM, (_MOST_PIXELS / mask.size) ** 0.5)
    soft = cv2.GaussianBlur(mask * np.uint8(255), (0, 0), max(0.6, 0.8 / zoom))
    picture = cv2.resize(soft, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_LINEAR)
    # A line finer than a pixel has turned grey, and must not fall apart.
    some = picture[::3, ::3]
    return (picture > 0.4 * np.quantile(some[some > 0], 0.9)).view(np.uint8)


def _band(points: IntArray, size: float) -> float:
    """Half the height of the band in which a line's ink lies, by autocorrelation down the page.

    Unlike the outlines' own `size`, it does not shrink where a dry pen breaks the strokes.
    """
    strips, rows = (
        (points[:, 0] / (16 * size)).astype(np.int64),
        points[:, 1].max() + int(8 * size) + 2,
    )
    profiles = np.bincount(strips * rows + points[:, 1], minlength=(strips.max() + 1) * rows)
    power = (np.abs(np.fft.rfft(profiles.reshape(-1, rows))) ** 2).sum(axis=0)
    likeness = np.minimum.accumulate(np.fft.irfft(power)[: int(6 * size) + 2])
    near = np.interp(size / 2, np.arange(len(likeness)), likeness)
    return float(
        np.clip(np.interp(-near / 2, -likeness, np.arange(len(likeness))) / 2, size / 2, 2 * size)
    )


def _spreads(points: IntArray, offsets: IntArray) -> FloatArray:
    rows, sizes = points[:, 1].astype(np.float64), np.diff(offsets)
    mean, squares = (np.add.reduceat(each, offsets[:-1]) / sizes for each in (rows, rows**2))
    return np.sqrt((squares - mean**2).clip(0) + 0.1)
