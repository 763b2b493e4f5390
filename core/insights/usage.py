"""Who uses which style: the table that coverage and profiles are computed from."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.arrays import FloatArray, IntArray, TextArray, cross_counts, offsets_of, picked, texts
from core.findings import Findings


@dataclass(frozen=True)
class Usage:
    """Styles are numbered across all characters here. Samples without a writer are left out."""

    writers: list[str]
    labels: TextArray  # (styles,)
    numbers: IntArray  # (styles,), within the character
    titles: TextArray  # (styles,)
    counts: IntArray  # (writers, styles), of samples
    character_starts: IntArray  # (characters + 1,), into the styles

    @classmethod
    def of(cls, findings: Findings) -> "Usage":
        characters = list(findings.characters.values())
        styles = [(each, style) for each in characters for style in range(each.style_count)]
        starts = offsets_of([each.style_count for each in characters])
        names, codes = findings.ink.encoded("writer")
        counts = np.zeros((len(names), len(styles)), np.int32)
        for each, start in zip(characters, starts.tolist(), strict=False):
            shape = len(names), each.style_count
            own = cross_counts(codes[each.samples], each.clustering.styles, shape)
            counts[:, start : start + each.style_count] = own
        named = np.flatnonzero(counts.any(axis=1) & (texts(names) != ""))
        return cls(
            picked(names, named),
            texts(each.label for each, _ in styles),
            np.array([style for _, style in styles]),
            texts(each.title(style) for each, style in styles),
            counts[named],
            starts,
        )

    @cached_property
    def users(self) -> IntArray:
        """How many writers use each style."""
        return np.count_nonzero(self.counts, axis=0)

    @cached_property
    def totals(self) -> IntArray:
        """(writers, styles): each writer's samples of that style's character."""
        sums = np.add.reduceat(self.counts, self.character_starts[:-1], axis=1)
        return np.repeat(sums, np.diff(self.character_starts), axis=1)

    @cached_property
    def commonness(self) -> FloatArray:
        """Of the writers who wrote a style's character, the share who use the style."""
        return self.users / np.count_nonzero(self.totals, axis=0).clip(1)
