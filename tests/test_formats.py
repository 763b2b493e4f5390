import gzip
import json

import numpy as np
import pytest

from core.ink.reading import Upload, read_sources
from tests import formats
from tests.formats import DOT, LETTERS, STEM, frame, office_parts, remarkable, rm_line, svg
from tests.helpers import assert_same_ink, ink_of, reason, strokes, zipped

TIMED = ("iam", "inkml", "omniglot", "quickdraw", "signature_pad", "uim 3.0", "uim 3.1")
PRESSED = ("inkml", "remarkable", "signature_pad", "uim 3.0", "uim 3.1", "xournal")
TEXT = ("iam", "inkml", "omniglot", "quickdraw", "signature_pad", "svg", "uji", "xournal")


@pytest.mark.parametrize("kind", LETTERS)
@pytest.mark.parametrize("name", ["i.csv", "i"])
def test_an_i_keeps_its_dot_whatever_the_file_is_called(kind, name):
    assert strokes(ink_of(LETTERS[kind], name)) == [[STEM, DOT]]
    assert strokes(ink_of(gzip.compress(LETTERS[kind]), name)) == [[STEM, DOT]]


@pytest.mark.parametrize("kind", TIMED)
def test_times_that_repeat_or_step_back_stay_as_they_are(kind):
    assert ink_of(LETTERS[kind]).channels["t"][:3].tolist() == [5.5, 5.5, 5.25]


@pytest.mark.parametrize("kind", PRESSED)
def test_a_lone_point_without_pressure_stays_in_its_stroke(kind):
    ink = ink_of(LETTERS[kind])
    assert ink.channels["pressure"][0] > 0 == ink.channels["pressure"][1]
    assert ink.stroke_sizes.tolist() == [3, 1]


@pytest.mark.parametrize("kind", TEXT)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_text_may_be_saved_by_windows_with_empty_lines(kind, encoding):
    text = ("\n" + LETTERS[kind].decode()).replace("\n", "\r\n\r\n")
    assert strokes(ink_of(text.encode(encoding))) == [[STEM, DOT]]


def test_an_iam_form_is_labelled_with_its_lines():
    fields = ink_of(formats.IAM).fields
    assert [values[0] for values in fields.values()] == ["z01-000", "\"i & I\nit's", "007"]


def test_an_iam_line_takes_its_text_from_the_ascii_folder():
    bare = "\n".join(n for n in formats.IAM.split("\n") if "Form" not in n and "Text" not in n)
    members = {
        "ascii/z01-000u.txt": "OCR:\n\nprinted\n\nCSR:\n\none \ntwo\n",
        "lineStrokes/z01-000u-02.xml": bare,
        "original/z01-000/strokesu.xml": bare,
    }
    reading = read_sources([Upload("iam.zip", zipped(members))])
    assert (reading.rejected, reading.ink.fields["label"].tolist()) == ([], ["two", "one\ntwo"])


def test_the_offline_iam_is_said_to_hold_no_pen_strokes():
    offline = (
        '<?xml version="1.0"?>\n<!DOCTYPE form SYSTEM "form-metadata.dtd">\n'
        '<form id="z01" writer-id="000"><handwritten-part/></form>'
    )
    assert "holds no pen strokes" in reason(offline)


def test_real_iam_forms(data):
    ink = read_sources([data / "ink/iam-ondb"]).ink
    assert list(ink.counts().values()) == [20, 20, 10, 3128, 87168]
    assert sum(len(label.split("\n")) for label in ink.fields["label"]) == 151
    assert not any("&" in label for label in ink.fields["label"])


def test_quick_draw_may_mix_raw_simplified_and_empty_drawings():
    lines = [
        {"word": "a", "key_id": 1, "drawing": [[[1, 2], [3, 4]], [[], []]]},
        {"word": "b", "key_id": 2, "drawing": []},
        {"word": "ç", "key_id": 3, "recognized": False, "drawing": [[[5.5], [6], [20]]]},
    ]
    ink = ink_of("\n".join(json.dumps(line, ensure_ascii=False) for line in lines))
    assert strokes(ink) == [[[[1, 3], [2, 4]]], [[[5.5, 6]]]]
    np.testing.assert_array_equal(ink.channels["t"], [np.nan, np.nan, 0.02])
    assert [values[1] for values in ink.fields.values()] == ["3", "ç", "", "false"]
    assert_same_ink(ink_of(json.dumps(lines, indent=2)), ink)


@pytest.mark.parametrize(("old", "new"), [("[5]", "[5,6]"), ("[5]", "[null]"), ("]]]}", "")])
def test_a_bad_quick_draw_line_is_named(old, new):
    assert "line 2: " in reason(formats.QUICKDRAW + formats.QUICKDRAW.replace(old, new))


