"""Tablet recordings, workbooks and JSON. The fixtures are synthetic."""

import io
import json
from dataclasses import replace

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.ink.collection import Ink
from core.ink.orientation import likely_turn
from core.ink.reading import Hints, read_sources
from core.ink.writing import write_ink
from tests.helpers import TABLE, assert_same_ink, ink_of, read, reason, rows, strokes

# An "i": hovering, the stem, hovering, and a dot of one point. (milliseconds, x, y, pressure)
PEN = [(0, 9, 9, 0), (8, 5, 5, 0), (16, 4, 10, 300), (24, 4, 15, 400), (32, 4, 20, 350)]
PEN += [(40, 4, 12, 0), (48, 4, 6, 0), (56, 4, 2, 200), (64, 8, 2, 0)]
I_STROKES = [[[[4, 10], [4, 15], [4, 20]], [[4, 2]]]]
I_TIMES = [0.016, 0.024, 0.032, 0.056]


def recording(header, row, pen=PEN):
    lines = (
        row.format(t=t, s=t / 1000, x=x, y=y, up=-y, p=p, on=int(p > 0), off=int(not p))
        for t, x, y, p in pen
    )
    return "\n".join([header, *lines]) + "\n"


RECORDINGS = {
    "txyp": recording("T\tX\tY\tP", "{t}\t{x}\t{y}\t{p}"),
    "events by number": recording("EventType;T;X;Y;P;Azimuth", "3;{t};{x};{y};{p};{t}"),
    "units in the headings": recording("Time (µs),X [mm],Y [mm],Force", "{t}000,{x},{y},{p}"),
    "seconds": recording("timestamp,pos_x,pos_y,pen_down", "{s},{x},{y},{on}"),
    "hover flags": recording("time_ms,x,y,in air", "{t},{x},{y},{off}"),
    "a barrel button": recording("time,x,y,button,pressure", "{t},{x},{y},{off},{p}"),
    "a clock": recording("time,x,y,pressure", "0:00:00.{t:03},{x},{y},{p}"),
    "aligned with spaces": recording("Task 1\n  T   X   Y   P", "{t:3} {x:3} {y:3} {p:3}"),
    "svc": recording("9", "{x} {up} {t} {on} 1800 500 {p}"),
    "svc without its count": recording("", "{x}\t{up}\t{s}\t{on}.0\t18\t5\t{p} "),
    "svc of four columns": recording("9", "{x} {up} {t} {on}").replace("\n", "\r\n"),
}


@pytest.mark.parametrize("content", RECORDINGS.values(), ids=RECORDINGS)
def test_hovering_is_not_ink_and_a_dot_of_one_point_is(content):
    ink = ink_of(content, "recording.dat")
    assert strokes(ink) == I_STROKES
    np.testing.assert_allclose(ink.channels["t"], I_TIMES)


@pytest.mark.parametrize(
    "content",
    [
        "x,y,event\n0,0,move\n4,10,down\n4,15,move\n4,20,move\n4,20,up\n4,6,move\n4,2,down\n4,2,up\n",
        "x,y,type\n4,10,pointerdown\n4,15,pointermove\n4,20,pointermove\n4,2,pointerdown\n",
        "x,y,pen_up\n4,10,0\n4,15,0\n4,20,1\n4,2,0\n",
        "x,y,contact\n4,10,TRUE\n4,15,TRUE\n4,20,TRUE\n4,6,FALSE\n4,2,TRUE\n",
        "idx,SPLINE_X,SPLINE_Y,SENSOR_PRESSURE\n0,4,10,.1\n0,4,15,.2\n0,4,20,0\n1,4,2,0\n",
    ],
    ids=["events", "events without up", "last points", "words", "Wacom"],
)
def test_strokes_come_from_whatever_marks_them(content):
    assert strokes(ink_of(content)) == I_STROKES


def test_times_that_repeat_or_step_back_leave_the_order_alone():
    times = [16, 0, 31, 31, 31, 47, 40, 62]
    ink = ink_of(
        recording("T,X,Y,P", "{t},{x},{y},{p}", [(t, i, 0, 9) for i, t in enumerate(times)])
    )
    assert strokes(ink) == [[[[i, 0] for i in range(8)]]]
    assert ink.channels["t"].tolist() == [t / 1000 for t in times]


