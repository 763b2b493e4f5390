import pytest

from tests.helpers import ink_of, reason, strokes

UJI = """// A made-up sample
WORD ñ tst_UPV_W12-02
  NUMSTROKES 2
  POINTS 2 # 1 2 3 4
  POINTS 1 # 5 -6
"""


def test_a_sample_has_its_label_writer_and_session():
    ink = ink_of(UJI)
    assert strokes(ink) == [[[[1, 2], [3, 4]], [[5, -6]]]]
    assert {name: values[0] for name, values in ink.fields.items()} == {
        "sample": "tst_UPV_W12-02:ñ",
        "label": "ñ",
        "writer": "UPV_W12",
        "split": "tst",
        "site": "UPV",
        "repetition": "02",
    }


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("3 4", "3", "line 4: 2 points need 4 numbers, but there are 3"),
        ("3 4", "3 x", "line 4: a coordinate is not a number"),
        ("NUMSTROKES 2", "NUMSTROKES 3", "but found the end of the file"),
        ("NUMSTROKES 2", "NUMSTROKES 1", "line 5: expected `WORD"),
    ],
)
def test_a_bad_file_is_named_with_its_line_and_cause(old, new, message):
    assert message in reason(UJI.replace(old, new))
