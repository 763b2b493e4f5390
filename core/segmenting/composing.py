"""Synthetic lines of writing, set from real single characters, so that every cut is known.

Lengths are in heights of a small letter. Points are x + iy, with y rising from the baseline.
"""

from dataclasses import dataclass, field

import numpy as np
from numpy.random import Generator

from core.arrays import BoolArray, FloatArray, IntArray, offsets_of
from core.segmenting.gibberish import random_words
from core.segmenting.joining import link, without_lead_in, without_tail
from core.segmenting.signs import NUMBERS, PUNCTUATION
from core.segmenting.typecase import Sort, Typecase, drawn

_RISING, _FALLING, _DOTTED = "bdfhklt", "gjpqy", "ij"
_DOT = "0,0 .02,.02"
_DOTS = (_DOT, _DOT, "0,0 .45,.05", "0,.4 .1,0", ".3,.3 0,0", ".2,.3 -.1,.2 0,-.1 .3,0 .15,.3")
_PUNCTUATION = {
    ".": _DOT,
    ",": ".15,.15 .12,-.15 -.05,-.45",
    "'": ".12,1.9 .1,1.6 0,1.35",
    '"': ".1,1.9 0,1.4; .4,1.9 .3,1.4",
    "-": "0,.5 .7,.5",
    "!": f"0,2 0,.5; {_DOT}",
    "?": "0,1.5 .3,2.1 .9,1.7 .3,1.1 .3,.5; .3,0 .32,0",
    ":": f"0,.8 .02,.8; {_DOT}",
    ";": ".1,.8 .12,.8; .15,.15 .1,-.15 -.05,-.45",
    "(": ".5,2 0,1.3 0,.2 .5,-.4",
    ")": "0,2 .5,1.3 .5,.2 0,-.4",
}
_ACCENTS = (
    "-.1,0 .2,.35",
    "-.2,.35 .1,0",
    "-.3,0 0,.4 .3,0",
    "-.2,.1 -.2,.2; .2,.1 .2,.2",
    "-.4,0 -.1,.3 .1,0 .4,.3",
)


@dataclass(frozen=True, eq=False)
class Line:
    """A line whose cuts are known."""

    xy: FloatArray  # (points, 2)
    stroke_offsets: IntArray
    owners: IntArray  # (points,): the character of each, or -1 where that is unknown
    signs: IntArray  # (characters,)
    opening: BoolArray  # (characters,): whether each starts a word


