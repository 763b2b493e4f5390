"""Charts of how scores and likelihood ratios part one writer from two."""

from collections.abc import Mapping
from typing import Literal

import altair as alt
import numpy as np
import pandas as pd
from scipy.special import ndtri

from core.arrays import thinned
from core.report.reliability import as_long
from core.report.views import COLOURS
from core.writers import measures
from core.writers.evaluation import Result
from core.writers.ratios import Trials

_KINDS = ("Same writer", "Different writers")
_TICKS = (0.001, 0.01, 0.05, 0.2, 0.5)
_BINS = 40


def score_among_trials(trials: Trials, score: float, letters: float) -> alt.LayerChart:
    """Against the reference's pairs that had about as much writing to compare."""
    near = [trials.scores[kind & as_long(trials, letters)] for kind in (trials.same, ~trials.same)]
    edges = np.histogram_bin_edges(np.concatenate([*near, [score]]), _BINS)
    rows = pd.concat(
        pd.DataFrame(
            {
                "Pairs by": kind,
                "from": edges[:-1],
                "to": edges[1:],
                "Share": np.histogram(scores, edges)[0] / len(scores),
            }
        )
        for kind, scores in zip(_KINDS, near, strict=True)
    )
    bars = (
        alt.Chart(rows, height=220)
        .mark_rect(opacity=0.6)
        .encode(
            alt.X("from:Q", title="Similarity score"),
            alt.X2("to:Q"),
            alt.Y("Share:Q", title="Share of pairs", axis={"format": ".0%"}),
            alt.Y2(datum=0),
            alt.Color(
                "Pairs by:N",
                scale={"domain": _KINDS, "range": (COLOURS[2], COLOURS[3])},
                legend=_legend(),
            ),
        )
    )
    mark = alt.Chart(pd.DataFrame({"from": [score]})).encode(x="from:Q")
    side: Literal["left", "right"] = "right" if score > edges[_BINS // 2] else "left"
    label = mark.mark_text(
        text=" This pair ",
        align=side,
        dx=-6 if side == "right" else 6,
        baseline="top",
        y=2,
        color=COLOURS[0],
        fontSize=13,
    )
    return bars + mark.mark_rule(color=COLOURS[0], strokeWidth=2.5) + label


def det(results: Mapping[str, Result]) -> alt.Chart:
    """On normal-deviate axes, as is the custom."""
    frames = []
    for method, result in results.items():
        same = result.same[np.argsort(result.scores)]
        false_matches, misses = measures.error_rates(same)
        corners = thinned(np.flatnonzero(same), 300)
        steps = np.unique(np.concatenate(([0, len(same)], corners, corners + 1)))
        x, y = (ndtri(rates[steps].clip(_TICKS[0] / 2, 0.6)) for rates in (false_matches, misses))
        frames.append(pd.DataFrame({"Method": method, "x": x, "y": y, "step": steps}))
    axis = {
        "values": ndtri(_TICKS).tolist(),
        "labelExpr": "format(cumulativeNormal(datum.value), '.1~%')",
        "grid": True,
    }
    scale = {"domain": ndtri([_TICKS[0] / 2, 0.6]).tolist(), "nice": False}
    return (
        alt.Chart(pd.concat(frames), height=400)
        .mark_line()
        .encode(
            alt.X("x:Q", title="Different writers taken for one", axis=axis, scale=scale),
            alt.Y("y:Q", title="One writer taken for two", axis=axis, scale=scale),
            _by_method(results),
            order="step:Q",
        )
    )


def tippett(results: Mapping[str, Result]) -> alt.Chart | None:
    frames = []
    for method, result in results.items():
        for kind, chosen in zip(_KINDS, (result.same, ~result.same), strict=True):
            ratios = np.sort(result.log10_lrs[chosen & np.isfinite(result.log10_lrs)])
            if len(ratios):
                at = np.linspace(
                    np.nanmin(result.log10_lrs) - 0.2, np.nanmax(result.log10_lrs) + 0.2, 160
                )
                above = 1 - np.searchsorted(ratios, at) / len(ratios)
                frames.append(
                    pd.DataFrame({"Method": method, "Pairs by": kind, "x": at, "y": above})
                )
    if not frames:
        return None
    return (
        alt.Chart(pd.concat(frames), height=400)
        .mark_line()
        .encode(
            alt.X("x:Q", title="log₁₀ of the likelihood ratio"),
            alt.Y("y:Q", title="Share of pairs with a higher one", axis={"format": ".0%"}),
            _by_method(results),
            alt.StrokeDash("Pairs by:N", scale={"domain": _KINDS}, legend=_legend()),
        )
    )


def _by_method(results: Mapping[str, Result]) -> alt.Color:
    return alt.Color(
        "Method:N", scale={"domain": list(results), "range": COLOURS}, legend=_legend()
    )


def _legend() -> alt.Legend:
    return alt.Legend(orient="top", title=None, columns=3)
