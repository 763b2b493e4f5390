"""What holds on every page: links restore views, the keyboard works, and text stays text."""

import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
from playwright.sync_api import expect

from core.access import links
from core.arrays import texts
from core.ink.reading import InkFile, Reading
from core.styles.settings import AtlasSettings, LstmSettings
from core.workspace import datasets, runs
from tests.dashboard import click, idle, query, select, shows, visit

ODD = "=1+1 <b>*$x$* ../a שלום"


def stored(workspace, ink, name="Mine"):
    dataset, _ = datasets.import_ink(workspace, name, Reading([InkFile(name, "", ink)]))
    runs.ensure_run(workspace, dataset, AtlasSettings(), lambda: ink)


def reloaded(page):
    """A reload is a new session, so only the address can bring anything back."""
    idle(page)
    page.reload()


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def test_text_links_and_the_keyboard(page, workspace, small):
    """On one server, as starting it and loading its libraries is much of the time."""
    users_text_stays_text_on_every_page(page, workspace, small)
    links_restore_views_and_the_keyboard_reaches_our_components(page, workspace, small)


def links_restore_views_and_the_keyboard_reaches_our_components(page, workspace, small):
    stored(workspace, replace(small, fields={**small.fields, "label": texts("a" * 300 + "z" * 60)}))
    page.goto("/styles?view=before&threshold=nan&browse=99&character=z")
    page.locator(".picker [aria-pressed=true]").focus()
    press(page, "ArrowLeft", "Enter")
    shows(page, "a has ")
    page.get_by_role("slider").press("End")
    shows(page, "a has 1 style,")
    click(page, "After the merge", "radio")
    click(page, "Open style 1")
    page.get_by_role("dialog").get_by_role("button", name="Next").click()
    reloaded(page)
    assert query(page)["browse_page"] == "2"
    glyphs = page.get_by_role("dialog").locator(".glyph")
    expect(glyphs).to_have_count(144)
    expect(page.get_by_role("dialog").locator("[aria-current=page]")).to_have_text("2")
    glyphs.first.focus()
    press(page, "ArrowRight")
    expect(page.locator(".named")).to_have_text(glyphs.nth(1).locator("title").text_content())
    press(page, "Escape")
    click(page, "Keep")
    assert set(query(page)) == {"dataset", "run", "character"}

    visit(page, "Curate")
    page.locator("[data-sample]").first.focus()
    press(page, "Space", "End", "ArrowLeft", "Shift+Enter")
    shows(page, "143 samples selected")
    press(page, "Tab")
    expect(page.locator("[data-sample]:focus")).to_have_count(0)

    page.goto("/map?layout=PCA")
    click(page, "Writer", "radio")
    select(page, "Or open the gallery of", "Cluster 3")
    shown = page.locator(".gallery .glyph").count()
    reloaded(page)
    expect(page.locator(".gallery .glyph")).to_have_count(shown)
    expect(page.get_by_role("radio", name="Writer")).to_be_checked()
    assert shown > 0

    visit(page, "Metrics")
    select(page, "Measure", "Davies")
    reloaded(page)
    expect(page.get_by_role("combobox", name="Measure")).to_have_value("Davies–Bouldin")

    visit(page, "Draw")
    click(page, "Collect", "tab")
    page.get_by_label("Writer id").fill("ann")
    press(page, "Enter")
    page.locator(".canvas svg").focus()
    press(page, "Space", "ArrowDown", "ArrowDown", "ArrowRight", "Space")
    for tab in ("Recognise", "Collect"):
        click(page, tab, "tab")
    reloaded(page)
    expect(page.locator(".canvas path")).to_have_count(1)
    page.locator(".canvas svg").press("Enter")
    shows(page, "1 sample saved")
    ink = datasets.load_ink(workspace, datasets.list_datasets(workspace)[0])
    assert ink.xy.tolist() == [[500, 500], [500, 540], [500, 580], [540, 580]]


def users_text_stays_text_on_every_page(page, workspace, small):
    marked = {
        name: texts(ODD + each for each in small.fields[name]) for name in ("label", "writer")
    }
    marked["label"][0] = ODD + "z"  # for Audit to find
    marked[ODD] = texts(ODD + str(ord(writer[-1]) % 2) for writer in small.fields["writer"])
    marked["document"] = marked["writer"] + texts(map(str, np.arange(len(small)) % 2))
    ink = replace(small, fields=small.fields | marked)
    stored(workspace, ink, ODD)
    (workspace.folder / "welcomed-to-scans").touch()
    main = page.get_by_test_id("stMain")

    def check(text=ODD):
        idle(page)
        expect(main).to_contain_text(re.compile("\u2060*".join(map(re.escape, text))))
        expect(page.locator(".katex, [data-testid=stMarkdownContainer] :is(em, b)")).to_have_count(
            0
        )

    page.goto("/curate")
    click(page, "Name and note")
    page.get_by_role("textbox", name="Name").fill(ODD + "!")
    click(page, "Save")
    check(ODD + "!")
    press(page, "Escape")
    click(page, "History", "tab")
    check(ODD + "!")
    for title in ("Atlas", "Styles", "Audit", "Coverage", "Profiles"):
        visit(page, title)
        check()
    for tab in ("Groups", "Pace and pressure"):
        click(page, tab, "tab")
        check()
    visit(page, "Catalogue")
    click(page, "Save as a catalogue")
    check()
    visit(page, "Writers")
    click(page, "Evaluate", "tab")
    check()
    page.goto("/map?layout=PCA&colour=Writer")
    check(ODD + "synthetic")
    links.update(workspace.folder, address=ODD, collect_into=ODD)
    visit(page, "Links")
    check()
    brief = LstmSettings(epochs=1, hidden=4, points=8, clusters=2)
    run, _ = runs.ensure_run(workspace, datasets.list_datasets(workspace)[0], brief, lambda: ink)
    page.goto(f"/train?run={run.id}")
    check()
    with page.expect_download() as download:
        page.get_by_role("button", name="SVG").last.click()
    assert ODD + "b" in ElementTree.parse(download.value.path()).getroot().itertext()
