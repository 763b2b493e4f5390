import io
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import duckdb
import numpy as np
import pytest

from core.errors import InkatlasError
from core.ink.collection import Ink
from core.styles.pipeline import find_styles
from core.styles.settings import AtlasSettings, LstmSettings
from core.workspace import datasets, deleting, members, runs, schema
from core.workspace.bundles.merging import open_bundle
from core.workspace.bundles.packing import pack
from core.workspace.database import Workspace
from tests.helpers import ROOT, TABLE, as_reading, assert_same_ink, ink_of, read
from tests.sameness import assert_same_styles


@pytest.fixture
def dataset(workspace, small):
    return datasets.import_ink(workspace, "Three", as_reading(small))[0]


def rows(workspace):
    with workspace.transaction() as db:
        tables = [name for (name,) in db.execute("SHOW TABLES").fetchall() if name != "format"]
        return {name: db.execute(f"SELECT count(*) FROM {name}").fetchone()[0] for name in tables}


def no_ink():
    pytest.fail("the run was computed again")


def test_stored_ink_comes_back_whole(workspace, dataset, small):
    stored = datasets.load_ink(workspace, dataset)
    assert_same_ink(stored, small)
    assert stored.digest == small.digest == dataset.digest
    assert (dataset.samples, dataset.labels, dataset.writers) == (360, 3, 60)
    assert dataset.synthetic


def test_a_dataset_grows_by_new_files_only(workspace, dataset, small):
    grown, added = datasets.import_ink(workspace, "Three", read(TABLE))
    assert (added, grown.id, grown.labels) == (2, dataset.id, 5)
    assert grown.digest == Ink.join([small, ink_of(TABLE)]).digest
    assert datasets.import_ink(workspace, "Three", as_reading(small, "again")) == (grown, 0)
    assert datasets.import_ink(workspace, "Three", read(TABLE, "copy.csv")) == (grown, 0)
    assert_same_ink(datasets.load_ink(workspace, grown), Ink.join([small, ink_of(TABLE)]))
    assert_same_ink(datasets.load_ink(workspace, dataset), small)


def test_names_stay_text_and_stay_unique(workspace, dataset):
    name = "'); DROP TABLE samples; -- <b>"
    datasets.rename_dataset(workspace, dataset.id, name)
    other, _ = datasets.import_ink(workspace, "Other", read(TABLE))
    with pytest.raises(InkatlasError, match="Another dataset has that name"):
        datasets.rename_dataset(workspace, other.id, name)
    assert [found.name for found in datasets.list_datasets(workspace)] == ["Other", name]


def test_a_stored_run_equals_the_computed_one(workspace, dataset, small):
    run, cached = runs.ensure_run(workspace, dataset, AtlasSettings(), lambda: small)
    stored, (computed, _) = (
        runs.load_characters(workspace, run.id),
        find_styles(small, run.settings),
    )
    assert not cached
    assert list(stored) == list(computed)
    for label, character in computed.items():
        assert stored[label].metrics == character.metrics
        assert stored[label].clustering.threshold == character.clustering.threshold
        np.testing.assert_array_equal(stored[label].clustering.styles, character.clustering.styles)
        np.testing.assert_array_equal(stored[label].clustering.codes, character.clustering.codes)


def test_the_same_request_comes_from_the_cache_also_under_another_name(workspace, dataset, small):
    run, _ = runs.ensure_run(workspace, dataset, AtlasSettings(), lambda: small)
    assert runs.ensure_run(workspace, dataset, AtlasSettings(), no_ink) == (run, True)
    twin, _ = datasets.import_ink(workspace, "Twin", as_reading(small))
    assert runs.ensure_run(workspace, twin, AtlasSettings(), no_ink)[0].id == run.id
    deleting.delete(workspace, [dataset.id])
    assert list(runs.load_characters(workspace, run.id)) == ["b", "s", "z"]
    assert not runs.ensure_run(workspace, twin, AtlasSettings(seed=1), lambda: small)[1]


def test_weights_are_reused_when_only_the_clustering_changes(workspace, dataset, small):
    def epochs(**changes):
        stages = []
        settings = LstmSettings(**{"epochs": 2, "hidden": 8} | changes)
        run, _ = runs.ensure_run(
            workspace, dataset, settings, lambda: small, lambda *a: stages.append(a)
        )
        return sum(len(stage) == 4 for stage in stages), runs.load_characters(workspace, run.id)[
            "b"
        ]

    (first, trained), (second, reused) = epochs(), epochs(clusters=4, threshold=1.0, styles=2)
    assert (first, second, epochs(code=4)[0]) == (2, 0, 2)
    np.testing.assert_array_equal(trained.clustering.codes, reused.clustering.codes)
    assert reused.metrics["before"].groups == 4


