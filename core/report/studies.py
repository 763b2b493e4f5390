"""Close looks at samples: a replay, a style's average, and the alignment of two."""

import io
from dataclasses import replace
from itertools import pairwise

import numpy as np
from markupsafe import Markup

from core.arrays import FloatArray, IntArray
from core.ink.collection import Ink
from core.report.glyphs import BOX, STROKE_COLOURS, glyphs, image_element, path, placed_points
from core.report.views import Glyph

_SECONDS_UNTIMED = 1.5
_PAUSE = 1.2
_MOST_POINTS, _MOST_POINTS_ONCE = 300, 32  # of a stroke


def replay(ink: Ink, sample: int) -> Glyph:
    """The sample drawing itself in a loop, at its recorded pace or, without one, point by point."""
    seconds, strokes = _timed(ink, sample, _MOST_POINTS)
    loop = f'dur="{seconds:.3f}s" repeatCount="indefinite"'
    faint = "".join(
        f'<path d="{line}" opacity=".12" stroke="currentColor"/>' for line, _ in strokes
    )
    drawn = "".join(stroke.format(loop) for _, stroke in strokes)
    return Glyph(Markup(faint + drawn), ink.fields["sample"][sample])


def replay_on_touch(ink: Ink, still: Glyph, element: str) -> Glyph:
    """A still picture that draws itself once when the element of that id is touched or focused.

    It needs no script, and it prints as the still picture.
    """
    seconds, strokes = _timed(ink, still.sample, _MOST_POINTS_ONCE)
    once = f'dur="{seconds:.3f}s" begin="{element}.click;{element}.focusin"'
    fading = f'<g><set attributeName="opacity" to=".12" {once}/>{still.drawing}</g>'
    drawn = "".join(stroke.format(once) for _, stroke in strokes)
    return replace(still, drawing=Markup(fading + drawn))


def _timed(ink: Ink, sample: int, most: int) -> tuple[float, list[tuple[str, str]]]:
    """How long it takes, and each stroke's line and its animation, with `{}` for when that runs."""
    part = ink.take(np.array([sample]))
    points, t = placed_points(part), np.fmax.accumulate(part.channel("t"))
    if not t[-1] > t[0]:
        t = np.linspace(0, _SECONDS_UNTIMED, len(points))
    seconds = t[-1] - t[0] + _PAUSE
    moments = (t - t[0] + _PAUSE / 4) / seconds
    strokes = []
    for number, (a, b) in enumerate(pairwise(part.stroke_offsets[:100].tolist())):
        kept = np.unique(np.linspace(a, b - 1, most).astype(int))
        walked = np.append(0, np.linalg.norm(np.diff(points[kept], axis=0), axis=1).cumsum())
        line, hidden = path(points[kept].ravel().tolist()), walked[-1] + 2
        strokes.append(
            (
                line,
                f'<path d="{line}" stroke="{STROKE_COLOURS[number % len(STROKE_COLOURS)]}" '
                f'stroke-dasharray="{hidden - 1:.1f} {2 * hidden + 9:.0f}" '
                f'stroke-dashoffset="{hidden:.1f}"><animate attributeName="stroke-dashoffset" {{}} '
                f'keyTimes="{_listed([0, moments[a], *moments[kept], 1], 4)}" '
                f'values="{_listed([hidden, hidden, *(walked[-1] - walked), 0], 1)}"/></path>',
            )
        )
    return seconds, strokes


def average(ink: Ink, ranked: IntArray) -> Glyph:
    """A style's DTW barycentre or, for crops, its mean picture."""
    if ink.images is None:
        from core.insights.alignment import barycentre

        mean = Ink.from_strokes([barycentre(ink, ranked)])
        return Glyph(glyphs(mean, np.arange(1))[0], "The average path")
    from PIL import Image

    from core.ink.images import fitted

    dark = np.mean([fitted(image, 64, 4) for image in ink.images[ranked[:50]]], axis=0)
    buffer = io.BytesIO()
    Image.fromarray((255 * (1 - dark / dark.max())).astype(np.uint8)).save(buffer, "PNG")
    return Glyph(image_element(buffer.getvalue()), "The average picture")


def aligned(ink: Ink, a: int, b: int) -> tuple[Markup, float]:
    """The inside of a picture two boxes wide, with matched points joined, and the cost."""
    from core.insights.alignment import alignment, pen_down

    paths, matches, cost = alignment(ink, a, b)
    points = paths[..., :2] * (0.44 * BOX / max(np.abs(paths[..., :2]).max(), 1e-9))
    points += BOX / 2 + np.array([[[0, 0]], [[BOX, 0]]])
    ties = "".join(f"M{_listed([*points[0, i], *points[1, j]], 1, ' ')}" for i, j in matches)
    parts = [f'<path class="ties" d="{ties}"/>']
    for line, lifted, colour in zip(points, paths[..., 4] > 0.75, STROKE_COLOURS[1:], strict=False):
        lines = "".join(
            f"M{_listed([*run[0], *run.ravel()], 1, ' ')}" for run in pen_down(line, lifted)
        )
        start = f'<circle cx="{line[0, 0]:.1f}" cy="{line[0, 1]:.1f}" r="2"/>'
        parts.append(
            f'<g stroke="{colour}" fill="{colour}"><path fill="none" d="{lines}"/>{start}</g>'
        )
    return Markup("".join(parts)), cost


def _listed(values: list[float] | FloatArray, digits: int, joint: str = ";") -> str:
    return joint.join(f"{value:.{digits}f}" for value in values)
