import pytest

from core.ink.reading import Upload, read_sources
from tests.helpers import ink_of, read, reason, strokes, zipped

POINTS = """.COORD X Y T
.WRITER_ID 7
.HAND L
.AGE ?
.PEN_DOWN
0 0 1000
1 1 1010
2 2 1020
.PEN_UP
5 5 1030
.PEN_DOWN
.PEN_DOWN
3 3 1040
4 4.5 1050
.PEN_UP
"""


def segments(*delineations):
    return "".join(f'.SEGMENT CHARACTER {each} OK "a"\n' for each in delineations)


@pytest.mark.parametrize(
    ("delineation", "xs"),
    [
        ("0", [[0, 1, 2]]),
        ("2", [[3, 4]]),  # The pen-up block has a number, and the empty block has none.
        ("0-2", [[0, 1, 2], [3, 4]]),
        ("0:1-2:0", [[1, 2], [3]]),
        ("0:1-0:1", [[1]]),
        ("0-0:1", [[0, 1]]),
        ("2,0:2-0", [[3, 4], [2]]),
    ],
)
def test_a_segment_takes_the_pen_down_points_in_its_range(delineation, xs):
    (sample,) = strokes(ink_of(POINTS + segments(delineation)))
    assert [[x for x, _ in stroke] for stroke in sample] == xs


def test_y_is_turned_downward_and_time_into_seconds():
    ink = ink_of(POINTS + segments("2"))
    assert strokes(ink) == [[[[3, -3], [4, -4.5]]]]
    assert ink.channels["t"].tolist() == [1.04, 1.05]
    assert [ink.field(name)[0] for name in ("writer", "hand", "age")] == ["7", "L", ""]


def test_coordinates_come_in_their_declared_order():
    assert strokes(ink_of(".COORD Y X\n.PEN_DOWN\n1 2\n")) == [[[[2, -1]]]]


def test_a_segment_without_a_range_runs_to_the_next_one():
    text = (
        '.SEGMENT WORD ? ? "\\""\n.PEN_DOWN\n1 1\n.PEN_DOWN\n2 2\n.SEGMENT WORD\n.PEN_DOWN\n3 3\n'
    )
    ink = ink_of(text)
    assert ink.stroke_counts.tolist() == [2, 1]
    assert ink.fields["label"].tolist() == ['"', ""]


def test_a_new_set_restarts_the_numbering():
    text = f".PEN_DOWN\n1 1\n.START_SET\n{segments('0')}.PEN_DOWN\n2 2\n"
    assert strokes(ink_of(text)) == [[[[2, -2]]]]


def test_keywords_and_latin_1_inside_a_comment_are_prose():
    comment = ".COMMENT Espa\xf1a uses\n  .PEN_DOWN and .PEN_UP\n1 2 3 4\n".encode("latin-1")
    assert len(ink_of(comment + (POINTS + segments("0")).encode())) == 1


def test_included_files_are_neither_samples_nor_rejects_and_name_the_contributor():
    members = {
        f"set/{folder}/{who}/a.dat": content
        for who in ("abc", "xyz")
        for folder, content in (
            ("data", f".INCLUDE {who}/a.dat\n{segments('0', '2')}"),
            ("include", POINTS),
        )
    }
    ink = ink_of(zipped(members), "set.zip")
    assert ink.fields["writer"].tolist() == ["abc/7", "abc/7", "xyz/7", "xyz/7"]
    assert len(read(zipped(members), "set.zip", only=["*/data/xyz/*"]).ink) == 2


def test_uploaded_files_find_each_other_without_their_folders():
    top = Upload("top.dat", f".INCLUDE abc/data/points.dat\n{segments('0')}".encode())
    reading = read_sources([Upload("points.dat", POINTS.encode()), top])
    assert (len(reading.ink), reading.rejected) == (1, [])


@pytest.mark.parametrize("wanted", ["../points.dat", "{outside}"])
def test_an_include_stays_inside_what_was_given(wanted, tmp_path):
    (tmp_path / "points.dat").write_text(POINTS)
    (tmp_path / "given").mkdir()
    include = wanted.format(outside=tmp_path / "points.dat")
    (tmp_path / "given/a.dat").write_text(f".INCLUDE {include}\n{segments('0')}")
    (rejection,) = read_sources([tmp_path / "given"]).rejected
    assert "points.dat, which was not given" in rejection.reason


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (".PEN_DOWN\n1 2\n3 oops\n", 'line 3: expected a point of 2 numbers but found "3 oops"'),
        (".PEN_DOWN\n1 2\n3", 'line 3: expected a point of 2 numbers but found "3"'),
        (POINTS + segments("3"), "line 16: the segment covers 3, but"),
        (POINTS + segments("0:5-2"), "no such strokes or points"),
        (POINTS + segments("one"), '"one" is not a range'),
        (".COORD X Y T\n.PEN_DOWN\n1 2\n", "the points have 2 numbers"),
        (".VERSION 1.0\n.INCLUDE ink.csv\n", "include itself"),
        (".VERSION 1.0\n", "holds no pen strokes"),
    ],
)
def test_a_bad_file_is_named_with_its_line_and_cause(content, message):
    assert message in reason(content)
