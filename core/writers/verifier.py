"""A method as trained on a reference collection, and what it says about other documents."""

import json
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from enum import IntEnum
from functools import cached_property, partial

import numpy as np
import safetensors.numpy

from core.arrays import BoolArray, FloatArray, IntArray
from core.ink.reading import Rejection
from core.progress import Losses, Progress, silent
from core.writers import strangeness, textures
from core.writers.copies import copies, originals
from core.writers.documents import Content, Document, read_all
from core.writers.methods import FOR_INK, method_called
from core.writers.methods.base import Descriptions, Method, Tally, Weights
from core.writers.ratios import Ratios, Trials

VERSION = 1  # raised whenever any method's results change, which renews what is stored
UNTRAINED = "untrained"  # begins the key of a verifier that has learnt from nobody

_FEWEST_LETTERS = {"pages": 20, "ink": 3}
_DISAGREEING = -0.5  # log10 of the best ratio between a known document and the other known ones
_CHUNK = 256  # documents held at once

_Measured = tuple[Tally, float, float, FloatArray]  # with its strangeness, letters and fingerprint


class Withheld(IntEnum):
    """Why a pair gets no likelihood ratio. The highest that applies is given."""

    NO = 0
    UNLIKE = 1
    TOO_LITTLE = 2
    KNOWN_DIFFER = 3
    IN_REFERENCE = 4
    NO_REFERENCE = 5
    COPY = 6


@dataclass(frozen=True, eq=False)
class Profiles:
    """All that is needed of some documents to compare them. One row each."""

    descriptions: Descriptions
    letters: FloatArray
    strangeness: FloatArray
    fingerprints: FloatArray
    in_reference: BoolArray

    @classmethod
    def join(cls, parts: Sequence["Profiles"]) -> "Profiles":
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))

    def __getitem__(self, rows: IntArray | slice) -> "Profiles":
        return Profiles(*(getattr(self, each.name)[rows] for each in fields(self)))


@dataclass(frozen=True, eq=False)
class Comparison:
    """Each is (these, those)."""

    scores: FloatArray
    letters: FloatArray
    log10_lrs: FloatArray  # NaN where withheld
    withheld: IntArray


