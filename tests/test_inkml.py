import numpy as np
import pytest

from core.ink.reading import Upload, read_sources
from tests.formats import group, inkml
from tests.helpers import ink_of, reason, strokes, zipped


def points(trace, channels="X Y"):
    ((stroke,),) = strokes(ink_of(inkml(f"<trace>{trace}</trace>", channels)))
    return stroke


def channels_of(ink):
    return {k: [None if np.isnan(v) else v for v in each] for k, each in ink.channels.items()}


def context(name, channels, more=""):
    return f'<context xml:id="{name}"><traceFormat>{channels}</traceFormat>{more}</context>'


XY = '<channel name="X"/><channel name="Y"/>'
YX = '<channel name="Y"/><channel name="X"/>'


@pytest.mark.parametrize(
    ("trace", "expected"),
    [
        ("1 2,\n 3.5\t-4e1 ,", [[1, 2], [3.5, -40]]),
        ("10 20,'1'2,3 4", [[10, 20], [11, 22], [14, 26]]),
        ("10 20,'1'2,\"1\"-1,2-1", [[10, 20], [11, 22], [13, 23], [17, 23]]),
        ("10 20,'1 25,1'5,!0 5", [[10, 20], [11, 25], [12, 30], [0, 35]]),
        ('0 0,2 3,"1"1', [[0, 0], [2, 3], [5, 7]]),
        ("1-2,0.5.25,-.5-.5", [[1, -2], [0.5, 0.25], [-0.5, -0.5]]),
        ("1 2,*3,'1'1,**,\"1\"0,**", [[1, 2], [1, 3], [2, 4], [3, 5], [5, 6], [8, 7]]),
        ("#1F#a, ! - #10 ' 1", [[31, 10], [-16, 11]]),
    ],
)
def test_values_are_decoded(trace, expected):
    assert points(trace) == expected


@pytest.mark.parametrize(
    ("declared", "trace", "channels"),
    [
        ("T F Y X", "500 9 2 1, 750 8 4 3", {"t": [0.5, 0.75], "pressure": [9, 8]}),
        ("y OA x", "2 0 1, 4 0 3", {}),
        ("X Y T F", "1 2, 3 4", {}),
        ("F T X Y", "1 2, 3 4", {}),
        ("X Y F T", "1 2 9, 3 4", {"pressure": [9, None]}),
        ("X Y F", "1 2 ?, 3 4 8", {"pressure": [None, 8]}),
        ("X Y", "1 2 500, 3 4 750", {}),
        ("", "1 2 500, 3 4 750", {}),
    ],
)
def test_channels_may_come_in_any_order_and_number(declared, trace, channels):
    ink = ink_of(inkml(f"<trace>{trace}</trace>", declared))
    assert strokes(ink) == [[[[1, 2], [3, 4]]]]
    assert channels_of(ink) == channels


def test_an_intermittent_channel_keeps_its_value_until_it_is_given():
    rare = '<intermittentChannels><channel name="F" default="3"/></intermittentChannels>'
    ink = ink_of(inkml(context("c", XY + rare) + "<trace>0 0,1 1 5,2 2,3 3?,4 4*</trace>", ""))
    assert channels_of(ink) == {"pressure": [3, 5, 5, None, 5]}


def test_contexts_are_found_by_reference_by_group_and_by_position():
    body = f"""<definitions>
      <traceFormat xml:id="yx">{YX}</traceFormat>
      <inkSource xml:id="pen"><traceFormat>{YX}</traceFormat></inkSource>
      <context xml:id="by-format" traceFormatRef="#yx"/>
      <context xml:id="by-source" inkSourceRef="#pen"/>
      <context xml:id="inherited" contextRef="#by-source"/>
    </definitions>
    <trace>1 2</trace><trace contextRef="#by-format">2 1</trace>
    <traceGroup contextRef="#inherited"><traceGroup><trace>2 1</trace></traceGroup>
      <trace contextRef="#DefaultContext">1 2</trace></traceGroup>
    <trace>1 2</trace><context traceFormatRef="#yx"/><trace>2 1</trace>
    <context><brush/></context><trace>2 1</trace>"""
    assert strokes(ink_of(inkml(body, ""))) == [[[[1, 2]]] * 7]


