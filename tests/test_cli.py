import json
import re
import subprocess
import sys

import numpy as np
import pytest
from sklearn.metrics import silhouette_score

from core.cli.flags import build_parser
from core.ink.writing import write_ink
from tests.helpers import ROOT, TABLE, rows


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch, small):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "good.csv").write_text(TABLE)
    (tmp_path / "bad.csv").write_text("x,y\n1,?\n")
    write_ink(small, tmp_path / "small.parquet")


def test_inspect_counts_and_names_the_bad_file(cli, workspace):
    status, out, err = cli("inspect", "good.csv", "bad.csv", "--json")
    found = json.loads(out)
    assert [each["file"] for each in found.pop("rejected")] == ["bad.csv"]
    assert found == {"samples": 2, "labels": 2, "writers": 2, "strokes": 3, "points": 5}
    assert (status, err[:16]) == (0, "bad.csv, line 2:")
    assert not workspace.folder.exists()


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("inspect good.csv bad.csv --strict", 1, "--strict"),
        ("import bad.csv --name a", 1, "No ink was read"),
        ("inspect absent.csv", 1, "absent.csv: there is no such file, folder or dataset"),
        ("convert good.csv --out a.doc", 1, "has to end in"),
        ("convert good.csv --out ./good.csv", 1, "one of the sources"),
        ("styles good.csv --out good.csv", 1, "good.csv"),
        ("styles good.csv --out a --workspace good.csv", 1, "cannot be used"),
        ("styles good.csv", 2, "--out"),
        ("styles good.csv --out a --styles -1", 2, "between"),
        ("styles good.csv --out a --epochs 1", 2, "not a setting of --method atlas"),
    ],
)
def test_a_failure_has_its_exit_status_and_cause(cli, arguments, status, message):
    found, _, err = cli(*arguments.split())
    assert found == status
    assert message in err.splitlines()[-1]


def test_an_imported_dataset_is_a_source_and_can_be_flipped(cli, tmp_path):
    cli("import", "good.csv", "--name", "My ink")
    assert "already imported" in cli("import", "good.csv", "--name", "My ink")[2]
    assert cli("convert", "My ink", "--flip-y", "--out", "out.csv")[0] == 0
    assert [row["y"] for row in rows(tmp_path / "out.csv")] == ["0", "-2", "-4", "-6", "8.25"]


def test_styles_writes_tables_that_agree_with_each_other(cli, tmp_path, small):
    assert cli("styles", "small.parquet", "--out", "out", "--styles", "3")[0] == 0
    assigned, codes, metrics = (
        rows(tmp_path / f"out/{name}.csv") for name in ("assignments", "codes", "metrics")
    )
    assert list(assigned[0]) == ["sample", "label", "writer", "cluster", "style"]
    assert [row["sample"] for row in assigned] == small.fields["sample"].tolist()
    assert [row.pop("sample") for row in codes] == small.fields["sample"].tolist()
    assert ",".join(metrics[0]) == (
        "label,stage,samples,groups,silhouette,calinski_harabasz,davies_bouldin,"
        "dtw_silhouette,writer_agreement"
    )
    vectors = np.array([[*row.values()] for row in codes[:120]], float)
    expected = silhouette_score(vectors, [row["style"] for row in assigned[:120]])
    assert [*metrics[1].values()][:4] == ["b", "after", "120", "3"]
    assert float(metrics[1]["silhouette"]) == pytest.approx(expected, abs=1e-5)


def test_a_new_process_gets_the_run_from_the_cache(cli, tmp_path):
    cli("styles", "small.parquet", "--out", "first")
    command = [sys.executable, "-X", "importtime", ROOT / "launch.py", "styles", "small.parquet"]
    again = subprocess.run([*command, "--out", "second"], capture_output=True, text=True)
    assert "from the cache" in again.stderr
    assert not re.search(r"\| +(pandas|torch|sklearn|core.styles.dtw)$", again.stderr, re.MULTILINE)
    for path in (tmp_path / "first").iterdir():
        assert path.read_bytes() == (tmp_path / "second" / path.name).read_bytes()


def test_a_file_that_has_gone_is_not_replaced_by_its_old_dataset(cli, tmp_path):
    cli("styles", "good.csv", "--out", "out")
    (tmp_path / "good.csv").unlink()
    assert "no such file" in cli("styles", "good.csv", "--out", "out")[2]


