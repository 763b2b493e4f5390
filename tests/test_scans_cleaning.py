from dataclasses import replace
from functools import partial

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw
from sklearn.datasets import load_sample_image

from core.errors import BadFileError
from core.scans.cleaning import ink_of
from core.scans.collection import Page, read_pages
from core.scans.decoding import grey_of
from core.scans.demo import demo_pages
from tests.spoiling import as_jpeg, halved, pixels, ruled, saved, shadowed


@pytest.fixture(scope="module")
def truth():
    """The ink of a black-and-white page, 1,920 pixels wide."""
    ink = ink_of(demo_pages(writers=1, pages=1)[0])
    return cv2.resize(ink * 255, None, fx=1.5, fy=1.5) > 127


@pytest.fixture(scope="module")
def clean(truth):
    return saved(255 * ~truth)


def ink_in(data, box=None):
    return ink_of(Page("p", "", data, box=box)) > 0


def overlap(a, b):
    return (a & b).sum() / (a | b).sum()


def drawn(*lines):
    image = Image.new("L", (1400, 1000), 255)
    for line in lines:
        ImageDraw.Draw(image).line([tuple(point) for point in line], 0, 4)
    return saved(image)


def in_pencil(data):
    grey = cv2.GaussianBlur(pixels(data), (0, 0), 0.8)
    return saved(180 + grey / 4 + np.random.default_rng(0).normal(0, 2, grey.shape))


def specked(data):
    return saved(pixels(data) * (np.random.default_rng(0).random(pixels(data).shape) > 0.002))


def half_in_hard_shadow(data):
    grey = pixels(data)
    return saved(grey * np.where(np.arange(grey.shape[1]) < 800, 0.4, 1))


def overprinted(data):
    grey = pixels(data).copy()
    grey[::70] = grey[1::70] = 160
    return saved(grey)


def negative(data):
    return saved(~pixels(data))


def test_a_clean_page_comes_through_unchanged(truth, clean):
    ink = ink_of(Page("p", "", clean))
    assert ink.dtype == np.uint8 and ink.max() == 1
    assert overlap(ink > 0, truth) > 0.999


SPOILED = {
    "jpeg": (as_jpeg, 0.99),
    "shadow": (shadowed, 0.99),
    "hard shadow": (half_in_hard_shadow, 0.99),
    "ruled": (ruled, 0.98),
    "black lines": (partial(ruled, shade=0), 0.95),
    "slanted grid": (partial(ruled, slant=0.03, bend=0.005, grid=True), 0.96),
    "overprinted": (overprinted, 0.97),
    "pencil": (in_pencil, 0.94),
    "specks": (specked, 0.99),
    "negative": (negative, 0.99),
    "everything": (lambda data: as_jpeg(shadowed(ruled(data))), 0.95),
}


@pytest.mark.parametrize(("spoil", "least"), SPOILED.values(), ids=SPOILED)
def test_a_spoiled_page_keeps_its_outlines(truth, clean, spoil, least):
    assert overlap(ink_in(spoil(clean)), truth) > least


def test_a_halved_page_keeps_its_stroke_width(truth, clean):
    assert 4 * ink_in(halved(clean)).sum() == pytest.approx(truth.sum(), rel=0.03)


def test_most_strokes_that_cross_a_black_line_stay_whole(truth, clean):
    lines = pixels(ruled(saved(np.full(truth.shape, 255)), shade=0)) < 128
    whole, cut, mended = (
        cv2.connectedComponents(ink.view(np.uint8))[0]
        for ink in (truth, truth & ~lines, ink_in(ruled(clean, shade=0)))
    )
    assert mended - whole < (cut - whole) / 4


@pytest.mark.parametrize("shade", [10, 110])
def test_the_desk_around_a_tilted_sheet_is_left_out(truth, clean, shade):
    def placed(image):
        tilted = Image.fromarray(image).rotate(4, expand=True)
        return np.pad(np.asarray(tilted), 150)

    ink, sheet = placed(truth), placed(np.ones_like(truth))
    rng = np.random.default_rng(0)
    wood = shade * (1 + 2 * cv2.blur(rng.normal(size=ink.shape), (40, 3)))
    assert overlap(ink_in(saved(np.where(sheet, 230 - 200 * ink, wood))), ink) > 0.98


