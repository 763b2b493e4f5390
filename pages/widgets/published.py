"""A run on UJI v2 beside the figures that the thesis published."""

import pandas as pd
import streamlit as st

from core.findings import Findings
from core.insights import published
from core.report import charts
from core.report.wording import MEASURES
from core.styles.settings import LstmSettings
from core.workspace.datasets import Dataset
from pages.widgets import downloads, selection, visitor


def beside_the_thesis(dataset: Dataset, findings: Findings, letters: list[str]) -> None:
    ours = {
        (letter, stage): vars(metrics)
        for letter in letters
        for stage, metrics in findings.measured[letter].metrics.items()
    }
    rows = pd.DataFrame(
        {"Run": name, "Character": letter, "Stage": stage.title()}
        | {key: values[key] for key in published.MEASURES}
        for name, figures in (("This run", ours), ("Thesis", published.figures()))
        for (letter, stage), values in figures.items()
        if letter in letters
    ).astype(dict.fromkeys(published.MEASURES, float))
    titles = {key: MEASURES[key].title for key in published.MEASURES}

    key = st.selectbox(
        "Measure",
        list(titles),
        format_func=titles.__getitem__,
        width=320,
        key="published_measure",
        bind="query-params",
    )
    downloads.chart(charts.before_and_after(rows.assign(Value=rows[key]), titles[key]), "thesis")
    if published.follows_thesis(findings):
        st.write(
            "This run follows the thesis’s method and settings, so the figures are comparable. "
            "Expect the same range rather than the same values: each training starts at random, "
            "and the thesis leaves details of the merge open."
        )
    else:
        st.write(
            "These figures cannot rank the two. Each is measured in its own method’s description "
            "of the samples, and with its own number of groups. Only a run of the thesis’s "
            "method, `lstm`, with its default settings is comparable."
        )
        start = (dataset, LstmSettings())
        visitor.edit_button("Run the thesis’s method", on_click=selection.start_run, args=start)
    if not published.is_whole(findings):
        st.warning(
            f"The thesis used all {published.SAMPLES} samples of each of the 26 letters, and this "
            "run does not. Calinski–Harabasz in particular grows with the number of samples."
        )

    rows["Column"] = rows["Stage"] + ", " + rows["Run"].str.lower()
    table = rows.pivot_table(list(titles), "Character", "Column", "first", dropna=False)
    order = [f"{stage}, {run}" for stage in ("Before", "After") for run in ("this run", "thesis")]
    table = table[key].reindex(columns=order)
    table = pd.concat([table.mean().to_frame("Mean").T, table]).rename_axis("Letter")
    number = st.column_config.NumberColumn(format=f"%.{MEASURES[key].digits}f")
    st.dataframe(
        table, height="content", placeholder="–", column_config=dict.fromkeys(order, number)
    )
    st.caption(f"“Before” and “after” refer to the merge. The thesis is {published.CREDIT}")
