"""Recognisers, lessons and Collect in the workspace and on the command line."""

from dataclasses import replace

import duckdb
import numpy as np
import pytest

from core.errors import InkatlasError
from core.ink.drawn import drawn_ink
from core.ink.writing import write_ink
from core.workspace import datasets, deleting, lessons, recognisers, schema
from core.workspace.collecting import Sitting, parse_details
from tests.helpers import rows

QUICK = ("--effort", "0.1", "--width", "0.5")
STROKES = [[[10, 10, 5.0, 0.5], [10, 90, 5.5, 0.7]], [[10, 0, 6.0, 0.1]]]


@pytest.fixture
def table(small, tmp_path):
    write_ink(small, tmp_path / "three.csv")
    return tmp_path / "three.csv"


def test_classify_writes_a_row_for_each_sample_and_needs_no_workspace(
    cli, small, table, tmp_path, workspace
):
    status, _, said = cli("classify", table, "--out", tmp_path / "out.csv", "--alphabet", "bsz")
    found = rows(tmp_path / "out.csv")
    assert status == 0
    assert list(found[0])[:3] == ["sample", "predicted", "probability"]
    assert [row["sample"] for row in found] == small.fields["sample"].tolist()
    right = np.mean([row["predicted"] for row in found] == small.fields["label"])
    assert right > 0.98
    assert f"{right:.1%} of the labelled" in said
    assert not workspace.file.exists()


@pytest.mark.parametrize(
    ("flags", "status", "cause"),
    [
        (("--alphabet", "a-z+"), 1, "holds +, which"),
        (("--alphabet", "αβ"), 1, "none of the characters"),
        (("--effort", "2"), 2, "need --train"),
        (("--train", "demo", "--width", "9"), 2, "between 0.5 and 4"),
        (("--train", "nowhere"), 1, "no such file"),
    ],
)
def test_classify_names_what_is_wrong(cli, table, tmp_path, flags, status, cause):
    result = cli("classify", table, "--out", tmp_path / "out.csv", *flags)
    assert result[0] == status
    assert cause in result[2]
    assert not (tmp_path / "out.csv").exists()


@pytest.mark.parametrize("command", ["classify", "audit", "split", "catalogue"])
def test_a_result_never_replaces_its_source(cli, table, command):
    before = table.read_bytes()
    assert cli(command, table, "--out", table)[0] == 1
    assert table.read_bytes() == before


def test_training_is_cached_follows_edits_and_exports(cli, small, table, tmp_path, workspace):
    assert "from the cache" not in cli("train", table, "--out", tmp_path, *QUICK)[2]
    said = cli("classify", "demo", "--train", table, "--out", tmp_path / "a.csv", *QUICK)[2]
    assert "from the cache" in said
    model = tmp_path / "recogniser.safetensors"
    cli("classify", "demo", "--model", model, "--out", tmp_path / "b.csv")
    assert rows(tmp_path / "a.csv") == rows(tmp_path / "b.csv")
    confusions = rows(tmp_path / "confusion.csv")
    wrong = sum(int(row["samples"]) for row in confusions if row["label"] != row["predicted"])
    assert len(rows(tmp_path / "mistakes.csv")) == wrong

    names = {label: small.fields["sample"][samples] for label, samples in small.characters.items()}
    cli("edit", table, "--relabel", "=2", *names["z"])
    cli("edit", table, "--exclude", *names["b"])
    cli("classify", table, "--train", table, "--out", tmp_path / "c.csv", *QUICK)
    assert {row["predicted"] for row in rows(tmp_path / "c.csv")} == {"s", "'=2"}

    newest, _ = recognisers.list_recognisers(workspace)
    assert (newest.number, newest.samples) == (2, len(small) - len(names["b"]))
    deleting.delete(workspace, [newest.dataset])
    assert recognisers.list_recognisers(workspace) == []