def test_older_signature_pads_and_the_eraser():
    groups = json.loads(formats.SIGNATURE)
    eraser = groups[0] | {"compositeOperation": "destination-out"}
    for shape in ([group["points"] for group in groups], [*groups, eraser]):
        assert strokes(ink_of(json.dumps(shape))) == [[STEM, DOT]]
    steps = [(*STEM[1], *STEM[0]), (*STEM[2], *STEM[1]), (10, 5, 10, 4)]
    jquery = [dict(zip(("lx", "ly", "mx", "my"), step, strict=True)) for step in steps]
    assert strokes(ink_of(json.dumps(jquery))) == [[STEM, [[10, 4], [10, 5]]]]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ('<path d="M1 2 3 4m1 1h1M9 9"/><path/>', [[[1, 2], [3, 4]], [[4, 5], [5, 5]], [[9, 9]]]),
        (
            '<path d="M0 0h1v1zM0 0" stroke="red"/><path d="M9 9h5"/>',
            [[[0, 0], [1, 0], [1, 1], [0, 0]]],
        ),
        (
            '<g transform="scale(2 -2)"><polyline transform="translate(1)" points="0,1 2,3"/></g>',
            [[[2, -2], [6, -6]]],
        ),
        ('<symbol id="s"><line x2="1"/></symbol><use href="#s" y="5"/>', [[[0, 5], [1, 5]]]),
        (
            '<g display="none"><line x2="9"/></g><line x2="8" visibility="hidden"/><line x2="1"/>',
            [[[0, 0], [1, 0]]],
        ),
        ('<path d="M0 0C1 0 2 0 3 0"/><path d="M3 0C4 0 5 0 6 0"/>', [[[0, 0], [3, 0], [6, 0]]]),
    ],
)
def test_svg_lines(body, expected):
    assert strokes(ink_of(svg(body))) == [expected]


def test_svg_curves_are_followed_closely():
    (arc,) = ink_of(svg('<path d="M10 0A10 10 0 1 1 0 -10"/>')).strokes(0)
    np.testing.assert_allclose(np.hypot(*arc.T), 10)
    assert np.hypot(*(arc[1:] + arc[:-1]).T).min() / 2 > 9.85
    (parabola,) = ink_of(svg('<path d="M-1 1Q0 -1 1 1"/>')).strokes(0)
    np.testing.assert_allclose(parabola[:, 1], parabola[:, 0] ** 2)
    assert len(parabola) > 10


def test_an_svg_of_outlines_or_with_a_broken_path_is_refused():
    assert 'line 2: "NaN" is neither' in reason(svg('<path d="M0 0 1 1 NaN 2"/>'))
    assert "only filled outlines" in reason(svg('<path d="M0 0h5v5z" fill="black"/>'))


def pages(ink):
    return list(zip(ink.fields["document"], ink.field("page"), strokes(ink), strict=True))


def test_xournal_has_a_sample_for_each_written_page():
    second = '<page/><page><layer><stroke tool="pen">1,5 2 3 4</stroke></layer></page></xournal>'
    notes = formats.XOURNAL.replace("</xournal>", second)
    expected = [("n", "1", [STEM, DOT]), ("n", "3", [[[1.5, 2], [3, 4]]])]
    packed = zipped({"content.xml": notes, "META-INF/version": "current=4"})
    assert pages(ink_of(notes, "n")) == pages(ink_of(packed, "n")) == expected


def test_a_remarkable_notebook_keeps_its_page_order():
    sheets = [{"id": each, "idx": {"value": place}} for each, place in ("ac", "ba", "cb")]
    members = {
        "n.content": json.dumps({"cPages": {"pages": sheets}}),
        "n/a.rm": remarkable(rm_line(1, DOT)),
        "n/b.rm": remarkable(rm_line(1, STEM)),
    }
    assert pages(ink_of(zipped(members), "n")) == [("n", "1", [STEM]), ("n", "3", [DOT])]
    assert "only version 6" in reason(remarkable(version=5))


def test_remarkable_ink_moves_with_the_typed_text_beside_it():
    text = formats.rm_text(((30, 1), (0, 0), b"ab"), ((50, 1), (30, 1), b"\n"))
    anchors = [formats.rm_anchor((i, 1), (30 + i, 1), 100.0 * i) for i in (0, 1)]
    lines = [rm_line(60 + i, DOT, parent=(i, 1)) for i in (0, 1)]
    first, second = ink_of(remarkable(text, *anchors, *lines)).xy
    assert (second - first).tolist() == [100, 70]


