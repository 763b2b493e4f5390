"""Whatever a file holds, it gives ink or a clear refusal, and it reaches nothing outside itself."""

import gzip
import os
import random
import re

import numpy as np
import pytest

from core import limits
from core.ink import files
from core.ink.collection import Ink
from core.ink.reading import Upload, read_sources
from tests import formats
from tests.formats import LETTERS, group, inkml, svg
from tests.helpers import TABLE, ink_of, picture, read, reason, zipped

ROUNDS = int(os.environ.get("INKATLAS_MUTATIONS", 150))

ODD = [
    *(b"", b"0", b"-1", b"1e308", b"1e999", b"nan", b"inf", b"9" * 30, b"9" * 5000, b"1:1:1"),
    *(b"null", b"[]", b"{}", b'""', b"?", b"*", b"'", b"#", b",", b"<", b"\n", b"\0", b"\xff"),
    *("٣".encode(), "²".encode(), b"\\ud800", b"\xff\xff\xff\x7f"),
]


def mutated(data, rng):
    for _ in range(rng.choice((1, 1, 2, 4))):
        words = [m.span() for m in re.finditer(rb"[-\w.#]+", data)]
        numbers = [m.span() for m in re.finditer(rb"[-0-9.]+", data)]
        lines = [m.span() for m in re.finditer(rb"<\w[^<>]*/>|[^\n]+\n", data)]
        at = rng.randrange(len(data) + 1)
        spans = rng.choice((words, numbers, numbers, lines)) or [(at, at)]
        (a, b), (c, d) = rng.choice(spans), rng.choice(spans)
        data = rng.choice(
            (
                data[:at],
                data[:at] + rng.randbytes(1) + data[at + 1 :],
                data[:at] + rng.choice(ODD) + data[at:],
                data[:a] + data[b:],
                *[data[:a] + rng.choice(ODD) + data[b:]] * 3,
                *[data[:a] + data[c:d] + data[b:]] * 2,
            )
        )
    return data


def gives_ink(data):
    reading = read(data, "f")
    assert len(reading.files) + len(reading.rejected) == 1
    for rejection in reading.rejected:
        assert len(rejection.reason) > 10 and rejection.reason.encode(), data
    for ink in (file.ink for file in reading.files):
        assert np.isfinite(ink.xy).all() and ink.stroke_sizes.min() > 0 < ink.stroke_counts.min()
        assert ink.stroke_offsets[-1] == len(ink.xy), data
        assert all(len(c) == len(ink.xy) and not np.isinf(c).any() for c in ink.channels.values())
        assert all(len(values) == len(ink) for values in ink.fields.values())
        assert ink.digest
    return bool(reading.files)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", LETTERS)
def test_a_damaged_file_gives_ink_or_a_reason(kind):
    rng = random.Random(kind)
    assert {gives_ink(mutated(LETTERS[kind], rng)) for _ in range(ROUNDS)} == {True, False}


@pytest.mark.filterwarnings("error")
def test_a_damaged_part_of_a_document_gives_ink_or_a_reason():
    rng = random.Random(0)
    notebook = {"n.content": '{"cPages":{"pages":[{"id":"a","idx":{"value":"b"}}]}}'}
    outcomes = set()
    for _ in range(ROUNDS):
        parts = rng.choice((formats.SLIDE, notebook | {"n/a.rm": formats.REMARKABLE}))
        name, part = rng.choice(list(parts.items()))
        part = mutated(part.encode() if isinstance(part, str) else part, rng)
        outcomes.add(gives_ink(zipped(parts | {name: part})))
    assert outcomes == {True, False}


@pytest.fixture
def given(tmp_path):
    """A folder, with files beside it that were not given."""
    (tmp_path / "secret.txt").write_text("SECRET")
    (tmp_path / "secret.dtd").write_text('<!ENTITY e "SECRET">')
    (tmp_path / "secret.dat").write_text(".PEN_DOWN\n777 777\n")
    (tmp_path / "secret.csv").write_text("x,y\n777,777\n")
    (tmp_path / "secret.xml").write_text(inkml('<trace xml:id="t">777 777</trace>'))
    (tmp_path / "secret.svg").write_text(svg('<path id="t" d="M777 777h1"/>'))
    (tmp_path / "given").mkdir()
    return tmp_path / "given"


def assert_nothing_leaks(folder):
    reading = read_sources([folder])
    assert "SECRET" not in repr((reading.rejected, reading.ink.fields))
    assert 777 not in abs(reading.ink.xy)
    return reading


@pytest.mark.parametrize(
    "doctype",
    [
        '[<!ENTITY e SYSTEM "{}/secret.txt">]',
        'SYSTEM "{}/secret.dtd"',
        '[<!ENTITY % p SYSTEM "{}/secret.dtd"> %p;]',
    ],
)
def test_an_entity_never_reaches_another_file(given, doctype):
    prologue = f"<!DOCTYPE ink {doctype.format(given.parent.as_uri())}>"
    (given / "a.inkml").write_text(prologue + inkml(group("&e;", "<trace>1 2</trace>")))
    (rejection,) = assert_nothing_leaks(given).rejected
    assert "nothing outside it is read" in rejection.reason


def test_an_entity_of_the_file_itself_is_read():
    text = '<!DOCTYPE ink [<!ENTITY e "é">]>' + inkml(group("&e;", "<trace>1 2</trace>"))
    assert ink_of(text).fields["label"].tolist() == ["é"]


