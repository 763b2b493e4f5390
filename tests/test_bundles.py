import io
import json
import shutil
import zipfile
from dataclasses import replace
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.parquet
import pytest
import safetensors.numpy

from core.access.roles import Role
from core.arrays import texts
from core.errors import InkatlasError
from core.findings import Findings
from core.ink.collection import Ink
from core.recognition.settings import RecogniserSettings
from core.report import exports
from core.scans.demo import demo_pages
from core.styles.settings import AtlasSettings, CatalogueSettings
from core.workspace import (
    catalogues,
    datasets,
    deleting,
    edits,
    lessons,
    pages,
    recognisers,
    runs,
    schema,
)
from core.workspace.bundles import layout
from core.workspace.bundles.merging import open_bundle
from core.workspace.bundles.packing import pack
from core.workspace.database import Workspace
from core.workspace.scratch import clear_abandoned
from tests.helpers import ROOT, as_reading, picture, rows, zipped


def studied(workspace, name, ink):
    """A dataset with a run, a named style, an exclusion and a catalogue."""
    dataset, _ = datasets.import_ink(workspace, name, as_reading(ink))
    runs.ensure_run(workspace, dataset, AtlasSettings(), lambda: ink)
    (findings,) = findings_in(workspace, name)
    label, character = next(iter(findings.characters.items()))
    named = findings.edit("name", label, samples=character.members(0), text=f"={name}")
    edits.add_edits(workspace, dataset.id, named)
    edits.add_edits(workspace, dataset.id, *findings.edits_of("exclude", np.array([1])))
    catalogues.save_styles(workspace, findings, f"From {name}")
    return dataset


def findings_in(workspace, name):
    (dataset,) = (each for each in datasets.list_datasets(workspace) if each.name == name)
    ink, log = datasets.load_ink(workspace, dataset), edits.load_edits(workspace, dataset.id)
    own = (run for run in runs.list_runs(workspace) if run.dataset == dataset.id)
    return [Findings.of(run, ink, runs.load_characters(workspace, run.id), log) for run in own]


def results(workspace, name):
    return [[make(f) for make in exports.FILES.values()] for f in findings_in(workspace, name)]


at_home = cache(results)


def files_in(workspace):
    return sorted(path.name for path in workspace.folder.rglob("*") if path.is_file())


def contents(workspace):
    with workspace.transaction() as db:
        return {table: db.execute(f"FROM {table}").fetchall() for table in layout.tables_of(db)}


def packed(workspace, ids=None):
    pack(workspace, file := io.BytesIO(), ids)
    return file.getvalue()


def opened(workspace, bundle):
    return open_bundle(workspace, io.BytesIO(bundle))


