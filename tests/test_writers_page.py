"""The Scans and Writers pages in a browser."""

from playwright.sync_api import expect

from core.workspace import datasets, pages
from tests.dashboard import click, idle, select, shows, visit


def drag(page, *box):
    frame = page.locator(".frame img")
    frame.scroll_into_view_if_needed()
    at = frame.bounding_box()
    for (x, y), act in zip((box[:2], box[2:]), (page.mouse.down, page.mouse.up), strict=True):
        page.mouse.move(at["x"] + x * at["width"], at["y"] + y * at["height"], steps=3)
        act()
    idle(page)


def test_the_demo_compares_identifies_and_evaluates_on_first_launch(page, three):
    page.goto("/writers")
    shows(page, "support for the same writer")
    shows(page, "not been validated for casework")
    expect(page.locator(".fragments img")).to_have_count(32)
    expect(page.locator(".pixels img")).to_have_count(3)
    expect(page.locator(".wide img")).to_have_count(2)
    click(page, "Identify", "tab")
    shows(page, "The most alike is synthetic")
    expect(page.locator(".ranking b").first).to_have_text("synthetic-1-01")
    click(page, "Evaluate", "tab")
    page.get_by_role("button", name="fused").or_(page.get_by_role("checkbox", name="fused")).click()
    idle(page)
    click(page, "Evaluate")
    shows(page, "From 30 pairs by one writer and 405 by two")
    expect(page.get_by_test_id("stVegaLiteChart")).to_have_count(2)
    click(page, "Compare", "tab")
    select(page, "Reference", "None: similarity only")
    shows(page, "There is no reference collection")
    select(page, "Documents", "three.csv")
    shows(page, "Character by character")
    expect(page.locator(".letters")).to_have_count(3)


def test_real_pages_are_uploaded_boxed_and_cut_into_letters(page, three, data, workspace, tmp_path):
    (workspace.folder / "welcomed-to-scans").touch()
    (tmp_path / "broken.png").write_bytes(b"no picture")
    page.goto("/scans")
    files = [*sorted((data / "scans/csafe").glob("w0001*LND*.png"))[:1], tmp_path / "broken.png"]
    page.locator("input[type=file]").set_input_files(files)
    page.get_by_label("Who wrote them all").fill("<b>ann")
    page.keyboard.press("Tab")
    idle(page)
    click(page, "Add the pages")
    shows(page, "broken.png: it is not a PNG")
    shows(page, "1 page by 1 named writer")
    whole = page.locator(".whole img").get_attribute("src")
    drag(page, 0.02, 0.01, 0.9, 0.3)
    expect(page.locator(".whole img")).not_to_have_attribute("src", whole)
    (stored,) = pages.list_pages(workspace, pages.list_collections(workspace)[0].id)
    assert [round(edge, 2) for edge in stored.box] == [0.02, 0.01, 0.9, 0.3]

    page.locator(".frame").focus()
    for key in ("ArrowRight", "Shift+ArrowDown", "Enter"):
        page.keyboard.press(key)
    idle(page)
    (stored,) = pages.list_pages(workspace, stored.collection)
    assert [round(edge, 2) for edge in stored.box] == [0.03, 0.01, 0.91, 0.31]

    click(page, "Letters", "tab")
    page.reload()
    expect(page.get_by_label("Character in the box")).to_be_visible()
    drag(page, 0.1, 0.02, 0.3, 0.1)
    page.get_by_label("Character in the box").fill("O")
    click(page, "Add the letter")
    expect(page.locator(".box[data-label=O]")).to_have_count(1)
    dataset = datasets.list_datasets(workspace)[0]
    ink = datasets.load_ink(workspace, dataset)
    assert [ink.fields[name][0] for name in ("label", "writer", "page")] == [
        "O",
        "<b>ann",
        stored.name,
    ]
    visit(page, "Data")
    select(page, "Dataset", dataset.name)
    page.get_by_test_id("stMain").get_by_role("link", name="w0001").click()
    expect(page.locator(".box[data-label=O]")).to_have_count(1)
    drag(page, 0.1, 0.02, 0.3, 0.1)
    click(page, "Remove")
    expect(page.locator(".box[data-label=O]")).to_have_count(1)
    click(page, "Remove the letter")
    expect(page.locator(".box[data-label=O]")).to_have_count(0)
