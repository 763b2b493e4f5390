"""The alphabet as a plate: each character's styles, in columns, on as many pages as it takes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.arrays import members, picked
from core.ink.collection import Ink
from core.report import views
from core.report.canvas import SOFT, WIDTH, Canvas, wrapped
from core.report.wording import label_text, percent
from core.styles.results import Character

_CELL, _LINE, _INDENT, _GUTTER = 42, 57, 30, 12
_TALLEST = 920


@dataclass(frozen=True)
class _Grid:
    columns: int

    @property
    def width(self) -> int:
        return (WIDTH - 8 + _GUTTER) // self.columns - _GUTTER

    @property
    def across(self) -> int:
        return (self.width - _INDENT) // _CELL

    def heading(self, character: Character) -> list[str]:
        """A label that has no room beside its styles."""
        label = label_text(character.label)
        return wrapped(label, self.width, 12) if len(label) > 2 else []

    def names(self, character: Character) -> list[tuple[str, str]]:
        return [
            (f"{style + 1}" * (row == 0), line)
            for style, name in sorted(character.names.items())
            for row, line in enumerate(wrapped(name, self.width - 50, 10))
        ]

    def lines(self, character: Character) -> int:
        return -(-character.style_count // self.across)

    def height(self, character: Character) -> int:
        words = 15 * len(self.heading(character)) + 13 * len(self.names(character))
        return words + _LINE * self.lines(character) + 3


@dataclass(frozen=True)
class Plate:
    grid: _Grid
    columns: Sequence[Sequence[Character]]

    def draw(self, ink: Ink) -> str:
        canvas, bottom = Canvas(), 0
        for place, column in enumerate(self.columns):
            top = 0
            for character in column:
                self._character(
                    canvas, ink, character, 4 + place * (self.grid.width + _GUTTER), top
                )
                top += self.grid.height(character)
            bottom = max(bottom, top)
        return canvas.finished(bottom, ink, "Under each style is its share of the samples.")

    def _character(
        self, canvas: Canvas, ink: Ink, character: Character, left: int, top: int
    ) -> None:
        grid = self.grid
        canvas.rule(left, top + 1, grid.width)
        for line in (heading := grid.heading(character)):
            canvas.text(left, top := top + 15, line, 12, font_weight="bold")
        if not heading:
            canvas.text(left + 2, top + 31, character.label, 18, font_weight="bold")
        for i, style in enumerate(views.styles_of(ink, character)):
            x, y = left + _INDENT + _CELL * (i % grid.across), top + 3 + _LINE * (i // grid.across)
            canvas.glyph(x, y, _CELL, style.prototype)
            share = f"{style.number}: " * bool(style.name) + percent(style.share)
            canvas.text(x + _CELL / 2, y + 51, share, 10, text_anchor="middle", fill=SOFT)
        top += _LINE * grid.lines(character) - 2
        for number, line in grid.names(character):
            canvas.text(left + 44, top := top + 13, number, 10, text_anchor="end", fill=SOFT)
            canvas.text(left + 49, top, line, 10)


def plates(characters: Sequence[Character]) -> list[Plate]:
    """In as many columns as take the least room."""
    grids = map(_Grid, (1, 2, 3)[: len(characters)])
    grid = min(grids, key=lambda each: sum(map(each.height, characters)) / each.columns)
    heights = np.array([*map(grid.height, characters)])
    count = grid.columns * -(-heights.sum() // (grid.columns * _TALLEST))
    places = ((heights.cumsum() - heights / 2) * count / heights.sum()).astype(int)
    columns = [picked(characters, rows) for rows in members(places) if len(rows)]
    starts = range(0, len(columns), grid.columns)
    return [Plate(grid, columns[start : start + grid.columns]) for start in starts]
