"""Pictures of why two documents are alike or not."""

import io
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from markupsafe import Markup
from PIL import Image

from core.arrays import FloatArray, IntArray
from core.ink.collection import Ink
from core.report import views
from core.scans.graphemes import SIDE, Graphemes
from core.scans.hinges import classic_hinges, hinge_map
from core.scans.kohonen import CELLS
from core.scans.writing import MARGIN, Writing
from core.vectors import nearest_centres
from core.writers.methods.base import shares
from core.writers.methods.letters import by_character
from core.writers.verifier import Verifier

QUESTIONED, KNOWN = (59, 125, 196), (232, 130, 30)  # the two sides' colours everywhere

_EXCERPT = (1500, 420)  # pixels of a page's writing
_UNREADABLE = 32  # times smaller, which leaves a letter a pixel or two high
_FRAGMENTS = 8
_MOST_COMPARED = 3_000  # graphemes a side
_CHARACTERS = 48


def image_uri(picture: Image.Image, kind: str = "PNG") -> str:
    buffer = io.BytesIO()
    picture.save(buffer, kind, **({"quality": 82} if kind == "JPEG" else {"compress_level": 2}))
    return f"data:image/{kind.lower()};base64,{b64encode(buffer.getvalue()).decode()}"


def excerpt(writing: Writing) -> str:
    """The first lines of a page's writing."""
    start, (width, height) = MARGIN - 16, _EXCERPT
    part = writing.picture()[start : start + height, start : start + width]
    whole = Image.new("L", _EXCERPT, 255)
    whole.paste(Image.fromarray(255 - part))
    return image_uri(whole.reduce(2))


def from_afar(writing: Writing) -> str:
    """A whole page's writing, too small to read."""
    return image_uri(Image.fromarray(255 - writing.picture()).reduce(_UNREADABLE))


@dataclass(frozen=True, eq=False)
class Side:
    """The questioned writing, or all of the known."""

    writings: Sequence[Writing]
    pictures: FloatArray  # of its graphemes
    places: IntArray  # (graphemes, 5): which writing, and the box in it

    @classmethod
    def of(cls, writings: Sequence[Writing]) -> "Side":
        found = [Graphemes.of(writing) for writing in writings]
        places = [np.insert(each.boxes, 0, number, axis=1) for number, each in enumerate(found)]
        return cls(
            writings, np.concatenate([each.pictures for each in found]), np.concatenate(places)
        )

    def hinges(self) -> FloatArray:
        return hinge_map(
            np.sqrt(shares(np.concatenate(list(map(classic_hinges, self.writings))).sum(axis=0)))
        )

    def letter_sized(self) -> IntArray:
        """Graphemes with some shape to them. Dashes are alike in everyone's writing."""
        shorter = self.places[:, 3:].min(axis=1)
        return np.flatnonzero(shorter >= np.median(shorter))[:_MOST_COMPARED]

    def fragment(self, grapheme: int) -> str:
        number, left, top, width, height = self.places[grapheme].tolist()
        side = max(width, height) + 12
        left, top = left - (side - width) // 2, top - (side - height) // 2
        picture = Image.fromarray(255 - self.writings[number].picture())
        inside = (side - width) // 2, (side - height) // 2
        box = (*inside, inside[0] + width, inside[1] + height)
        crop = picture.crop((left, top, left + side, top + side))
        faded = crop.point(lambda level: max(level, 215))
        faded.paste(crop.crop(box), box)
        return image_uri(faded)


def hinge_maps(questioned: Side, known: Side) -> Markup:
    ours, theirs = questioned.hinges(), known.hinges()
    top = max(ours.max(), theirs.max())
    more = 3 * (ours - theirs) / top
    maps = _tinted(ours / top, QUESTIONED), _tinted(theirs / top, KNOWN)
    difference = np.where(more[..., None] > 0, _tinted(more, QUESTIONED), _tinted(-more, KNOWN))
    return views.render(
        "hinge_maps", *(image_uri(Image.fromarray(each)) for each in (*maps, difference))
    )


