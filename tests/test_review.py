import numpy as np
import pytest
from playwright.sync_api import expect

from core.curation.edits import next_to_undo
from core.errors import InkatlasError
from core.findings import Findings
from core.ink.collection import Ink
from core.ink.writing import write_ink
from core.segmenting.review import Review
from core.styles.settings import AtlasSettings
from core.workspace import datasets, edits, runs, words
from tests.dashboard import click, idle, shows, visit
from tests.helpers import as_reading, strokes
from tests.lettering import lettered

TEXTS = ("jumps over\nit", "jumps oker\nit", "jumps over\nit")


@pytest.fixture(scope="module")
def written(demo):
    return Ink.join(
        [lettered(demo, TEXTS[0], text, i, late=True)[0] for i, text in enumerate(TEXTS)]
    )


@pytest.fixture
def cut(workspace, written):
    dataset, _ = datasets.import_ink(workspace, "Words", as_reading(written))
    return words.cut_dataset(workspace, dataset)


def state(workspace):
    dataset = datasets.list_datasets(workspace)[0]
    return dataset, datasets.load_ink(workspace, dataset), edits.load_edits(workspace, dataset.id)


def review_of(workspace):
    return Review(*state(workspace)[1:])


def line_of(workspace, number):
    review = review_of(workspace)
    return review.line(review.lines[number])


def in_styles(workspace):
    dataset, ink, log = state(workspace)
    run, _ = runs.ensure_run(workspace, dataset, AtlasSettings(), lambda: ink)
    findings = Findings.of(run, ink, runs.load_characters(workspace, run.id), log)
    styled = np.concatenate([each.samples for each in findings.characters.values()])
    assert sorted(styled) == findings.included.tolist()
    assert findings.not_carried == []
    return set(ink.fields["sample"][styled])


def test_the_lines_are_put_together_again_exactly(workspace, cut, written):
    lines = [line_of(workspace, number) for number in range(6)]
    assert [line.text for line in lines] == "\n".join(TEXTS).split("\n")
    rebuilt = [stroke for line in lines for stroke in strokes(line.ink)[0]]
    assert rebuilt == [stroke for sample in strokes(written) for stroke in sample]


def test_an_accepted_letter_joins_the_styles_of_the_same_run(workspace, cut):
    line, before = line_of(workspace, 2), in_styles(workspace)
    assert "s1/6" not in before
    words.correct(workspace, cut.id, line, line.cuts, np.ones(9, bool))
    assert in_styles(workspace) == before | {"s1/6"}
    assert len(runs.list_runs(workspace)) == 1


def test_a_moved_cut_replaces_two_letters_until_it_is_undone(workspace, cut):
    line, before = line_of(workspace, 0), in_styles(workspace)
    owners = line.cuts.owners.copy()
    owners[np.flatnonzero(owners == 2)[:5]] = 1
    words.correct(workspace, cut.id, line, line.painted(owners.tolist()), line.kept)
    assert line_of(workspace, 0).cuts.owners.tolist() == owners.tolist()
    assert in_styles(workspace) == before - {"s0/1", "s0/2"} | {"s0/1~33", "s0/2~34"}
    with pytest.raises(InkatlasError, match="changed elsewhere"):
        words.correct(workspace, cut.id, line, line.cuts, line.kept)

    edits.set_undone(workspace, next_to_undo(state(workspace)[2]), True)
    assert line_of(workspace, 0).cuts.owners.tolist() == line.cuts.owners.tolist()
    assert in_styles(workspace) == before


def test_a_retyped_line_is_cut_again_and_exports_as_it_stands(workspace, cut, cli, tmp_path):
    line = line_of(workspace, 2)
    with pytest.raises(InkatlasError, match="Type what"):
        line.retyped(" ")
    words.correct(workspace, cut.id, line, line.retyped("jumps over"), np.ones(9, bool))
    assert line_of(workspace, 2).text == "jumps over"
    wanted = in_styles(workspace)
    cli("convert", cut.name, "--out", tmp_path / "all.csv")
    cli("import", tmp_path / "all.csv", "--name", "Again")
    assert line_of(workspace, 2).text == "jumps over"
    assert in_styles(workspace) == wanted
    assert state(workspace)[0].samples == len(review_of(workspace).characters()) == 33


@pytest.mark.parametrize("owners", [[], [0], ["a"], None])
def test_broken_cuts_are_refused(workspace, cut, owners):
    with pytest.raises(InkatlasError, match="did not arrive whole"):
        line_of(workspace, 0).painted(owners)


def test_words_go_from_upload_to_styles_and_are_corrected(page, written, workspace, tmp_path):
    write_ink(written, tmp_path / "lines.csv")
    page.goto("/data")
    page.locator("input[type=file]").set_input_files(tmp_path / "lines.csv")
    expect(page.get_by_role("radio", name="Words or lines")).to_be_checked()
    click(page, "Import and find styles")
    expect(page.locator(".card[data-pick='j']")).to_be_visible()

    visit(page, "Words")
    click(page, "Change the text")
    page.get_by_label("What the line says").last.fill("jumps over")
    click(page, "Cut it again")
    shows(page, "No letter is doubtful")
    click(page, "All", "radio")
    first, unsaved = page.locator(".line").first, page.locator(".line").nth(1)
    unsaved.get_by_role("button", name="i", exact=True).click()
    unsaved.get_by_role("button", name="Leave it out").click()
    first.get_by_role("button", name="u", exact=True).click()
    m = first.locator("path").nth(2)
    for length in (0, 0.3):
        x, y = m.evaluate(
            """(path, share) => {
                const { x, y } = path.getPointAtLength(share * path.getTotalLength())
                    .matrixTransform(path.getScreenCTM());
                return [x, y];
            }""",
            length,
        )
        page.mouse.move(x, y, steps=4)
        page.mouse.up() if length else page.mouse.down()
    before = line_of(workspace, 0).cuts.owners
    first.get_by_role("button", name="Save").click()
    idle(page)
    expect(first.get_by_role("button", name="Save")).to_be_hidden()
    expect(unsaved.get_by_role("button", name="i, doubtful")).to_be_focused()
    after = line_of(workspace, 0).cuts.owners
    assert set(zip(before[before != after], after[before != after], strict=True)) == {(2, 1)}
    click(page, "Undo")
    assert line_of(workspace, 0).cuts.owners.tolist() == before.tolist()
