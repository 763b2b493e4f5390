"""The likeliest way to share frames out among characters, with a transcription or without."""

from dataclasses import dataclass, replace

import numba
import numpy as np

from core.arrays import BoolArray, FloatArray, IntArray
from core.segmenting.network import Opinions
from core.segmenting.signs import SIGNS, UNREAD, resemblance, sign_of

ASIDE = -1  # the owner of a stroke that is out of turn, or that belongs to no character

_WEIGHT = 0.15  # of one frame's sign, as neighbouring frames say much the same
_SKIPPED, _SKIPPED_MORE = -14.0, -2.0  # for a character without ink, and for each next one
_LATE = 1.0  # of a whole stroke's seeming late
_STRAY = 3e-3  # the chance of a frame that belongs to no character
_MISSPACED = 0.1  # for a word that starts where none seems to, or the reverse
_SPACES = 3.0  # Real lines have more of them than the synthetic ones do.
_BAND = 150  # characters ahead or behind, of where the count of starts leads


@dataclass(frozen=True, eq=False)
class Evidence:
    """What the frames say for a transcription, as logarithms."""

    fits: FloatArray  # (frames, kinds of character)
    starts: FloatArray  # (frames, 3), as in `Opinions`
    kinds: IntArray  # (characters,): each one's column of `fits`
    openings: IntArray  # (characters,): and of `starts`

    @classmethod
    def of(cls, opinions: Opinions, characters: list[str], words: list[int]) -> "Evidence":
        signs = [sign_of(character) for character in characters]
        kinds = {sign: kind for kind, sign in enumerate(dict.fromkeys(signs))}
        fits = opinions.signs @ np.array([resemblance(sign) for sign in kinds]).T
        mixing = np.array([[1, 0, 0], [0, 1, _MISSPACED], [0, _MISSPACED, 1]])
        return cls(
            _WEIGHT * np.log(fits, dtype=np.float64),
            np.log(opinions.starts @ mixing + 1e-4),
            np.array([kinds[sign] for sign in signs]),
            1 + (np.diff(words, prepend=-1) > 0),
        )

    def during(self, frames: slice) -> "Evidence":
        return replace(self, fits=self.fits[frames], starts=self.starts[frames])


def align(opinions: Opinions, stroke_offsets: IntArray, evidence: Evidence) -> IntArray:
    """The character of each frame, which never falls, or ASIDE."""
    lifts = np.zeros(len(opinions.late), bool)
    lifts[stroke_offsets[:-1]] = True
    late = lateness(opinions, stroke_offsets)
    asides = _WEIGHT * np.log(opinions.late + _STRAY, dtype=np.float64)
    asides[lifts] += _LATE * np.log((late + 0.1) / (1.002 - late))
    states = len(evidence.kinds) + 1
    width = min(2 * _BAND, states)
    counted = np.cumsum(1 - opinions.starts[:, 0] + 1e-4)
    pace = np.clip(states / counted[-1], 0.8, 1.25)
    lowest = (counted * pace - _BAND).clip(0, states - width).astype(np.int64)
    kinds, openings = np.append(0, evidence.kinds), np.append(1, evidence.openings)
    return _viterbi(evidence.fits, asides, evidence.starts, lifts, kinds, openings, lowest, width)


def proposed(opinions: Opinions, stroke_offsets: IntArray) -> str:
    """What the frames seem to say, with spaces between words."""
    late = lateness(opinions, stroke_offsets)
    kept = np.repeat(late <= max(0.5, late.min()), np.diff(stroke_offsets))
    starts = opinions.starts[kept].astype(np.float64)
    fits = _WEIGHT * np.log(opinions.signs[kept] + 1e-3, dtype=np.float64)
    found = _free(fits, np.log(starts[:, 0] + 1e-4), np.log(starts[:, 1:].sum(axis=1) + 1e-4))
    return "".join(
        " " * bool(_SPACES * starts[frame, 2] > starts[frame, 1]) + (SIGNS[found[frame]] or UNREAD)
        for frame in np.flatnonzero(found >= 0)
    ).strip()


def lateness(opinions: Opinions, stroke_offsets: IntArray) -> FloatArray:
    return np.add.reduceat(opinions.late, stroke_offsets[:-1]) / np.diff(stroke_offsets)


@numba.njit(cache=True, nogil=True)
def _viterbi(
    fits: FloatArray,
    asides: FloatArray,
    starts: FloatArray,
    lifts: BoolArray,
    kinds: IntArray,
    openings: IntArray,
    lowest: IntArray,
    width: int,
) -> IntArray:
    """State `j` has begun `j` characters, and is writing the last of them or a stroke aside."""
    frames, count = len(fits), len(kinds) - 1
    writing, aside = np.full(count + 1, -np.inf), np.full(count + 1, -np.inf)
    aside[0] = 0.0
    # For writing and for aside: twice the characters that the frame moved on, plus 1 from aside.
    back = np.zeros((frames, width, 2), np.int16)
    for t in range(frames):
        # The best way to arrive at j: from the state before it, or by skipping characters.
        entry, source, leap, leap_source = -np.inf, 0, -np.inf, 0
        for j in range(lowest[max(t - 1, 0)], lowest[t] + width):
            was_aside = lifts[t] and aside[j] > writing[j]
            before = aside[j] if was_aside else writing[j]
            if j < lowest[t]:
                writing[j] = aside[j] = -np.inf
            else:
                stay, begin = before + starts[t, 0], entry + starts[t, openings[j]]
                back[t, j - lowest[t], 0] = 2 * j + source if begin > stay else was_aside
                back[t, j - lowest[t], 1] = was_aside or not lifts[t]
                writing[j] = max(stay, begin) + fits[t, kinds[j]] if j else -np.inf
                aside[j] = (before if lifts[t] else aside[j]) + asides[t] + max(starts[t, 0], -2.0)
            leap += _SKIPPED_MORE
            if entry + _SKIPPED > leap:
                leap, leap_source = entry + _SKIPPED, source
            entry, source = (before, was_aside - 2 * j) if before > leap else (leap, leap_source)
    # Writers stop before the end of their text, so a long rest costs little more than a short one.
    ends = np.maximum(writing, aside) + _SKIPPED * (count - np.arange(count + 1)) ** 0.3
    j = 1 + ends[1:].argmax()
    is_aside = aside[j] > writing[j]
    owners = np.empty(frames, np.int64)
    for t in range(frames - 1, -1, -1):
        owners[t] = ASIDE if is_aside else j - 1
        step = back[t, j - lowest[t], int(is_aside)]
        j, is_aside = j - step // 2, step % 2 == 1
    return owners


@numba.njit(cache=True, nogil=True)
def _free(fits: FloatArray, stays: FloatArray, begins: FloatArray) -> IntArray:
    """The sign that starts at each frame, or -1."""
    frames, signs = fits.shape
    scores, since = fits[0].copy(), np.zeros(signs, np.int64)
    best, began = np.empty(frames, np.int64), np.empty(frames, np.int64)
    for t in range(frames):
        if t:
            entry = scores[best[t - 1]] + begins[t]
            for sign in range(signs):
                if entry > scores[sign] + stays[t]:
                    since[sign] = t
                scores[sign] = max(entry, scores[sign] + stays[t]) + fits[t, sign]
        best[t] = scores.argmax()
        began[t] = since[best[t]]
    found, t = np.full(frames, -1), frames - 1
    while t >= 0:
        found[began[t]] = best[t]
        t = began[t] - 1
    return found