@pytest.mark.parametrize(
    ("jump", "pause", "sizes"), [(0, 0, [8]), (50, 0, [4, 4]), (0, 200, [4, 4])]
)
def test_a_lone_row_without_pressure_is_a_lift_only_if_the_pen_jumps_or_pauses(jump, pause, sizes):
    pen = [(8 * i + pause * (i > 4), i + jump * (i > 4), 0, 9 * (i != 4)) for i in range(9)]
    assert ink_of(recording("T,X,Y,P", "{t},{x},{y},{p}", pen)).stroke_sizes.tolist() == sizes


def test_a_vague_column_of_flags_costs_a_table_with_strokes_no_point():
    assert len(ink_of("stroke,x,y,type\n0,0,0,0\n0,1,1,0\n1,2,2,1\n").xy) == 3


def test_a_mouse_has_no_pressure_and_still_writes():
    ink = ink_of("sample,x,y,pressure\n1,0,0,0\n1,1,1,0\n2,0,0,0\n2,1,1,5\n")
    assert strokes(ink) == [[[[0, 0], [1, 1]]], [[[1, 1]]]]


def test_wacom_starts_strokes_in_milliseconds_and_counts_on_in_seconds():
    lines = ["0,0,0,1700000000000.0", "0,1,1,1700000000000.25", "1,2,2,1700000002000.0"]
    ink = ink_of("\n".join(["idx,SPLINE_X,SPLINE_Y,SENSOR_TIMESTAMP", *lines]))
    assert (ink.channels["t"] - 1.7e9).tolist() == [0, 0.25, 2]


def test_svc_that_runs_down_the_page_has_y_first():
    pen = [(8 * i, 3 * i, i % 4, i % 4) for i in range(24)]
    across = ink_of(recording("24", "{x} {y} {t} {on} 0 0 {p}", pen))
    assert_same_ink(ink_of(recording("24", "{y} {x} {t} {on} 0 0 {p}", pen)), across)


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".parquet", ".jsonl"])
def test_written_ink_is_never_taken_for_a_recording(suffix, tmp_path):
    text = 'One, two, three, 4, 5, 6, seven, eight, nine, ten,\n"and" a\ttab\n.PEN_DOWN \nend'
    facts = {"time": ["5", "9"], "pen": ["0", "1"], "eos": ["1", "0"], "day": ["2020-01-01"] * 2}
    ink = Ink.from_strokes(
        [[np.eye(2), np.ones((3, 2))], [np.ones((1, 2))]],
        sample=["01", "total"],
        label=[text, "1.0"],
        **facts,
    )
    ink = replace(
        ink, channels={"t": np.arange(6.0) * 8, "pressure": np.array([0, 1, 0, 0, 2, 0.0])}
    )
    write_ink(ink, tmp_path / f"ink{suffix}")
    assert_same_ink(read_sources([tmp_path / f"ink{suffix}"]).ink, ink)


def test_columns_that_cannot_be_recognised_are_mapped_by_a_flag(cli, tmp_path):
    (tmp_path / "a.csv").write_text(
        recording("Versuch 1\nZeit;Rechts;Hoch;Spitze", "{t};{x},0;{y};{on}")
    )
    status, _, said = cli("inspect", tmp_path / "a.csv")
    assert status == 1 and "found Zeit, Rechts, Hoch, Spitze" in said and "--columns" in said
    flags = ["--columns", "x=rechts, y=3", "--columns", "ms=Zeit,down=Spitze"]
    assert cli("convert", tmp_path / "a.csv", *flags, "--out", tmp_path / "b.csv")[0] == 0
    ink = read_sources([tmp_path / "b.csv"]).ink
    assert (strokes(ink), ink.channels["t"].tolist()) == (I_STROKES, I_TIMES)
    assert "has no column `Links`" in cli("inspect", tmp_path / "a.csv", "--columns", "x=Links")[2]
    assert "The roles are" in cli("inspect", tmp_path / "a.csv", "--columns", "z=Hoch")[2]


def test_a_table_without_headings_is_mapped_by_number_and_headings_can_be_overruled():
    bare = recording("", "{p},{y},{x}")
    assert read(bare).unmapped and read(bare).headings == ["1", "2", "3"]
    assert strokes(read(bare, hints=Hints({"x": "3", "y": "2", "pressure": "1"})).ink) == I_STROKES
    swapped = read(recording("x,y,p", "{y},{x},{p}"), hints=Hints({"x": "y", "y": "x"}))
    assert strokes(swapped.ink) == I_STROKES
    (fault,) = read("x,y,tip\n0,0,1\n1,1,7\n", hints=Hints({"down": "tip"})).rejected
    assert fault.reason.startswith('line 3: `tip` is "7"')


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, lines in sheets.items():
        sheet = book.create_sheet(title)
        for line in lines:
            sheet.append(line)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


