"""Synthetic pages, written by the demo generator's invented writers."""

import io
from collections.abc import Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.random import Generator
from PIL import Image
from threadpoolctl import threadpool_limits

from core.arrays import BoolArray, FloatArray
from core.errors import InkatlasError
from core.ink.demo import invent_writers, preferences, templates
from core.ink.hand import FRAMES, X_HEIGHT, Hands, Points, write
from core.scans.page import Page, Pixels

WORDS = (  # noqa: SIM905
    "the a and of to in on by with from over under near after before when while then but we they "
    "you she he it was were had have will would could came went saw found took gave kept left "
    "walked wrote asked thought brought carried opened followed waited jumped fixed old new quiet "
    "quick bright dark small large heavy early lazy green brown yellow frozen empty busy "
    "house garden river bridge market letter window table morning evening winter summer friend "
    "village journey box paper road field kitchen clock boat hill forest music dozen square "
    "jacket bread apple light water story people every never always again very just"
).split()

_DOTS = 8  # a millimetre
_WIDTH, _MARGIN, _LINES = 160, 8, 8  # millimetres, millimetres, and lines on a page
_VARIANTS = 5  # of each letter, for each page
_PAPERS = ((255, 255, 255), (250, 244, 222), (255, 255, 255), (232, 238, 244))
_PENS = ((25, 25, 30), (30, 45, 130), (85, 85, 90))
_RULING = 0.3  # as a share of the pen's darkness


@dataclass(frozen=True)
class _Habits:
    """How a writer lays out one page. Lengths are in millimetres."""

    x_height: float
    spacing: float
    pen: float
    joining: float  # the share of letters that are joined to the next
    slant: float  # on this day, beyond their usual slant
    size: float  # likewise, as a factor


def demo_pages(seed: int = 0, writers: int = 8, pages: int = 3) -> list[Page]:
    """`pages` paragraphs of random words by each writer. Another seed gives other writers."""
    if writers < 1 or pages < 1:
        raise InkatlasError(
            f"The demo needs at least 1 writer and 1 page, but got {writers} and {pages}."
        )
    rng = np.random.default_rng(seed)
    left, leaning, hands = invent_writers(writers, rng)
    with threadpool_limits(1, "blas"):  # the products are tiny
        alphabets = _alphabets(left, leaning, hands, pages * _VARIANTS, rng)
    made = []
    for index, alphabet in enumerate(alphabets):
        writer = f"synthetic-{seed}-{index + 1:02}"
        usual = _usual_habits(hands.size[index], leaning[index], rng)
        for number in range(pages):
            letters = {label: samples[number::pages] for label, samples in alphabet.items()}
            data = _page(letters, _on_another_day(usual, rng), rng)
            made.append(Page(f"{writer}/page-{number + 1}.png", writer, data))
    return made


def _alphabets(
    left: BoolArray, leaning: FloatArray, hands: Hands, repeats: int, rng: Generator
) -> list[dict[str, Points]]:
    """Each writer's samples of a-z in their preferred style, (repeats, strokes, frames) each."""
    alphabets: list[dict[str, Points]] = [{} for _ in left]
    for label in sorted(set("".join(WORDS))):
        styles = templates()[label]
        preferred = preferences(styles, leaning, left, rng)
        for style in np.unique(preferred):
            users = np.flatnonzero(preferred == style)
            paths = write(styles[style].movements, hands, users.repeat(repeats), False, rng)
            paths -= paths.real.min(axis=(1, 2), keepdims=True)
            for user, samples in zip(users, np.split(paths, len(users)), strict=True):
                alphabets[user][label] = samples
    return alphabets


def _usual_habits(size: float, leaning: float, rng: Generator) -> _Habits:
    return _Habits(
        x_height=size * X_HEIGHT,
        spacing=size * rng.uniform(1.2, 3),
        pen=rng.uniform(0.32, 0.48),
        joining=float(np.clip(0.4 + 0.4 * leaning, 0, 0.95)),
        slant=0,
        size=0.7,
    )