def members(bundle):
    with zipfile.ZipFile(io.BytesIO(bundle)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def with_manifest(bundle, **changes):
    held = members(bundle)
    return zipped(held | {"manifest.json": json.dumps(json.loads(held["manifest.json"]) | changes)})


def with_cell(bundle, table, column, value):
    held, sink = members(bundle), io.BytesIO()
    stored = pyarrow.parquet.read_table(io.BytesIO(held[f"{table}.parquet"]))
    first, *rest = stored.to_pylist()
    pyarrow.parquet.write_table(
        pa.Table.from_pylist([first | {column: value}, *rest], stored.schema), sink
    )
    return zipped(held | {f"{table}.parquet": sink.getvalue()})


def with_array(bundle, name, change):
    """In the members of the first run, whose pieces are then one."""
    held, sink = members(bundle), io.BytesIO()
    stored = pyarrow.parquet.read_table(io.BytesIO(held["members.parquet"]))
    rows = stored.to_pylist()
    own = [row for row in rows if row["run"] == rows[0]["run"]]
    arrays = safetensors.numpy.load(b"".join(row["content"] for row in own))
    for row in own:
        row["content"] = b""
    own[0]["content"] = safetensors.numpy.save(arrays | {name: change(arrays[name])})
    pyarrow.parquet.write_table(pa.Table.from_pylist(rows, stored.schema), sink)
    return zipped(held | {"members.parquet": sink.getvalue()})


@pytest.fixture(scope="module")
def home(tmp_path_factory, small):
    """A workspace with some of everything, which no test changes."""
    workspace = Workspace(tmp_path_factory.mktemp("home"))
    ink = small.take(np.arange(0, 360, 4))
    dataset = studied(workspace, "Letters", ink)
    others = small.take(np.arange(1, 360, 12))
    studied(workspace, "Others", others.with_fields(cut=texts([""] * 29 + ["doubtful"])))
    images = [picture(small, i) for i in range(8)]
    studied(workspace, "Crops", Ink.from_images(images, label=["b"] * 8))
    applied = CatalogueSettings(catalogue=catalogues.list_catalogues(workspace)[1].id)
    run, _ = runs.ensure_run(workspace, dataset, applied, lambda: ink)
    runs.save_map(workspace, run.id, "UMAP", "b", np.ones((30, 2)))
    for owner in (dataset.id, lessons.STARTER):
        lessons.teach(workspace, owner, ink.take(np.arange(2)))
    pages.enrol(workspace, "Case", demo_pages(1, 1, 1))
    key = recognisers.recogniser_key(
        dataset, edits.load_edits(workspace, dataset.id), RecogniserSettings()
    )
    tested = {name: [] for name in ("samples", "probabilities", "labels", "predicted")} | {
        "writers": 0
    }
    with workspace.transaction() as db:  # Training one would take too long.
        row = [key, dataset.id, json.dumps(tested)]
        db.execute("INSERT INTO recognisers VALUES (?, ?, 1, '{}', 9, 1, 1, 1, ?, 'weights')", row)
    return workspace


@pytest.fixture(scope="module")
def backup(home):
    return packed(home)


@pytest.fixture(scope="module")
def bundle(home):
    return packed(home, [datasets.list_datasets(home)[-1].id])


def test_every_table_has_a_place_in_bundles(workspace):
    with workspace.transaction() as db:
        for table, columns in layout.tables_of(db).items():
            assert layout.owner_column(table, columns) or table in layout.SHARED, table


def test_a_backup_restores_every_row_and_only_once(home, backup, workspace):
    assert [each.added for each in opened(workspace, backup)] == [True] * 4
    assert contents(workspace) == contents(home)
    assert [each.added for each in opened(workspace, backup)] == [False] * 4
    assert contents(workspace) == contents(home)
    assert {name.rpartition(".")[2] for name in members(backup)} == {"parquet", "json"}


def test_a_dataset_travels_with_what_is_its_own_and_nothing_else(home, bundle, workspace):
    opened(workspace, bundle)
    assert results(workspace, "Letters") == at_home(home, "Letters")
    reports = (exports.report_html(findings_in(each, "Letters")[0]) for each in (home, workspace))
    assert len(set(reports)) == 1
    assert {c.name for c in catalogues.list_catalogues(workspace)} == {
        "From Letters",
        "From Others",
    }
    held = contents(workspace)
    assert [len(held[table]) for table in ("datasets", "lessons", "page_files")] == [1, 2, 0]
    crops = members(packed(home, [datasets.list_datasets(home)[0].id]))["catalogues.parquet"]
    assert pyarrow.parquet.read_table(io.BytesIO(crops))["name"].to_pylist() == ["From Crops"]


def test_restoring_over_later_work_keeps_both(home, backup, workspace):
    opened(workspace, backup)
    findings = findings_in(workspace, "Letters")[0]
    edits.add_edits(workspace, findings.run.dataset, *findings.edits_of("exclude", np.array([5])))
    (page,) = pages.list_pages(workspace, pages.list_collections(workspace)[0].id)
    pages.set_writer(workspace, page, "someone")
    before, later = contents(workspace), results(workspace, "Letters")

    copy, case = (each for each in opened(workspace, backup) if each.added)
    assert (copy.name, case.name) == ("Letters 2", "Case 2")
    assert all(held[: len(before[t])] == before[t] for t, held in contents(workspace).items())
    assert results(workspace, "Letters 2") == at_home(home, "Letters") != later
    (restored,) = pages.list_pages(workspace, case.id)
    assert (
        restored.id != page.id and replace(restored, id=page.id, collection=page.collection) == page
    )

    (dataset,) = (each for each in datasets.list_datasets(workspace) if each.id == copy.id)
    assert recognisers.ensure_recogniser(workspace, dataset, RecogniserSettings(), None)[1]
    edits.set_undone(workspace, edits.load_edits(workspace, copy.id)[-1], True)
    deleting.delete(workspace, [copy.id])
    assert results(workspace, "Letters") == later


def test_a_run_that_came_out_differently_elsewhere_keeps_its_results(
    home, bundle, workspace, cli, tmp_path
):
    theirs = findings_in(home, "Letters")[-1]
    studied(workspace, "Letters", theirs.imported)
    with workspace.transaction() as db:
        db.execute("UPDATE characters SET steps = 0")
    ours = results(workspace, "Letters")
    assert findings_in(workspace, "Letters")[0].run.id == theirs.run.id

    opened(workspace, bundle)
    assert results(workspace, "Letters") == ours
    assert results(workspace, "Letters 2") == at_home(home, "Letters")
    assert "from the cache" in cli("styles", "Letters 2", "--out", tmp_path / "out")[2]
    assert (
        (tmp_path / "out/assignments.csv").read_bytes()
        == exports.assignments_csv(theirs)
        != ours[0][0]
    )


def flipped(bundle):
    at = bundle.index(members(bundle)["samples.parquet"]) + 900
    return bundle[:at] + bytes([bundle[at] ^ 1]) + bundle[at + 1 :]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda b: b"", "not an Inkatlas bundle"),
        (lambda b: b[: len(b) // 2], "cut short"),
        (lambda b: zipped({"a.csv": "x,y"}), "not an Inkatlas bundle"),
        (lambda b: with_manifest(b, version=2), "newer release"),
        (lambda b: with_manifest(b, workspace_format=99), "newer release"),
        (flipped, "damaged"),
        (lambda b: zipped({k: v for k, v in members(b).items() if "edits" not in k}), "damaged"),
        (lambda b: with_cell(b, "samples", "stroke_sizes", [10**6]), "damaged"),
        (lambda b: with_array(b, "positions b", lambda old: old + 10**6), "damaged"),
        (lambda b: with_array(b, "codes b", lambda old: old[1:]), "damaged"),
        (lambda b: with_cell(b, "members", "content", b"cut"), "damaged"),
        (lambda b: with_cell(b, "runs", "settings", "{}"), "damaged"),
        (lambda b: with_cell(b, "catalogues", "id", "../a"), "damaged"),
        (lambda b: with_cell(b, "edits", "dataset", "another"), "damaged"),
    ],
)
def test_a_bad_bundle_is_refused_and_changes_nothing(bundle, workspace, spoil, cause):
    with pytest.raises(InkatlasError, match=cause):
        opened(workspace, spoil(bundle))
    assert files_in(workspace) == []


