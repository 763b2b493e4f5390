"""Running jobs, and what a page shows while it has no results yet."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from core.findings import Findings
from core.insights.usage import Usage
from core.progress import Losses, Progress
from core.report.wording import count, describe
from core.styles.settings import AtlasSettings, settings_from
from core.workspace import jobs
from core.workspace.datasets import Dataset
from core.workspace.jobs import Job, Status
from pages.widgets import selection, store, visitor
from pages.widgets.text import plain
from pages.widgets.visitor import edit_button

LOSSES = (
    "An epoch is one pass over the ink. The lines show the error after each, on the samples that "
    "the network trains on and on others that are held back to check it. Lower is better."
)

_POLL_SECONDS, _LONG_SECONDS, _SHORT_JOB = 0.4, 1.5, 10


def require_dataset() -> Dataset:
    dataset = selection.dataset()
    if dataset is None:
        st.write("There is no handwriting here yet.")
        if visitor.may_edit():
            with st.container(horizontal=True, vertical_alignment="center"):
                if st.button("Upload ink", type="primary"):
                    st.switch_page("pages/data.py")
                st.button("Try the synthetic demo", on_click=selection.open_demo)
        st.stop()
    return dataset


def require_findings(allow_empty: bool = False) -> Findings:
    """The selected run. Without one, the page ends at the step that leads to it."""
    dataset = require_dataset()
    busy = show_jobs(dataset)
    run = selection.run()
    if run is None:
        if not busy:
            st.write("The styles in this dataset have not been looked for yet.")
            start = (dataset, AtlasSettings())
            edit_button("Find styles", type="primary", on_click=selection.start_run, args=start)
        st.stop()
    if run.samples < dataset.samples and not busy:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(
                f"This run leaves out {count(dataset.samples - run.samples, 'newer sample')}."
            )
            edit_button("Run again", on_click=selection.start_run, args=(dataset, run.settings))
    findings = store.findings(dataset, run)
    if findings.not_carried:
        with st.container(horizontal=True, vertical_alignment="center"):
            lost = count(len(findings.not_carried), "edit")
            st.markdown(
                f":orange[:material/warning:] {lost} could not be applied to this run.",
                width="content",
            )
            history = selection.link() | {"tab": "History"}
            st.page_link("pages/curate.py", label="See which, and why", query_params=history)
    if not findings.characters:
        st.write("Every sample has been excluded. Bring some back on the Curate page.")
        if not allow_empty:
            st.stop()
    return findings


def require_writers() -> tuple[Findings, Usage]:
    findings = require_findings()
    usage = store.usage(findings)
    if not usage.writers:
        st.write("This ink names no writers. Add a `writer` column and import it again.")
        st.stop()
    return findings, usage


def show_jobs(dataset: Dataset, kind: str = "styles", charted: bool = False) -> bool:
    """Whether any is running. The page is drawn again when one ends."""
    watched = selection.watched_jobs()
    busy = False
    with st.container():
        for job in jobs.jobs_of(store.workspace(), dataset.id, kind):
            status = job.status()
            if status.active:
                busy = True
                watched.add(job)
                _follow(job, status, charted)
            elif status.state != "failed":
                _tidy(job)
                if job in watched:
                    watched.remove(job)
                    if status.state == "done":
                        st.rerun()
                    st.toast("Cancelled. Nothing was saved.")
            elif visitor.may_edit():
                st.error(plain(status.stage))
                st.button("Dismiss", key=f"dismiss_{job.folder.name}", on_click=job.dismiss)
    return busy


def show_job(job: Job) -> bool:
    """Whether it is running. If it failed, this says why."""
    status = job.status()
    if status.active:
        _follow(job, status, charted=True)
    elif status.state == "failed":
        st.error(plain(status.stage))
    elif status.state == "done":
        _tidy(job)
    return status.active


def _tidy(job: Job) -> None:
    if visitor.may_edit():
        job.dismiss()


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """For work that the page itself does. Short work shows nothing."""
    place, last = st.empty(), time.monotonic()

    def progress(stage: str, done: int, total: int, losses: Losses | None = None) -> None:
        nonlocal last
        if time.monotonic() > last + _POLL_SECONDS:
            place.progress(done / max(total, 1), f"{plain(stage)}: {done:,} of {total:,}")
            last = time.monotonic()

    yield progress
    place.empty()


def _follow(job: Job, status: Status, charted: bool = False) -> None:
    """A long job is looked at less often, or its watchers would starve it and the server."""
    st.fragment(_show_progress, run_every=_pace(status))(job, charted, _pace(status))


def _pace(status: Status) -> float:
    return _POLL_SECONDS if time.time() < status.started + _SHORT_JOB else _LONG_SECONDS


def _show_progress(job: Job, charted: bool, pace: float) -> None:
    status, request = job.status(), job.request()
    if not status.active or _pace(status) != pace:
        st.rerun()
    stage = plain(status.stage)
    if "run" in request and "settings" in request:
        unit = "passes at most" if stage == "Training" else "characters"
        stage += f": {status.done} of {status.total} {unit}" * (status.total > 1)
        stage += f" ({describe(settings_from(request['settings']))})"
    elif status.total > 1:
        stage += f": {status.done / status.total:.0%}"
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.progress(status.done / max(status.total, 1), stage)
            edit_button("Cancel", key=f"cancel_{job.folder.name}", on_click=job.cancel)
        if charted and status.losses:
            from core.report import charts

            st.altair_chart(charts.loss_curves(status.losses))
            st.caption(LOSSES)
        st.caption("This carries on if you reload or close the page.")
