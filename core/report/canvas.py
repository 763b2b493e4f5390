"""Figures that stand alone as SVG and PNG: dark on white, and as wide as a journal's page."""

import re
import textwrap
import unicodedata
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from markupsafe import Markup

from core.ink.collection import Ink
from core.parallel import thread_count
from core.report import views
from core.report.glyphs import BOX

if TYPE_CHECKING:
    import altair as alt

WIDTH = 680  # in quarters of a millimetre
INK, SOFT, LINE = "#111111", "#555555", "#cccccc"

_PPI = 400
_FEW = 8  # figures, which are drawn sooner than processes start
_PEN = "A stroke runs from dot to arrow. The first is black, and then come orange, blue and green."
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_TEXT = {"labelFontSize": 12, "titleFontSize": 12, "labelLimit": 0, "titleFontWeight": "normal"}
_CHART = {
    "font": "Arial, Helvetica, 'Liberation Sans', sans-serif",
    "view": {"stroke": None},
    "axis": _TEXT | {"gridColor": "#e8e8e8"},
    "legend": _TEXT,
}


class Canvas:
    def __init__(self) -> None:
        self.shapes: list[Markup] = []

    def add(self, shape: str, *values: object) -> None:
        self.shapes.append(Markup(shape).format(*values))

    def text(self, x: float, y: float, words: str, size: int = 11, **style: object) -> None:
        attributes = Markup("").join(
            Markup(' {}="{}"').format(name.replace("_", "-"), value)
            for name, value in ({"fill": INK} | style).items()
        )
        self.add('<text x="{}" y="{}" font-size="{}"{}>{}</text>', x, y, size, attributes, words)

    def rule(
        self, x: float, y: float, width: float, colour: str = LINE, thick: float = 0.6
    ) -> None:
        self.add('<path d="M{} {}h{}" stroke="{}" stroke-width="{}"/>', x, y, width, colour, thick)

    def glyph(self, x: float, y: float, size: float, picture: views.Glyph) -> None:
        drawing = re.sub("<text.*?</text>", "", str(picture.drawing))  # too small to read here
        drawing = drawing.replace("currentColor", INK).replace(" href=", " xlink:href=")
        group = '<g transform="translate({} {}) scale({:.4f})" stroke-width="3.4">{}</g>'
        self.add(group, x, y, size / BOX, Markup(drawing))

    def badge(self, x: float, y: float, number: int, colour: str) -> None:
        circle = '<circle cx="{}" cy="{}" r="8" fill="#fff" stroke="{}" stroke-width="2.4"/>'
        self.add(circle, x, y, colour)
        self.text(x, y + 3.6, str(number), 10, text_anchor="middle", font_weight="bold")

    def finished(self, top: int, ink: Ink, remark: str = "") -> str:
        """As SVG, with a key under it, so that it can be read alone."""
        self.rule(4, top + 1, WIDTH - 8)
        made = ink.synthetic and f"The handwriting is {ink.synthetic} synthetic."
        lines = [line for line in (remark, _PEN * (ink.images is None), made) if line]
        for row, line in enumerate(lines):
            self.text(4, top + 16 + 13 * row, line, 10, fill=SOFT)
        height = top + 10 + 13 * len(lines)
        template = views.environment().get_template("figure.svg")
        return _NOT_IN_XML.sub("�", template.render(width=WIDTH, height=height, shapes=self.shapes))


def wrapped(text: str, width: float, size: int) -> list[str]:
    """Lines that fit in that width, by a guess at how wide letters of that size are."""
    wide = any(unicodedata.east_asian_width(letter) == "W" for letter in text)
    return textwrap.wrap(text, int(width / size / (1 if wide else 0.6)), break_on_hyphens=False)


def chart_svg(chart: "alt.Chart | alt.LayerChart", width: int = 570) -> str:
    import vl_convert

    spec = {"width": width} | _with_its_data(chart).to_dict(validate=False) | {"config": _CHART}
    return _NOT_IN_XML.sub("�", vl_convert.vegalite_to_svg(spec, allowed_base_urls=[]))


def encoded(svg: str, kind: str) -> bytes:
    """As an "svg" or a "png" file."""
    return svg.encode() if kind == "svg" else next(pngs([svg]))


def pngs(svgs: Sequence[str]) -> Iterator[bytes]:
    """Many are drawn by a process on each core, as the library holds the GIL."""
    import joblib  # type: ignore[import-untyped]
    import vl_convert

    pool = joblib.Parallel(thread_count() if len(svgs) > _FEW else 1, return_as="generator")
    # It takes a pixel for a point, and would print a third too large.
    return pool(joblib.delayed(vl_convert.svg_to_png)(svg, scale=72 / 96, ppi=_PPI) for svg in svgs)


def _with_its_data(chart: Any) -> Any:
    """Altair's own way to inline a table is a global setting, which Streamlit keeps changing."""
    import altair as alt
    import pandas as pd

    chart = chart.copy(deep=False)
    if isinstance(chart.data, pd.DataFrame):
        known = chart.data.astype(object).where(chart.data.notna(), None)
        chart.data = alt.InlineData(values=known.to_dict("records"))
    if isinstance(chart, alt.LayerChart):
        chart.layer = [*map(_with_its_data, chart.layer)]
    return chart
