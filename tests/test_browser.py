import re
import sys

import pytest
from playwright.sync_api import expect

from core.styles.results import STAGES
from core.workspace import datasets, runs
from tests.dashboard import click, idle, query, select, serving, shows, visit
from tests.helpers import ROOT, TABLE, read


def test_the_first_launch_shows_the_synthetic_demo_without_a_click(page):
    page.goto("/")
    expect(page.locator(".card")).to_have_count(36)
    shows(page, "4,320 samples of 36 characters by 60 writers, all synthetic")


def test_a_real_file_goes_from_upload_to_every_page(page, data, three, workspace, tmp_path):
    (tmp_path / "broken.csv").write_text("x,y\n1,n/a\n")
    page.goto("/data")
    files = [data / "ink/uji-v2-digits.txt", tmp_path / "broken.csv"]
    page.locator("input[type=file]").set_input_files(files)
    shows(page, "1,200 samples of 10 characters by 60 writers")
    shows(page, 'broken.csv, line 2: `y` is "n/a"')
    expect(page.locator(".gallery")).to_have_count(4)
    click(page, "Import and find styles")

    expect(page.locator(".card")).to_have_count(10)
    run = runs.list_runs(workspace)[0]
    seven = runs.load_characters(workspace, run.id)["7"]
    shows(page, f"{run.styles} styles in 1,200 samples")
    page.locator(".card[data-pick='7']").click()

    expect(page.locator(".style")).to_have_count(seven.metrics["after"].groups)
    assert query(page) == {"dataset": run.dataset, "run": run.id, "character": "7"}
    click(page, "Before the merge", "radio")
    for label in "17":
        page.locator(f".picker [data-pick='{label}']").click()
        shows(page, f"{label} has ")
    expect(page.locator(".cluster")).to_have_count(seven.metrics["before"].groups)
    page.get_by_role("slider").press("End")
    expect(page.locator(".style")).to_have_count(1)
    click(page, "Reset")
    expect(page.locator(".style")).to_have_count(seven.metrics["after"].groups)

    visit(page, "Metrics")
    row = page.locator("[role=grid]").last.locator("tbody tr").nth(7)
    expect(row).to_be_attached()
    measured = [
        getattr(seven.metrics[s], m) for m in ("groups", "writer_agreement") for s in STAGES
    ]
    cells = [float(cell) for cell in row.locator("td").all_text_contents()[:6]]
    assert cells == pytest.approx([7, 120, *measured])
    expect(page.locator(".vega-embed .mark-rect path")).to_have_count(20)

    visit(page, "Map")
    shows(page, "Showing a quick PCA map")
    click(page, "PCA", "radio")
    dots = page.locator(".vega-embed").last.locator(".mark-symbol path")
    expect(dots).to_have_count(120)
    dots.last.hover(force=True)
    expect(page.locator("#vg-tooltip-element img")).to_have_attribute("src", re.compile("svg"))
    box = page.locator(".vega-embed").last.bounding_box()
    page.mouse.move(box["x"] + 7, box["y"] + 7)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] - 2, box["y"] + box["height"] - 2, steps=4)
    page.mouse.up()
    shows(page, "120 samples selected")
    expect(page.locator(".gallery .glyph")).to_have_count(120)

    visit(page, "Data")
    click(page, "Files (1 rejected)", "tab")
    shows(page, "broken.csv, line 2")
    page.locator("input[type=file]").set_input_files(files[0])
    shows(page, "This ink is already here")


def test_a_cold_link_restores_its_view_and_a_threshold_can_be_kept(
    first_page, three, workspace, cli, tmp_path
):
    page, (run,) = first_page, runs.list_runs(workspace)
    page.goto(f"/styles?dataset={run.dataset}&run={run.id}&character=z")
    expect(page.locator(".picker [aria-pressed=true]")).to_have_text("z")
    page.locator(".picker [data-pick=s]").click()
    shows(page, "s has 2 styles")
    page.go_back()
    shows(page, "z has 3 styles")
    click(page, "Before the merge", "radio")
    page.get_by_role("button", name="See all of cluster 1", exact=True).click()
    expect(page.get_by_role("dialog").locator(".glyph").nth(3)).to_be_visible()
    page.keyboard.press("Escape")
    expect(page).not_to_have_url(re.compile("browse="))
    page.get_by_role("slider").press("End")
    click(page, "Keep")
    page.reload()
    shows(page, "z has 1 style,")
    cli("styles", tmp_path / "three.csv", "--out", tmp_path / "out", "--styles", "2")
    visit(page, "Metrics")
    select(page, "Compare with", "Run 2")
    expect(page.locator("[role=grid]").first.locator("tbody tr")).to_have_count(4)


def test_training_shows_live_losses_survives_a_reload_and_can_be_cancelled(page, three, workspace):
    def train(epochs):
        page.get_by_text("lstm", exact=True).click()
        idle(page)
        page.get_by_text("Settings", exact=True).click()
        for name in ("Most epochs", "Patience"):
            page.get_by_role("spinbutton", name=name).fill(str(epochs))
            page.keyboard.press("Enter")
            idle(page)
        click(page, "Find styles")

    page.goto("/train")
    train(1000)
    shows(page, "Mean squared error")
    page.reload()
    shows(page, re.compile(r"Training: \d+ of 1000"))
    click(page, "Cancel")
    shows(page, "Cancelled")
    assert len(runs.list_runs(workspace)) == 1
    train(2)
    shows(page, "After 2 epochs")
    expect(page.locator(".pair")).to_have_count(24)


