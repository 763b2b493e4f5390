"""Collections in the workspace, and the `writers` commands."""

import shutil

import numpy as np
import pytest

from core.errors import InkatlasError
from core.ink.writing import write_ink
from core.scans.demo import demo_pages
from core.workspace import boxed, deleting, pages, verifiers
from tests import spoiling
from tests.helpers import rows


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    """A case of 4 writers and a reference of 8, with a folder for each writer."""
    root = tmp_path_factory.mktemp("pages")
    for name, made in (("case", demo_pages(1, 4, 2)), ("reference", demo_pages(2, 8, 2))):
        for page in made:
            (root / name / page.name).parent.mkdir(parents=True, exist_ok=True)
            (root / name / page.name).write_bytes(page.data)
    return root / "case", root / "reference"


@pytest.fixture
def bad(tmp_path):
    (tmp_path / "bad").mkdir()
    (tmp_path / "bad/blank.png").write_bytes(spoiling.saved(np.full((600, 800), 250)))
    (tmp_path / "bad/broken.png").write_bytes(demo_pages(1, 1, 1)[0].data[:2000])
    return tmp_path / "bad"


def test_score_lists_each_pair_once_names_bad_files_and_is_cached(
    cli, folders, bad, tmp_path, workspace
):
    command = (
        "writers",
        "score",
        folders[0],
        bad,
        "--reference",
        folders[1],
        "--out",
        tmp_path / "o.csv",
    )
    status, _, said = cli(*command)
    found = rows(tmp_path / "o.csv")
    assert status == 0
    assert "blank.png" in said
    assert "broken.png" in said
    assert list(found[0])[:4] == ["a", "b", "score", "log10_lr"]
    assert len({frozenset((row["a"], row["b"])) for row in found}) == len(found) == 28
    best = sorted(found, key=lambda row: -float(row["score"]))[:4]
    assert all(row["a"].split("/")[0] == row["b"].split("/")[0] for row in best)
    assert len(verifiers.stored_keys(workspace)) == 1
    cli(*command)
    assert rows(tmp_path / "o.csv") == found
    assert cli(*command, "--strict")[0] == 1


def test_without_a_reference_there_is_a_score_and_no_ratio(cli, folders, tmp_path):
    said = cli("writers", "score", folders[0], "--out", tmp_path / "o.csv")[2]
    assert {(row["log10_lr"], row["withheld"]) for row in rows(tmp_path / "o.csv")} == {
        ("", "no_reference")
    }
    assert "no reference collection" in said
    assert (
        "Give a --reference"
        in cli("writers", "score", folders[0], "--method", "pso", "--out", tmp_path / "o.csv")[2]
    )


def test_identify_compare_and_evaluate(cli, folders, tmp_path):
    case, reference = folders
    out, first = tmp_path / "o.csv", sorted(case.iterdir())[0]
    for each in case.iterdir():
        cli("writers", "enrol", each / "page-1.png", "--name", "Known", "--writer", f"={each.name}")
    assert (
        cli("writers", "identify", case, "--only", "*2.png", "--known", "Known", "--out", out)[0]
        == 0
    )
    assert list(rows(out)[0]) == [
        "document",
        "rank",
        "writer",
        "score",
        "none_of_these",
        "withheld",
    ]
    assert [row["rank"] for row in rows(out)] == list("1234") * 4
    assert all(row["writer"] == "'=" + row["document"].split("/")[0] for row in rows(out)[::4])

    calibrated = ("--reference", reference, "--method", "hinge")
    _, verdict, said = cli(
        "writers", "compare", first / "page-1.png", "--known", first / "page-2.png", *calibrated
    )
    assert "support for the same writer" in verdict
    assert "not been validated for casework" in said
    assert "several writers" in cli("writers", "compare", first, "--known", "Known")[2]
    cli("writers", "evaluate", case, *calibrated, "--out", out)
    assert (rows(out)[0]["method"], rows(out)[0]["top1"]) == ("hinge", "1")


