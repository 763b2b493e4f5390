"""Cut words, lines and pages into characters."""

from dataclasses import dataclass, replace

import numpy as np

from core.arrays import FloatArray, IntArray, offsets_of, ranges
from core.errors import InkatlasError
from core.ink.collection import Ink
from core.parallel import map_threads
from core.progress import Progress, silent
from core.segmenting import aligning, late
from core.segmenting.confidence import clues, confidence_of, in_company
from core.segmenting.cuts import CONFIDENT, Cuts, cut_out
from core.segmenting.frames import Frames, frames_of
from core.segmenting.glitches import calmed
from core.segmenting.layout import lines_of
from core.segmenting.network import Network, Opinions, shipped
from core.segmenting.proposing import with_proposals
from core.segmenting.refining import refined
from core.segmenting.signs import NUMBERS, SIGNS, characters_of, resemblance, sign_of
from core.threads import one_thread

MOST_CHARACTERS, MOST_STROKES, MOST_FRAMES = 10_000, 20_000, 300_000  # of one sample


@dataclass(frozen=True, eq=False)
class _Line:
    points: IntArray  # of its sample
    frames: Frames
    opinions: Opinions


def segment(
    ink: Ink, least: float = CONFIDENT, into: str = "characters", progress: Progress = silent
) -> Ink:
    """Each sample's label is its transcription. Where there is none, labels are proposed."""
    return joined(ink, cut_all(ink, progress=progress), least, into)


def joined(ink: Ink, found: list[Cuts], least: float = CONFIDENT, into: str = "characters") -> Ink:
    return Ink.join(
        [
            cut_out(
                ink.take(np.array([at])), cuts if into == "characters" else cuts.joined(into), least
            )
            for at, cuts in enumerate(found)
        ]
    )


def cut_all(ink: Ink, network: Network | None = None, progress: Progress = silent) -> list[Cuts]:
    if ink.images is not None:
        raise InkatlasError("Only pen ink can be cut into characters, and these are images.")
    cutter = network or shipped()
    with one_thread():
        samples = np.arange(len(ink))[:, None]
        return map_threads(lambda at: cut(ink.take(at), cutter), list(samples), progress, "Cutting")


def cut(sample: Ink, network: Network) -> Cuts:
    text = sample.fields["label"][0]
    _check(sample, len(text) <= MOST_CHARACTERS and len(sample.stroke_sizes) <= MOST_STROKES)
    calm = calmed(sample.xy, sample.stroke_offsets)
    page = _Page(_lines(replace(sample, xy=calm), network))
    labels, words = characters_of(text)
    if untranscribed := not labels:
        labels, words = characters_of(aligning.proposed(page.opinions, page.stroke_offsets))
    lengths = network.lengths.numpy()[[NUMBERS[sign_of(label)] for label in labels]]
    owners, signs, confidence, lines = page.share_out(labels, words, lengths)

    # What is still aside is writing that the text lacks, and each run of it is one more sample.
    stray = owners == aligning.ASIDE
    firsts = stray & (np.diff(owners, prepend=0) | np.diff(page.line_numbers, prepend=-1) != 0)
    owners[stray] = len(labels) - 1 + np.cumsum(firsts)[stray]
    extra = int(firsts.sum())
    cuts = Cuts(
        owners[page.of_points],
        labels + [""] * extra,
        np.append(words, words[-1] + 1 + np.arange(extra)),
        np.append(lines, page.line_numbers[firsts]),
        np.append(confidence, np.zeros(extra)),
    )
    cuts.confidence[cuts.owners[(calm != sample.xy).any(axis=1)]] = 0
    return with_proposals(sample, cuts, signs) if untranscribed else cuts


class _Page:
    """Its lines' frames, one line after another, so that a text may break anywhere."""

    def __init__(self, lines: list[_Line]) -> None:
        self.lines, sizes = lines, [len(line.frames.xy) for line in lines]
        self.bounds, self.line_numbers = offsets_of(sizes), np.arange(len(lines)).repeat(sizes)
        parts = zip(*(vars(line.opinions).values() for line in lines), strict=True)
        self.opinions = Opinions(*map(np.concatenate, parts))
        strokes = [np.diff(line.frames.stroke_offsets) for line in lines]
        self.stroke_offsets = offsets_of(np.concatenate(strokes))
        self.of_points = np.empty(sum(len(line.points) for line in lines), np.int64)
        for line, first in zip(lines, self.bounds, strict=False):
            self.of_points[line.points] = first + line.frames.of_points

    def share_out(
        self, labels: list[str], words: list[int], lengths: FloatArray
    ) -> tuple[IntArray, FloatArray, FloatArray, IntArray]:
        """Each frame's owner; and each character's signs as read, confidence and line."""
        evidence = aligning.Evidence.of(self.opinions, labels, words)
        owners = aligning.align(self.opinions, self.stroke_offsets, evidence)
        signs, confidence = np.zeros((len(labels), len(SIGNS))), np.zeros(len(labels))
        lines = np.full(len(labels), -1)
        for number, line in enumerate(self.lines):
            part = slice(*self.bounds[number : number + 2])
            if (owners[part] == aligning.ASIDE).all():
                continue
            own, sureness = refined(owners[part], evidence.during(part), lengths)
            owners[part] = late.placed(own, line.frames, line.opinions, labels)
            present, firsts, sizes = np.unique(own[own >= 0], return_index=True, return_counts=True)
            signs[present] = np.add.reduceat(line.opinions.signs[own >= 0], firsts) / sizes[:, None]
            fits = [signs[each] @ resemblance(sign_of(labels[each])) for each in present.tolist()]
            stretch = sizes / lengths[present]
            added = np.bincount(owners[part] + 1)[present + 1] / sizes - 1
            found = clues(sureness[present], np.array(fits), stretch / np.median(stretch), added)
            confidence[present] = confidence_of(found) * (lines[present] < 0)  # 0 if on two lines
            lines[present] = number
        lowered = in_company(confidence, lines, np.array(words))
        return owners, signs, lowered, np.maximum.accumulate(lines).clip(0)


def _lines(sample: Ink, network: Network) -> list[_Line]:
    lines, room = [], MOST_FRAMES
    for strokes in lines_of(sample.xy, sample.stroke_offsets):
        sizes = sample.stroke_sizes[strokes]
        points = ranges(sample.stroke_offsets[strokes], sizes)
        frames = frames_of(sample.xy[points], offsets_of(sizes))
        _check(sample, (room := room - len(frames.xy)) >= 0)
        lines.append(_Line(points, frames, network.opinions(frames.features)))
    return lines


def _check(sample: Ink, fits: bool) -> None:
    if not fits:
        raise InkatlasError(
            f'Sample "{sample.fields["sample"][0]}" is too long to cut: the limit is about '
            f"{MOST_CHARACTERS:,} characters or {MOST_STROKES:,} strokes. Give a sample a page."
        )