def test_deleting_a_dataset_leaves_no_row(workspace, dataset, small):
    run, _ = runs.ensure_run(workspace, dataset, LstmSettings(epochs=1, hidden=8), lambda: small)
    runs.save_map(workspace, run.id, "UMAP", "b", np.zeros((120, 2)))
    assert b"Three" in workspace.file.read_bytes()
    deleting.delete(workspace, [dataset.id])
    assert set(rows(workspace).values()) == {0}
    assert b"Three" not in workspace.file.read_bytes()


def test_a_run_whose_dataset_goes_meanwhile_is_not_saved(workspace, dataset, small):
    def ink():
        deleting.delete(workspace, [dataset.id])
        return small

    with pytest.raises(InkatlasError, match="deleted"):
        runs.ensure_run(workspace, dataset, AtlasSettings(), ink)
    assert set(rows(workspace).values()) == {0}


def test_a_process_killed_while_it_saves_leaves_no_half_run(workspace, dataset):
    script = (
        "import os; from core.workspace import runs; from core.cli.main import run\n"
        "runs.metrics_columns = lambda characters: os._exit(9)\n"
        f"run(['styles', 'Three', '--out', {str(workspace.folder / 'out')!r}])"
    )
    before = rows(workspace)
    assert subprocess.run([sys.executable, "-c", script], cwd=ROOT).returncode == 9
    assert rows(workspace) == before


def test_commands_and_threads_share_a_workspace(workspace, tmp_path):
    (tmp_path / "a.csv").write_text(TABLE)
    command = [sys.executable, ROOT / "launch.py", "import", tmp_path / "a.csv", "--name"]
    others = [subprocess.Popen([*command, f"command {i}"]) for i in range(2)]
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda i: datasets.import_ink(workspace, f"{i}", read(TABLE)), range(12)))
    assert [other.wait() for other in others] == [0, 0]
    assert [found.samples for found in datasets.list_datasets(workspace)] == [2] * 14


def test_a_newer_workspace_is_refused_untouched(workspace, dataset):
    with workspace.transaction() as db:
        db.execute("UPDATE format SET version = 99")
    before = workspace.file.read_bytes()
    with pytest.raises(InkatlasError, match=r"has format 99.*Upgrade Inkatlas"):
        datasets.list_datasets(workspace)
    assert workspace.file.read_bytes() == before


def test_an_older_workspace_is_backed_up_and_migrated(workspace, dataset, monkeypatch):
    version = len(schema.MIGRATIONS)
    monkeypatch.setattr(schema, "MIGRATIONS", (*schema.MIGRATIONS, "CREATE TABLE later (a INT)"))
    assert datasets.list_datasets(workspace) == [dataset]
    assert rows(workspace)["later"] == 0
    with duckdb.connect(workspace.folder / f"backup-format-{version}.duckdb") as backup:
        assert backup.execute("FROM format").fetchall() == [(version,)]


def test_runs_whose_codes_were_stored_as_lists_open_unchanged(workspace, small, monkeypatch):
    def as_lists(db, run_id, characters):
        query = "UPDATE characters SET positions = ?, clusters = ?, codes = ? WHERE label = ?"
        for label, arrays in characters.items():
            db.execute(query, [*(each.ravel().tolist() for each in arrays), label])

    found, _ = find_styles(small, AtlasSettings())
    with monkeypatch.context() as older:
        older.setattr(schema, "MIGRATIONS", schema.MIGRATIONS[:4])
        older.setattr(members, "store", as_lists)
        dataset, _ = datasets.import_ink(workspace, "Old", as_reading(small))
        run, _ = runs.ensure_run(workspace, dataset, AtlasSettings(), lambda: small)
        pack(workspace, bundle := io.BytesIO())
    open_bundle(other := Workspace(workspace.folder.with_name("other")), bundle)
    for each in (workspace, other):
        assert_same_styles(runs.load_characters(each, run.id), found)


def test_an_outside_client_holding_the_file_is_explained(workspace, dataset):
    with duckdb.connect(workspace.file):
        command = [sys.executable, ROOT / "launch.py", "inspect", "Three"]
        result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 1
    assert "another program has it open" in result.stderr