@dataclass(frozen=True, eq=False)
class Verifier:
    name: str  # of the method
    weights: Weights
    shapes: Weights  # for `strangeness`: its codebooks and its own weights, if it is calibrated
    fingerprints: FloatArray  # of the reference
    trials: Trials | None  # None if the reference cannot calibrate it
    rejected: Sequence[Rejection] = ()  # of the reference's documents
    key: str = field(default_factory=secrets.token_hex)  # equal only for equal verifiers

    @cached_property
    def method(self) -> Method:
        return method_called(self.name)

    @cached_property
    def ratios(self) -> Ratios | None:
        return Ratios.fit(self.trials) if self.trials else None

    @property
    def fewest_letters(self) -> float:
        least = _FEWEST_LETTERS["ink" if self.name == FOR_INK else "pages"]
        return max(least, self.ratios.letters[0]) if self.ratios else least

    def profile(
        self, documents: Sequence[Document], progress: Progress = silent
    ) -> tuple[list[Document], Profiles | None, list[Rejection]]:
        """The documents that could be read, their profiles, and why the others could not."""
        kept: list[Document] = []
        rejected: list[Rejection] = []
        parts = []
        measure = partial(_measured, self.method, self.weights, self.shapes)
        for start in range(0, len(documents), _CHUNK):
            told = counted_from(start, len(documents), progress)
            chunk = documents[start : start + _CHUNK]
            read, measured, bad = read_all(chunk, measure, told, "Reading documents")
            kept, rejected = kept + read, rejected + bad
            if read:
                parts.append(self._profiles(measured))
        return kept, Profiles.join(parts) if parts else None, rejected

    def profile_of(self, content: Content) -> Profiles:
        return self._profiles([self._remembered(content)])

    def compare_with_known(self, questioned: Profiles, known: Sequence[Content]) -> Comparison:
        """Against one writer's documents, taken as one long one. A copy among them counts once."""
        prints = np.array([content.fingerprint for content in known])
        measured = [self._remembered(known[i]) for i in originals(prints)]
        each = self._profiles(measured)
        described = self.method.describe(self.weights, [np.concatenate([m[0] for m in measured])])
        strange, seen = each.strangeness.max(keepdims=True), each.in_reference.max(keepdims=True)
        pooled = Profiles(described, each.letters.sum(keepdims=True), strange, prints[:1], seen)
        compared = self.compare(questioned, pooled)
        among = self.compare(each, each).log10_lrs
        if (np.where(np.eye(len(among)), -np.inf, among).max(axis=1) < _DISAGREEING).any() and len(
            among
        ) > 1:
            compared.log10_lrs[:] = np.nan
            np.maximum(compared.withheld, Withheld.KNOWN_DIFFER, out=compared.withheld)
        copied = copies(questioned.fingerprints, prints).any(axis=1)
        compared.withheld[copied], compared.log10_lrs[copied] = Withheld.COPY, np.nan
        return compared

    def compare(self, these: Profiles, those: Profiles) -> Comparison:
        scores = self.method.compare(self.weights, these.descriptions, those.descriptions)
        shorter = np.minimum.outer(these.letters, those.letters)
        letters = amounts(
            self.method, these.descriptions, those.descriptions, these.letters, those.letters
        )
        stranger, plainer = (
            f.outer(these.strangeness, those.strangeness) for f in (np.maximum, np.minimum)
        )
        causes = {
            Withheld.UNLIKE: (stranger > strangeness.ALONE) | (plainer > strangeness.BOTH),
            Withheld.TOO_LITTLE: (shorter < self.fewest_letters / 2)
            | (letters < self.fewest_letters),
            Withheld.IN_REFERENCE: np.logical_or.outer(these.in_reference, those.in_reference),
            Withheld.NO_REFERENCE: np.full(scores.shape, self.ratios is None),
            Withheld.COPY: copies(these.fingerprints, those.fingerprints),
        }
        withheld = np.max([np.int8(cause) * where for cause, where in causes.items()], axis=0)
        ratios = self.ratios.log10(scores, letters) if self.ratios else scores
        return Comparison(scores, letters, np.where(withheld > 0, np.nan, ratios), withheld)

    def _remembered(self, content: Content) -> _Measured:
        """A page keeps its contents between clicks, and they keep their last measurement."""
        measured = content.measured.get(self.key)
        if measured is None:
            measured = _measured(self.method, self.weights, self.shapes, content)
            content.measured.clear()
            content.measured[self.key] = measured
        return measured

    def _profiles(self, measured: Sequence[_Measured]) -> Profiles:
        tallies, strange, letters, prints = zip(*measured, strict=True)
        known = self.fingerprints.reshape(-1, len(prints[0]))
        seen = copies(np.array(prints), known).max(axis=1, initial=False)
        described = self.method.describe(self.weights, tallies)
        return Profiles(
            described, np.array(letters, np.float64), np.array(strange), np.array(prints), seen
        )

    def to_bytes(self) -> bytes:
        return safetensors.numpy.save(self.to_arrays())

    @classmethod
    def from_bytes(cls, data: bytes, key: str = "") -> "Verifier":
        return cls.from_arrays(safetensors.numpy.load(data), key)

    def to_arrays(self) -> Weights:
        groups = {
            "weights": self.weights,
            "shapes": self.shapes,
            "trials": vars(self.trials) if self.trials else {},
            "ratios": vars(self.ratios) if self.ratios else {},
        }
        arrays = {
            f"{g}/{name}": array for g, group in groups.items() for name, array in group.items()
        }
        about = json.dumps([self.name, [vars(each) for each in self.rejected]]).encode()
        arrays |= {"fingerprints": self.fingerprints, "about": np.frombuffer(about, np.uint8)}
        return {name: np.asarray(array, order="C") for name, array in arrays.items()}

    @classmethod
    def from_arrays(cls, arrays: Weights, key: str = "") -> "Verifier":
        weights, shapes, trials, ratios = (
            {name.removeprefix(group): v for name, v in arrays.items() if name.startswith(group)}
            for group in ("weights/", "shapes/", "trials/", "ratios/")
        )
        name, rejected = json.loads(arrays["about"].tobytes())
        verifier = cls(
            name,
            weights,
            shapes,
            arrays["fingerprints"],
            Trials(**trials) if trials else None,
            [Rejection(**each) for each in rejected],
            key or secrets.token_hex(),
        )
        if ratios:  # Older workspaces lack them, and fitting takes longer than reading a page.
            vars(verifier)["ratios"] = Ratios(**ratios)
        return verifier


def counted_from(start: int, whole: int, progress: Progress) -> Progress:
    """For one part of longer work."""

    def told(stage: str, done: int, total: int, losses: Losses | None = None) -> None:
        progress(stage, start + done, whole)

    return told


def _measured(method: Method, weights: Weights, shapes: Weights, content: Content) -> _Measured:
    tally, strange = method.tally(weights, content.writing), 0.0
    if shapes:
        texture = tally if method.tallies_textures else textures.texture(shapes, content.writing)
        strange = strangeness.measure(shapes, content.writing, texture)
    return tally, strange, content.letters, content.fingerprint


def amounts(
    method: Method, these: Descriptions, those: Descriptions, ours: FloatArray, theirs: FloatArray
) -> FloatArray:
    """How much writing each pair has to compare. The shorter text counts for more."""
    comparable = method.comparable(these, those)
    return 2 / np.add.outer(1 / ours, 1 / theirs) if comparable is None else comparable