def test_an_oversized_bundle_is_neither_opened_nor_written(home, bundle, workspace, monkeypatch):
    monkeypatch.setattr(layout, "MOST_BYTES", len(bundle) + 1)
    for work in (lambda: opened(workspace, bundle), lambda: packed(home)):
        with pytest.raises(InkatlasError, match="too large"):
            work()
    assert files_in(workspace) == []


def test_what_a_killed_restore_unpacked_is_cleared_by_the_next(bundle, workspace, tmp_path):
    def copy_as_a_kill_leaves_it(stage, *_):
        if stage == "Adding":
            clear_abandoned(workspace.folder)  # which leaves what is in use
            shutil.copytree(workspace.folder, tmp_path / "killed")

    open_bundle(workspace, io.BytesIO(bundle), copy_as_a_kill_leaves_it)
    killed = Workspace(tmp_path / "killed")
    assert "table.parquet" in files_in(killed)
    opened(killed, bundle)
    assert files_in(killed) == files_in(workspace)
    assert list(killed.folder.glob("scratch/*")) == []


def test_a_bundle_opens_after_the_schema_has_moved_on(home, bundle, workspace, monkeypatch):
    wanted = at_home(home, "Letters")
    later = "CREATE TABLE marks (dataset VARCHAR, id BIGINT, size BIGINT);"
    later += "INSERT INTO marks SELECT id, 1, samples FROM datasets"
    monkeypatch.setattr(schema, "MIGRATIONS", (*schema.MIGRATIONS, later))
    (first,) = opened(workspace, bundle)
    assert results(workspace, "Letters") == wanted
    again = packed(workspace, [first.id])
    edits.exclude_sample(workspace, first.id, "b", 3)
    (second,) = opened(workspace, again)
    assert contents(workspace)["marks"] == [(first.id, 1, 90), (second.id, 2, 90)]


def test_the_first_releases_bundle_still_opens(cli, tmp_path):
    """The file holds synthetic ink, and is never to be made again."""
    assert cli("bundle", "--open", ROOT / "tests/format-3.inkatlas")[0] == 0
    assert cli("export", "Sample", "--out", tmp_path, "--as", "csv", "--real-ids")[0] == 0
    found = [(row["style_name"], row["samples"]) for row in rows(tmp_path / "styles.csv")]
    assert found == [("'=Sample", "13"), ("Style 2", "5"), ("Style 3", "3"), ("Style 4", "2")]


def test_the_command_packs_and_opens(cli, home, tmp_path, workspace):
    file, source = tmp_path / "a.inkatlas", ["--workspace", home.folder]
    assert cli("bundle", "Others", "Case", "--out", file, *source)[0] == 0
    assert 'Added the collection "Case"' in cli("bundle", "--open", file)[2]
    assert results(workspace, "Others") == at_home(home, "Others")
    assert 'The workspace has "Crops"' in cli("bundle", "Nothing", "--out", file, *source)[2]
    assert cli("bundle", "--out", workspace.file)[0] == 1
    assert cli("bundle", "--out", file, "--workspace", tmp_path / "nowhere")[0] == 1


def test_bundles_take_the_right_to_edit(home, bundle, workspace):
    for work in (
        lambda: packed(home.held_by(Role.VIEW)),
        lambda: opened(workspace.held_by(Role.VIEW), bundle),
    ):
        with pytest.raises(InkatlasError, match="edit link"):
            work()
