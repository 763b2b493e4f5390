"""Labels, writers and metadata from paths and from side tables."""

import unicodedata

import pytest

from core.errors import InkatlasError
from core.ink.naming import NamePattern
from core.ink.reading import Hints, Upload, read_sources
from tests.helpers import TABLE, picture, read, rows, zipped
from tests.test_tablets import workbook
from tests.test_unipen import POINTS, segments

DOT = "x,y\n1,2\n"


def fields(reading, *names):
    assert reading.rejected == []
    return [reading.ink.field(name).tolist() for name in names]


@pytest.mark.parametrize(
    ("pattern", "path", "facts"),
    [
        ("{writer}/{label}_*.csv", "set/w1/a_1_b.CSV", {"writer": "w1", "label": "a"}),
        ("{Writer ID}_{label}", "VP4_Straße.txyp.gz", {"writer": "VP4", "label": "Straße"}),
        ("age{age}\\*\\{label}.svc", "age9/x/..svc", {"age": "9", "label": "."}),
        ("{label}", unicodedata.normalize("NFD", "ä.csv"), {"label": "ä"}),
    ],
)
def test_a_pattern_takes_fields_from_the_end_of_a_path(pattern, path, facts):
    assert NamePattern(pattern).facts(path) == facts


@pytest.mark.parametrize("pattern", ["*.csv", "{label", "{}", "{a}_{a}", "{a}{b}", "{a}*"])
def test_a_pattern_that_cannot_work_is_refused(pattern):
    with pytest.raises(InkatlasError, match="pattern for names"):
        NamePattern(pattern)


def test_names_label_any_format_and_one_that_does_not_fit_is_named():
    members = {"w1/a_1.csv": DOT, "w2/a_1.csv": DOT, "w2/b_1.dat": POINTS, "w2/c.csv": DOT}
    reading = read(zipped(members), "set.zip", hints=Hints(names="{writer}/{label}_*"))
    assert reading.ink.fields["label"].tolist() == ["a", "a", "b"]
    assert reading.ink.fields["writer"].tolist() == ["w1", "w2", "w2"]
    assert "c.csv: its name does not fit the pattern" in str(reading.rejected[-1])


def test_a_pattern_takes_the_place_of_the_folder_as_an_images_label(small):
    members = {"ann/1.png": picture(small, 0), "bob/1.png": picture(small, 1)}
    reading = read(zipped(members), "set.zip", hints=Hints(names="{writer}/*"))
    assert fields(reading, "label", "writer") == [["", ""], ["ann", "bob"]]


@pytest.mark.parametrize(
    "table",
    [
        'file,label,Age\nin/a.csv,"one, two\nthree",7\nb,01,\n',
        "\ufeffMy list\r\n\r\nAge; File Name ;Label\r\n"
        '7;.\\in\\A.csv;"one, two\r\nthree"\r\n;;\r\n;b.dat;01',
        workbook(List=[["file", "label", "age"], ["a.csv", "one, two\nthree", 7], ["b.dat", "01"]]),
    ],
    ids=["clean", "untidy", "workbook"],
)
def test_a_side_table_by_file_labels_any_format(table):
    members = {"in/a.csv": DOT, "in/b.dat": POINTS, "in/c.csv": "x,y\n5,5\n", "labels.csv": table}
    assert fields(read(zipped(members), "set.zip"), "label", "writer", "age") == [
        ["one, two\nthree", "01", ""],
        ["", "7", ""],
        ["7", "", ""],
    ]


def test_a_side_table_may_go_by_sample_within_a_file_or_by_writer():
    def labelled(table, *names):
        members = {"a.csv": TABLE, "b.dat": POINTS + segments("0", "2"), "labels.csv": table}
        return fields(read(zipped(members), "set.zip"), *names)

    assert labelled("sample,label\ns2,z\nb.dat:0,y\n", "label") == [["a", "z", "y", "a"]]
    assert labelled("file,sample,label\na.csv,s1,z\nb.dat,1,y\n", "label") == [["z", "A", "a", "y"]]
    assert labelled("writer,group\nw2,g\n7,h\n", "group") == [["", "g", "h", "h"]]


def test_a_table_beside_a_zip_is_meant_for_it_and_an_ink_table_may_have_its_name():
    table = Upload("labels.csv", b"file,label,x\na.csv,z,far\n")
    reading = read_sources([Upload("set.zip", zipped({"a.csv": DOT})), table])
    assert fields(reading, "label", "other x") == [["z"], ["far"]]
    assert fields(read(TABLE, "labels.csv"), "label") == [["a", "A"]]


def test_a_row_reaches_nothing_outside_what_was_given(tmp_path):
    (tmp_path / "set").mkdir()
    (tmp_path / "private.csv").write_text(TABLE)
    (tmp_path / "set/a.csv").write_text(DOT)
    listed = f"file,label\na.csv,a\n../private.csv,b\n{tmp_path / 'private.csv'},c\n"
    (tmp_path / "set/labels.csv").write_text(listed)
    reading = read_sources([tmp_path / "set"])
    assert fields(reading, "label") == [["a"]]
    assert reading.notes == [
        'set/labels.csv: 2 rows name no file that was read, such as "../private.csv".'
    ]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("file,label\na.csv,a\na.csv,b\n", "line 3: a.csv is listed twice"),
        ("file,label\na.csv,one, two\n", "line 2: the header has 2 cells but this row has 3"),
        ('file,label\na.csv,"a\nb.csv,b\n', "quotation mark"),
        ("name,letter\na.csv,a\n", "needs a column `file` or `sample`"),
        ("file,label\nother.csv,a\n", 'its rows name no file that was read, such as "other.csv"'),
    ],
)
def test_a_bad_side_table_is_named_and_the_ink_still_loads(table, message):
    reading = read(zipped({"a.csv": DOT, "labels.csv": table}), "set.zip")
    (rejection,) = reading.rejected
    assert rejection.file == "set.zip/labels.csv" and message in str(rejection)
    assert len(reading.ink) == 1


def test_the_flags_combine_and_the_table_has_the_last_word(cli, tmp_path):
    (tmp_path / "w1").mkdir()
    (tmp_path / "w1/a_1.csv").write_text(DOT)
    (tmp_path / "people.csv").write_text("writer,age\nw1,9\n")
    (tmp_path / "fixes.tsv").write_text("file\tlabel\nw1/a_1.csv\tq\n")
    flags = ["--labels", tmp_path / "people.csv", "--labels", tmp_path / "fixes.tsv"]
    flags += ["--names", "{writer}/{label}_*.csv", "--out"]
    assert cli("convert", tmp_path / "w1/a_1.csv", *flags, tmp_path / "out.csv")[0] == 0
    (row,) = rows(tmp_path / "out.csv")
    assert (row["label"], row["writer"], row["age"]) == ("q", "w1", "9")
    assert (
        "one of the sources" in cli("convert", tmp_path / "w1", *flags, tmp_path / "fixes.tsv")[2]
    )