def test_users_text_stays_text_in_results(cli, tmp_path):
    (tmp_path / "odd.csv").write_text("sample,label,writer,x,y\n@a,=1+1,-Ann,0,0\nb,<b>,,0,0\n")
    cli("styles", "odd.csv", "--out", "out")
    assert [*rows(tmp_path / "out/assignments.csv")[0].values()][:3] == ["'@a", "'=1+1", "'-Ann"]
    metrics = rows(tmp_path / "out/metrics.csv")
    assert {row["label"] for row in metrics} == {"'=1+1", "<b>"}
    assert {row["silhouette"] for row in metrics} == {""}
    report = (tmp_path / "out/report.html").read_text(encoding="utf-8")
    assert "“&lt;b&gt;”" in report
    assert "Ann" not in report and "odd.csv" not in report


def test_the_demo_is_called_synthetic(cli, tmp_path):
    assert "synthetic" in cli("styles", "demo", "--out", "demo")[2]
    assert "from the cache" in cli("styles", "demo", "--out", "demo")[2]
    assert "This is synthetic" in (tmp_path / "demo/report.html").read_text(encoding="utf-8")


def test_every_command_and_flag_is_documented():
    docs = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "docs").glob("*.md"))
    commands = build_parser()._subparsers._group_actions[0].choices
    inner = commands["writers"]._subparsers._group_actions[0].choices
    for name, parser in (commands | {f"writers {k}": v for k, v in inner.items()}).items():
        assert f"inkatlas {name}" in docs
        flags = {flag for action in parser._actions for flag in action.option_strings}
        assert {flag for flag in flags - {"-h", "--help"} if flag not in docs} == set()


def test_edits_by_command_reach_the_outputs_and_a_catalogue_carries_them_elsewhere(cli, tmp_path):
    def edit(*arguments):
        assert cli("edit", "small.parquet", *arguments)[0] == 0

    edit("--name", "z", "1", "everyday")
    edit("--merge", "z", "2", "3")
    edit("--exclude", "synthetic-01-b-1")
    edit("--move", "s", "new", "synthetic-01-s-1", "synthetic-01-s-2")
    edit("--relabel", "q", "synthetic-02-b-1")
    edit("--undo")
    assert cli("edit", "small.parquet", "--history")[1].endswith("as “q” (undone)\n")
    assert "has no style 9" in cli("edit", "small.parquet", "--split", "z", "9")[2]
    cli("styles", "small.parquet", "--out", "out")
    after = [row for row in rows(tmp_path / "out/metrics.csv") if row["stage"] == "after"]
    assert [row["samples"] for row in after] == ["119", "120", "120"]
    assert [row["groups"] for row in after[1:]] == ["3", "2"]

    assert cli("catalogue", "small.parquet", "--out", "mine.json")[0] == 0
    cli("styles", "demo", "--catalogue", "mine.json", "--out", "new", "--workspace", "elsewhere")
    assert "everyday" in {row["style_name"] for row in rows(tmp_path / "new/assignments.csv")}


def test_an_edit_works_on_the_run_that_was_last_written(cli):
    for flags in ([], ["--styles", "10"], []):
        cli("styles", "small.parquet", "--out", "out", *flags)
    assert "has no style 7" in cli("edit", "small.parquet", "--name", "z", "7", "x")[2]
    assert cli("edit", "small.parquet", "--name", "z", "7", "x", "--run", "2")[0] == 0


def test_audit_split_and_profiles_write_their_tables(cli, tmp_path):
    cli("edit", "small.parquet", "--relabel", "z", "synthetic-02-b-1")
    cli("audit", "small.parquet", "--out", "audit.csv")
    first = rows(tmp_path / "audit.csv")[0]
    assert [first[key] for key in ("sample", "label", "suggested_label")] == [
        "synthetic-02-b-1",
        "z",
        "b",
    ]
    cli("split", "small.parquet", "--out", "split.csv", "--test-share", "0.5")
    assert [row["split"] for row in rows(tmp_path / "split.csv")].count("test") == 180
    assert cli("profiles", "small.parquet", "--out", "out", "--group", "Hand")[0] == 0
    assert sum(int(row["samples"]) for row in rows(tmp_path / "out/writers.csv")) == 360
    assert all(float(row["Duration (s)"]) > 0 for row in rows(tmp_path / "out/styles.csv"))
    assert {row["group"] for row in rows(tmp_path / "out/groups.csv")} == {"left", "right"}
