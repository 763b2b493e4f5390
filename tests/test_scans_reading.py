import base64
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

from core import limits
from core.errors import BadFileError
from core.ink.reading import Hints, Upload
from core.scans.collection import Page, holds_pages, read_pages
from core.scans.decoding import decode, grey_of
from tests.helpers import TABLE, zipped
from tests.spoiling import saved

# 96 by 64, white with a black square at the top left, and marked as turned a quarter.
HEIC = base64.b64decode(
    "AAAAHGZ0eXBoZWljAAAAAG1pZjFoZWljbWlhZgAAAaFtZXRhAAAAAAAAACFoZGxyAAAAAAAAAABwaWN0AAAAAAAAAAAA"
    "AAAAAAAAADRpbG9jAAAAAERAAAIAAQAAAAABxQABAAAAAAAAABwAAgAAAAAB4QABAAAAAAAAACQAAAA4aWluZgAAAAAA"
    "AgAAABVpbmZlAgAAAAABAABodmMxAAAAABVpbmZlAgAAAQACAABFeGlmAAAAAA5waXRtAAAAAAABAAAA4GlwcnAAAADA"
    "aXBjbwAAAHhodmNDAQNwAAAAkAAAAAAAHvAA/P34+AAADwNgAAEAGEABDAH//wNwAAADAJAAAAMAAAMAHroCQGEAAQAr"
    "QgEBA3AAAAMAkAAAAwAAAwAeoDCBBZbqSSmubgIaDAgAAAMAyAAAAwAIQGIAAQAHRAHBcrAiQAAAABNjb2xybmNseAAB"
    "AA0ABoAAAAAUaXNwZQAAAAAAAABgAAAAQAAAABBwaXhpAAAAAAMICAgAAAAJaXJvdAMAAAAYaXBtYQAAAAAAAAABAAEF"
    "gQIDBIUAAAAaaXJlZgAAAAAAAAAOY2RzYwACAAEAAQAAAEhtZGF0AAAAGCgBrwtg+lIoz//rW759+93XJv80hOMK4AAA"
    "AAZFeGlmAABNTQAqAAAACAABARIAAwAAAAEABgAAAAAAAA=="
)
GREY = np.full((64, 96), 255, np.uint8)
GREY[:32, :32] = 0
PICTURE = Image.fromarray(GREY)
PNG = saved(PICTURE)


def in_zip(members, only=()):
    pages, rejected = read_pages([Upload("set.zip", zipped(members))], only)
    return {page.name: page.writer for page in pages}, [str(each) for each in rejected]


def several(kind, count=3):
    rest = [Image.new("L", PICTURE.size, 100 + i % 3 * 50) for i in range(count - 1)]
    return saved(PICTURE, kind, save_all=True, append_images=rest, resolution=300)


def turned():
    exif = Image.Exif()
    exif[0x0112] = 6
    return saved(PICTURE.rotate(90, expand=True), "JPEG", exif=exif)


def test_writers_come_from_a_table_however_it_was_saved():
    table = "\ufeffPages\r\n File Name ;Writer ID\r\n.\\img\\A.PNG;01\r\n;\r\nb.tif;NA\r\n"
    members = {"Labels.csv": table, "img/a.png": PNG, "b.tif": several("TIFF", 2), "c.png": PNG}
    assert in_zip(members | {"README.txt": "Scans"}) == (
        {"b.tif": "NA", "b.tif#2": "NA", "img/a.png": "01"},
        ["set.zip/c.png: it has no row in Labels.csv."],
    )


def test_writers_come_from_folders_or_from_nowhere():
    members = {"set/ann/1.png": PNG, "set/bo/licence.png": PNG}
    assert in_zip(members)[0] == {"set/ann/1.png": "ann", "set/bo/licence.png": "bo"}
    assert in_zip(members, ["*/ann/*"])[0] == {"set/ann/1.png": "ann"}
    assert in_zip(members, ["x*"]) == ({}, ["set.zip: no page in it matches x*."])
    assert in_zip({"set/1.png": PNG})[0] == {"set/1.png": ""}


def test_a_broken_file_is_named_and_the_rest_go_on():
    broken = {"a.png": PNG[:20], "b.pdf": b"%PDF-1.4 no", "c.jpg": b"", "d.txt": "notes"}
    pages, rejected = in_zip(broken | {"e.heic": HEIC[:60], "good.png": PNG})
    assert list(pages) == ["good.png"]
    assert rejected == [
        "set.zip/a.png: the image is damaged or incomplete.",
        "set.zip/b.pdf: the PDF is damaged or incomplete.",
        "set.zip/c.jpg: the file is empty.",
        "set.zip/d.txt: it is not a PNG, JPEG, HEIC, TIFF or PDF file.",
        "set.zip/e.heic: the image is damaged or incomplete.",
    ]