def codebook_use(codebook: FloatArray, questioned: Side, known: Side) -> Markup:
    cells = codebook.reshape(CELLS, CELLS, SIDE, SIDE)
    cells = (cells / cells.max(axis=(2, 3), keepdims=True).clip(1e-9)) ** 1.5
    drawn = cells.transpose(0, 2, 1, 3).reshape(CELLS * SIDE, -1)
    uris = []
    for side, colour in ((questioned, QUESTIONED), (known, KNOWN)):
        use = np.sqrt(np.bincount(nearest_centres(side.pictures, codebook), minlength=CELLS**2))
        use = np.kron(use.reshape(CELLS, CELLS) / max(use.max(), 1), np.ones((SIDE, SIDE)))
        darkness = drawn * np.where(use > 0, 0.85, 0.22)
        shown = _tinted(use, colour) * (1 - darkness[..., None])
        uris.append(image_uri(Image.fromarray(shown.astype(np.uint8)), "JPEG"))
    return views.render("codebook_use", *uris)


def fragments(questioned: Side, known: Side) -> Markup:
    """Pairs that match best, and each side's habits that the other lacks, beside their nearest."""
    if min(len(questioned.pictures), len(known.pictures)) < 4:
        return views.render("remark", "There is too little writing to cut into fragments.")
    ours, theirs = questioned.letter_sized(), known.letter_sized()
    a, b = questioned.pictures[ours], known.pictures[theirs]
    likeness = a @ b.T
    best, partner = likeness.max(axis=1), likeness.argmax(axis=1)
    alike = [(i, partner[i]) for i in _distinct(a, best)]
    unlike = [(i, partner[i]) for i in _distinct(a, _habit(a) - best)[: _FRAGMENTS // 2]]
    lacking = _distinct(b, _habit(b) - likeness.max(axis=0))[: _FRAGMENTS // 2]
    unlike += [(int(likeness[:, j].argmax()), j) for j in lacking]
    pictured = (
        [(questioned.fragment(ours[i]), known.fragment(theirs[j])) for i, j in pairs]
        for pairs in (alike, unlike)
    )
    return views.render("fragments", *pictured)


def characters(
    verifier: Verifier, questioned: Ink, known: Sequence[Ink], named: bool = True
) -> Markup:
    """For ink: each shared character, from the one that speaks most for one writer."""
    method, weights = verifier.method, verifier.weights
    tallies = [
        np.concatenate([method.tally(weights, ink) for ink in side])
        for side in ([questioned], known)
    ]
    described = method.describe(weights, tallies)
    weighed = {
        label: found.item() for label, _, found in by_character(described[:1], described[1:])
    }
    ranked = sorted(weighed, key=weighed.__getitem__, reverse=True)
    ranked = (
        ranked
        if len(ranked) <= _CHARACTERS
        else ranked[: _CHARACTERS // 2] + ranked[-_CHARACTERS // 2 :]
    )
    rows, inks = [], (questioned, Ink.join(known))
    for label in ranked:
        ours, theirs = (each[label] for each in described)
        styled = np.isfinite(ours.shares).all()
        shared = np.isin(ours.styles, theirs.styles)
        style = (
            f"Same style, as {ours.shares[shared].min():.0%} of the reference"
            if shared.any()
            else "Different styles"
        )
        pictures = [views.pictures(ink, ink.characters[label][:2]) for ink in inks]
        if not named:
            pictures = [[replace(each, caption="") for each in side] for side in pictures]
        rows.append((label, *pictures, weighed[label], style if styled else ""))
    return views.render("shared_characters", rows)


def _habit(pictures: FloatArray) -> FloatArray:
    """How closely each recurs within its own side."""
    return (pictures @ pictures.T - 2 * np.eye(len(pictures))).max(axis=1)


def _distinct(pictures: FloatArray, merits: FloatArray) -> list[int]:
    """The best first, leaving out those that look like one already taken."""
    taken: list[int] = []
    for candidate in np.argsort(-merits).tolist():
        if len(taken) < _FRAGMENTS and (pictures[taken] @ pictures[candidate] < 0.7).all():
            taken.append(candidate)
    return taken


def _tinted(strength: FloatArray, colour: tuple[int, int, int]) -> np.ndarray:
    return (255 - strength.clip(0, 1)[..., None] * np.subtract(255, colour)).astype(np.uint8)