def test_users_text_stays_text_and_deleting_asks_first(page, workspace):
    odd = "**a** <b>$x$ :red[b] :smile: www.example.org -> ![](x)"
    datasets.import_ink(workspace, "Mine", read(TABLE.replace(",A,", ",<img src=x>,")))
    page.goto("/")
    click(page, "Find styles")
    expect(page.locator(".card .label")).to_have_text(["a", "<img src=x>"])
    visit(page, "Data")
    click(page, "Rename")
    page.get_by_role("textbox", name="New name").fill(odd)
    click(page, "Save")
    heading = page.get_by_role("heading", level=3)
    expect(heading).to_contain_text("**a**")
    assert heading.inner_text().replace("\u2060", "") == odd
    expect(heading.locator("a, img")).to_have_count(0)
    click(page, "Delete")
    assert len(datasets.list_datasets(workspace)) == 1
    click(page, "Delete the dataset")
    visit(page, "Atlas")
    shows(page, "There is no handwriting here yet")
    assert datasets.list_datasets(workspace) == []


def test_streamlit_run_works_and_stays_on_loopback(browser, three, tmp_path):
    command = (sys.executable, "-m", "streamlit", "run", ROOT / "app.py", "--server.port")
    with serving(tmp_path, command) as address, browser.new_page() as page:
        page.goto(address)
        expect(page.locator(".card")).to_have_count(3)
    assert re.findall(r"http://\S+", (tmp_path / "server.log").read_text()) == [address]


def test_the_report_works_offline_at_phone_width(browser, three, tmp_path):
    with browser.new_page(offline=True, viewport={"width": 360, "height": 700}) as page:
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto((tmp_path / "out/report.html").as_uri())
        expect(page.locator(".card")).to_have_count(3)
        expect(page.locator("tbody tr")).to_have_count(3)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert len(requests) == 1


def test_two_tabs_curate_at_once_and_can_undo(page, three, workspace):
    other = page.context.new_page()
    for tab in (page, other):
        tab.goto("/curate?character=z")
        expect(tab.get_by_text("Average", exact=True)).to_be_visible()
    expect(page.locator("animate").first).to_be_attached()
    for tab, field, text in ((other, "Note", "Seen everywhere"), (page, "Name", "everyday")):
        click(tab, "Name and note")
        tab.get_by_role("textbox", name=field).fill(text)
    for tab in (page, other):
        click(tab, "Save")
        tab.keyboard.press("Escape")
    expect(other.locator(".style h3")).to_have_text("everyday")
    expect(other.locator(".note")).to_have_text("Seen everywhere")

    other.locator("[data-sample]").nth(3).click()
    other.locator("[data-sample]").nth(7).click(modifiers=["Shift"])
    shows(other, "5 samples selected")
    click(other, "Replay and compare")
    expect(other.locator(".alignment .ties")).to_be_visible()
    other.keyboard.press("Escape")
    click(other, "Move to")
    click(other, "A new style")
    expect(other.locator(".tall .name")).to_have_text(["everyday", "Style 2", "Style 3", "Style 4"])
    other.locator("[data-sample]").nth(0).click()
    click(other, "Exclude")
    visit(other, "Atlas")
    shows(other, "359 samples")
    click(other, "Undo")
    shows(other, "360 samples")

    click(page, "History", "tab")
    expect(page.locator(".history span")).to_have_text(
        [re.compile(s) for s in ("^Exclude", "^Make", "^Note", "^Name")]
    )
    expect(page.locator(".history s")).to_have_count(1)

    click(page, "Style", "tab")
    count = page.locator(".tall button").count()
    page.locator(".tall button").last.click()
    expect(page.locator(".style header")).to_contain_text("of samples (5)")
    click(page, "Merge with")
    page.get_by_test_id("stPopoverBody").get_by_role("button", name="everyday").click()
    expect(page.locator(".tall button")).to_have_count(count - 1)


def test_audit_catalogue_coverage_and_profiles(page, three, cli, tmp_path):
    cli("edit", tmp_path / "three.csv", "--relabel", "z", "synthetic-02-b-1")
    page.goto("/audit")
    page.get_by_role("button", name="Make it b").first.click()
    shows(page, "Relabel 1 sample of “z” as “b”")

    visit(page, "Catalogue")
    click(page, "Save as a catalogue")
    with page.expect_download() as download:
        click(page, "Export")
    assert b'"inkatlas-catalogue"' in download.value.path().read_bytes()
    click(page, "Apply to this dataset")
    shows(page, "of 360 samples fit no style")

    visit(page, "Coverage")
    shows(page, "The test set has 12 writers")
    visit(page, "Profiles")
    expect(page.locator(".pair").nth(2)).to_contain_text("of writers")
    click(page, "Groups", "tab")
    shows(page, "differ between the groups")
    page.locator(".picker [data-pick=z]").click()
    expect(page.locator(".picker [aria-pressed=true]")).to_have_text("z")
    click(page, "Pace and pressure", "tab")
    expect(page.locator(".vega-embed")).to_have_count(4)


def test_letter_crops_go_through_every_page(page, data, cli):
    cli("import", data / "crops/omniglot.zip", "--only", "*/039*", "--name", "Crops")
    page.goto("/")
    click(page, "Find styles")
    expect(page.locator(".card image").first).to_be_visible()
    for title in ("Data", "Styles", "Curate", "Profiles"):
        visit(page, title)
        expect(page.locator(".glyph image").first).to_be_visible()
    for title in ("Metrics", "Audit", "Catalogue", "Coverage", "Train", "Map"):
        visit(page, title)
    expect(page.locator(".vega-embed").last.locator(".mark-symbol path")).to_have_count(20)
