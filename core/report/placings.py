"""A drawing among a run's styles, as the templates show it."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from markupsafe import Markup

from core.arrays import FloatArray
from core.findings import Findings
from core.ink.collection import Ink
from core.insights.placing import Neighbours
from core.report import views
from core.report.maps import SIZE, Plan, middle

_KEPT = 128  # characters


class Placings:
    """Keeps what it works out about a character, so that the next drawing is placed at once."""

    def __init__(self, findings: Findings, maps: dict[str, FloatArray]) -> None:
        self.findings, self.maps = findings, maps
        self._about: Callable[[str], tuple[Neighbours, list[views.Group], Plan]]
        self._about = lru_cache(_KEPT)(self._study)

    def prepare(self) -> None:
        for label in list(self.findings.characters)[:_KEPT]:
            self._about(label)

    def of_drawing(self, ink: Ink, label: str) -> Markup:
        neighbours, styles, plan = self._about(label)
        placing = neighbours.place(ink)
        near = plan.xy[np.searchsorted(plan.samples, placing.beside)]
        spot = middle(near) if len(near) else None
        writers = self.findings.ink.fields["writer"][placing.nearest]
        nearest = list(
            zip(views.pictures(self.findings.ink, placing.nearest), writers, strict=True)
        )
        style = styles[placing.style]
        return views.render("placing", label, style, len(styles), nearest, plan.dots, spot, SIZE)

    def of_alphabet(self, ink: Ink) -> Markup:
        """One person's samples of each character, beside the styles that they fall in."""
        rows = []
        for label, samples in ink.characters.items():
            styles: list[views.Group] = []
            used = set()
            if label in self.findings.characters:
                neighbours, styles, _ = self._about(label)
                used = {neighbours.place(ink, sample).style + 1 for sample in samples}
            rows.append((label, views.pictures(ink, samples[-3:]), styles, used))
        return views.render("beside", rows)

    def _study(self, label: str) -> tuple[Neighbours, list[views.Group], Plan]:
        character = self.findings.characters[label]
        styles = views.styles_of(self.findings.ink, character)
        return Neighbours(self.findings, label), styles, Plan.of(self.findings, label, self.maps)
