import pytest

from core.ink.reading import Upload, read_sources

DRAWING = "START\n1.5,-2,0\n3,-4,20\nBREAK\n5,0,500\nBREAK\n"


@pytest.mark.parametrize("text", [DRAWING, DRAWING.lower().replace("\n", "\r\n\r\n")])
def test_the_path_names_label_and_writer_and_y_is_turned(text):
    ink = read_sources([Upload("Greek/character01/0394_02.txt", text.encode())]).ink
    assert (ink.fields["label"][0], ink.fields["writer"][0]) == ("Greek-01", "Greek_02")
    assert [stroke.tolist() for stroke in ink.strokes(0)] == [[[1.5, 2], [3, 4]], [[5, 0]]]
    assert ink.channels["t"].tolist() == [0, 0.02, 0.5]


def test_a_bad_line_is_named():
    (rejection,) = read_sources([Upload("a.txt", (DRAWING + "7,n/a,0\n").encode())]).rejected
    assert rejection.reason.startswith("line 7:")
