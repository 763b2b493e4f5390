import io

import numpy as np
import pytest
from PIL import Image
from sklearn.metrics import adjusted_rand_score

from benchmarks import measures
from core.errors import InkatlasError
from core.ink.collection import Ink
from core.ink.images import darkness
from core.ink.reading import read_sources
from core.report.exports import report_html
from core.styles.settings import AtlasSettings, LstmSettings
from core.styles.shapes import Shapes
from core.workspace import datasets
from tests.helpers import TABLE, findings_of, ink_of, picture, read, reason, zipped


@pytest.fixture(scope="module")
def crop(small):
    return picture(small, 0)


def test_labels_come_from_a_table_however_it_was_saved(crop):
    table = "My crops\n File Name ;Label;Writer;Age\r\n"
    table += ".\\img\\A.png;NA;w1;7\r\n;;;\r\nimg/b.PNG;01;w2;8\r\n"
    members = {
        "set/Labels.csv": table,
        "set/img/A.png": crop,
        "set/img/b.png": crop,
        "set/c.png": crop,
    }
    reading = read(zipped(members), "set.zip")
    assert {name: values.tolist() for name, values in reading.ink.fields.items()} == {
        "sample": ["set/img/A.png", "set/img/b.png"],
        "label": ["NA", "01"],
        "writer": ["w1", "w2"],
        "age": ["7", "8"],
    }
    assert [str(each) for each in reading.rejected] == [
        "set.zip/set/c.png: it has no row in set/Labels.csv."
    ]


def test_labels_come_from_folders_or_from_nowhere(crop):
    def labels(*names):
        return ink_of(zipped(dict.fromkeys(names, crop)), "set.zip").fields["label"].tolist()

    assert labels("set/a/1.png", "set/a/2.png", "set/b/1.png") == ["a", "a", "b"]
    assert labels("set/1.png", "set/2.png") == labels("1.png", "2.png") == ["", ""]


@pytest.mark.parametrize(
    "saved",
    [
        {"ground": 0, "pen": 255},
        {"ground": (222, 200, 160), "pen": (90, 60, 30), "mode": "RGB", "kind": "JPEG"},
        {"ground": (0, 0, 0, 0), "pen": (0, 0, 0, 255), "mode": "RGBA"},
        {"ground": (0, 0, 0, 0), "pen": (255, 255, 255, 255), "mode": "RGBA"},
        {"ground": 60_000, "pen": 9_000, "mode": "I;16", "kind": "TIFF"},
        {"mode": "1", "kind": "BMP"},
    ],
    ids=["inverted", "parchment", "alpha", "white in alpha", "16-bit", "bitmap"],
)
def test_a_crop_looks_the_same_however_it_was_saved(small, crop, saved):
    ink = Ink.from_images([crop, picture(small, 0, **saved), picture(small, 200)])
    same, other = Shapes.of(ink, np.arange(3)).distances()[0, 1:]
    assert same < other / 6


def test_a_white_fleck_or_a_tight_crop_does_not_turn_ink_into_ground(small, crop):
    def saved(pixels):
        buffer = io.BytesIO()
        Image.fromarray(pixels).save(buffer, "PNG")
        return buffer.getvalue()

    faded = np.array(Image.open(io.BytesIO(picture(small, 0, ground=150, pen=80))))
    faded[5:8, 100:103] = 255
    assert np.abs(darkness(saved(faded)) - darkness(crop)).mean() < 0.01
    thick_h = np.zeros((30, 30), np.uint8)
    thick_h[:10, 9:21] = thick_h[20:, 9:21] = 255
    thick_h[:, :2] = thick_h[:, -2:] = 255
    assert (darkness(saved(thick_h)) == (thick_h == 0)).all()


def test_a_bad_image_is_named(crop):
    blank = io.BytesIO()
    Image.new("L", (9, 9), 200).save(blank, "PNG")
    assert reason(blank.getvalue(), "a.png") == "a.png: the image is blank."
    assert "damaged" in reason(crop[:200], "a.png")
    assert "cannot share a dataset" in reason(zipped({"a.png": crop, "b.csv": TABLE}), "a.zip")


def test_crops_are_stored_clustered_and_reported(workspace, small):
    samples = small.characters["z"]
    reading = read(zipped({f"{i}.png": picture(small, i) for i in samples}), "z.zip")
    dataset, _ = datasets.import_ink(workspace, "Crops", reading)
    ink = datasets.load_ink(workspace, dataset)
    assert ink.digest == reading.ink.digest
    findings = findings_of(ink)
    (character,) = findings.characters.values()
    assert (
        adjusted_rand_score(small.fields["planted_style"][samples], character.clustering.styles)
        > 0.85
    )
    assert character.metrics["after"].dtw_silhouette is None
    assert b'<image x="4"' in report_html(findings)
    with pytest.raises(InkatlasError, match="needs pen paths"):
        findings_of(ink, settings=LstmSettings())
    with pytest.raises(InkatlasError, match="cannot share"):
        datasets.import_ink(workspace, "Crops", read(TABLE))


def test_omniglot_crops_load_and_hidden_letters_come_apart(data):
    ink = read_sources([data / "crops/omniglot.zip"]).ink
    assert [*ink.counts().values()][:3] == [1840, 92, 60]
    assert measures.hidden_error(measures.pooled(ink, rounds=1), AtlasSettings()) < 0.05