def _on_another_day(usual: _Habits, rng: Generator) -> _Habits:
    spacing, pen, size = np.exp(rng.normal(size=3) * (0.15, 0.08, 0.05))
    return replace(
        usual,
        spacing=usual.spacing * spacing,
        pen=usual.pen * pen,
        slant=rng.normal(scale=0.03),
        size=usual.size * size,
    )


def _page(letters: dict[str, Points], habits: _Habits, rng: Generator) -> bytes:
    pitch = max(3.2 * habits.x_height * habits.size, 8)
    baselines = _MARGIN + pitch * (np.arange(_LINES) + 0.7)
    strokes = [
        stroke.conjugate() + complex(_MARGIN, baseline)
        for baseline in baselines
        for stroke in _line(letters, habits, rng)
    ]
    cover = _drawn(strokes, habits.pen, baselines[-1] + pitch / 2 + _MARGIN)
    if rng.random() < 0.3:
        rows = (np.rint((baselines + 0.3) * _DOTS).astype(int)[:, None] + (0, 1)).ravel()
        cover[rows] = np.maximum(cover[rows], round(255 * _RULING))
    return _png(cover, rng)


def _line(letters: dict[str, Points], habits: _Habits, rng: Generator) -> Iterator[Points]:
    """The strokes of as many words as fit, on a baseline that climbs or sinks a little."""
    x, rise = rng.uniform(0, 2), rng.normal(scale=0.005)
    while True:
        word = _word(WORDS[rng.integers(len(WORDS))], letters, habits, rng)
        word = habits.size * (word + (habits.slant + rng.normal(scale=0.02)) * word.imag)
        if x + word.real.max() > _WIDTH - 2 * _MARGIN:
            return
        yield from word + complex(x, rise * x + rng.normal(scale=0.15))
        x += word.real.max() + habits.x_height * habits.size * rng.uniform(0.7, 1.3)


def _word(text: str, letters: dict[str, Points], habits: _Habits, rng: Generator) -> Points:
    """(strokes, frames), with the joins between its letters."""
    parts: list[Points] = []
    x = 0.0
    for label in text:
        letter = letters[label][rng.integers(_VARIANTS)]
        body = letter.real[(letter.imag > 0) & (letter.imag < habits.x_height)]
        letter = letter + x - (body.min() if parts and len(body) else 0)
        if parts and rng.random() < habits.joining:
            parts.append(_join(parts[-1][0, -1], letter[0], habits.x_height))
        parts.append(letter)
        x += (np.ptp(body) if len(body) else 0) + habits.spacing * rng.uniform(0.6, 1.4)
    return np.concatenate(parts)


def _join(start: complex, stroke: Points, x_height: float) -> Points:
    """A sagging curve from the end of one letter to the nearest early part of the next."""
    early = stroke[: len(stroke) // 3]
    end = early[abs(early - start).argmin()]
    if abs(end - start) > 1.5 * x_height:
        return np.empty((0, len(stroke)), complex)
    t = np.linspace(0, 1, len(stroke))
    return (start + (end - start) * (t - 0.5j * t * (1 - t)))[None]


def _drawn(strokes: list[Points], pen: float, height: float) -> Pixels:
    """How much of each pixel the pen covers. It is drawn at twice the size, for finer widths."""
    cover = np.zeros((2 * round(height * _DOTS), 2 * _WIDTH * _DOTS), np.uint8)
    points = np.array(strokes)[:, np.r_[:FRAMES:3, -1]] * 2 * _DOTS
    lines = np.stack([points.real, points.imag], axis=-1).round().astype(np.int32, order="C")
    cv2.polylines(cover, lines, False, 255, round(pen * 2 * _DOTS) - 1)
    return cv2.blur(cv2.resize(cover, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), (2, 2))


def _png(cover: Pixels, rng: Generator) -> bytes:
    picture = Image.fromarray(cover)
    picture.putpalette(
        np.linspace(rng.choice(_PAPERS), rng.choice(_PENS), 256, dtype=np.uint8).tobytes()
    )
    buffer = io.BytesIO()
    picture.save(buffer, "PNG", compress_level=1)
    return buffer.getvalue()
