"""Rank methods on a collection whose writers are known."""

from collections.abc import Sequence

import numpy as np
import streamlit as st

from core.report import curves, verdicts
from core.workspace import jobs
from core.workspace.verifiers import Source
from core.writers.evaluation import Result
from core.writers.methods import METHODS
from pages.widgets import store, visitor, writers
from pages.widgets.downloads import chart, csv_button
from pages.widgets.progress import show_job
from pages.widgets.text import plain


def evaluate(tested: Source, reference: Source | None, methods: Sequence[str]) -> None:
    st.write(
        plain(
            f"Each method is trained on “{reference.name}” and tested on the other writers of "
            f"“{tested.name}”."
        )
        if reference
        else plain(
            f"Each method is trained on half of the writers of “{tested.name}” and tested on the "
            "others, both ways round."
        )
    )
    results = {
        name: found for name in methods if (found := writers.result(name, tested, reference))
    }
    job = jobs.writers_job(store.workspace(), tested.id, reference.id if reference else "")
    left = [name for name in methods if name not in results]
    if not show_job(job) and left and visitor.may_edit():
        wanted = st.pills(
            "Methods to test",
            left,
            selection_mode="multi",
            default=[name for name in left if METHODS[name].quick],
            help="\n\n".join(f"**{name}**: {METHODS[name].summary}" for name in left),
        )
        if st.button("Evaluate", type="primary", disabled=not wanted):
            jobs.start_writers(
                job, "evaluation", wanted, reference.id if reference else "", tested.id
            )
            st.rerun()
    if results:
        _show(results)
    elif not visitor.may_edit():
        st.write("No method has been tested on these documents yet.")


def _show(results: dict[str, Result]) -> None:
    table = verdicts.results_table(results)
    rows = [{name: values[row] for name, values in table.items()} for row in range(len(results))]
    st.dataframe(
        [
            {
                "Method": row["method"],
                "Equal error rate": (
                    f"{row['eer']:.1%} ({row['eer_low']:.1%} to {row['eer_high']:.1%})"
                ),
                "Top-1": f"{row['top1']:.1%}",
                "Cllr": "–" if np.isnan(row["cllr"]) else f"{row['cllr']:.3f}",
                "No ratio": f"{row['withheld']:.1%}",
                "Seconds": round(row["seconds"]),
            }
            for row in rows
        ],
        hide_index=True,
    )
    same = next(iter(results.values())).same
    st.caption(
        f"From {same.sum():,} pairs by one writer and {(~same).sum():,} by two. **Equal error "
        "rate**: "
        "how often it errs when both kinds of mistake are equally common, with a 95% interval over "
        "writers. **Top-1**: how often a document's best match is by its own writer. **Cllr**: the "
        "cost of trusting the likelihood ratios (the stated strengths of evidence), where 0 is "
        "perfect and 1 is no use. **No ratio**: how often it declined to state one."
    )
    left, right = st.columns(2)
    with left:
        st.markdown("**DET plot.** One mistake against the other. Lower left is better.")
        chart(curves.det(results), "det")
    with right:
        if (tippett := curves.tippett(results)) is None:
            st.write("There are no likelihood ratios to plot: too few writers have two documents.")
        else:
            st.markdown(
                "**Tippett plot.** Solid lines are one writer and dashed ones two. Far apart is "
                "better."
            )
            chart(tippett, "tippett")
    csv_button("evaluation.csv", lambda: table)
