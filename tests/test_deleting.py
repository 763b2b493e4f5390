"""What is deleted is gone from every file of the workspace, and what is not stays as it was."""

import io
import json
import shutil

import numpy as np
import pytest
from PIL import Image

from core.curation.edits import Edit
from core.findings import Findings
from core.ink.collection import Ink
from core.ink.reading import InkFile, Reading, Rejection
from core.scans.decoding import grey_of
from core.scans.page import Page
from core.styles.catalogue import Catalogue
from core.styles.matching import build_catalogue
from core.styles.settings import AtlasSettings
from core.workspace import catalogues, datasets, deleting, edits, lessons, pages, runs
from core.workspace.bundles.merging import open_bundle
from core.workspace.bundles.packing import pack
from core.workspace.database import Workspace
from tests.helpers import as_reading, assert_same_ink, findings_of, picture
from tests.mishaps import job_for, scribbles

INK = scribbles(40)
THEIRS, REST = (np.flatnonzero((INK.fields["writer"] == "hand-1") == flag) for flag in (1, 0))


def anywhere(workspace, *needles):
    """Which of these bytes are in any file of the workspace."""
    contents = [path.read_bytes() for path in workspace.folder.rglob("*") if path.is_file()]
    return [needle for needle in needles if any(needle in content for content in contents)]


def rows(workspace):
    with workspace.transaction() as db:
        tables = [name for (name,) in db.execute("SHOW TABLES").fetchall() if name != "format"]
        counts = {name: len(db.execute(f"SELECT 1 FROM {name}").fetchall()) for name in tables}
    return {name: count for name, count in counts.items() if count}


def catalogue_of(workspace):
    (saved,) = catalogues.list_catalogues(workspace)
    return catalogues.catalogue_file(workspace, saved.id)


def examples(workspace):
    return sum(len(each.examples) for each in Catalogue.from_json(catalogue_of(workspace)).entries)


@pytest.fixture
def dataset(workspace, filled):
    shutil.copytree(filled[0].folder, workspace.folder)
    return filled[1]


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    """A dataset with something of everything that can come from it, and a backup of that."""
    workspace = Workspace(tmp_path_factory.mktemp("filled"))
    dataset, _ = datasets.import_ink(workspace, "Ink", as_reading(INK))
    run, _ = runs.ensure_run(workspace, dataset, AtlasSettings(), lambda: INK)
    runs.save_map(workspace, run.id, "UMAP", "a", np.zeros((40, 2)))
    findings = Findings.of(run, INK, runs.load_characters(workspace, run.id))
    catalogues.save_styles(workspace, findings, "Saved")
    lessons.teach(workspace, lessons.STARTER, INK.take(np.arange(2)))
    lessons.teach(workspace, dataset.id, INK.take(np.arange(4, 7)))
    with workspace.transaction() as db:
        db.execute("INSERT INTO recognisers (id, dataset) VALUES ('r', ?)", [dataset.id])
        for sources in (dataset.id, ""):
            db.execute("INSERT INTO derived (id, sources) VALUES ('v', ?)", [sources])
    write = (job_for(workspace, dataset, run.settings).folder / "log.txt").write_text
    write("KeyError: 'hand-1'")
    for name in ("backup-format-1.duckdb", "new.duckdb", "workspace.duckdb.tmp/spilled"):
        (workspace.folder / name).parent.mkdir(exist_ok=True)
        shutil.copyfile(workspace.file, workspace.folder / name)
    return workspace, dataset


def test_a_dataset_goes_with_its_catalogue_lessons_jobs_and_backups(cli, workspace, dataset):
    traces = (b"hand-1", b"Saved", dataset.id.encode(), repr(INK.xy[0, 0].item()).encode())
    status, _, said = cli("delete", "Ink")
    assert (status, "add --yes" in said) == (1, True)
    assert "with 40 samples, 1 run, 1 recogniser and 5 taught examples" in said
    assert "Nothing of “Saved” will be left" in said
    assert anywhere(workspace, *traces) == list(traces)
    assert cli("delete", "Ink", "--yes")[0] == 0
    assert (rows(workspace), anywhere(workspace, *traces)) == ({}, [])


def test_what_another_dataset_holds_too_stays_until_that_goes(workspace, dataset):
    twin, _ = datasets.import_ink(workspace, "Twin", as_reading(INK))
    before = catalogue_of(workspace)
    deleting.delete(workspace, [dataset.id])
    assert (catalogue_of(workspace), rows(workspace)["lessons"]) == (before, 2)
    deleting.delete(workspace, [twin.id])
    assert rows(workspace) == {}


def test_a_writer_goes_and_the_others_stay(cli, workspace, dataset, tmp_path):
    shapes = json.loads(catalogue_of(workspace))["styles"]
    shapes = [json.dumps(e, separators=(",", ":")).encode() for s in shapes for e in s["examples"]]
    assert anywhere(workspace, *shapes) == shapes
    assert cli("delete", "Ink", "--writer", "hand-1", "--yes")[0] == 0
    (left,) = datasets.list_datasets(workspace)
    assert_same_ink(datasets.load_ink(workspace, left), INK.take(REST))
    assert (left.name, left.writers, left.digest) == ("Ink", 3, INK.take(REST).digest)
    assert rows(workspace) == {
        "datasets": 1,
        "samples": 30,
        "files": 1,
        "lessons": 3,
        "catalogues": 1,
    }
    assert len(lessons.load_lessons(workspace, left.id)) == 2
    assert anywhere(workspace, b"hand-1", repr(INK.xy[12, 0].item()).encode()) == []
    assert 0 < len(anywhere(workspace, *shapes)) == examples(workspace) < len(shapes)
    for sample in THEIRS:
        points = INK.strokes(sample)[0]
        corner = np.rint((points - points.min(axis=0)) * 1000 / np.ptp(points, axis=0).max())
        assert str(corner[:3].astype(int).tolist()).replace(" ", "")[
            :-1
        ].encode() not in catalogue_of(workspace)
    pack(workspace, bundle := io.BytesIO())
    assert open_bundle(Workspace(tmp_path / "other"), bundle)[0].added