def test_units_and_orientation_bring_contexts_together():
    def channels(units, y=""):
        return f'<channel name="X" units="{units}"/><channel name="Y" units="{units}" {y}/>'

    up = channels("cm", 'orientation="-ve"')
    turn = '<mapping type="affine"><affine>1 0 5, 0 -1 100</affine></mapping>'
    body = (
        f"{context('a', channels('mm'))}<trace>10 20</trace>{context('b', up)}<trace>1 -2</trace>"
        f"{context('c', XY, f'<canvasTransform>{turn}</canvasTransform>')}<trace>5 80</trace>"
    )
    assert strokes(ink_of(inkml(body, ""))) == [[[[10, 20]]] * 3]


def test_times_run_on_across_traces_and_timestamps():
    seconds = XY + '<channel name="T" units="s"/>'
    first = context("a", seconds, '<timestamp xml:id="s" timeString="2020-01-01T10:00:00"/>')
    later = '<context><timestamp timestampRef="#s" timeOffset="60000"/></context>'
    traces = '<trace>0 0 0.5</trace><trace timeOffset="2000">0 0 0.5</trace>'
    ink = ink_of(inkml(first + traces + later + traces, ""))
    assert channels_of(ink) == {"t": [0.5, 2.5, 60.5, 62.5]}


def test_hovering_and_highlighting_are_not_ink():
    marker = '<brush xml:id="m"><brushProperty name="rasterOp" value="maskPen"/></brush>'
    body = f"""<definitions>{marker}<brush xml:id="n" brushRef="#m"/></definitions>
    <trace type="penUp">9 9 1</trace><trace brushRef="#n">9 9 1</trace>
    <trace type="indeterminate">9 9 0, 1 1 5, 2 2 0, 3 3 5, 9 9 0, 9 9 0, 4 4 5</trace>"""
    assert strokes(ink_of(inkml(body, "X Y F"))) == [[[[1, 1], [2, 2], [3, 3]], [[4, 4]]]]
    switched = inkml("<trace>1 1 T, 9 9 F, 2 2 T</trace>", "X Y S")
    assert strokes(ink_of(switched)) == [[[[1, 1]], [[2, 2]]]]


def test_a_continued_trace_is_one_stroke():
    body = """<trace xml:id="a" continuation="begin">0 0,'1'1</trace><trace>9 9</trace>
    <trace xml:id="b" continuation="middle" priorRef="#a">'1'1</trace>
    <trace continuation="end" priorRef="#b">3 3</trace>"""
    assert strokes(ink_of(inkml(body))) == [[[[0, 0], [1, 1], [2, 2], [3, 3]], [[9, 9]]]]


def test_the_innermost_labels_are_samples_and_inherit_the_rest():
    letters = group("a", "<traceGroup><trace>1 1</trace></traceGroup>") + group(
        " &lt; ", '<annotation type="Writer ID">w2</annotation><trace>2 2</trace>'
    )
    about = '<annotation type="writer">w1</annotation><annotation type="Age">9</annotation>'
    ink = ink_of(inkml(about + group("word", letters) + "<trace>3 3</trace>"), "f")
    assert strokes(ink) == [[[[1, 1]]], [[[2, 2]]], [[[3, 3]]]]
    assert {name: values.tolist() for name, values in ink.fields.items()} == {
        "sample": ["f:0", "f:1", "f:2"],
        "label": ["a", "<", ""],
        "writer": ["w1", "w2", "w1"],
        "age": ["9", "9", "9"],
    }


def test_a_file_without_labelled_groups_is_one_sample():
    about = (
        '<annotation type="label">x+1</annotation><annotation type="sampleId">s7</annotation>'
        "<annotationXML><about><writerID>w3</writerID></about></annotationXML>"
    )
    traces = '<traceGroup><trace id="0">1 1</trace></traceGroup><traceView traceDataRef="0"/>'
    ink = ink_of(inkml(about + traces + "<definitions><trace>9 9</trace></definitions>"))
    assert strokes(ink) == [[[[1, 1]]]]
    assert [values[0] for values in ink.fields.values()] == ["s7", "x+1", "w3"]


