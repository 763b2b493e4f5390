"""Enrolled pages are read once for each verifier, and what was made of them goes when they do."""

import numpy as np
import pytest

from core.access.roles import Role
from core.scans.demo import demo_pages
from core.workspace import deleting, pages, profiles, schema, verifiers
from core.workspace.profiles import profiles_of
from core.writers import textures
from core.writers.identification import identify
from core.writers.training import untrained


@pytest.fixture(scope="module")
def scans():
    return demo_pages(1, 3, 2)


@pytest.fixture
def known(workspace, scans):
    return verifiers.stored_source(workspace, pages.enrol(workspace, "Known", scans)[0].id)


@pytest.fixture
def reads(monkeypatch):
    names, read = [], pages.read_page
    monkeypatch.setattr(pages, "read_page", lambda page: names.append(page.name) or read(page))
    return names


def stored(workspace):
    with workspace.transaction() as db:
        return len(db.execute("SELECT page FROM profiles").fetchall())


def test_a_second_identification_reads_no_known_page(cli, known, scans, reads, tmp_path):
    (tmp_path / "asked.png").write_bytes(scans[0].data)
    for name in ("first.csv", "second.csv"):
        reads.clear()
        flags = ["--known", "Known", "--out", tmp_path / name]
        assert cli("writers", "identify", tmp_path / "asked.png", *flags)[0] == 0
    assert reads == []
    assert (tmp_path / "first.csv").read_text() == (tmp_path / "second.csv").read_text()


def test_profiles_come_back_exactly_and_go_with_their_pages(workspace, known, reads):
    verifier, documents = untrained(False), known.documents
    expected = verifier.profile(documents)[1]
    profiles_of(workspace.held_by(Role.VIEW), verifier, documents[:2])
    assert stored(workspace) == 0
    profiles_of(workspace, verifier, documents[2:])
    reads.clear()
    order = np.array([5, 0, 3, 1, 2, 4, 0])
    kept, found, _ = profiles_of(workspace, verifier, [documents[i] for i in order])
    assert sorted(reads) == [each.name for each in documents[:2]]
    assert kept == [documents[i] for i in order]
    for ours, theirs in zip(vars(found).values(), vars(expected[order]).values(), strict=True):
        np.testing.assert_array_equal(ours, theirs, strict=True)

    first, second, *_ = pages.list_pages(workspace, known.id)
    pages.set_view(workspace, first, (0, 0, 1, 0.5), 0)
    assert expected.descriptions[1].tobytes() in workspace.file.read_bytes()
    deleting.delete_pages(workspace, known.id, second.id)
    assert stored(workspace) == 4
    assert expected.descriptions[1].tobytes() not in workspace.file.read_bytes()

    rest = identify(verifier, expected[:1], expected[1:], documents[1:])
    without = identify(verifier, expected[:1], expected, documents, without=documents[0])
    np.testing.assert_array_equal(without.scores, rest.scores)


def test_profiles_go_with_the_reference_that_made_them(workspace, known, scans, monkeypatch):
    reference = verifiers.stored_source(workspace, pages.enrol(workspace, "Ref", scans[:2])[0].id)
    tallied, texture = [], textures.texture
    monkeypatch.setattr(textures, "texture", lambda *both: tallied.append(1) or texture(*both))
    verifier = verifiers.ensure_verifier(workspace, "fused", reference)
    assert len(tallied) == 2 * 3  # each page as it is, and with two other pens
    _, found, _ = profiles_of(workspace, verifier, known.documents[2:4])
    content = known.documents[4].read()
    tallied.clear()
    scores = [verifier.compare_with_known(found, [content]).scores for _ in range(2)]
    assert (len(tallied), scores[0].tolist()) == (1, scores[1].tolist())

    assert stored(workspace) == 2
    deleting.delete_pages(workspace, reference.id)
    profiles_of(workspace, verifier, known.documents[:2])
    assert stored(workspace) == 0


def test_a_workspace_from_before_profiles_keeps_its_pages(workspace, scans, monkeypatch):
    with monkeypatch.context() as older:
        older.setattr(schema, "MIGRATIONS", schema.MIGRATIONS[:3])
        collection, _, _ = pages.enrol(workspace, "Old", scans[:2])
    documents = verifiers.stored_source(workspace, collection.id).documents
    assert profiles_of(workspace, untrained(False), documents)[0] == documents
    assert stored(workspace) == 2


def test_flat_copies_give_the_same_and_go_with_any_deletion(workspace, known, scans, monkeypatch):
    monkeypatch.setattr(profiles, "_MANY", 2)
    monkeypatch.setattr(verifiers, "_LARGE", 0)
    reference = verifiers.stored_source(workspace, pages.enrol(workspace, "Ref", scans[:2])[0].id)

    def scores():
        verifier = verifiers.ensure_verifier(workspace, "hinge", reference)
        _, found, _ = profiles_of(workspace, verifier, known.documents[:3])
        return verifier.compare(found, found).scores.tolist()

    first = scores()
    assert len(list(workspace.folder.glob("mapped/*"))) == 2
    monkeypatch.setattr(profiles, "_load", None)
    assert scores() == first
    deleting.delete_pages(workspace, known.id, known.documents[0].page)
    assert list(workspace.folder.glob("mapped/*")) == []
