"""What the holder of each link can do in a browser, and what the Share page gives them."""

import io
import re
from contextlib import ExitStack

import numpy as np
import openpyxl
import pytest
from playwright.sync_api import expect

from core.access import links
from core.workspace import datasets, runs
from tests.dashboard import (
    LAN,
    LAN_NAME,
    SERVE,
    click,
    idle,
    new_visitor,
    query,
    replay,
    serving,
    shows,
    visit,
)
from tests.helpers import read

LINE = [np.column_stack((np.arange(12.0), np.arange(12.0)))]


@pytest.fixture
def enter(browser, three, tmp_path, workspace):
    """Opens a link, each time in a browser of its own and over plain HTTP."""
    (workspace.folder / "welcomed-to-scans").touch()
    with serving(tmp_path, (*SERVE, "--host", LAN, "--port"), LAN) as address, ExitStack() as tabs:

        def opened(role, path="/?", **device):
            home = address.replace(LAN, LAN_NAME)
            tab = tabs.enter_context(new_visitor(browser, base_url=home, **device))
            tab.goto(f"{path}&key={links.load(workspace.folder).keys[role]}")
            return tab

        yield opened
    assert "Traceback" not in (tmp_path / "server.log").read_text()


def downloaded(page, name):
    with page.expect_download() as download:
        page.get_by_role("button", name=name).first.click()
    return download.value.path().read_bytes()


def test_the_three_links(enter, workspace, cli):
    """On one server, as starting it and loading its libraries is much of the time."""
    an_editor_shares_everything_and_a_viewer_only_pseudonyms(enter)
    a_viewer_looks_but_cannot_change_and_is_shut_out_on_revoking(enter, workspace, cli)
    a_tablet_collects_through_a_reload_and_an_outage_and_sees_only_its_ink(enter, workspace)


def an_editor_shares_everything_and_a_viewer_only_pseudonyms(enter):
    page = enter("edit", "/share?")
    preview = page.frame_locator("iframe")
    expect(preview.get_by_role("heading", level=1)).to_have_text("How each character is written")
    page.get_by_label("Title").fill("<i>Year 4")
    page.keyboard.press("Enter")
    expect(preview.get_by_role("heading", level=1)).to_have_text("<i>Year 4")
    preview.get_by_role("link", name="Measures").click()
    expect(preview.get_by_role("heading", name="Measures")).to_be_visible()
    idle(page)
    assert b"<title>&lt;i&gt;Year 4" in downloaded(page, "Download the report")

    click(page, "Figures", "tab")
    assert downloaded(page, "PNG").startswith(b"\x89PNG")
    click(page, "Ink", "tab")
    page.get_by_text("Show real names").click()
    idle(page)
    assert "synthetic-01" in read(downloaded(page, "360 samples")).ink.fields["writer"]
    click(page, "Bundles", "tab")
    bundle = downloaded(page, "Download the bundle")
    for content, answer in ((bundle[:-99], "was cut short"), (bundle, "is here already")):
        file = {"name": "a.inkatlas", "mimeType": "application/zip", "buffer": content}
        page.locator("input[type=file]").set_input_files(file)
        shows(page, answer)

    page.close()

    page = enter("view", "/share?")
    expect(page.frame_locator("iframe").get_by_role("heading", level=1)).to_have_text(
        "How each character is written"
    )
    click(page, "Tables", "tab")
    book = openpyxl.load_workbook(io.BytesIO(downloaded(page, "Excel")))
    assert book["assignments"]["C2"].value == "Writer 01"
    expect(page.get_by_text("Show real names")).to_have_count(0)
    click(page, "Bundles", "tab")
    shows(page, "it takes the edit link")
    page.close()


def a_viewer_looks_but_cannot_change_and_is_shut_out_on_revoking(enter, workspace, cli):
    viewer = enter("view", "/styles?character=z")
    shows(viewer, "z has 3 styles")
    assert set(query(viewer)) == {"character", "dataset", "run"}
    assert links.load(workspace.folder).keys["view"] not in viewer.evaluate("document.cookie")
    first = query(viewer)["run"]
    before = workspace.file.read_bytes()
    for title in ("Audit", "Map", "Train", "Catalogue", "Atlas"):
        visit(viewer, title)
        expect(viewer.get_by_test_id("stAlert")).to_have_count(0)
        changing = re.compile("Delete|Exclude|Save|Split|Find|Make it|Upload")
        expect(viewer.get_by_role("button", name=changing)).to_have_count(0)
    assert b"<html" in downloaded(viewer, "Report")
    viewer.goto("/links")
    shows(viewer, "Your link is for looking only")
    assert "key=" not in viewer.content()
    assert workspace.file.read_bytes() == before
    assert not list(workspace.folder.glob("jobs/*/"))

    editor = enter("edit", "/links?", viewport={"width": 1366, "height": 650})
    editor.get_by_role("button", name="Revoke").first.click()
    click(editor, "Revoke the link")
    shows(viewer, "opens only with a secret link")
    editor.goto("/train")
    expect(editor.get_by_role("combobox", name="Run")).to_be_in_viewport(ratio=1)
    click(editor, "How it looks", "radio")
    click(editor, "Find styles")
    editor.reload()
    editor.wait_for_url(lambda url: "next=" not in url, timeout=60_000)
    assert query(editor)["run"] == runs.list_runs(workspace)[0].id != first
    cli("links", "--revoke", "edit")
    shows(editor, "opens only with a secret link")


def a_tablet_collects_through_a_reload_and_an_outage_and_sees_only_its_ink(enter, workspace):
    device = {"has_touch": True, "is_mobile": True, "viewport": {"width": 810, "height": 1080}}
    tablet = enter("collect", "/curate?alphabet=0–9&times=1", **device)
    tablet.get_by_label("Writer id").fill("synthetic-01")
    assert not tablet.evaluate("isSecureContext")
    click(tablet, "Start")
    expect(tablet.locator(".ask bdi")).to_have_text("0")
    replay(tablet, LINE, "touch")
    click(tablet, "Next")
    shows(tablet, "1 sample saved.")
    replay(tablet, [LINE[0][::-1]], "pen")
    tablet.add_init_script(
        "WebSocket = class extends WebSocket { constructor(...a) { self.line = super(...a) } }"
    )
    tablet.reload()
    expect(tablet.locator(".ask bdi")).to_have_text("1")
    expect(tablet.locator(".canvas path")).to_have_count(1)
    tablet.context.set_offline(True)
    tablet.evaluate("line.close()")
    tablet.get_by_role("button", name="Stop").last.dispatch_event("click")
    tablet.context.set_offline(False)
    shows(tablet, "You gave 2 samples")
    expect(tablet.locator(".glyph")).to_have_count(2)
    expect(tablet.get_by_test_id("stSidebar")).to_have_count(0)
    collected = datasets.list_datasets(workspace)[0]
    assert collected.name == "Collected"
    assert datasets.load_ink(workspace, collected).fields["device"].tolist() == ["touch", "pen"]
    click(tablet, "Next writer")
    tablet.go_back()
    expect(tablet.get_by_label("Writer id")).to_have_value("")
    expect(tablet.locator(".glyph")).to_have_count(0)