def test_ink_is_identified_and_never_mixed_with_pages(cli, demo, folders, tmp_path):
    chosen = np.flatnonzero(demo.writer_codes < 12)
    pairs = (demo.fields["writer"] + demo.fields["label"])[chosen]
    known = chosen[np.unique(pairs, return_index=True)[1]]
    asked = np.setdiff1d(chosen[demo.writer_codes[chosen] == 5], known)
    write_ink(demo.take(known), tmp_path / "known.csv")
    write_ink(demo.take(asked[:6]), tmp_path / "asked.csv")
    command = (
        "writers",
        "identify",
        tmp_path / "asked.csv",
        "--out",
        tmp_path / "o.csv",
        "--known",
    )
    cli(*command, tmp_path / "known.csv")
    top = rows(tmp_path / "o.csv")[0]
    assert (top["document"], top["writer"]) == ("asked.csv", demo.fields["writer"][asked[0]])
    assert "holds pages" in cli(*command, folders[0])[2]


def test_a_collection_keeps_unusable_pages_apart_and_deleting_leaves_nothing(
    cli, folders, bad, workspace
):
    for _ in range(2):
        said = cli("writers", "enrol", folders[1], bad / "blank.png", "--name", "Mine")[2]
    assert "Added 0 pages" in said
    (collection,) = pages.list_collections(workspace)
    listed = pages.list_pages(workspace, collection.id)
    assert [page.name for page in listed if page.problem] == ["blank.png"]
    source = verifiers.stored_source(workspace, collection.id)
    verifiers.ensure_verifier(workspace, "hinge", source)

    pages.set_view(workspace, listed[1], (0, 0, 1, 0.5), 0)
    halved = verifiers.stored_source(workspace, collection.id)
    assert halved.digest != source.digest
    assert halved.documents[0].read().letters < 0.7 * source.documents[0].read().letters

    content = pages.load_page(workspace, listed[1]).data
    deleting.delete_pages(workspace, collection.id)
    assert (pages.list_collections(workspace), verifiers.stored_keys(workspace)) == ([], set())
    assert content[5000:5040] not in workspace.file.read_bytes()
    with pytest.raises(InkatlasError, match="deleted"):
        source.documents[0].read()


def test_enrolling_is_strict_if_asked_and_names_an_unnamed_page(cli, folders, bad, workspace):
    page = next(folders[0].glob("*/page-1.png"))
    assert cli("writers", "enrol", page, bad / "blank.png", "--name", "A", "--strict")[0] == 1
    assert pages.list_collections(workspace) == []
    cli("writers", "enrol", page, "--name", "A")
    cli("writers", "enrol", page, "--name", "A", "--writer", "ann")
    assert (
        "as ann's, not bob's" in cli("writers", "enrol", page, "--name", "A", "--writer", "bob")[2]
    )
    (stored,) = pages.list_pages(workspace, pages.list_collections(workspace)[0].id)
    assert stored.writer == "ann"

    for label, box in (
        ("a", (0.1, 0.1, 0.3, 0.3)),
        ("b", (0.11, 0.1, 0.3, 0.3)),
        ("c", (0.4, 0.1, 0.6, 0.3)),
    ):
        boxed.add_letter(workspace, "Letters", stored, box, label)
    assert [each.label for each in boxed.letters_on(workspace, stored)] == ["b", "c"]


def test_a_writers_folder_may_hold_folders_or_be_given_by_itself(cli, folders, tmp_path):
    first, second = sorted(folders[0].iterdir())[:2]
    for folder in (first, second):
        shutil.copytree(folder, tmp_path / "nest" / folder.name / "letters")
    for known in ([tmp_path / "nest"], [first, second]):
        cli(
            "writers",
            "identify",
            first / "page-1.png",
            "--known",
            *known,
            "--out",
            tmp_path / "o.csv",
        )
        assert [row["writer"] for row in rows(tmp_path / "o.csv")] == [first.name, second.name]
