import csv
import io
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from core.curation.edits import next_to_redo, next_to_undo
from core.findings import Findings
from core.ink.collection import Ink
from core.ink.demo import demo_ink
from core.report import exports
from core.styles.settings import AtlasSettings
from core.workspace import datasets, edits
from tests.helpers import as_reading, findings_of, planted


@pytest.fixture(scope="module")
def start(small):
    return findings_of(small)


def after(findings, *log):
    for edit in log:
        findings = findings.trying(edit)
    return findings


def groups(findings, label="z"):
    character = findings.characters[label]
    return {frozenset(character.members(style).tolist()) for style in range(character.style_count)}


def named(findings, name, label="z"):
    character = findings.characters[label]
    (style,) = (style for style, text in character.names.items() if text == name)
    return set(character.members(style).tolist())


def rows(content):
    return list(csv.DictReader(io.StringIO(content.decode())))


def test_a_merge_joins_samples_names_and_notes_and_the_metrics_follow(start):
    a, b, c = map(start.characters["z"].members, range(3))
    merged = after(
        start,
        start.edit("name", "z", samples=b, text="one"),
        start.edit("name", "z", samples=c, text="two"),
        start.edit("note", "z", samples=c, text="Seen in France"),
        start.edit("merge", "z", samples=c, others=b),
    )
    assert groups(merged) == {frozenset(a), frozenset([*b, *c])}
    assert named(merged, "one + two") == {*b, *c}
    assert list(merged.characters["z"].notes.values()) == ["Seen in France"]
    before, now = (each.measured["z"].metrics["after"] for each in (start, merged))
    assert (before.groups, now.groups) == (3, 2)
    assert now.silhouette < before.silhouette
    assert merged.measured["b"].metrics == start.measured["b"].metrics


def test_splitting_undoes_a_wrong_merge(start):
    merged = after(start, start.edit("threshold", "s", text="99"))
    assert merged.characters["s"].style_count == 1
    assert groups(after(merged, merged.split_in_two("s", 0)), "s") == groups(start, "s")


@pytest.mark.parametrize("count", [1, 5, -1])
def test_any_selection_can_become_a_style_or_move(start, count):
    a, b, c = map(start.characters["z"].members, range(3))
    chosen, rest = frozenset(a[:count]), frozenset(a[count:])
    assert groups(after(start, start.new_style("z", a[:count]))) == {
        chosen,
        rest,
        frozenset(b),
        frozenset(c),
    }
    moved = after(start, start.edit("move", "z", samples=a[:count], others=b))
    assert groups(moved) == {rest, chosen | frozenset(b), frozenset(c)}


def test_a_new_style_can_draw_on_two_old_ones(start):
    a, _, c = map(start.characters["z"].members, range(3))
    chosen = np.append(a[:3], c[:-2])
    assert frozenset(chosen) in groups(after(start, start.new_style("z", chosen)))


def test_excluded_samples_leave_every_export_and_can_come_back(start):
    gone = start.characters["z"].members(2)
    edited = after(start, *start.edits_of("exclude", gone))
    for make in (exports.assignments_csv, exports.codes_csv):
        assert {row["sample"] for row in rows(make(edited))} == set(
            np.delete(start.ink.fields["sample"], gone)
        )
    assert rows(exports.metrics_csv(edited))[-1]["samples"] == str(120 - len(gone))
    assert f"exclude {len(gone)} samples".encode() in exports.report_html(edited)
    assert groups(after(edited, *start.edits_of("restore", gone))) == groups(start)


def test_a_relabelled_sample_joins_the_style_that_it_resembles(small):
    stray = planted(small, "b", "looped")[:1]
    labels = small.fields["label"].copy()
    labels[stray] = "s"
    wrong = findings_of(replace(small, fields={**small.fields, "label": labels}))
    fixed = after(wrong, *wrong.edits_of("relabel", stray, "b"))
    assert frozenset(planted(small, "b", "looped")) in groups(fixed, "b")
    assert rows(exports.assignments_csv(fixed))[stray[0]]["label"] == "b"
    assert fixed.measured["s"].metrics["after"].samples == 120


def test_relabelling_can_create_and_empty_a_character(start):
    edited = after(start, *start.edits_of("relabel", start.characters["s"].samples, "<5>"))
    assert list(edited.measured) == ["b", "z", "<5>"]
    assert groups(edited, "<5>") == groups(start, "s")
    assert b"&lt;5&gt;" in exports.report_html(edited)


def test_names_reach_the_exports_as_text(start):
    edited = after(
        start, start.edit("name", "b", samples=start.characters["b"].members(0), text="=<b>")
    )
    assert {row["style_name"] for row in rows(exports.assignments_csv(edited))} == {"", "'=<b>"}
    assert b"<bdi>=&lt;b&gt;</bdi>" in exports.report_html(edited)


def test_edits_carry_over_to_a_grown_dataset(start, small):
    barred, tailed = (planted(small, "z", style) for style in ("barred", "tailed"))
    merged = after(start, start.edit("threshold", "s", text="99"))
    log = [
        start.edit("merge", "z", samples=barred, others=tailed),
        start.edit("name", "z", samples=np.append(barred, tailed), text="fancy"),
        merged.split_in_two("s", 0),
    ]
    more = demo_ink(seed=5)
    grown = Ink.join([small, more.take(np.append(more.characters["z"], more.characters["s"]))])
    carried = findings_of(grown, log)
    assert carried.not_carried == []
    assert named(carried, "fancy") == {
        *planted(grown, "z", "barred"),
        *planted(grown, "z", "tailed"),
    }
    coarse = findings_of(grown, log[2:], AtlasSettings(styles=1))
    assert groups(coarse, "s") == groups(carried, "s") == groups(findings_of(grown), "s")


def test_an_edit_that_cannot_carry_over_says_why(start, small):
    log = [
        start.edit("threshold", "b", text="0.1"),
        start.edit("name", "z", samples=start.characters["z"].members(2), text="rare"),
    ]
    coarse = findings_of(small, log, AtlasSettings(styles=1))
    assert coarse.characters["z"].names == {}
    assert [reason for _, reason in coarse.not_carried] == [
        "a threshold holds only for the run on which it was set",
        "its samples are now the smaller part of another style",
    ]


def test_the_log_keeps_concurrent_edits_and_undoes_and_redoes_in_order(workspace, start, small):
    dataset, _ = datasets.import_ink(workspace, "Three", as_reading(small))

    def step(pick, undone):
        edits.set_undone(workspace, pick(edits.load_edits(workspace, dataset.id)), undone)
        return Findings.of(start.run, small, start.found, edits.load_edits(workspace, dataset.id))

    made = [start.edits_of("exclude", np.array([i]))[0] for i in range(8)]
    with ThreadPoolExecutor(2) as tabs:
        list(tabs.map(lambda edit: edits.add_edits(workspace, dataset.id, edit), made))
    order = [edit.samples[0] for edit in edits.load_edits(workspace, dataset.id)]
    assert sorted(order) == list(range(8))
    assert set(step(next_to_undo, True).excluded) == set(order[:7])
    assert set(step(next_to_undo, True).excluded) == set(order[:6])
    redone = step(next_to_redo, False)
    assert set(redone.excluded) == set(order[:7])
    assert len(redone.log) == 8

    edits.add_edits(workspace, dataset.id, *start.edits_of("exclude", np.array([100, 200, 300])))
    assert next_to_redo(edits.load_edits(workspace, dataset.id)) is None
    assert set(step(next_to_undo, True).excluded) == set(order[:7])
    assert set(step(next_to_redo, False).excluded) == {*order[:7], 100, 200, 300}
