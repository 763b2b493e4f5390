"""A shared dashboard in a browser: a careless page, a proxy, sign-in, and ten visitors at once."""

import re
import shutil
import subprocess
import sys
from collections import Counter
from contextlib import ExitStack

from playwright.sync_api import expect

from core.access import links
from core.styles.settings import LstmSettings
from core.workspace import datasets, jobs
from tests.dashboard import (
    LAN,
    LAN_NAME,
    SERVE,
    click,
    free_port,
    new_visitor,
    query,
    serving,
    shows,
    visit,
)
from tests.frontage import https_proxy, sign_in_provider
from tests.helpers import ROOT, wait_until

CARELESS = """
import sys
sys.path.insert(0, {root!r})
import streamlit as st
from core.access.server import announcing, guard
from pages.widgets import store, visitor

def write():
    with store.workspace().transaction() as db:
        db.execute("UPDATE datasets SET name = 'Changed'")

def part(name):
    if st.button(name):
        write()

def main():
    st.button("callback", on_click=write)
    st.fragment(part)("fragment")
    if st.button("dialog"):
        st.dialog("Sure?")(part)("Yes, in a dialog")
    if st.button("crash"):
        open(store.workspace().folder / "missing")

app = st.App(main, middleware=[guard()], lifespan=announcing, on_script_error=visitor.show_stop)
"""


def test_a_page_that_checks_nothing_is_refused_wherever_it_writes(
    browser, three, tmp_path, workspace
):
    shutil.copytree(ROOT / ".streamlit", tmp_path / ".streamlit")
    (tmp_path / "careless.py").write_text(CARELESS.format(root=str(ROOT)))
    command = (sys.executable, "-m", "streamlit", "run", "careless.py", "--server.address", LAN)
    with serving(tmp_path, (*command, "--server.port"), LAN), new_visitor(browser) as page:
        known, before = links.load(workspace.folder), workspace.file.read_bytes()
        page.goto(known.url("view"))
        for place in ("callback", "fragment", "crash", "dialog"):
            for _ in range(1 + (place == "dialog")):
                click(page, place)
            shows(page, "Something went wrong" if place == "crash" else "for looking only")
            assert tmp_path.name not in page.content()
            click(page, "Back to the page")
        assert workspace.file.read_bytes() == before
        page.goto(known.url("edit"))
        click(page, "callback")
        wait_until(lambda: datasets.list_datasets(workspace)[0].name == "Changed")


def test_behind_an_https_proxy_it_takes_a_link_and_a_listed_account(
    browser, three, tmp_path, workspace
):
    outer, inner = free_port(), free_port()
    public = f"https://{LAN_NAME}:{outer}"
    with ExitStack() as stack:
        provider = stack.enter_context(sign_in_provider())
        (tmp_path / ".streamlit").mkdir()
        (tmp_path / ".streamlit/secrets.toml").write_text(f"""
            [auth]
            redirect_uri = "{public}/oauth2callback"
            cookie_secret = "only for this test, and long enough for its signatures"
            client_id = "inkatlas"
            client_secret = "mock"
            server_metadata_url = "{provider.address}/.well-known/openid-configuration"
            [inkatlas]
            allow = ["*@example.org"]
        """)
        own = stack.enter_context(
            serving(tmp_path, (*SERVE, "--proxy", public, "--port"), port=inner)
        )
        stack.enter_context(https_proxy(tmp_path, LAN, outer, inner))
        page = stack.enter_context(new_visitor(browser, ignore_https_errors=True))
        assert [page.goto(address).status for address in (own, public)] == [403, 403]

        page.goto(links.load(workspace.folder).url("edit"))
        assert [c["secure"] for c in page.context.cookies() if "inkatlas" in c["name"]] == [True]
        provider.email = "someone@example.com"
        page.get_by_role("button", name="Sign in").click()
        shows(page, "has not been given access")
        expect(page.locator(".card, [data-testid=stSidebar]")).to_have_count(0)
        page.get_by_role("button", name="Sign out").click()
        provider.email = "Someone@example.org"
        page.get_by_role("button", name="Sign in").click()
        expect(page.locator(".card")).to_have_count(3)
        visit(page, "Catalogue")
        page.locator("input[type=file]").set_input_files(
            {"name": "a.json", "mimeType": "application/json", "buffer": b"{}"}
        )
        expect(page.get_by_test_id("stAlert")).to_contain_text("catalogue")


def test_ten_browsers_during_a_training_job_keep_their_own_state(
    page, three, workspace, browser, monkeypatch
):
    popen = subprocess.Popen  # The job trains only in the time that nothing else wants.
    monkeypatch.setattr(
        subprocess, "Popen", lambda command, **more: popen(["nice", "-n", "19", *command], **more)
    )
    (dataset,) = datasets.list_datasets(workspace)
    small = {"width": 480, "height": 480}
    endless = LstmSettings(epochs=1000, patience=1000)
    page.goto("/_stcore/health")
    home, errors = page.url.removesuffix("/_stcore/health"), []
    with ExitStack() as stack:
        tabs = [stack.enter_context(new_visitor(browser, viewport=small)) for _ in range(10)]
        looking, writing = list(zip(tabs[:5], "bszsb", strict=True)), tabs[5:]
        job = jobs.start_styles(workspace, dataset.id, dataset.digest, endless)
        for tab in tabs:
            tab.set_default_timeout(120_000)
            tab.on("pageerror", errors.append)
            tab.goto(home + ("/draw?tab=Collect" if tab in writing else "/styles"))
        for number, tab in enumerate(writing):
            tab.get_by_label("Writer id").fill(f"writer {number}")
            tab.keyboard.press("Enter")
        for number, tab in enumerate(writing):
            tab.locator(".canvas svg").focus()
            for key in ("Space", "ArrowDown", "Enter") * (number + 1):
                tab.keyboard.press(key)
        for tab, label in looking:
            tab.locator(f".picker [data-pick={label}]").press("Enter")
        for number, tab in enumerate(writing):
            shows(tab, re.compile(f"^{number + 1} samples? saved"))
        for tab, label in looking:
            shows(tab, re.compile(f"^{label} has "))
            shows(tab, "This carries on if you reload")
        for tab in tabs:
            expect(tab.locator("[data-testid=stException], [data-testid=stAlert]")).to_have_count(0)
            assert "next" not in query(tab)
        assert (job.status().active, errors) == (True, [])
    collected = datasets.load_ink(workspace, datasets.list_datasets(workspace)[0])
    assert Counter(collected.fields["writer"]) == {f"writer {n}": n + 1 for n in range(5)}
