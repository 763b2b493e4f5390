import gzip

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core import limits
from core.ink.reading import Upload, read_sources
from core.workspace import datasets
from tests.helpers import TABLE, assert_same_ink, ink_of, read, reason, zipped
from tests.test_uji import UJI
from tests.test_unipen import POINTS, segments


def test_a_bad_file_is_named_and_the_good_ones_load():
    members = {"a.csv": TABLE, "b.csv": "x,y\n1,?\n", "README": "Hello", "c.zip": "broken"}
    reading = read(zipped(members | {"__MACOSX/._a.csv": "\0", ".DS_Store": "\0"}), "set.zip")
    assert len(reading.ink) == 2
    assert [each.file for each in reading.rejected] == ["set.zip/b.csv", "set.zip/c.zip"]


def test_the_same_file_twice_is_read_once():
    copies = [Upload("a.csv", TABLE.encode()), Upload("b.gz", gzip.compress(TABLE.encode()))]
    archive = Upload("c.zip", zipped({"a.csv": TABLE, "backup/a.csv": TABLE}))
    assert len(read_sources([*copies, archive, archive]).ink) == 2


def test_the_same_ink_in_another_spelling_or_with_more_samples_is_read_once():
    plain = "x,y\n1,2\n3,4\n"
    spellings = [plain, plain.replace(",", ";"), TABLE, TABLE + "s3,b,w1,0,1,1,0\n"]
    uploads = [Upload(f"{i}.csv", content.encode()) for i, content in enumerate(spellings)]
    assert read_sources(uploads).ink.fields["sample"].tolist() == ["0.csv:0", "s1", "s2", "s3"]


def test_equal_samples_in_a_collection_are_all_kept():
    assert len(ink_of("sample,x,y\n1,0,0\n2,0,0\n")) == 2
    assert len(ink_of(zipped({"1.csv": "x,y\n0,0\n", "2.csv": "x,y\n0,0\n"}), "dots.zip")) == 2


def test_files_that_reuse_ids_keep_their_samples_apart():
    ink = ink_of(zipped({"a.csv": TABLE, "b.csv": TABLE.replace(",0\n", "9,0\n")}), "set.zip")
    assert ink.fields["sample"].tolist() == ["s1", "s2", "b.csv/s1", "b.csv/s2"]


def test_a_folder_reads_the_same_on_disk_zipped_or_uploaded(tmp_path):
    members = {"in/a.csv": TABLE, "b.txt": UJI, ".hidden": "?"}
    for name, content in members.items():
        (tmp_path / "set" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "set" / name).write_text(content, encoding="utf-8")
    uploads = [Upload(f"set/{name}", members[name].encode()) for name in sorted(members)]
    readings = (
        read_sources([tmp_path / "set"]),
        read(zipped(members), "a.zip"),
        read_sources(uploads),
    )
    assert [(len(each.ink), each.rejected) for each in readings] == [(3, [])] * 3
    assert len({each.ink.digest for each in readings}) == 1


def test_a_collection_in_which_only_some_samples_have_times_is_stored_whole(workspace):
    reading = read(zipped({"a.txt": UJI, "b.csv": TABLE, "c.csv": "x,y\n1,2\n"}), "set.zip")
    dataset, _ = datasets.import_ink(workspace, "Mixed", reading)
    assert_same_ink(datasets.load_ink(workspace, dataset), reading.ink)


def test_a_link_does_not_lead_out_of_a_folder(tmp_path):
    (tmp_path / "private.csv").write_text(TABLE)
    (tmp_path / "set").mkdir()
    (tmp_path / "set/a.csv").symlink_to(tmp_path / "private.csv")
    assert "outside the folder" in read_sources([tmp_path / "set"]).rejected[0].reason


def test_a_pattern_that_picks_nothing_says_so():
    (rejection,) = read(zipped({"a.csv": TABLE}), "a.zip", only=["*.dat"]).rejected
    assert rejection.reason == "no file in it matches *.dat."


def test_input_past_a_limit_is_refused(monkeypatch):
    nested = TABLE
    for depth in range(limits.NESTING + 1):
        nested = zipped({"a.zip" if depth else "a.csv": nested})
    assert "nested more than 4 deep" in reason(nested, "a.zip")
    monkeypatch.setattr(limits, "POINTS_PER_SAMPLE", 2)
    assert 'sample "s1" has 3 points' in reason(TABLE)
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 100)
    assert "unpacks to more than" in reason(gzip.compress(bytes(101)))
    assert "unpacks to more than" in reason(zipped({"a": bytes(60), "b": bytes(60)}), "a.zip")


@pytest.mark.parametrize("clean", [TABLE, UJI, POINTS + segments("0:1-2", "2")], ids=list("tju"))
@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(
    edits=st.lists(
        st.tuples(
            st.floats(0, 1),
            st.integers(0, 4),
            st.binary(max_size=2)
            | st.sampled_from([b"\n", b",", b'"', b" ", b"-", b".", b"9e9", b":"]),
        ),
        max_size=4,
    )
)
def test_a_damaged_file_gives_sound_ink_or_a_reason(clean, edits):
    content = clean.encode()
    for place, cut, insert in edits:
        at = int(place * len(content))
        content = content[:at] + insert + content[at + cut :]
    reading = read(content)
    assert bool(reading.rejected) != bool(len(reading.ink))
    assert np.isfinite(reading.ink.xy).all()
    assert (reading.ink.stroke_sizes > 0).all() and (reading.ink.stroke_counts > 0).all()


@pytest.mark.parametrize(
    ("source", "only", "samples", "labels", "writers"),
    [
        ("letters.csv.gz", [], 9_012, 26, 257),
        ("uji-v1", [], 1_364, 62, 11),
        ("uji-v2-digits.txt", [], 1_200, 10, 60),
        ("pendigits/pendigits-train", [], 7_494, 10, 30),
        ("pendigits", [], 10_992, 10, 44),
        ("unipen.zip", ["*/data/1a/*"], 15_953, 10, 268),
        ("unipen.zip", ["*/data/1b/*"], 28_069, 26, 282),
        ("unipen.zip", ["*/data/1c/*"], 61_360, 26, 296),
    ],
)
def test_real_collections_load_whole_and_upright(data, source, only, samples, labels, writers):
    reading = read_sources([data / "ink" / source], only)
    ink = reading.ink
    assert reading.rejected == []
    assert [*ink.counts().values()][:3] == [samples, labels, writers]
    assert len(set(ink.fields["sample"])) == samples
    label = next(label for label in "2zZ" if label in ink.characters)
    falls = [ink.strokes(i)[0][-1, 1] > ink.strokes(i)[0][0, 1] for i in ink.characters[label]]
    assert np.mean(falls) > 0.9


def test_all_of_unipen_loads(data):
    reading = read_sources([data / "ink/unipen.zip"])
    assert (len(reading.ink), reading.rejected) == (122_200, [])


def test_import_does_not_call_a_transcription_a_character(cli, tmp_path):
    (tmp_path / "a.csv").write_text("label,x,y\nsome words,0,0\nsome words,90,9\n")
    assert "holds 1 piece of writing" in cli("import", tmp_path / "a.csv", "--name", "A")[2]
