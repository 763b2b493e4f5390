import gzip

import numpy as np
import pyarrow as pa
import pyarrow.parquet
import pytest

from core.ink.collection import Ink
from core.ink.reading import read_sources
from core.ink.writing import SUFFIXES, write_ink
from tests.helpers import TABLE, assert_same_ink, ink_of, read, reason, strokes

HEADER, BODY = TABLE.split("\n", 1)


def test_rows_become_strokes_and_samples():
    ink = ink_of(TABLE)
    assert strokes(ink) == [[[[0, 0], [1.5, 2]], [[3, 4]]], [[[5, 6], [7, -8.25]]]]
    assert ink.fields["label"].tolist() == ["a", "A"]
    assert ink.channels["t"].tolist() == [0, 0.01, 0.2, 0, 0.01]


SAVED_AS = {
    "tabs": TABLE.replace(",", "\t"),
    "semicolons and decimal commas": TABLE.replace(",", ";").replace(".", ","),
    "pipes": TABLE.replace(",", "|"),
    "spaces": TABLE.replace(",", " "),
    "spaces after commas": TABLE.replace(",", ", "),
    "byte-order mark": "\ufeff" + TABLE,
    "CRLF": TABLE.replace("\n", "\r\n"),
    "CR": TABLE.replace("\n", "\r"),
    "UTF-16": TABLE.encode("utf-16"),
    "gzip": gzip.compress(TABLE.encode()),
    "other header case": "Sample ID, LABEL ,Writer_id,Stroke,X,Y,T\n" + BODY,
    "title": "Pupils, spring term\n\n" + TABLE,
    "Excel's separator hint": "sep=,\n" + TABLE,
    "empty rows": TABLE.replace("\ns2", "\n\n,,,,,,\n  \ns2") + "\n\n",
    "a row of totals": TABLE + "Total,,,1,16.5,3.75,0.22\n",
    "no last newline": TABLE.rstrip(),
    "empty columns": TABLE.replace("\n", ",,\n"),
    "all quoted": "\n".join('"' + row.replace(",", '","') + '"' for row in TABLE.split()),
    "joined files": TABLE.replace("s2,A,w2,0,5", f"{HEADER}\ns2,A,w2,0,5"),
    "typographic minus": TABLE.replace("-8", "−8"),
    "ids only on first rows": TABLE.replace("s1,a,w1,0,1.5", ",,,,1.5").replace(
        "s1,a,w1,1", ",,,1"
    ),
    "a row of units": f"{HEADER}\n,,,,mm,mm,s\n{BODY}",
    "headings with units": "sample,label,writer,Stroke no.,X (mm),Y (mm),Time (s)\n" + BODY,
    "full-width digits": TABLE.replace(",7,", ",\uff17,"),
    "all at once": "\ufeffPupils;;\r\n\r\n"
    + f"{HEADER.upper().replace(',', ' , ')}\n\n{BODY}".replace(",", ";")
    .replace(".", ",")
    .replace("\n", "\r\n"),
    "a late stroke": "\n".join(TABLE.split()[i] for i in (0, 1, 2, 4, 5, 3)),
}


@pytest.mark.parametrize("content", SAVED_AS.values(), ids=SAVED_AS)
def test_a_file_as_people_save_it_reads_like_the_clean_one(content):
    assert_same_ink(ink_of(content), ink_of(TABLE))


@pytest.mark.parametrize("number", ["1,234,567.5", "1.234.567,5", "1 234 567,5", "1'234'567.5"])
def test_thousands_separators_are_read_where_they_can_be_nothing_else(number):
    assert ink_of(f"x\ty\n{number}\t1\n12\t2\n").xy[:, 0].tolist() == [1_234_567.5, 12]


def test_a_row_of_units_says_what_the_times_count():
    assert ink_of("x,y,t\npx,px,ms\n0,0,250\n").channels["t"].tolist() == [0.25]


def test_labels_and_ids_are_text():
    labels = ["1", "01", "1.0", "NA", "-", ",", '"', "null", "ñ", "=1+1"]
    rows = [f'{i:02},"{label.replace(chr(34), chr(34) * 2)}",1,2' for i, label in enumerate(labels)]
    ink = ink_of("\n".join(["sample,label,x,y", *rows]))
    assert ink.fields["label"].tolist() == labels
    assert ink.fields["sample"][1] == "01"