def test_only_the_box_is_kept(truth, clean):
    height, width = truth.shape
    boxed = np.zeros_like(truth)
    boxed[: height // 2, width // 4 :] = truth[: height // 2, width // 4 :]
    ink = ink_in(ruled(clean), (0.25, 0, 1, (height // 2) / height))
    assert overlap(ink, boxed) > 0.97
    assert not ink[height // 2 :].any() and not ink[:, : width // 4].any()
    with pytest.raises(BadFileError, match="blank"):
        ink_in(clean, (0, 0, 0.04, 0.04))
    with pytest.raises(BadFileError, match="box is under 16 pixels"):
        ink_in(clean, (0.6, 0, 0.4, 1))


def test_a_few_words_pass_alone_or_on_an_empty_page(truth):
    words = truth[90:200, 80:560]
    for ink in (words, np.pad(words, 700)):
        assert overlap(ink_in(saved(255 * ~ink)), ink) > 0.97


def test_headlines_stay(truth):
    ink = truth.copy()
    for left in range(150, 1600, 300):
        ink[140:145, left : left + 240] = True
    assert overlap(ink_in(saved(255 * ~ink)), ink) > 0.999


RANDOM = np.random.default_rng(0)
ALONG = np.linspace(0, 1, 400)
REFUSED = {
    "white": (drawn, "blank"),
    "black": (lambda: saved(np.zeros((300, 300))), "blank"),
    "shadow": (lambda: as_jpeg(shadowed(drawn())), "blank"),
    "grid": (lambda: ruled(drawn(), shade=0, grid=True), "blank"),
    "dot": (lambda: saved(np.zeros((1, 1))), "too small"),
    "wave": (partial(drawn, np.c_[200 + 900 * ALONG, 500 + 40 * np.sin(60 * ALONG)]), "scribble"),
    "tangle": (partial(drawn, RANDOM.uniform(200, 800, (30, 2))), "scribble"),
    "ticks": (partial(drawn, [(90, 90), (150, 170)], [(300, 90), (250, 170)]), "scribble"),
    "noise": (partial(saved, RANDOM.uniform(0, 255, (400, 600))), "not look like"),
    "static": (partial(saved, 255 * RANDOM.integers(0, 2, (400, 600))), "not look like"),
    "temple": (lambda: saved(load_sample_image("china.jpg")), "not look like"),
    "large": (lambda: saved(cv2.resize(load_sample_image("china.jpg"), (1920, 1280))), "not look"),
    "flower": (lambda: saved(load_sample_image("flower.jpg")), "not look like"),
}


@pytest.mark.parametrize(("make", "cause"), REFUSED.values(), ids=REFUSED)
def test_a_page_without_handwriting_is_refused_with_its_cause(make, cause):
    with pytest.raises(BadFileError, match=cause):
        ink_in(make())


def test_real_black_and_white_pages_come_through(data):
    for page in read_pages([data / "scans/iam/reference"])[0][::60]:
        assert overlap(ink_of(page) > 0, grey_of(page) < 128) > 0.995


def test_bengali_keeps_its_headlines_when_ruling_is_removed(data):
    for page in read_pages([data / "scans/bengali"], ["125_1*", "143_2*", "88_1*"])[0]:
        ink = ink_of(page) > 0
        assert ink[grey_of(page) < 80].mean() > 0.98
        assert overlap(ink_in(ruled(page.data)), ink) > 0.9


@pytest.fixture(scope="module")
def awkward(data):
    pages, rejected = read_pages([data / "scans/awkward"])
    assert (len(pages), rejected) == (13, [])
    return {page.name: (page, ink_of(page) > 0) for page in pages}


def test_one_real_page_gives_one_ink_in_every_encoding(awkward):
    for name in ("csafe_16bit.png", "csafe_exif6.jpg", "csafe_ink_in_alpha.png"):
        assert overlap(awkward[name][1], awkward["csafe_multipage.tif"][1]) > 0.9


def test_real_lines_desks_and_shadows_are_not_ink(awkward):
    for name, (_, ink) in awkward.items():
        assert 0.005 < ink.mean() < 0.09, name
        lines = cv2.erode(ink.view(np.uint8), np.ones((1, ink.shape[1] // 8), np.uint8))
        assert lines.sum() < 0.005 * ink.sum(), name
    assert not awkward["photo_shadow_a.jpg"][1][:, :220].any()
    assert not awkward["scan_yellow_grid.jpg"][1][1800:3000, 400:].any()


def test_real_pencil_and_coloured_pens_are_ink(awkward):
    rows = awkward["scan_yellow_grid.jpg"][1][200:1800, 400:].sum(axis=1)
    assert (rows[np.array([410, 590, 840, 955, 1070, 1320, 1500]) - 200] > 30).all()


def test_a_box_keeps_a_real_form_s_print_out(awkward):
    page, whole = awkward["form_printed_plus_hand.jpg"]
    ink = ink_of(replace(page, box=(0, 0.58, 1, 1))) > 0
    assert not ink[:1310].any() and overlap(ink[1320:], whole[1320:]) > 0.95
