"""The Draw page, with real samples replayed through the browser's pointer input."""

import numpy as np
import pytest
from playwright.sync_api import expect

from core.ink.reading import read_sources
from core.recognition.answers import Classifier
from core.recognition.scribbles import scribbles
from core.recognition.starter import starter
from core.workspace import datasets
from tests.dashboard import click, idle, replay, shows, visit

LINE = [np.column_stack((np.zeros(12), np.arange(12.0)))]


@pytest.fixture(scope="module")
def real(data):
    """One sample of a character by UJI's sixth writer."""
    ink = read_sources([data / "ink/uji-v1"], ["*w06*"]).ink
    return lambda label: ink.strokes(ink.characters[label][0])


def opened(page):
    page.goto("/draw")
    expect(page.locator(".canvas svg")).to_be_visible()
    idle(page)


def best(page):
    return page.locator(".candidate.best .label")


def strokes(page):
    return page.locator(".canvas path")


def touch(page, kind, *fingers):
    """Each finger is (id, x, y) from the canvas's corner, and a radius if it is a palm."""
    box = page.locator(".canvas svg").bounding_box()
    points = [
        {"id": i, "x": box["x"] + x, "y": box["y"] + y, "radiusX": max([1, *radius])}
        for i, x, y, *radius in fingers
    ]
    page.touching = getattr(page, "touching", None) or page.context.new_cdp_session(page)
    page.touching.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})


def test_real_samples_are_read_from_a_mouse_a_finger_and_a_pen(page, real, three, demo):
    page.set_viewport_size({"width": 390, "height": 700})
    opened(page)
    top = page.locator(".canvas svg").bounding_box()["y"]
    for device, labels in (("mouse", "a4R"), ("touch", "i7E"), ("pen", "dQb")):
        for label in labels:
            page.keyboard.press("Escape")
            replay(page, real(label), device)
            expect(best(page)).to_have_text(label)
            expect(strokes(page)).to_have_count(len(real(label)))
    assert page.locator(".canvas svg").bounding_box()["y"] == top
    shows(page, "Nearest style of “b”")
    expect(page.locator(".map circle")).to_have_count(1)
    writers = page.locator(".alike figcaption").all_inner_texts()
    assert len(set(writers)) == 6
    assert set(writers) <= set(demo.fields["writer"])


def test_the_answer_follows_strokes_that_outrun_the_server(page, real, three):
    """With its cache on, the browser drops the empty answer just as the server refers to it."""
    page.add_init_script("""
        self.held = null;
        WebSocket = class extends WebSocket {
            addEventListener(name, act) {
                super.addEventListener(name, (e) => (held ? held.push(() => act(e)) : act(e)));
            }
        };
    """)
    opened(page)
    replay(page, real("a"))
    expect(best(page)).to_have_text("a")
    idle(page)
    page.evaluate("held = []")
    replay(page, LINE)
    page.wait_for_function("held.length")
    page.keyboard.press("Escape")
    page.wait_for_timeout(1000)
    page.evaluate("""async () => {
        while (held.length) await new Promise((go) => setTimeout(go, 20, held.shift()()));
        held = null;
    }""")
    replay(page, real("R"))
    expect(best(page)).to_have_text("R")


def test_undo_narrowing_scribbles_and_teaching(page, real, three):
    opened(page)
    replay(page, real("O"))
    for kind, label in (("Digits", "0"), ("Lower case", "o"), ("Capitals", "O"), ("Any", "")):
        click(page, kind, "radio")
        expect(best(page)).to_contain_text(label)
    replay(page, LINE)
    click(page, "Undo")
    expect(strokes(page)).to_have_count(len(real("O")))
    click(page, "Clear")
    expect(best(page)).to_have_count(0)

    scribble = scribbles(5, np.random.default_rng(3)).take(np.array([4]))
    assert not Classifier(starter()).classify(scribble).familiar[0]
    replay(page, scribble.strokes(0))
    shows(page, "Not like anything I know")
    page.get_by_label("That was a").fill("<b>*")
    click(page, "Teach it")
    expect(best(page)).to_have_text("<b>*")
    visit(page, "Atlas")
    visit(page, "Draw")
    expect(strokes(page)).to_have_count(1)
    page.get_by_text("What it has been taught (1 example)").click()
    click(page, "Forget this")
    click(page, "Forget the example")
    shows(page, "Not like anything I know")