HEADER, *CELLS = (line.split(",") for line in TABLE.split())
CELLS = [[*row[:3], *map(float, row[3:])] for row in CELLS]
POINTS = [dict(zip(HEADER, row, strict=True)) | {"stroke": int(row[3])} for row in CELLS]


def test_a_workbook_reads_like_the_table_whatever_it_is_called():
    saved = workbook(
        Notes=[["Collected in spring"]], Ink=[["Pupils"], [], HEADER, *CELLS[:2], [], *CELLS[2:]]
    )
    assert_same_ink(ink_of(saved, "ink.dat"), ink_of(TABLE))


def test_a_workbooks_ids_and_labels_stay_text():
    lines = [[i, label, 1, 2] for i, label in enumerate([7, "07", "NA", 1.5, "a,\nb"])]
    ink = ink_of(workbook(Ink=[["sample", "label", "x", "y"], *lines]))
    assert ink.fields["label"].tolist() == ["7", "07", "NA", "1.5", "a,\nb"]
    assert ink.fields["sample"].tolist() == list("01234")


def test_each_sheet_is_read_and_a_bad_cell_is_named():
    ink = ink_of(workbook(Ann=[HEADER, *CELLS], Bob=[HEADER, *CELLS]))
    assert ink.fields["sample"].tolist() == ["Ann/s1", "Ann/s2", "Bob/s1", "Bob/s2"]
    bad = workbook(Ann=[[], ["x", "y"], [1, 2], ["?", 2]])
    assert 'in the sheet "Ann", row 4: `x` is "?"' in reason(bad)
    assert "cannot be read" in reason(bad[:-40]) or "damaged" in reason(bad[:-40])


def test_a_stray_cell_far_out_is_refused_before_it_fills_the_memory():
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = "x"
    book.save(buffer := io.BytesIO())
    assert "spans 1,048,576 rows and 16,384 columns" in reason(buffer.getvalue())


def lines_of(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


S1, S2 = {"sample": "s1", "label": "a", "writer": "w1"}, {"id": "s2", "label": "A", "writer": "w2"}
TUPLES = [[[0, 0, 0], [1.5, 2, 0.01]], [[3, 4, 0.2]]], [[[5, 6, 0], [7, -8.25, 0.01]]]
NAMED = [[[dict(zip("xyt", p, strict=True)) for p in s] for s in sample] for sample in TUPLES]
AS_JSON = {
    "points": lines_of(*POINTS),
    "untidy points": "\ufeff\n"
    + lines_of(*POINTS).replace("\n", "\r\n\r\n").replace(": 5.0", ': "5"'),
    "a list of points": json.dumps(POINTS, indent=2),
    "a list for each column": lines_of(
        S1 | {"stroke": [0, 0, 1], "x": [0, 1.5, 3], "y": [0, 2, 4], "t": [0, 0.01, 0.2]},
        S2 | {"x": [[5, 7]], "y": [[6, -8.25]], "t": [[0, 0.01]]},
    ),
    "strokes of tuples": lines_of(S1 | {"strokes": TUPLES[0]}, S2 | {"strokes": TUPLES[1]}),
    "strokes of objects": json.dumps(
        {
            "samples": [
                S1 | {"strokes": [{"points": s} for s in NAMED[0]]},
                S2 | {"points": NAMED[1][0]},
            ]
        }
    ),
}


@pytest.mark.parametrize("content", AS_JSON.values(), ids=AS_JSON)
def test_json_reads_like_the_table(content):
    assert_same_ink(ink_of(content), ink_of(TABLE))


def test_json_labels_stay_as_they_were_written():
    labels = ["1", "1.0", '"01"', '"2020-01-01"', "null"]
    ink = ink_of("".join(f'{{"label": {label}, "x": [1], "y": [2]}}\n' for label in labels))
    assert ink.fields["label"].tolist() == ["1", "1.0", "01", "2020-01-01", ""]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"x": 1, "y": 2}\n\n{"x": "?", "y": 2}\n', 'line 3: `x` is "?"'),
        ('{"x": 1, "y": 2}\n{"x": 1, "y": 2\n{"x": 1, "y": 2}\n', "line 2: the JSON is not valid"),
        ('{"x": [1, 2], "y": [1]}', "`x` has 2 values but `y` has 1"),
        ('{"strokes": [[[1, 2], [3]]]}', "the same numbers"),
        ('{"a": 1, "b": 2}\n', "--columns"),
        ('{"x": ' + "[" * 100_000, "nested too deeply"),
        ("2\n1 2 3 0\n1 2 4 0\n", "never touches"),
        ("T,X,Y,P\n0,1,1,0\n8,2,2,0\n", "never touches"),
        ("2\n1 2 3 1\n1 2 4\n", "line 3: the first row has 4 cells but this one has 3"),
    ],
    ids=range(9),
)
def test_a_bad_file_is_named_with_its_line_and_cause(content, message):
    assert message in reason(content)


