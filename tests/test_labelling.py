"""Labelling unlabelled ink, and the Data page's questions about a file."""

from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import expect

from core.arrays import texts
from core.curation import unlabelled
from core.curation.edits import next_to_undo
from core.curation.replay import curate
from core.ink.collection import Ink
from core.styles.pipeline import find_styles
from core.styles.settings import AtlasSettings
from core.workspace import datasets, edits
from tests.dashboard import click, idle, shows
from tests.helpers import as_reading, rows
from tests.test_tablets import I_STROKES, recording


@pytest.fixture(scope="module")
def truth(small):
    return small.take(np.concatenate([samples[:40] for samples in small.characters.values()]))


@pytest.fixture(scope="module")
def bare(truth):
    return replace(truth, fields={**truth.fields, "label": texts([""] * len(truth))})


def by_cluster(bare, truth):
    found = unlabelled.clusters(bare, np.arange(len(bare)))
    return [unlabelled.labelling(each, truth.fields["label"][each[0]]) for each in found]


def test_labels_given_by_the_cluster_reach_styles_training_and_exports(
    cli, workspace, bare, truth, tmp_path
):
    dataset, _ = datasets.import_ink(workspace, "Bare", as_reading(bare))
    for edit in by_cluster(bare, truth):
        edits.add_edits(workspace, dataset.id, edit)
    labels = edits.load_corrected(workspace, dataset).fields["label"]
    assert np.mean(labels == truth.fields["label"]) > 0.95

    cli("styles", "Bare", "--out", tmp_path / "out")
    assert [row["label"] for row in rows(tmp_path / "out/assignments.csv")] == labels.tolist()
    cli("convert", "Bare", "--out", tmp_path / "ink.csv")
    assert {row["label"] for row in rows(tmp_path / "ink.csv")} == set("bsz")
    log = edits.load_edits(workspace, dataset.id)
    copy = datasets.labelled_copy(workspace, dataset, log)
    assert datasets.load_ink(workspace, copy).fields["label"].tolist() == labels.tolist()

    edits.set_undone(workspace, next_to_undo(log), True)
    waiting = unlabelled.unlabelled(bare, edits.load_edits(workspace, dataset.id))
    assert waiting.tolist() == sorted(log[-1].samples)


def test_new_labels_get_as_many_styles_as_the_run_asked_for(bare, truth):
    settings = AtlasSettings(styles=2)
    edited = curate(bare, "run", find_styles(bare, settings)[0], by_cluster(bare, truth), settings)
    assert {k: c.style_count for k, c in edited.characters.items()} == dict.fromkeys("bsz", 2)


def test_no_cluster_is_too_large_to_look_over_even_if_all_its_samples_are_equal():
    same = Ink.from_strokes([[np.eye(2)]] * 50)
    parts = unlabelled.no_larger(same, np.arange(50), 20)
    assert max(map(len, parts)) <= 20 and sorted(np.concatenate(parts)) == list(range(50))


def test_a_visitor_labels_a_cluster_and_then_maps_the_columns_of_a_file(
    page, workspace, bare, tmp_path
):
    dataset, _ = datasets.import_ink(workspace, "Bare", as_reading(bare))
    page.goto("/data")
    page.get_by_role("tab", name="Add labels").click()
    shown = page.locator("[data-sample]")
    shows(page, "0 of 120 samples labelled")
    idle(page)
    shown.first.click()
    expected = sorted(int(each.get_attribute("data-sample")) for each in shown.all()[1:])
    shows(page, f"Label {len(expected)} samples")
    page.get_by_label("What is written here?").fill("<b>")
    page.keyboard.press("Enter")
    shows(page, f"{len(expected)} of 120 samples labelled")
    (edit,) = edits.load_edits(workspace, dataset.id)
    assert (edit.text, sorted(edit.samples)) == ("<b>", expected)
    click(page, "Undo")
    expect(shown).to_have_count(len(expected))

    (tmp_path / "ann_i.txt").write_text(recording("Zeit Rechts Hoch Druck", "{t} {x} {y} {p}"))
    page.locator("input[type=file]").set_input_files(tmp_path / "ann_i.txt")
    shows(page, "1 file could not be read")
    for role, heading in (("X", "Rechts"), ("Y", "Hoch"), ("Pressure", "Druck")):
        page.get_by_role("combobox", name=role, exact=True).click()
        page.get_by_role("option", name=heading).click()
        idle(page)
    page.get_by_text("Labels and writers from").click()
    page.get_by_label("How the files are named", exact=True).fill("{writer}_{label}")
    page.keyboard.press("Enter")
    shows(page, "1 sample of 1 character by 1 writer")
    click(page, "Import and find styles")
    expect(page.get_by_role("heading", name="Atlas", level=1)).to_be_visible()
    ink = datasets.load_ink(workspace, datasets.list_datasets(workspace)[0])
    assert [[stroke.tolist() for stroke in ink.strokes(0)]] == I_STROKES
    assert (ink.fields["label"][0], ink.fields["writer"][0]) == ("i", "ann")
