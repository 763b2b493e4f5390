"""Samples as small SVG pictures that show where each stroke starts, its direction and its order."""

import io
import math
import re
from base64 import b64decode, b64encode
from functools import cache
from itertools import pairwise
from operator import sub

import numpy as np
from markupsafe import Markup

from core.arrays import IntArray
from core.ink.collection import Ink

# The first stroke takes the text's colour. The others stay apart for colour-blind readers.
STROKE_COLOURS = ("currentColor", "#e06a10", "#2f8fd6", "#0fa37a", "#c86fa6")

BOX = 120
_MARGIN = 13
_MOST_POINTS = 200  # drawn of one sample, beside each stroke's ends
_MOST_STROKES = 200
_ARROW = 10
_CROP = re.compile(r'(?<=href="data:image/)png;base64,([^"]+)')
_STROKE = re.compile(  # as `_draw` starts one
    r'<g stroke="([#\w]+)" fill="\1"><path fill="none" (d="[^"]*"/><circle [^>]*>)'
    r'(<path stroke="none")?'
)
_PEN = 'fill="none" stroke-width="3" stroke-linecap="round" stroke-linejoin="round"'


def glyphs(ink: Ink, samples: IntArray, numbered: bool = False) -> list[Markup]:
    """The inside of one `viewBox="0 0 120 120"` picture for each sample."""
    if not len(samples):
        return []
    if ink.images is not None:
        from core.ink.images import thumbnail

        return [image_element(thumbnail(image)) for image in ink.images[samples]]
    part = ink.take(samples)
    firsts, sizes = part.point_offsets[:-1], np.diff(part.point_offsets)
    placed = placed_points(part)
    keep = np.append(True, (placed[1:] != placed[:-1]).any(axis=1))
    moves = np.add.reduceat(keep, firsts)
    keep &= np.cumsum(keep) % np.repeat(-(-moves // _MOST_POINTS), sizes).clip(1) == 0
    keep[part.stroke_offsets[:-1]] = keep[part.stroke_offsets[1:] - 1] = True
    points = placed[keep].ravel().tolist()
    bounds = (2 * np.append(0, np.cumsum(keep))[part.stroke_offsets]).tolist()
    strokes = [points[a:b] for a, b in pairwise(bounds)]
    return [
        _draw(strokes[a:b][:_MOST_STROKES], numbered)
        for a, b in pairwise(part.sample_offsets.tolist())
    ]


def placed_points(ink: Ink) -> IntArray:
    """Every point in its own sample's box."""
    return np.rint(ink.centred(BOX - 2 * _MARGIN) + BOX / 2).astype(np.int64)


def image_element(png: bytes) -> Markup:
    box = f'x="4" y="4" width="{BOX - 8}" height="{BOX - 8}"'
    return Markup(f'<image {box} href="data:image/png;base64,{b64encode(png).decode()}"/>')


def lightened(html: str) -> str:
    """For a file to send: its crops in a smaller format, and its strokes styled by `report.css`."""

    @cache
    def smaller(png: str) -> str:
        from PIL import Image

        buffer = io.BytesIO()
        Image.open(io.BytesIO(b64decode(png))).save(buffer, "WEBP", quality=50, method=2)
        return min(
            f"png;base64,{png}", f"webp;base64,{b64encode(buffer.getvalue()).decode()}", key=len
        )

    def classed(stroke: re.Match[str]) -> str:
        colour = f' color="{stroke[1]}"' * (stroke[1] != STROKE_COLOURS[0])
        return f'<g class="pen"{colour}><path {stroke[2]}{"<path" * bool(stroke[3])}'

    html = _STROKE.sub(classed, html)
    return _CROP.sub(lambda found: smaller(found[1]), html)


def data_uri(glyph: str) -> str:
    """A picture that stands alone, dark on white, for charts."""
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {BOX} {BOX}" width="110" '
        f'height="110" color="#1f2a44" style="background:#fff" {_PEN}>{glyph}</svg>'
    )
    return svg_uri(svg)


def svg_uri(svg: str) -> str:
    return "data:image/svg+xml;base64," + b64encode(svg.encode()).decode()


def path(points: list[int]) -> str:
    """The line through x, y, x, y... as steps, which take fewer digits than places."""
    steps = " ".join(map(str, map(sub, points[2:], points))) or "0 0"
    return f"M{points[0]} {points[1]}l{steps}".replace(" -", "-")


def _draw(strokes: list[list[int]], numbered: bool) -> Markup:
    parts = []
    for number, stroke in enumerate(strokes):
        colour = STROKE_COLOURS[number % len(STROKE_COLOURS)]
        x, y = stroke[:2]
        parts.append(
            f'<g stroke="{colour}" fill="{colour}"><path fill="none" d="{path(stroke)}"/>'
            f'<circle cx="{x}" cy="{y}" r="3"/>{_arrow(stroke)}'
        )
        if numbered and len(strokes) > 1:
            parts.append(_number(number + 1, stroke))
        parts.append("</g>")
    return Markup("".join(parts))


def _heading(points: list[tuple[int, int]]) -> tuple[float, float] | None:
    """The unit vector towards the first point, from the first one an arrow's length away."""
    x, y = points[0]
    for far_x, far_y in points:
        if (length := math.hypot(x - far_x, y - far_y)) >= _ARROW:
            return (x - far_x) / length, (y - far_y) / length
    return None


def _arrow(stroke: list[int]) -> str:
    heading = _heading(list(zip(stroke[-2::-2], stroke[::-2], strict=True)))
    if heading is None:
        return ""
    (dx, dy), (x, y) = heading, stroke[-2:]
    corners = (
        *(x + 6 * dx, y + 6 * dy),
        *(x - 5 * (dx + dy), y - 5 * (dy - dx)),
        *(x - 5 * (dx - dy), y - 5 * (dy + dx)),
    )
    return f'<path stroke="none" d="{path([*map(round, corners)])}"/>'


def _number(number: int, stroke: list[int]) -> str:
    """Set beside the stroke's start, and inside the box."""
    dx, dy = _heading(list(zip(stroke[::2], stroke[1::2], strict=True))) or (0, -1)
    x, y = np.clip((stroke[0] + 4 * dx + 11 * dy, stroke[1] + 4 * dy - 11 * dx), 7, BOX - 7)
    return f'<text x="{x:.0f}" y="{y + 5:.0f}">{number}</text>'