_SCRAPS = [
    b"\n",
    b",",
    b";",
    b"\t",
    b'"',
    b" ",
    b"-",
    b"9e99",
    b"[",
    b"]",
    b"{}",
    b"[]",
    b"null",
    b"0",
]


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(
    clean=st.sampled_from([*RECORDINGS.values(), *AS_JSON.values()]),
    edits=st.lists(
        st.tuples(
            st.floats(0, 1), st.integers(0, 6), st.binary(max_size=2) | st.sampled_from(_SCRAPS)
        ),
        max_size=3,
    ),
)
def test_a_damaged_table_gives_sound_ink_or_a_reason(clean, edits):
    content = clean.encode()
    for place, cut, insert in edits:
        at = int(place * len(content))
        content = content[:at] + insert + content[at + cut :]
    reading = read(content)
    ink = reading.ink
    assert bool(reading.rejected) != bool(len(ink))
    assert (
        np.isfinite(ink.xy).all() and (ink.stroke_sizes > 0).all() and (ink.stroke_counts > 0).all()
    )
    assert {len(each) for each in ink.channels.values()} <= {len(ink.xy)}


_TEXT = st.text('ab1,;" \t\n.=-é', max_size=12).map(str.strip)
_STROKE = st.lists(st.tuples(st.floats(-1e9, 1e9), st.floats(-1e9, 1e9)), min_size=1, max_size=3)


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(
    samples=st.lists(
        st.tuples(_TEXT, _TEXT, st.lists(_STROKE, min_size=1, max_size=3)), min_size=1, max_size=4
    ),
    suffix=st.sampled_from([".csv", ".tsv", ".parquet", ".jsonl"]),
)
def test_any_written_ink_reads_back_the_same(samples, suffix, tmp_path_factory):
    labels, writers, drawn = zip(*samples, strict=True)
    ink = Ink.from_strokes(
        [[np.array(s) for s in each] for each in drawn], label=labels, writer=writers
    )
    path = tmp_path_factory.getbasetemp() / f"any{suffix}"
    write_ink(ink, path)
    assert_same_ink(read_sources([path]).ink, ink)


@pytest.mark.parametrize(
    ("name", "counts", "seconds", "turn"),
    [
        ("svc/00026_w.cz.fnusa.10_1.svc", (6, 881), 10.7, ""),
        ("svc/signal.svc", (5, 819), 11.7, ""),
        ("openhandwrite/VP4_Flop.txyp", (5, 196), 1.95, ""),
        ("openhandwrite/VP4_Straße.txyp", (6, 325), 2.96, ""),
        ("wacom/ink.csv", (4, 880), 6.54, ""),
        ("csv/szamok-gyors_tempoval-1.csv", (12, 523), 4.07, "swap"),
    ],
)
def test_real_recordings_run_from_left_to_right_in_seconds(data, name, counts, seconds, turn):
    reading = read_sources([data / "formats" / name])
    assert likely_turn([reading.ink]) == turn
    ink = (reading.turned(turn) if turn else reading).ink
    assert (len(ink.stroke_sizes), len(ink.xy)) == counts
    assert np.ptp(ink.channels["t"]) == pytest.approx(seconds, abs=0.05)
    assert ink.strokes(0)[0][0, 0] < ink.strokes(0)[-1][-1, 0]


def test_the_command_names_the_turn_that_sideways_writing_needs(cli, tmp_path):
    pen = [(8 * i, i % 4, 3 * i, i % 4 // 2) for i in range(24)]
    (tmp_path / "a.csv").write_text(recording("T,X,Y,P", "{t},{x},{y},{p}", pen))
    assert "add --turn swap" in cli("inspect", tmp_path / "a.csv")[2]
    cli("convert", tmp_path / "a.csv", "--turn", "swap", "--out", tmp_path / "b.csv")
    assert [(row["x"], row["y"]) for row in rows(tmp_path / "b.csv")[:2]] == [
        ("6", "2"),
        ("9", "3"),
    ]
