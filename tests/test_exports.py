import csv
import io
import itertools
import zipfile
from urllib.parse import unquote
from xml.etree import ElementTree

import numpy as np
import openpyxl
import pyarrow.parquet
import pytest
from PIL import Image

from core.arrays import texts
from core.errors import InkatlasError
from core.ink.collection import Ink
from core.ink.reading import read_sources
from core.output import file_name
from core.report import packs, sheets
from core.report.canvas import chart_svg, encoded
from core.report.choices import Choices
from core.report.document import report_html
from core.report.figures import figures
from core.report.views import COLOURS
from tests.helpers import findings_of, picture, read, rows, strokes
from tests.test_report import with_edits, with_fields, words

AWKWARD = ["=1+1", "<b>", "*", "$x$", "../a", "שלום", "01", "<r>x</r>", "{{ 1 }}", "a", "A", "NUL"]

# Machado, Oliveira and Fernandes, 2009: protanopia, deuteranopia and tritanopia in linear RGB.
EYES = [
    [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
]


@pytest.fixture(scope="module")
def awkward(small):
    """Each awkward text is a label, and the name of a style of that label."""
    part = small.take(np.arange(6 * len(AWKWARD)))
    start = findings_of(with_fields(part, label=np.repeat(AWKWARD, 6).tolist()))
    names = (
        start.edit("name", k, samples=c.members(0), text=k) for k, c in start.characters.items()
    )
    return with_edits(start, *names)


def test_awkward_text_stays_text_in_every_table_format():
    odd = [*AWKWARD, " x", "{=A1}", "http://a.example", "a\nb", "1e3", "TRUE"]
    numbers = np.append(np.arange(len(odd) - 1.0), np.nan)
    columns = {"a": texts(odd), "b": sheets.repeated_texts(odd, np.arange(len(odd))), "n": numbers}
    wanted = [
        (text, text, None if np.isnan(n) else n) for text, n in zip(odd, numbers, strict=True)
    ]

    table = pyarrow.parquet.read_table(io.BytesIO(sheets.to_parquet(columns)))
    assert [tuple(row.values()) for row in table.to_pylist()] == wanted
    sheet = openpyxl.load_workbook(io.BytesIO(sheets.to_excel(columns))).active
    assert list(sheet.iter_rows(min_row=2, values_only=True)) == wanted
    assert {cell.data_type for cell in (*sheet["A"], *sheet["B"])} == {"s"}
    lines = list(csv.reader(io.StringIO(sheets.to_csv(columns).decode())))[1:]
    assert [line[:2] for line in lines] == [["'=1+1"] * 2, *([text] * 2 for text in odd[1:])]


def test_excel_refuses_what_it_would_cut_short():
    with pytest.raises(InkatlasError, match="1,048,575 rows"):
        sheets.to_excel({"n": np.arange(2**20)})
    with pytest.raises(InkatlasError, match="32,767 characters"):
        sheets.to_excel({"text": texts(["x" * 40_000])})


def test_awkward_text_stays_text_in_the_report_and_the_workbook(awkward):
    text = words(report_html(awkward, Choices(notes="\n".join(AWKWARD))))
    assert "".join(AWKWARD) in text
    for each in AWKWARD:
        assert f"Styles of “{each}”" in text and f"1 {each}" in text
    book = packs.table_files(awkward, ["styles", "metrics"], "xlsx")["tables.xlsx"]
    book = openpyxl.load_workbook(io.BytesIO(book))
    for name, column in (("styles", "A"), ("styles", "C"), ("metrics", "A")):
        assert {cell.value for cell in book[name][column]} >= set(AWKWARD)


def test_awkward_text_stays_text_in_figures_and_their_names(awkward):
    every = {figure.name: figure for figure in figures(awkward)}

    def written(name):
        return {e.text for e in ElementTree.fromstring(every[name].draw()).iterfind(".//{*}text")}

    assert written("plate") >= set(AWKWARD) <= written("chart-silhouette")
    galleries = {name: f.label for name, f in every.items() if name.startswith("styles-")}
    assert len({name.casefold() for name in galleries}) == len(AWKWARD)
    for name, label in galleries.items():
        assert unquote(name[len("styles-01-") :]) == label and label in written(name)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        *[(text, text) for text in ("=1+1", "$x$", "שלום", "Year 4")],
        *[("../a", "%2E.%2Fa"), ("<b>*", "%3Cb%3E%2A"), ("con", "%63on"), ("-a.", "%2Da%2E")],
        *[("a\u202eb\n", "a%E2%80%AEb%0A"), ("%2F", "%252F"), ("é" * 200, "é" * 80)],
    ],
)
def test_file_names_are_safe_everywhere(text, name):
    assert file_name(text) == name