def test_pixels_are_not_decoded_until_they_are_needed():
    (page,), rejected = read_pages([Upload("cut.png", PNG[:70])])
    assert not rejected
    with pytest.raises(BadFileError, match="damaged"):
        decode(page)


def test_pages_of_two_collections_keep_apart_and_a_repeat_counts_once(tmp_path):
    for folder, data in (("one", PNG), ("two", turned())):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "p.png").write_bytes(data)
    pages, _ = read_pages([tmp_path / "one", tmp_path / "two", tmp_path / "one"])
    assert [page.name for page in pages] == ["p.png", "two/p.png"]


def test_pages_are_told_from_pen_ink():
    mixed = [Upload("s.zip", zipped({"a.PNG": PNG, "b.csv": TABLE, "c.csv": TABLE}))]
    assert holds_pages([Upload("s.zip", zipped({"a.pdf": PNG, "labels.csv": "file"}))])
    assert holds_pages([Upload("scan", PNG)]) and holds_pages(mixed, ["a*"])
    assert not holds_pages(mixed) and not holds_pages([])


@pytest.mark.parametrize(
    "data",
    [
        saved(PICTURE.convert("P")),
        saved(PICTURE.convert("1"), "TIFF", compression="group4"),
        saved(PICTURE.convert("CMYK"), "JPEG"),
        saved(Image.fromarray(GREY.astype(np.uint16) * 257)),
        saved(Image.fromarray(np.dstack([0 * GREY, ~GREY]))),
        turned(),
        several("PDF"),
    ],
    ids=["palette", "fax", "cmyk", "16-bit", "alpha", "turned", "pdf"],
)
def test_a_page_looks_the_same_however_it_was_saved(data):
    page = Page("p", "", data)
    assert decode(page).mode in ("L", "RGB")
    assert np.abs(grey_of(page).astype(int) - GREY).mean() < 3


def test_faint_ink_in_alpha_lies_on_white():
    page = Page("p", "", saved(Image.fromarray(np.dstack([0 * GREY, ~GREY // 3]))))
    assert np.unique(grey_of(page)).tolist() == [170, 255]


def test_a_heic_photo_is_turned_upright_once():
    (page,), _ = read_pages([Upload("photo.heic", HEIC)])
    assert np.abs(grey_of(page).astype(int) - np.rot90(GREY, -1)).mean() < 5


@pytest.mark.parametrize("kind", ["TIFF", "PDF"])
def test_each_frame_is_a_page_and_threads_may_decode_them(kind):
    pages, _ = read_pages([Upload("f", several(kind))])
    assert [page.name for page in pages] == ["f", "f#2", "f#3"]
    assert pages[0].data is pages[2].data
    with ThreadPoolExecutor(3) as pool:
        corners = [int(grey[5, 5]) for grey in pool.map(grey_of, pages * 5)]
    assert corners == pytest.approx([0, 100, 150] * 5, abs=2)


@pytest.mark.parametrize("kind", ["TIFF", "PDF"])
def test_too_many_pages_are_refused(kind, monkeypatch):
    monkeypatch.setattr(limits, "PAGES_PER_FILE", 3)
    pages, rejected = in_zip({"a": several(kind, 3), "b": several(kind, 4)})
    assert len(pages) == 3
    assert rejected == ["set.zip/b: it has more than 3 pages. Give it in parts."]


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("side", [12_000, 60_000])
def test_too_many_pixels_are_refused_from_the_header(side):
    bitmap = bytearray(saved(PICTURE, "BMP"))
    bitmap[18:26] = 2 * side.to_bytes(4, "little")
    assert "120 million pixels at most" in in_zip({"big.bmp": bytes(bitmap)})[1][0]


def test_the_real_collections_load(data):
    for folder, counts in (("iam/reference", (297, 187)), ("csafe", (51, 18))):
        pages, rejected = read_pages([data / "scans" / folder])
        assert (len(pages), len({page.writer for page in pages}), rejected) == (*counts, [])


@pytest.mark.parametrize(
    "hints",
    [Hints(names="{writer}_*"), Hints(labels=[Upload("who.csv", b"file,Subject\nann_1,ann\n")])],
)
def test_writers_come_from_a_pattern_or_a_given_table(hints):
    source = Upload("set.zip", zipped({"a/ann_1.png": PNG, "b/other.png": PNG}))
    (page,), (rejection,) = read_pages([source], hints=hints)
    assert (page.writer, rejection.file) == ("ann", "set.zip/b/other.png")
