"""A run's plates, galleries, maps and charts, for a paper. None of them names anyone."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import numpy as np

from core.arrays import FloatArray, picked
from core.findings import Findings
from core.insights.usage import Usage
from core.output import file_name
from core.progress import Progress, silent
from core.report import privacy, views
from core.report.canvas import SOFT, WIDTH, Canvas, chart_svg, pngs, wrapped
from core.report.differences import differences, usual_columns
from core.report.grouping import group_columns
from core.report.maps import SIZE, Plan
from core.report.plates import plates
from core.report.wording import MEASURES, count, label_text, percent
from core.styles.results import Character

_EXAMPLES = 12
_CHARTED = 40  # characters in one chart
_DIFFERENCES = 8
_Part = TypeVar("_Part")


@dataclass(frozen=True)
class Figure:
    name: str  # of its file, without the ending
    title: str
    draw: Callable[[], str]  # as SVG
    label: str | None = None  # if it is of one character


def figures(findings: Findings, maps: Mapping[str, FloatArray] | None = None) -> list[Figure]:
    """Each is drawn only when asked for."""
    shown = privacy.anonymous(findings)
    found = [*_plates(shown), *_charts(findings, shown)]
    digits = len(str(len(shown.characters)))
    for number, (label, character) in enumerate(shown.characters.items(), 1):
        # The number keeps `a` and `A` apart where file names ignore case.
        name = file_name(f"{number:0{digits}}-{label_text(label)}")
        kinds = {
            "styles": ("Styles", partial(_gallery, shown, character, "after")),
            "clusters": ("Clusters", partial(_gallery, shown, character, "before")),
            "map": ("Map", partial(_map, shown, character, maps or {})),
        }
        found += [Figure(f"{kind}-{name}", *about, label) for kind, about in kinds.items()]
    return found


def figure_files(
    chosen: Sequence[Figure], kinds: Sequence[str], progress: Progress = silent
) -> dict[str, bytes]:
    svgs, files = [], {}
    for done, figure in enumerate(chosen):
        progress("Drawing figures", done, len(chosen))
        svgs.append(figure.draw())
    for kind in kinds:
        contents = pngs(svgs) if kind == "png" else map(str.encode, svgs)
        for done, (figure, content) in enumerate(zip(chosen, contents, strict=True)):
            progress(f"Making {kind.upper()} files", done, len(chosen))
            files[f"{figure.name}.{kind}"] = content
    return files


def _paged(parts: Sequence[_Part]) -> Iterator[tuple[str, str, _Part]]:
    """Each with what its name and its title gain if there are several."""
    for number, part in enumerate(parts, 1):
        several = len(parts) > 1
        yield f"-{number}" * several, f", {number} of {len(parts)}" * several, part


def _plates(findings: Findings) -> Iterator[Figure]:
    for ending, of, plate in _paged(plates(list(findings.characters.values()))):
        draw = partial(plate.draw, findings.ink)
        yield Figure(f"plate{ending}", f"Plate of all styles{of}", draw)


def _gallery(findings: Findings, character: Character, stage: str) -> str:
    canvas, after = Canvas(), stage == "after"
    top = _title(canvas, character, "Styles" if after else "Clusters before the merge")
    styles = views.styles_of(
        findings.ink, character, _EXAMPLES * after, None if after else _EXAMPLES
    )
    for style in styles:
        for group in [style] if after else style.clusters:
            canvas.rule(4, top, WIDTH - 8)
            for line in wrapped(style.name, 640, 12) * after:
                canvas.text(30, top := top + 15, line, 12, font_weight="bold")
            canvas.badge(14, top + 25, style.number, style.colour)
            words = percent(group.share) if after else f"Cluster {group.number}"
            canvas.text(30, top + 23, words)
            canvas.text(30, top + 36, count(group.size, "sample"), 10, fill=SOFT)
            canvas.add(
                '<rect x="106" y="{}" width="46" height="44" rx="3" fill="#f0f0f0"/>', top + 3
            )
            for i, picture in enumerate([group.prototype, *group.examples]):
                canvas.glyph(108 + 43 * i + 8 * (i > 0), top + 4, 42, picture)
            top += 50
    joined = " The number is the style that a cluster joined." * (not after)
    return canvas.finished(top, findings.ink, f"The shaded sample is the most typical.{joined}")


def _map(findings: Findings, character: Character, maps: Mapping[str, FloatArray]) -> str:
    canvas, plan = Canvas(), Plan.of(findings, character.label, maps)
    top, scale = _title(canvas, character, f"Map of the samples ({plan.projection})"), 2.2
    for colour, path in plan.dots:
        dots = (
            '<path transform="translate(10 {}) scale({})" stroke="{}" stroke-width="2.2" d="{}"/>'
        )
        if path:
            canvas.add(dots, top, scale, colour, path)
    for style, (x, y) in plan.middles.items():
        canvas.badge(round(10 + scale * x), round(top + scale * y), style + 1, views.colour(style))
    top += round(scale * SIZE[1])
    canvas.rule(4, top, WIDTH - 8)
    for i, each in enumerate(styles := views.styles_of(findings.ink, character)):
        x, y = 4 + 67 * (i % 10), top + 4 + 44 * (i // 10)
        canvas.badge(x + 10, y + 21, each.number, each.colour)
        canvas.glyph(x + 20, y, 42, each.prototype)
    return canvas.finished(top + 4 + 44 * -(-len(styles) // 10), findings.ink)


def _title(canvas: Canvas, character: Character, words: str) -> int:
    """Returns where the rest may start. The label stands alone, whichever way it runs."""
    lines = wrapped(label_text(character.label), 500, 17)
    for row, line in enumerate(lines):
        canvas.text(4, 20 + 20 * row, line, 17, font_weight="bold")
    canvas.text(WIDTH - 4, 20, words, 12, text_anchor="end", fill=SOFT)
    return 10 + 20 * max(len(lines), 1)


def _charts(findings: Findings, shown: Findings) -> Iterator[Figure]:
    stages = [stage for each in shown.measured.values() for stage in each.metrics.values()]
    labels = list(shown.characters)
    parts = -(-len(labels) // _CHARTED)
    for key, measure in MEASURES.items():
        if any(getattr(stage, key) is not None for stage in stages):
            for ending, of, part in _paged(np.array_split(np.arange(len(labels)), parts)):
                draw = partial(_measure, shown, picked(labels, part), key)
                yield Figure(f"chart-{key}{ending}", f"Chart: {measure.title}{of}", draw)
    if shown.counts[2] > 1:
        yield Figure(
            "chart-coverage", "Chart: styles seen as writers are added", partial(_coverage, shown)
        )
    for number, column in enumerate(usual_columns(group_columns(findings)), 1):
        name = f"chart-groups-{number}-{file_name(column)}"
        yield Figure(name, f"Chart: groups by {column}", partial(_groups, findings, shown, column))


def _measure(findings: Findings, labels: Sequence[str], key: str) -> str:
    import pandas as pd

    from core.report import charts

    rows = pd.DataFrame(
        {"Character": label_text(label), "Run": "", "Stage": stage.title(), "Value": vars(row)[key]}
        for label in labels
        for stage, row in findings.measured[label].metrics.items()
    )
    return chart_svg(charts.before_and_after(rows, MEASURES[key].title).properties(height=220))


def _coverage(findings: Findings) -> str:
    from core.insights.coverage import discovery_curve
    from core.report import charts

    return chart_svg(charts.discovery(discovery_curve(Usage.of(findings))))


def _groups(real: Findings, findings: Findings, column: str) -> str:
    """Each group is named on its own line, so that colour tells nothing that words do not."""
    canvas, top, left, span = Canvas(), 30, 330, 300
    canvas.text(4, 20, column, 14, font_weight="bold")
    if not (group := next((each for each in differences(real, [column]) if each.found), None)):
        canvas.text(4, 44, "No style’s use differs between these groups by more than chance.")
        return canvas.finished(54, findings.ink)
    for share in (0, 0.5, 1):
        canvas.text(left + span * share, 24, f"{share:.0%}", 10, text_anchor="middle", fill=SOFT)
    for found in group.found[:_DIFFERENCES]:
        style = views.styles_of(findings.ink, findings.characters[found.label])[found.style]
        words = [
            *wrapped(label_text(found.label), 120, 11),
            *wrapped(style.name or f"Style {style.number}", 120, 11),
        ]
        canvas.rule(4, top, WIDTH - 8)
        canvas.glyph(4, top + 4, 44, style.prototype)
        for row, line in enumerate(words):
            canvas.text(56, top + 22 + 14 * row, line, font_weight="normal" if row else "bold")
        y = top + 4
        for name, share, low, high in found.shares:
            colour, middle = views.colour(group.compared.groups.index(name)), y + 11
            for line in wrapped(name, 140, 11):
                canvas.text(left - 12, y := y + 15, line, text_anchor="end")
            canvas.rule(left, middle, span, "#e4e4e4")
            canvas.rule(round(left + span * low), middle, round(span * (high - low)), colour, 2)
            canvas.add(
                '<circle cx="{:.1f}" cy="{}" r="4" fill="{}"/>', left + span * share, middle, colour
            )
            canvas.text(WIDTH - 4, middle + 4, f"{share:.0%}", text_anchor="end")
        top = max(y + 10, top + 52, top + 18 + 14 * len(words))
    remark = "A dot is a group’s share of a style, and its line the 95% interval over writers."
    return canvas.finished(top, findings.ink, remark)
