"""Where new ink falls among a run's samples."""

from dataclasses import dataclass

import numpy as np

from core.arrays import FloatArray, IntArray, members, thinned
from core.findings import Findings
from core.ink.collection import Ink
from core.styles.shapes import Shapes

_COMPARED = 2_000  # samples of a character, beside those on its map
_A_STYLE = 20  # and at least this many of each style
_VOTERS, _ON_MAP, _SHOWN = 5, 3, 6


@dataclass(frozen=True)
class Placing:
    style: int
    nearest: IntArray  # positions in the run's ink, one for each writer, the most alike first
    beside: IntArray  # the most alike of the samples on the map, from its own style if it has any


class Neighbours:
    """One character's samples, ready to be compared with a drawing."""

    def __init__(self, findings: Findings, label: str) -> None:
        character, self.ink = findings.characters[label], findings.ink
        styles = character.clustering.styles
        on_map = np.isin(character.samples, findings.on_map(label)[0])
        spread = [thinned(group, _A_STYLE) for group in members(styles)]
        spread += [np.flatnonzero(on_map), thinned(np.arange(len(styles)), _COMPARED)]
        rows = np.unique(np.concatenate(spread))
        self.samples, self.styles, self.on_map = character.samples[rows], styles[rows], on_map[rows]
        by_looks = getattr(findings.run.settings, "by", "") == "looks"
        self.shapes = Shapes.of(self.ink, self.samples, not by_looks)

    def place(self, ink: Ink, sample: int = 0) -> Placing:
        drawn = Shapes.of(ink, np.array([sample]), self.shapes.paths is not None)
        distances: FloatArray = drawn.distances(self.shapes)[0]
        order = np.argsort(distances, kind="stable")
        voters = order[:_VOTERS]
        style = int(np.bincount(self.styles[voters], (distances[voters] + 1e-3) ** -4.0).argmax())
        mapped = order[self.on_map[order]]
        own = mapped[self.styles[mapped] == style]
        writers = self.ink.writer_codes[self.samples[order]]
        firsts = np.unique(np.where(writers < 0, -1 - order, writers), return_index=True)[1]
        return Placing(
            style,
            self.samples[order[np.sort(firsts)[:_SHOWN]]],
            self.samples[(own if len(own) else mapped)[:_ON_MAP]],
        )
