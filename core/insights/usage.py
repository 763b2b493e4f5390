"""Who uses which style: the table that coverage and profiles are computed from."""

from dataclasses import dataclass

import numpy as np

from core.arrays import FloatArray, IntArray, TextArray, encode, offsets_of, texts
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
        first = dict(zip(findings.characters, starts, strict=False))
        numbered = findings.in_ink_order(lambda each: each.clustering.styles + first[each.label])
        names = findings.ink.fields["writer"][findings.included]
        writers, codes = encode(names[names != ""])
        counts = np.zeros((len(writers), len(styles)), np.int32)
        np.add.at(counts, (codes, numbered[names != ""]), 1)
        return cls(
            writers,
            texts(each.label for each, _ in styles),
            np.array([style for _, style in styles]),
            texts(each.title(style) for each, style in styles),
            counts,
            starts,
        )

    @property
    def users(self) -> IntArray:
        """How many writers use each style."""
        return np.count_nonzero(self.counts, axis=0)

    @property
    def totals(self) -> IntArray:
        """(writers, styles): each writer's samples of that style's character."""
        sums = np.add.reduceat(self.counts, self.character_starts[:-1], axis=1)
        return np.repeat(sums, np.diff(self.character_starts), axis=1)

    @property
    def commonness(self) -> FloatArray:
        """Of the writers who wrote a style's character, the share who use the style."""
        return self.users / np.count_nonzero(self.totals, axis=0).clip(1)
