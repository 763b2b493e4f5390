"""A character's map as plain SVG paths."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from core.arrays import FloatArray, IntArray
from core.findings import Findings
from core.report import views
from core.styles.projection import project

SIZE = (300, 190)

_MARGIN = 10


@dataclass(frozen=True)
class Plan:
    samples: IntArray  # ascending
    xy: IntArray
    dots: list[tuple[str, str]]  # each style's colour and path
    middles: dict[int, IntArray]  # where each style's number goes
    projection: str

    @classmethod
    def of(cls, findings: Findings, label: str, maps: Mapping[str, FloatArray]) -> "Plan":
        """The Map page's UMAP if that is among `maps`, and else its PCA."""
        character, (samples, codes) = findings.characters[label], findings.on_map(label)
        places = maps[label] if label in maps else project(codes, "PCA")
        order = np.argsort(samples)
        samples, places = samples[order], places[order] * (1, -1)
        extent = np.ptp(places, axis=0)
        shares = np.where(extent > 0, (places - places.min(axis=0)) / extent.clip(1e-9), 0.5)
        xy = np.rint(_MARGIN + shares * np.subtract(SIZE, 2 * _MARGIN)).astype(int)
        dots, middles, styles = [], {}, np.full(len(samples), -1)
        mapped = np.isin(character.samples, samples)
        rows = np.searchsorted(samples, character.samples[mapped])
        styles[rows] = character.clustering.styles[mapped]
        for style in range(character.style_count):
            own = np.unique(xy[styles == style], axis=0)
            steps = np.diff(own, axis=0, prepend=[[0, 0]]).tolist()
            path = "".join(f"m{x} {y}h0" for x, y in steps).replace(" -", "-")
            dots.append((views.colour(style), path))
            if len(own):
                middles[style] = middle(own)
        return cls(samples, xy, dots, _apart(middles), "UMAP" if label in maps else "PCA")


def middle(points: IntArray) -> IntArray:
    """Points can lie on different islands, so this is one of them and not their mean."""
    return points[np.abs(points - np.median(points, axis=0)).sum(axis=1).argmin()]


def _apart(middles: Mapping[int, IntArray], gap: int = 15) -> dict[int, IntArray]:
    """Each at the nearest place where it covers no earlier one."""
    grid = np.indices((25, 25)).reshape(2, -1).T * 4 - 48
    nudges = grid[np.argsort(np.hypot(*grid.T), kind="stable")]
    placed: dict[int, IntArray] = {}
    for style, spot in middles.items():
        options = (spot + nudges).clip(_MARGIN, np.subtract(SIZE, _MARGIN))
        taken = np.reshape(list(placed.values()), (-1, 2))
        free = (np.linalg.norm(options[:, None] - taken, axis=2) >= gap).all(axis=1)
        placed[style] = options[free.argmax()]
    return placed
