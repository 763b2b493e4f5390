"""A large dataset's ink stays on disk. Here every dataset of ten samples is large."""

import os
import pickle
import shutil
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

from core.curation.edits import Edit
from core.ink.collection import Ink
from core.insights.audit import audit
from core.styles.pipeline import find_styles
from core.styles.settings import AtlasSettings
from core.workspace import audits, datasets, deleting, edits, jobs, mapped, runs, samples
from core.workspace.verifiers import stored_source
from core.writers.documents import ink_documents
from tests.helpers import ROOT, as_reading, assert_same_ink, picture, wait_until
from tests.sameness import assert_same_styles


@pytest.fixture(autouse=True)
def large(monkeypatch):
    monkeypatch.setattr(mapped, "LEAST", 10)
    monkeypatch.setattr(samples, "WRITTEN", 100)


def imported(workspace, ink, key="key", name="Large"):
    return datasets.import_ink(workspace, name, as_reading(ink, key))[0]


def folders(workspace):
    return list(workspace.folder.glob("mapped/*/"))


def test_opening_a_dataset_reads_none_of_its_points(workspace):
    long = Ink.from_strokes([[np.full((50_000, 2), float(i))] for i in range(20)])
    dataset = imported(workspace, long)
    tracemalloc.start()
    ink = datasets.load_ink(workspace, dataset)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < long.xy.nbytes / 20
    assert_same_ink(ink, long)


def test_the_files_follow_a_dataset_as_it_grows_and_gains_a_channel(workspace, small):
    parts = [
        small.sliced(0, 5),
        small.sliced(5, 150),
        small.sliced(150, 300),
        small.sliced(300, 360),
    ]
    parts = [each if i == 2 else replace(each, channels={}) for i, each in enumerate(parts)]
    states = []
    for key, part in enumerate(parts):
        states.append(dataset := imported(workspace, part, str(key)))
        assert len(folders(workspace)) == (key > 0)
        assert_same_ink(datasets.load_ink(workspace, dataset), Ink.join(parts[: key + 1]))
    assert_same_ink(datasets.load_ink(workspace, states[2]), Ink.join(parts[:3]))
    shutil.rmtree(workspace.folder / "mapped")
    assert_same_ink(datasets.load_ink(workspace, dataset), Ink.join(parts))
    assert len(folders(workspace)) == 1


@pytest.mark.parametrize(("name", "size"), [("t", None), ("xy", None), ("xy", 64), ("samples", 0)])
def test_damaged_files_are_made_again(workspace, small, name, size):
    def damage():
        (folder,) = folders(workspace)
        (folder / name).unlink() if size is None else os.truncate(folder / name, size)

    dataset = imported(workspace, first := small.sliced(0, 300))
    damage()
    assert_same_ink(datasets.load_ink(workspace, dataset), first)
    damage()
    assert_same_ink(datasets.load_ink(workspace, imported(workspace, small, "more")), small)
    assert len(folders(workspace)) == 1


def test_a_large_dataset_gives_the_same_documents_without_being_read(workspace, small):
    source = stored_source(workspace, imported(workspace, small).id)
    usual = ink_documents(as_reading(small).files, by_writer=True)
    assert [(d.name, d.hands) for d in source.documents] == [(d.name, d.hands) for d in usual]
    assert len({document.key for document in source.documents}) == 60
    sent = pickle.dumps(source.documents[7].read)
    assert_same_ink(pickle.loads(sent)().writing, usual[7].read().writing)
    assert len(sent) < small.xy.nbytes / 10


def test_crops_are_mapped_too(workspace, small):
    crops = Ink.from_images([picture(small, i) for i in range(0, 360, 12)], label=["b"] * 30)
    ink = datasets.load_ink(workspace, imported(workspace, crops))
    assert not isinstance(ink.images, np.ndarray)
    assert (ink.digest, ink.images[-1]) == (crops.digest, crops.images[-1])
    assert Ink.join([ink.sliced(0, 7), ink.take(np.arange(7, 30))]).digest == crops.digest
    assert_same_styles(*(find_styles(each, AtlasSettings())[0] for each in (ink, crops)))


def test_without_room_for_the_files_the_ink_is_loaded_whole(workspace, small, monkeypatch):
    def full(file, values):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(mapped, "_append", full)
    dataset = imported(workspace, small)
    assert_same_ink(datasets.load_ink(workspace, dataset), small)
    assert folders(workspace) == []


def test_a_deleted_writer_leaves_the_files(workspace, small):
    dataset, other = imported(workspace, small), imported(workspace, small.flipped(), name="Other")
    writer = small.fields["writer"][0]

    def holding(ink):
        stroke = ink.strokes(0)[0].tobytes()
        return [each for each in folders(workspace) if stroke in (each / "xy").read_bytes()]

    assert holding(small)
    (workspace.folder / "mapped/.DS_Store").touch()
    deleting.delete(workspace, [dataset.id], writer)
    (rest,) = set(datasets.list_datasets(workspace)) - {other}
    kept = small.take(np.flatnonzero(small.fields["writer"] != writer))
    assert_same_ink(datasets.load_ink(workspace, rest), kept)
    assert not holding(small) and holding(small.flipped())


def test_a_long_audit_is_a_job_whose_result_outlasts_a_fix(workspace, small, monkeypatch):
    monkeypatch.setattr(audits, "AS_A_JOB", 10)
    labels = small.fields["label"].copy()
    labels[[0, 1]] = "z"
    dataset = imported(workspace, ink := small.with_fields(label=labels))
    run, _ = runs.ensure_run(workspace, dataset, AtlasSettings(), lambda: ink)
    app = AppTest.from_file(ROOT / "pages/audit.py", default_timeout=120).run()
    app.button[0].click().run()
    wait_until(lambda: not any(job.status().active for job in jobs.jobs_of(workspace, dataset.id)))
    stored = audits.load_audit(workspace, dataset.id, len(ink))
    assert stored.suspects == audit(ink, np.arange(len(ink)))
    assert app.run().markdown[0].value.startswith("**2 found.**")
    edits.add_edits(workspace, dataset.id, Edit("relabel", "z", run.id, np.array([0]), text="b"))
    assert app.run().markdown[0].value.startswith("**1 found.**")
    assert app.button[-1].label == "Audit again with the edits"
    deleting.delete(workspace, [dataset.id])
    assert audits.load_audit(workspace, dataset.id, len(ink)) is None