def test_x_and_y_alone_are_one_unlabelled_sample():
    ink = ink_of("x,y\n1,2\n3,4\n")
    assert strokes(ink) == [[[[1, 2], [3, 4]]]]
    assert list(ink.characters) == [""]


def test_without_ids_a_sample_ends_where_the_label_changes_or_the_strokes_restart():
    ink = ink_of("label,stroke,x,y\nt,0,1,1\nt,1,2,2\nt,0,3,3\nu,0,4,4\n")
    assert ink.stroke_counts.tolist() == [2, 1, 1]


def test_without_ids_a_label_on_a_first_row_starts_a_sample():
    ink = ink_of("label,x,y\nt,1,1\n,2,2\nt,3,3\n,4,4\n")
    assert (ink.fields["label"].tolist(), ink.stroke_sizes.tolist()) == (["t", "t"], [2, 2])


def test_ids_may_start_again_for_each_document():
    ink = ink_of("sample,document,x,y\n1,a,1,1\n2,a,2,2\n1,b,3,3\n")
    assert ink.fields["document"].tolist() == ["a", "a", "b"]


@pytest.mark.parametrize("zone", ["", "Z"])
def test_time_may_be_a_date(zone):
    ink = ink_of(f"x,y,t\n0,0,1970-01-02 00:00:00{zone}\n1,1,1970-01-02T00:00:01.5{zone}\n")
    assert ink.channels["t"].tolist() == [86_400, 86_401.5]


def test_ids_may_start_again_for_each_writer():
    ink = ink_of("sample,writer,x,y\n1,ann,1,1\n1,bob,2,2\n")
    assert ink.fields["sample"].tolist() == ["ann/1", "bob/1"]


def test_only_columns_constant_within_samples_are_metadata():
    ink = ink_of("sample,x,y,Age,tilt\n1,0,0,7,10\n1,1,1,7,11\n2,0,0,9,10\n")
    assert ink.metadata == ["age"]
    assert ink.fields["age"].tolist() == ["7", "9"]


def test_time_and_pressure_may_have_gaps():
    ink = ink_of("x,y,t,pressure\n0,0,NA,\n1,1,2,\n")
    np.testing.assert_array_equal(ink.channels["t"], [np.nan, 2])
    assert "pressure" not in ink.channels


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Title\n\nx,y\n1,2\n\n \nn/a,3\n", 'ink.csv, line 7: `x` is "n/a", which is not a number'),
        ("x,y\n1,2\n3,\n", "line 3: `y` is empty"),
        ("x,y\n1,inf\n", 'line 2: `y` is "inf"'),
        ("x,y\n1,1e200\n", "not a number within"),
        ("x,y,t\n1,2,noon\n", 'line 2: `t` is "noon"'),
        ("x,y\n1,2\n1,2,3\n", "line 3: the header has 2 cells but this row has 3"),
        ('label,x,y\na,1,2\n"b,1,2\nc,1,2\n', "line 3"),
        ('x,y,note\n1,2,"two\nlines"\n1,2,"smudged\n3,4,\n', "line 4: a quotation mark opens"),
        ('x,y,note\n1,2,"two\nlines"\n?,2,\n', 'line 4: `x` is "?"'),
        (TABLE + TABLE, "line 8: this sample's id and stroke were used further up"),
        ('x,y\n"1,234",5\n', "decimals or thousands"),
        ("x;y\n1.5;5\n1,5;5\n", "decimals or thousands"),
        ("x;y\n980;5\n1.020;5\n", 'line 3: `x` is "1.020", where the mark may stand for'),
        ("x;y\n1,020;980\n", "decimals or thousands"),
        ("x,y,time\n1,2,3\n1,2,oops\n", 'line 3: `time` is "oops"'),
        ("x,y,X\n1,2,3\n", "two columns are called `x`"),
        ("x,y\n", "no rows"),
        ("", "empty"),
        ("a,b\n1,2\n", "columns `x` and `y`"),
        ("label,x,y\na,1,2\né,1,2\n".encode("cp1252"), "line 3: the text is not UTF-8"),
        ("sample,label,x,y\n1,a,0,0\n1,b,1,1\n", 'line 3: sample "1" is labelled "b" here but "a"'),
        (gzip.compress(TABLE.encode())[:-9], "cannot be opened or unpacked"),
        (b"PAR1 and no more", "Parquet file cannot be read"),
    ],
)
def test_a_bad_table_is_named_with_its_line_and_cause(content, message):
    assert message in reason(content)