def test_a_png_is_170_mm_wide_at_400_dpi_and_has_ink_on_it(awkward):
    image = Image.open(io.BytesIO(encoded(figures(awkward)[0].draw(), "png")))
    assert image.info["dpi"][0] == pytest.approx(400, abs=0.1)
    assert image.width / 400 * 25.4 == pytest.approx(170, abs=0.1)
    assert 0.01 < np.mean(np.asarray(image.convert("L")) < 100) < 0.2


@pytest.mark.parametrize("eye", [np.eye(3), *EYES])
def test_the_first_eight_colours_stay_apart_for_colour_blind_readers(eye):
    import cv2

    shades = np.array([list(bytes.fromhex(colour[1:])) for colour in COLOURS[:8]]) / 255
    seen = (shades**2.2 @ np.transpose(eye)).clip(0, 1).astype(np.float32)
    (lab,) = cv2.cvtColor(seen[None], cv2.COLOR_LRGB2Lab)
    assert min(np.linalg.norm(a - b) for a, b in itertools.combinations(lab, 2)) > 14


def test_a_layered_chart_is_drawn_whatever_altair_is_set_to_do_with_tables():
    import altair as alt

    from core.report.charts import confusion

    labels = texts(AWKWARD)
    table = {"label": labels, "predicted": labels[::-1], "samples": 417, "share": 1.0}
    with alt.data_transformers.enable("default", max_rows=1):
        drawn = ElementTree.fromstring(chart_svg(confusion(table)[0]))
    assert {each.text for each in drawn.iterfind(".//{*}text")} >= {*AWKWARD, "417"}


def test_export_writes_tables_and_figures(cli, three, tmp_path):
    out = tmp_path / "sent"
    flags = ["--as", "csv", "xlsx", "parquet", "svg", "--characters", "b"]
    assert cli("export", three, "--out", out, *flags)[0] == 0
    names = {path.name for path in out.iterdir()}
    assert names >= {"plate.svg", "styles-1-b.svg", "clusters-1-b.svg", "map-1-b.svg", "groups.csv"}
    listed = rows(out / "assignments.csv")
    assert len(listed) == 120 and listed[0]["writer"] == "Writer 01"
    stored = pyarrow.parquet.read_table(out / "assignments.parquet").to_pylist()
    sheet = openpyxl.load_workbook(out / "tables.xlsx")["assignments"]
    assert [[*map(str, row.values())] for row in stored] == [[*row.values()] for row in listed]
    assert [tuple(row.values()) for row in stored] == list(sheet.values)[1:]

    assert cli("export", three, "--out", out, "--as", "csv", "--real-ids")[0] == 0
    assert rows(out / "assignments.csv") == rows(tmp_path / "out/assignments.csv")
    assert cli("split", three, "--out", out / "split.XLSX")[0] == 0
    assert zipfile.is_zipfile(out / "split.XLSX")


def test_select_writes_just_those_samples(cli, three, small, tmp_path):
    out, listed = tmp_path / "some.inkml", rows(tmp_path / "out/assignments.csv")
    wanted = [i for i, row in enumerate(listed) if (row["label"], row["style"]) == ("b", "2")]
    assert cli("select", three, "--out", out, "--style", "b", 2, "--real-ids")[0] == 0
    ink = read_sources([out]).ink
    assert ink.fields["sample"].tolist() == [listed[i]["sample"] for i in wanted]
    assert strokes(ink) == strokes(small.take(np.array(wanted)))

    assert (
        cli("select", three, "--out", out, "--characters", "z", "--writers", "synthetic-07")[0] == 0
    )
    ink = read_sources([out]).ink
    assert ink.fields["label"].tolist() == ["z", "z"] and ink.synthetic and "hand" not in ink.fields
    for flags in (["--style", "b", 40], ["--samples", "nothing"], ["--writers", "nobody"]):
        status, _, said = cli("select", three, "--out", out, *flags)
        assert status == 1 and "This run has no" in said


def test_selected_crops_read_back_without_their_cameras_notes(small):
    image, exif, buffer = Image.open(io.BytesIO(picture(small, 0))), Image.Exif(), io.BytesIO()
    exif[270] = "SECRET"
    image.save(buffer, "JPEG", exif=exif)
    content = packs.ink_file(Ink.from_images([buffer.getvalue()], label=["=1+1"]), "a.zip")
    ink = read(content, "a.zip").ink
    assert ink.fields["label"].tolist() == ["=1+1"] and b"SECRET" not in ink.images[0]