def test_what_is_taught_counts_until_it_is_forgotten(cli, small, tmp_path, workspace):
    def teach(label):
        one = small.take(np.arange(1))
        write_ink(
            replace(one, fields={**one.fields, "label": np.array([label], object)}),
            tmp_path / "one.csv",
        )
        return cli("teach", tmp_path / "one.csv")

    def read(*flags):
        cli("classify", tmp_path / "one.csv", "--out", tmp_path / "out.csv", *flags)
        return rows(tmp_path / "out.csv")[0]["predicted"]

    assert "needs a label" in teach("")[2]
    teach("ъ")
    teach("ь")
    assert lessons.load_lessons(workspace, lessons.STARTER).fields["label"].tolist() == ["ь"]
    assert (read(), read("--untaught")) == ("ь", "b")
    assert cli("forget", "ъ")[0] == 1
    assert cli("forget", "ь")[0] == 0
    assert read() == "b"


def test_a_workspace_from_before_recognisers_opens_whole(cli, table, workspace, monkeypatch):
    with monkeypatch.context() as older:
        older.setattr(schema, "MIGRATIONS", schema.MIGRATIONS[:1])
        cli("import", table, "--name", "Old")
        (before,) = datasets.list_datasets(workspace)
    assert recognisers.list_recognisers(workspace) == []
    assert datasets.load_ink(workspace, before).digest == before.digest
    with duckdb.connect(workspace.folder / "backup-format-1.duckdb") as backup:
        assert backup.execute("FROM format").fetchall() == [(1,)]


def test_collecting_makes_an_ordinary_dataset_and_resumes(workspace):
    def plan(writer, **details):
        return Sitting.plan(workspace, " My  class ", writer, details, "ab", 2)

    sitting = plan("ann", age="9", hand="")
    assert sitting.prompts == list("abab")
    for strokes in (STROKES, [], STROKES, STROKES):
        sitting.save(strokes, "pen")
    ink = datasets.load_ink(workspace, sitting.stored())
    assert ink.fields["label"].tolist() == ["a", "a", "b"]
    assert {name: ink.fields[name][0] for name in ink.metadata} == {"age": "9", "device": "pen"}
    assert ink.channels["t"][:3].tolist() == [0, 0.5, 1]
    assert ink.channels["pressure"][:3].tolist() == [0.5, 0.7, 0.1]
    resumed = plan("ann")
    assert resumed.prompts == ["b"]
    resumed.save(STROKES[:1], "touch")
    written = resumed.written()
    assert written.fields["sample"].tolist() == ["ann/a/1", "ann/a/2", "ann/b/1", "ann/b/2"]
    assert set(written.fields["age"]) == {"9"}
    assert len(plan("bob").prompts) == 4


def test_a_sitting_can_go_back_and_follows_its_dataset(workspace):
    sitting = Sitting.plan(workspace, "Class", "ann", {}, "abc", 1)
    sitting.save(STROKES, "pen")
    sitting.back()
    assert Sitting.plan(workspace, "Class", "ann", {}, "abc", 1).prompts == list("abc")
    datasets.rename_dataset(workspace, sitting.stored().id, "Year 4")
    sitting.save(STROKES[:1], "pen")
    (dataset,) = datasets.list_datasets(workspace)
    assert (dataset.name, dataset.samples) == ("Year 4", 2)
    assert sitting.written().stroke_counts.tolist() == [1]
    deleting.delete(workspace, [dataset.id])
    with pytest.raises(InkatlasError, match="deleted"):
        sitting.save(STROKES, "pen")


@pytest.mark.parametrize(
    ("writer", "details", "labels", "cause"),
    [
        (" ", "", "a", "an id"),
        ("a", "", "", "between 1 and"),
        ("a", "X: 1", "a", "already"),
        ("a", "tall", "a", "name: value"),
    ],
)
def test_a_sitting_that_makes_no_sense_is_refused(workspace, writer, details, labels, cause):
    with pytest.raises(InkatlasError, match=cause):
        Sitting.plan(workspace, "Class", writer, parse_details(details), labels, 1)


@pytest.mark.parametrize(
    "strokes", [[[]], [[[1, 2]]], [[[None, 1, 0, 0]]], "ab", 3, [[[0, 0, 0, 0]] * 50_001]]
)
def test_a_broken_drawing_is_refused(strokes):
    with pytest.raises(InkatlasError, match="draw again"):
        drawn_ink(strokes)