def test_edits_follow_their_samples(workspace, dataset):
    def edit(kind, samples, others=(), text=""):
        return Edit(kind, "a", "run", *(np.array(e, np.int64) for e in (samples, others)), text, 40)

    made = [
        edit("exclude", [1, 2, 39]),
        edit("relabel", [5, 6], text="b"),
        edit("note", [1, 9], text="only theirs"),
        edit("move", [3], [1]),
        edit("merge", [0, 1], [4, 5]),
        edit("threshold", [], text="2"),
        edit("exclude", [7]),
    ]
    for action in (made[:-1], made[-1:]):
        edits.add_edits(workspace, dataset.id, *action)
    edits.set_undone(workspace, edits.load_edits(workspace, dataset.id)[-1], True)
    before = edits.load_corrected(workspace, dataset)
    assert "3 edits" in str(deleting.foresee(workspace, [dataset.id], "hand-1"))
    deleting.delete(workspace, [dataset.id], "hand-1")
    (left,) = datasets.list_datasets(workspace)
    assert_same_ink(edits.load_corrected(workspace, left), before.take(REST))
    assert [
        (e.kind, REST[e.samples].tolist(), REST[e.others].tolist(), e.known, bool(e.undone))
        for e in edits.load_edits(workspace, left.id)
    ] == [
        ("exclude", [2, 39], [], 30, False),
        ("relabel", [6], [], 30, False),
        ("merge", [0], [4], 30, False),
        ("exclude", [7], [], 30, True),
    ]


def test_the_writers_files_leave_the_list(workspace):
    parts = {
        "own.csv": THEIRS[:5],
        "both.csv": np.append(THEIRS[5:], REST[:10]),
        "x.csv": REST[10:],
    }
    read = [InkFile(name, name, INK.take(part)) for name, part in parts.items()]
    rejected = [Rejection(f"hand-{n}/bad.csv", "empty") for n in (1, 12)]
    dataset, _ = datasets.import_ink(workspace, "Ink", Reading(read, rejected))
    (left,) = deleting.delete(workspace, [dataset.id], "hand-1").values()
    assert datasets.list_files(workspace, left) == ([("both.csv", 10), ("x.csv", 20)], rejected[1:])


def test_everywhere_covers_crops_boxed_letters_and_a_file_of_several_writers(
    cli, workspace, monkeypatch
):
    monkeypatch.setattr(pages, "read_all", lambda *_: ([], [], []))  # Noise is no writing.
    noise = np.random.default_rng(0).integers(0, 256, (3, 40, 40), np.uint8)
    first, *others = map(Image.fromarray, noise)
    first.save(tiff := io.BytesIO(), "TIFF", save_all=True, append_images=others)
    frames = [Page(f"p#{n}", f"hand-{n}", tiff.getvalue(), n) for n in range(3)]
    collection, _, _ = pages.enrol(workspace, "Case", frames)
    crops = [picture(INK, n) for n in range(12)]
    boxed = [pages.list_pages(workspace, collection.id)[1].id] + [""] * 11
    writers = ["", *INK.fields["writer"][1:12]]
    ink = Ink.from_images(crops, label=["a"] * 12, writer=writers, page_id=boxed)
    datasets.import_ink(workspace, "Crops", as_reading(ink))
    characters = findings_of(ink).characters.values()
    catalogues.save_catalogue(workspace, build_catalogue("Looks", ink, characters, "looks"))
    datasets.import_ink(workspace, "Pen", as_reading(INK))
    traces = (noise[1].tobytes(), b"hand-1", *(crops[n][60:160] for n in (0, 1, 5, 9)))
    assert (anywhere(workspace, *traces), examples(workspace)) == (list(traces), 12)

    assert "still in “Case” and “Crops”" in cli("delete", "Pen", "--writer", "hand-1", "--yes")[2]
    assert "4 samples and 1 page" in cli("delete", "--writer", "hand-1", "--everywhere", "--yes")[2]
    assert (anywhere(workspace, *traces), examples(workspace)) == ([], 8)
    (case,) = pages.list_collections(workspace)
    assert (case.name, case.id != collection.id) == ("Case", True)
    left = [pages.load_page(workspace, page) for page in pages.list_pages(workspace, case.id)]
    np.testing.assert_array_equal([grey_of(page) for page in left], noise[[0, 2]])
    assert cli("delete", "Case", "--yes")[0] == 0
    assert not rows(workspace).keys() & {"collections", "pages", "page_files"}


def test_an_unclear_request_deletes_nothing(cli, workspace, dataset):
    for arguments, status, words in (
        (["Other"], 1, "no dataset or collection “Other”. There is “Ink”"),
        (["Ink", "--writer", "hand"], 1, "no writer “hand” in “Ink”"),
        (["Ink", "--writer", ""], 1, "Say which writer"),
        (["--everywhere"], 2, "give NAME"),
        (["Ink", "--writer", "hand-1", "--everywhere"], 2, "give NAME"),
    ):
        result = cli("delete", *arguments, "--yes")
        assert (result[0], words in result[2]) == (status, True)
    assert datasets.list_datasets(workspace) == [dataset]