@dataclass
class _Compositor:
    random: Generator
    pieces: list[tuple[np.ndarray, int, bool]] = field(default_factory=list)  # points, owner, lift
    waiting: list[tuple[np.ndarray, int, bool]] = field(default_factory=list)
    right: float = 0.0
    joinable: bool = False

    def __post_init__(self) -> None:
        uniform, kind = self.random.uniform, self.random.random()
        self.joining = (
            0.0 if kind < 0.27 else uniform(0.1, 0.7) if kind < 0.6 else uniform(0.75, 1.1)
        )
        self.putting_off = uniform(-1.5, 0.8) + 1.8 * self.joining
        self.gap = uniform(0.0, 0.45) + (uniform(0, 0.9) if uniform() > 0.5 + self.joining else 0)
        self.space = uniform(0.6, 2.0) + 1.2 * self.gap
        self.rise, self.fall = uniform(1.35, 2.6), uniform(0.5, 1.6)
        self.untidy = uniform(0.04, 0.18)
        self.reach = uniform(0.2, 0.8)

    def place(self, sort: Sort, sign: str, owner: int) -> None:
        normal, chance = self.random.normal, self.random.random
        top, bottom = self._zone(sign, sort)
        height = (top - bottom) * np.exp(normal(0, self.untidy))
        width = height * np.exp(normal(0, self.untidy)) * (1 if height < 1.3 else 0.85)
        if sign.islower() and self.random.random() < 0.12 * self.joining:  # slurred
            height *= self.random.uniform(0.45, 0.8)
        skew, lift = normal(0, self.untidy / 2), bottom + normal(0, self.untidy / 2)
        body, marks = (
            [s.real * width + s.imag * height * (1j + skew) + 1j * lift for s in strokes]
            for strokes in (sort.body, sort.marks)
        )
        if sign in _DOTTED and sign:
            marks = self._dot(body, marks)
        elif sign in "aeiouncs" and sign and chance() < 0.03:
            above = np.concatenate(body).real.mean() + normal(0.1, 0.15) + 1j * (height + 0.35)
            marks = [s + above for s in drawn(self.random.choice(_ACCENTS), self.random)]
        joined = self.joinable and chance() < self.joining * (1 if sign.islower() else 0.2)
        if joined:
            body[0] = without_lead_in(body[0], self.random)
        self._add(body, marks, owner, joined)

    def punctuate(self, sign: str, owner: int) -> None:
        size = self.random.uniform(0.7, 1.2)
        self._add([s * size for s in drawn(_PUNCTUATION[sign], self.random)], [], owner, False)
        self.joinable = False

    def catch_up(self) -> None:
        """Add the dots and bars that were put off."""
        if self.waiting:
            self.pieces += self.waiting[:: self.random.choice((1, 1, -1))]
            self.waiting, self.joinable = [], False

    def _zone(self, sign: str, sort: Sort) -> tuple[float, float]:
        if not sign.islower():
            return self.rise * (1 if sign else 0.8), 0.0
        looped = sign in "fz" and not sort.marks and self.random.random() < 0.5
        top = 1 + (self.rise - 1) * (0.8 if sign == "t" else sign in _RISING)
        return top, -self.fall * (sign in _FALLING or looped)

    def _dot(self, body: list[np.ndarray], marks: list[np.ndarray]) -> list[np.ndarray]:
        """Some are left out, and they land all over."""
        if self.random.random() < 0.12:
            return []
        whole = np.concatenate(body)
        place = whole[whole.imag.argmax()] + complex(
            self.random.normal(0.15, 0.3), self.random.uniform(0.25, 1.1)
        )
        if not marks or self.random.random() < 0.3:
            marks = drawn(self.random.choice(_DOTS), self.random)
        return [stroke - marks[0].mean() + place for stroke in marks]

    def _add(
        self, body: list[np.ndarray], marks: list[np.ndarray], owner: int, joined: bool
    ) -> None:
        chance = self.random.random
        if joined:
            self._cut_tail()
        left, right = _sides(np.concatenate(body))
        shift = self.right - left + self.gap + self.random.normal(0.12 * joined, self.untidy)
        self.right = max(right + shift, self.right)
        late = chance() < self.putting_off
        strokes = [stroke + shift for stroke in body + marks * (not late)]
        self.waiting += [(stroke + shift, owner, True) for stroke in marks * late]
        for number, stroke in enumerate(strokes):
            dotted = number >= len(body) and np.ptp(stroke.real) < 0.4
            if joined if number == 0 else not dotted and chance() < 0.45 * self.joining:
                self._link(stroke, owner)
            else:
                self.pieces.append((stroke, owner, True))
            self.joinable = not dotted or chance() < 0.1

    def _cut_tail(self) -> None:
        stroke, owner, lifted = self.pieces[-1]
        kept = without_tail(stroke, self.random)
        self.pieces[-1] = (kept, owner, lifted)
        if stroke.real.argmax() >= len(kept):
            self.right -= max(stroke.real.max() - kept.real.max(), 0)

    def _link(self, stroke: np.ndarray, owner: int) -> None:
        last, before, _ = self.pieces[-1]
        leaving, arriving = link(last, stroke, self.reach, self.random)
        self.pieces += [(leaving, before, False), (np.append(arriving, stroke), owner, False)]


def compose(printed: Typecase, flowing: Typecase, random: Generator) -> Line:
    """A word or a few. The more of them are joined up, the more characters are `flowing` ones."""
    setter = _Compositor(random)
    share = random.uniform(-0.3, 0.5) + setter.joining * random.uniform(0.2, 1)
    hands = [
        (case, case.writers[random.integers(len(case.writers))]) for case in (printed, flowing)
    ]
    signs: list[int] = []
    opening = []
    for word in random_words(random):
        for place, sign in enumerate(word):
            if sign and sign in PUNCTUATION:
                setter.punctuate(sign, len(signs))
            else:
                case, writer = hands[random.random() < share]
                sort = case.pick(sign, writer, random) or printed.pick(sign, hands[0][1], random)
                assert sort is not None
                setter.place(sort, sign, len(signs))
            signs.append(NUMBERS[sign])
            opening.append(place == 0)
            if random.random() < 0.15:
                setter.catch_up()
        if random.random() < 0.95:
            setter.catch_up()
        setter.right += setter.space * random.uniform(0.6, 1.4)
        setter.joinable = False
    setter.catch_up()
    pieces, owners, lifts = zip(*setter.pieces, strict=True)
    sizes = [len(piece) for piece in pieces]
    points = np.concatenate(pieces)
    return Line(
        np.column_stack((points.real, -points.imag)),
        offsets_of(sizes)[[*lifts, True]],
        np.repeat(owners, sizes),
        np.array(signs),
        np.array(opening),
    )


def _sides(points: np.ndarray) -> tuple[float, float]:
    """What reaches above or below the small letters may overhang a neighbour."""
    overhang = (np.abs(points.imag - 0.5) - 0.7).clip(0, 1) / 2
    middle = points.real.mean()
    return min((points.real + overhang).min(), middle), max((points.real - overhang).max(), middle)