@pytest.mark.parametrize("absolute", [False, True])
def test_no_reference_reaches_another_file(given, absolute):
    up = given.parent.as_posix() if absolute else ".."
    include = f'<include xmlns="http://www.w3.org/2001/XInclude" href="{up}/secret.xml"/>'
    links = f'<Relationships><Relationship Id="a" Target="{up}/secret.xml"/></Relationships>'
    slide = formats.office_parts({"slides/slide1.xml": formats.frame("a", 0, 0, 1, 1)}, {})
    for name, content in {
        "view.inkml": inkml(f'<traceView traceDataRef="{up}/secret.xml#t"/>').encode(),
        "include.inkml": inkml(include).encode(),
        "use.svg": svg(f'<use href="{up}/secret.svg#t"/><image href="{up}/secret.svg"/>').encode(),
        "link.pptx": zipped(slide | {"ppt/slides/_rels/slide1.xml.rels": links}),
        "unipen.dat": f'.VERSION 1\n.INCLUDE {up}/secret.dat\n.SEGMENT WORD 0 ? "a"\n'.encode(),
    }.items():
        (given / name).write_bytes(content)
    (given / "link.csv").symlink_to(given.parent / "secret.csv")
    assert len(assert_nothing_leaks(given).rejected) == 6


def test_a_labels_row_never_reaches_another_file(given):
    ink = Ink.from_strokes([[np.eye(2)], [np.eye(2).cumsum(0)]])
    (given.parent / "secret.png").write_bytes(picture(ink, 0))
    (given / "a.png").write_bytes(picture(ink, 1))
    rows = f"file,label\na.png,a\n../secret.png,b\n{given.parent}/secret.png,c\n"
    (given / "labels.csv").write_text(rows)
    assert read_sources([given]).ink.images.tolist() == [picture(ink, 1)]


def test_a_zip_member_is_only_a_name(given):
    before = sorted(given.parent.rglob("*"))
    members = {"../secret.csv": TABLE, f"{given.parent}/new.csv": TABLE}
    (given / "a.zip").write_bytes(zipped(members))
    assert len(assert_nothing_leaks(given).ink) == 2
    assert sorted(given.parent.rglob("*")) == sorted([*before, given / "a.zip"])
    assert (given.parent / "secret.csv").read_text() == "x,y\n777,777\n"


def doubling(first, next_one):
    return first + "".join(next_one.format(i + 1, i) for i in range(40))


BOMBS = {
    "entities": (
        "<!DOCTYPE ink ["
        + doubling('<!ENTITY e0 "1 2,">', '<!ENTITY e{0} "&e{1};&e{1};">')
        + f"]>{inkml('<trace>&e30;</trace>')}",
        "expand without bound",
    ),
    "views": (
        inkml(
            doubling(
                '<trace id="0">1 2</trace>',
                '<traceView id="{0}">' + '<traceView traceDataRef="{1}"/>' * 2 + "</traceView>",
            )
        ),
        "repeat its ink",
    ),
    "uses": (
        svg(doubling('<line id="0" x2="1"/>', '<g id="{0}">' + '<use href="#{1}"/>' * 2 + "</g>")),
        "more than 2,000,000 numbers",
    ),
    "own use": (svg('<g id="g"><use href="#g"/></g>'), "in a circle"),
    "groups": (inkml("<traceGroup>" * 101 + "</traceGroup>" * 101), "nested more than 100 deep"),
    "open groups": (inkml("<traceGroup>" * 100_000), "nested more than 100 deep"),
    "lists": ('[[{"x":' + "[" * 100_000, "nested too deeply"),
    "drawings": ('{"word":"a","drawing":' + "[" * 100_000, "line 1"),
    "points": (inkml(f"<trace>{'1 1,' * 1_000_002}</trace>"), "more than 1,000,000 points"),
}


@pytest.mark.parametrize("kind", BOMBS)
def test_a_file_that_would_not_end_is_refused(kind):
    content, message = BOMBS[kind]
    assert message in reason(content)


@pytest.mark.parametrize(
    ("limit", "kinds", "message"),
    [
        ("UNPACKED_BYTES", ["pptx", "gzip"], "unpacks to more than"),
        ("SAMPLE_BYTES", ["iam", "inkml", "omniglot", "remarkable", "signature_pad"], "MB"),
        ("SAMPLE_BYTES", ["uim 3.1", "xournal"], "MB"),
        ("SVG_NUMBERS", ["svg"], "numbers"),
        ("XML_TAGS", ["inkml", "pptx"], "XML tags"),
        ("POINTS_PER_FILE", ["quickdraw"], "points"),
    ],
)
def test_a_file_past_a_limit_is_refused(monkeypatch, limit, kinds, message):
    monkeypatch.setattr(limits, limit, 2)
    contents = LETTERS | {"gzip": gzip.compress(LETTERS["xournal"])}
    for kind in kinds:
        (rejection,) = read_sources([Upload("f", contents[kind])]).rejected
        assert message in rejection.reason


def test_a_large_gzip_is_measured_and_then_read_or_refused(monkeypatch):
    monkeypatch.setattr(files, "_UNMEASURED", 10)
    packed = gzip.compress(TABLE.encode())
    assert len(ink_of(packed)) == 2
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 20)
    assert "unpacks to more than" in reason(packed)
