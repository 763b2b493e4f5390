import io

import openpyxl
from playwright.sync_api import expect

from core.access import links
from core.access.roles import Role
from tests.dashboard import LAN, SERVE, click, idle, serving, shows
from tests.helpers import read


def downloaded(page, name):
    with page.expect_download() as download:
        page.get_by_role("button", name=name).first.click()
    return download.value.path().read_bytes()


def test_an_editor_shares_everything_and_a_viewer_only_pseudonyms(
    browser, three, tmp_path, workspace
):
    with (
        serving(tmp_path, (*SERVE, "--host", LAN, "--port"), LAN) as address,
        browser.new_page() as page,
    ):

        def enter(role):
            page.goto(f"{address}/share?{links.KEY}={links.load(workspace.folder).keys[role]}")
            expect(preview.get_by_role("heading", level=1)).to_have_text(
                "How each character is written"
            )

        preview = page.frame_locator("iframe")
        enter(Role.EDIT)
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

        enter(Role.VIEW)
        click(page, "Tables", "tab")
        book = openpyxl.load_workbook(io.BytesIO(downloaded(page, "Excel")))
        assert book["assignments"]["C2"].value == "Writer 01"
        expect(page.get_by_text("Show real names")).to_have_count(0)
        click(page, "Bundles", "tab")
        shows(page, "it takes the edit link")
    assert "Traceback" not in (tmp_path / "server.log").read_text()