@pytest.mark.parametrize(
    ("view", "expected"),
    [
        ('traceDataRef="#a" from="2"', [[2, 3]]),
        ('traceDataRef="#a" to="2"', [[1, 2]]),
        ('traceDataRef="#g" from="1:3" to="2:2:1"', [[3], [4, 5], [6]]),
        ('traceDataRef="#g" from="2:1:2" to="2:1:2"', [[5]]),
        ('traceDataRef="#v" from="2"', [[3]]),
    ],
)
def test_a_view_holds_a_range(view, expected):
    body = """<definitions><traceGroup xml:id="g"><trace xml:id="a">1 0,2 0,3 0</trace>
    <traceGroup><trace>4 0,5 0</trace><trace>6 0,7 0</trace></traceGroup></traceGroup>
    <traceView xml:id="v" traceDataRef="#a" from="2"/></definitions>"""
    (sample,) = strokes(ink_of(inkml(body + group("a", f"<traceView {view}/>"))))
    assert [[x for x, _ in stroke] for stroke in sample] == expected


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("<trace>1 2, 3 n/a</trace>", 'in this trace, "n/a" is not a number'),
        ("<trace>1 2, 3 4 5 6, 7 8</trace>", "4 values for 2 channels. Is a comma missing?"),
        ("<trace>1 2 3 4 5 6 7 8</trace>", "Is a comma missing?"),
        ("<trace>1,5 2,5, 3,5 4,5</trace>", "lacks X or Y"),
        ("<trace>'1'1</trace>", "lacks X or Y"),
        ('<trace contextRef="#c">1 2</trace>', 'contextRef "#c" names nothing'),
        ('<traceView traceDataRef="other.inkml#t"/>', "no other is read"),
        ('<trace id="t">1 2</trace><traceView traceDataRef="t" to="2"/>', "lie outside"),
        ('<traceView xml:id="v" traceDataRef="#v"/>', "in a circle"),
        ('<context xml:id="c" contextRef="#c"/>', "in a circle"),
    ],
)
def test_a_fault_is_named_with_its_line(body, message):
    assert (said := reason(inkml(body), "f")).startswith("f, line 2: ")
    assert message in said


@pytest.mark.parametrize(("label", "cause"), [(b"<", "write < as &lt;"), (b"\xb7", "not UTF-8")])
def test_a_bad_label_costs_only_its_file(label, cause):
    good = inkml(group("?", "<trace>1 2</trace>")).encode()
    members = {"bad.inkml": good.replace(b"?", label), "good.inkml": good}
    reading = read_sources([Upload("all.zip", zipped(members))])
    (rejection,) = reading.rejected
    assert str(rejection).startswith("all.zip/bad.inkml, line 2: ")
    assert cause in rejection.reason
    assert reading.ink.fields["label"].tolist() == ["?"]


def test_crohme_gives_a_sample_for_each_symbol(data):
    reading = read_sources([data / "formats/inkml-crohme"])
    assert [str(each)[:38] for each in reading.rejected] == [
        "inkml-crohme/MfrDB0104.inkml, line 15:"
    ]
    assert reading.ink.counts() | {"labels": 0} == {
        "samples": 70,
        "labels": 0,
        "writers": 5,
        "strokes": 100,
        "points": 3189,
    }
    (file,) = (file for file in reading.files if file.name == "MfrDB0001.inkml")
    assert file.ink.fields["label"].tolist() == ["1", "+", "2"]
    assert file.ink.stroke_counts.tolist() == [1, 2, 1]


def test_office_ink_lands_in_the_frame_that_powerpoint_recorded(data):
    reading = read_sources([data / "formats/inkml-office"])
    assert [len(file.ink.stroke_sizes) for file in reading.files] == [9, 13, 555, 6, 1]
    width, height = np.ptp(reading.files[0].ink.xy, axis=0)
    assert width / height == pytest.approx(8610600 / 2971800, rel=0.001)


@pytest.mark.parametrize("around", ["{}", "<traceGroup>{}</traceGroup>"])
def test_a_group_that_only_names_its_writer_keeps_the_label_around_it(around):
    inner = '<traceGroup><annotation type="writer">w</annotation><trace>1 2</trace></traceGroup>'
    body = around.format(f'<annotation type="truth">t</annotation>{inner}')
    ink = ink_of(f"<ink>{body}</ink>")
    assert (ink.fields["label"].tolist(), ink.fields["writer"].tolist()) == (["t"], ["w"])


def test_vietnamese_words_in_utf_8_that_is_declared_as_utf_16():
    word = "<traceGroup><annotationXML><Tg_Truth>{}</Tg_Truth></annotationXML>{}</traceGroup>"
    words = "".join(word.format(each, "<trace>1 2</trace>") for each in ("bản", "chất"))
    ink = ink_of(f'<?xml version="1.0" encoding="utf-16"?><ink>{words}</ink>')
    assert ink.fields["label"].tolist() == ["bản", "chất"]
