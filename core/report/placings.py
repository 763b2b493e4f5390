"""A drawing among a run's styles, as the templates show it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from markupsafe import Markup

from core.arrays import FloatArray, IntArray
from core.findings import Findings
from core.ink.collection import Ink
from core.insights.placing import Neighbours
from core.report import views
from core.styles.projection import project

_WIDTH, _HEIGHT, _MARGIN = 300, 190, 10
_KEPT = 128  # characters


@dataclass(frozen=True)
class _Map:
    samples: IntArray  # ascending
    xy: IntArray
    dots: list[tuple[str, str]]  # each style's colour and path


class Placings:
    """Keeps what it works out about a character, so that the next drawing is placed at once."""

    def __init__(self, findings: Findings, maps: dict[str, FloatArray]) -> None:
        self.findings, self.maps = findings, maps
        self._about: Callable[[str], tuple[Neighbours, list[views.Group], _Map]]
        self._about = lru_cache(_KEPT)(self._study)

    def prepare(self) -> None:
        for label in list(self.findings.characters)[:_KEPT]:
            self._about(label)

    def of_drawing(self, ink: Ink, label: str) -> Markup:
        neighbours, styles, plan = self._about(label)
        placing = neighbours.place(ink)
        near = plan.xy[np.searchsorted(plan.samples, placing.beside)]
        # Neighbours can lie on different islands, so take the middle one and not their mean.
        spot = near[np.abs(near[:, None] - near).sum(axis=(1, 2)).argmin()] if len(near) else None
        writers = self.findings.ink.fields["writer"][placing.nearest]
        nearest = list(
            zip(views.pictures(self.findings.ink, placing.nearest), writers, strict=True)
        )
        style, size = styles[placing.style], (_WIDTH, _HEIGHT)
        return views.render("placing", label, style, len(styles), nearest, plan.dots, spot, size)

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

    def _study(self, label: str) -> tuple[Neighbours, list[views.Group], _Map]:
        character = self.findings.characters[label]
        styles = views.styles_of(self.findings.ink, character)
        return Neighbours(self.findings, label), styles, self._map(label)

    def _map(self, label: str) -> _Map:
        """The Map page's UMAP if that has been worked out, and else its PCA."""
        character, (samples, codes) = self.findings.characters[label], self.findings.on_map(label)
        places = self.maps[label] if label in self.maps else project(codes, "PCA")
        order = np.argsort(samples)
        samples, places = samples[order], places[order] * (1, -1)
        extent = np.ptp(places, axis=0)
        shares = np.where(extent > 0, (places - places.min(axis=0)) / extent.clip(1e-9), 0.5)
        xy = np.rint(_MARGIN + shares * (_WIDTH - 2 * _MARGIN, _HEIGHT - 2 * _MARGIN)).astype(int)
        dots = []
        for style in range(character.style_count):
            own = xy[np.isin(samples, character.members(style))].tolist()
            dots.append((views.colour(style), "".join(f"M{x} {y}h0" for x, y in own)))
        return _Map(samples, xy, dots)