def test_a_palm_leaves_nothing_a_tap_is_a_dot_and_quick_strokes_stay(page, three):
    opened(page)
    touch(page, "Start", (1, 200, 200, 70))
    touch(page, "Move", (1, 260, 260, 70))
    touch(page, "End")
    expect(strokes(page)).to_have_count(0)

    touch(page, "Start", (1, 300, 300))  # A hand of no stated size rests while a finger writes.
    for kind, y in (("Start", 50), ("Move", 100), ("Move", 150)):
        touch(page, kind, (1, 300, 300), (2, 50, y))
    touch(page, "End", (2, 50, 150))
    touch(page, "End")
    expect(strokes(page)).to_have_count(1)
    click(page, "Clear")

    for x in range(20, 220, 20):
        touch(page, "Start", (1, x, 100))
        touch(page, "End")
    expect(strokes(page)).to_have_count(10)
    visit(page, "Atlas")
    visit(page, "Draw")
    expect(strokes(page)).to_have_count(10)  # as the server had them
    click(page, "Clear")

    touch(page, "Start", (1, 300, 300))  # The hand lands, slides and lifts as a pen writes.
    replay(page, LINE, "pen")
    touch(page, "Move", (1, 330, 360))
    touch(page, "End")
    expect(strokes(page)).to_have_count(1)


def test_collect_saves_each_sample_and_ends_beside_everyone_else(page, real, three, workspace):
    opened(page)
    click(page, "Collect", "tab")
    page.get_by_label("Writer id").fill("*ann*")
    page.get_by_label("Other characters").fill("bszk")
    page.get_by_label("Other details").fill("School: North")
    page.get_by_label("Times each").fill("1")
    page.get_by_text("a–z", exact=True).click()
    click(page, "Start")
    for label in "bs":  # with no wait for the server between them
        expect(page.locator(".ask bdi")).to_have_text(label)
        replay(page, real(label), "pen")
        page.get_by_role("button", name="Next").click()
    shows(page, "2 samples saved")
    ink = datasets.load_ink(workspace, datasets.list_datasets(workspace)[0])
    assert [ink.fields[name][1] for name in ("label", "writer", "school", "device")] == [
        "s",
        "*ann*",
        "North",
        "pen",
    ]
    assert ink.stroke_counts.tolist() == [len(real(label)) for label in "bs"]
    assert ink.channels["pressure"] == pytest.approx(0.7)
    assert 0 < ink.channels["t"].max() < 30
    click(page, "Skip")
    replay(page, LINE)
    page.keyboard.press("Enter")
    shows(page, "holds 3 samples")
    click(page, "Redo the last one")
    expect(page.locator(".ask bdi")).to_have_text("k")
    replay(page, real("k"))
    click(page, "Stop")
    shows(page, "holds 3 samples by *ann*")
    expect(page.locator(".beside")).to_have_count(3)
    expect(page.locator(".beside .used")).to_have_count(2)


def test_a_recogniser_is_trained_checked_and_drawn_with(page, real, three):
    page.goto("/train")
    click(page, "Recogniser", "tab")
    page.get_by_text("Settings", exact=True).click()
    page.get_by_role("spinbutton", name="Effort").fill("0.2")
    page.keyboard.press("Enter")
    idle(page)
    click(page, "Train a recogniser")
    shows(page, "by 9 writers whom it had not seen")
    expect(page.get_by_test_id("stVegaLiteChart")).to_be_visible()
    click(page, "Draw with it")
    expect(page.get_by_role("radio", name="Digits")).to_have_count(0)
    replay(page, real("S"))
    expect(best(page)).to_have_text("s")