def test_slides_place_their_ink_by_frames_and_groups():
    double = '<off x="3600" y="0"/><ext cx="720" cy="720"/><chExt cx="360" cy="360"/>'
    grouped = f"<grpSp><grpSpPr><xfrm>{double}</xfrm></grpSpPr>{frame('b', 1, 1, 2, 2)}</grpSp>"
    slides = {
        "slides/slide10.xml": frame("c", 50, 50, 2, 2),
        "slides/slide2.xml": frame("a", 0, 0, 2, 2, 'flipV="1"') + grouped,
        "slides/slide11.xml": frame("d", 0, 0, 2, 2, 'rot="5400000"'),
    }
    ink = ink_of(zipped(office_parts(slides, dict.fromkeys("abcd", "0 0, 1 1"))), "talk.zip")
    assert ink.fields["page"].tolist() == ["2", "10", "11"]
    expected = [[0, 2], [2, 0], [12, 2], [16, 6], [0, 0], [1, 1], [2, 0], [0, 2]]
    np.testing.assert_allclose(ink.xy, expected, atol=1e-9)


def test_word_has_a_sample_for_each_paragraph_with_ink():
    def anchor(link, x):
        across = f"<positionH><posOffset>{360 * x}</posOffset></positionH>"
        down = '<positionV relativeFrom="paragraph"><posOffset>0</posOffset></positionV>'
        return f"<anchor>{across}{down}{frame(link, 0, 0, 1, 1)}</anchor>"

    body = f"<p>{anchor('a', 5)}{anchor('b', 9)}</p><p>{anchor('c', 5)}</p>"
    parts = office_parts({"document.xml": body}, dict.fromkeys("abcd", "0 0, 1 1"), "word")
    plain = [[[0, 0], [1, 1]]]
    assert strokes(ink_of(zipped(parts))) == [[[[5, 0], [6, 1]], [[9, 0], [10, 1]]], plain, plain]


def test_documents_without_ink_say_so():
    assert "no pen strokes" in reason(zipped({"word/document.xml": "<document/>"}))
    assert "no document with pen ink" in reason(zipped({"[Content_Types].xml": "x,y\n1,2"}))
    broken = formats.SLIDE | {"ppt/ink/dot.xml": "<ink>\n<trace>"}
    assert "in its part ppt/ink/dot.xml, line 2" in reason(zipped(broken))


def test_real_files(data):
    def read(path):
        reading = read_sources([data / "formats" / path])
        assert reading.rejected == []
        return reading.ink

    for path, expected in {
        "iam-ondb": (2, 212, 3792),
        "quickdraw": (90, 101, 9840),
        "remarkable": (2, 19, 692),
        "xournalpp": (2, 8, 1212),
    }.items():
        assert tuple(map(read(path).counts().get, ("samples", "strokes", "points"))) == expected
    ours = read("wacom/ink.uim")
    wacoms = np.loadtxt(data / "formats/wacom/ink.csv", delimiter=",", skiprows=1)
    np.testing.assert_array_equal(ours.xy, wacoms[:, 1:3])
    np.testing.assert_allclose(ours.channels["pressure"], wacoms[:, 4], atol=1e-9)


def test_a_short_json_stroke_is_read_the_way_that_the_others_are():
    drawn = [[[1, y] for y in range(7)], [[5, 8], [6, 9], [7, 9]], [[1, -2]]]
    by_column = [np.transpose(each).tolist() for each in drawn]
    wide = [[[*point, 0.5, 0.5, 30, 40] for point in each] for each in drawn]
    for spelled in (drawn, by_column, wide):
        assert strokes(ink_of(json.dumps({"label": "i", "drawing": spelled}))) == [drawn]


def test_an_svg_without_any_style_keeps_its_dot():
    drawing = '<svg><path d="M1 4V9"/><circle cx="1" cy="1" r="1"/></svg>'
    assert strokes(ink_of(drawing)) == [[[[1, 4], [1, 9]], [[1, 1]]]]


def test_straight_svg_lines_that_are_read_together_keep_their_own_style_and_place():
    drawing = (
        '<svg><style>#b{display:none}</style><g stroke="red" transform="translate(10)">'
        '<path d="M0,0 L1,1"/><path d="M2 2"/><path id="b" d="M3 3 4 4"/><path d="M5 5h1"/>'
        '<path transform="scale(2)" d="M1 1 2-2"/><polyline id="c" points="6,6 7,7"/></g>'
        '<use href="#c" stroke="red"/></svg>'
    )
    lines = [[10, 0, 11, 1], [12, 2], [15, 5, 16, 5], [12, 2, 14, -4], [16, 6, 17, 7], [6, 6, 7, 7]]
    assert [each.ravel().tolist() for each in ink_of(drawing).strokes(0)] == lines