def test_parquet_may_hold_numbers_as_ids_and_nulls(tmp_path):
    columns = {"Sample": [1, 1, 2], "label": ["a", None, None], "x": [1, 2, 3], "y": [4.0, 5, 6]}
    pyarrow.parquet.write_table(pa.table(columns | {"t": [None, 1.0, 2.0]}), tmp_path / "a.parquet")
    ink = read_sources([tmp_path / "a.parquet"]).ink
    assert ink.fields["sample"].tolist() == ["1", "2"]
    assert ink.fields["label"].tolist() == ["a", ""]
    np.testing.assert_array_equal(ink.channels["t"], [np.nan, 1, 2])


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_written_ink_reads_back_the_same(suffix, small, tmp_path):
    awkward = Ink.from_strokes(
        [[np.array([[0.1, 1 / 3]])]] * 4, sample=list("abcd"), label=["=1+1", '"', "a\nb", "\\"]
    )
    ink = Ink.join([small, awkward])
    write_ink(ink, tmp_path / f"ink{suffix}")
    assert_same_ink(read_sources([tmp_path / f"ink{suffix}"]).ink, ink)


@pytest.mark.parametrize("separator", ",\t")
@pytest.mark.parametrize("rows", [2, 4])
def test_bare_quotation_marks_as_labels_are_named_and_lose_no_point(separator, rows):
    table = "sample,label,x,y\n" + 'a,",1,2\n' * rows + "b,c,1,2\n"
    assert "line 2: a quotation mark opens here" in reason(table.replace(",", separator))


@pytest.mark.parametrize(
    "header",
    [
        "id,character,subject",
        "Trial no.,Letter,Participant ID",
        "sample,char,user",
        "uid,label,author",
    ],
)
def test_other_words_for_sample_label_and_writer(header):
    reading = read(f"{header},stroke,x,y,t\n{BODY}")
    assert_same_ink(reading.ink, ink_of(TABLE))
    assert "as the writer" in reading.notes[0]


def table_of(header, *runs):
    """Five points for each run of cells."""
    return "\n".join([f"{header},x,y", *(f"{run},{i},{i}" for run in runs for i in range(5))])


@pytest.mark.parametrize(
    ("header", "runs", "labels", "kept"),
    [
        ("id,character,subject", ["1,a,p", "2,a,p", "1,b,q"], "aab", []),
        ("trial,letter", ["1,a", "2,a", "1,b", "2,b"], "aabb", ["trial"]),
        ("id,label,stroke", ["1,t,0", "2,a,0", "1,t,1"], "ta", []),
        ("id,label", ["7,a", "7,b", "8,a"], "aba", ["id"]),
        ("id,label,stroke", ["7,a,0", "7,a,1", "7,a,0", "8,a,0"], "aaa", ["id"]),
        ("id,label,stroke", ["1,a,0", "2,a,1", "3,a,0"], "aa", []),
        ("sample,char", ["1,a", "1,b"], [""], []),
        ("sample,label,writer,letter,subject", ["1,,,a,art"], [""], ["letter", "subject"]),
    ],
)
def test_a_column_of_another_name_parts_samples_but_never_joins_them(header, runs, labels, kept):
    ink = ink_of(table_of(header, *runs))
    assert (ink.fields["label"].tolist(), ink.metadata) == (list(labels), kept)


def test_an_id_that_counts_rows_is_not_a_sample():
    assert len(ink_of("id,x,y\n" + "".join(f"{i},1,{i}\n" for i in range(20)))) == 1


def test_columns_that_could_mean_two_things_are_named():
    assert "`id` may number its samples or its strokes" in reason(table_of("id", "1", "2"))
    assert "`char` and `symbol` may each be" in reason(table_of("char,symbol", "a,b"))
    for header, runs in (("Zeichen", "ab"), ("id,class", ["1,4", "1,4"])):
        (note,) = read(table_of(header, *runs)).notes
        assert f"--columns 'label={header.lower().removeprefix('id,')}'" in note
