"""Large characters, datasets that grow, and any number of threads."""

from dataclasses import replace

import numba
import numpy as np
import pytest
import torch
from threadpoolctl import threadpool_limits

from benchmarks.crowds import distorted
from core.arrays import texts
from core.ink.collection import Ink
from core.ink.formats import delimited
from core.ink.writing import write_ink
from core.styles.matching import build_catalogue
from core.styles.pipeline import find_styles
from core.styles.results import CANDIDATE
from core.styles.settings import AtlasSettings, CatalogueSettings, LstmSettings
from core.styles.shapes import Shapes
from core.workspace import datasets, jobs, runs, samples
from core.workspace.catalogues import save_catalogue
from tests.helpers import as_reading, assert_same_ink, ink_of, planted, wait_until
from tests.sameness import assert_same_styles


def copies_of(ink, chosen, count, seed):
    random = np.random.default_rng(seed)
    made = distorted(ink, random.choice(chosen, count), random)
    return made.with_fields(sample=texts(f"{seed}-{i}" for i in range(count)))


@pytest.fixture(scope="module")
def catalogue(small):
    ink = small.take(np.setdiff1d(np.arange(len(small)), planted(small, "b", "looped")))
    return build_catalogue("Mine", ink, find_styles(ink, AtlasSettings())[0].values(), "writing")


@pytest.fixture(scope="module")
def growth(demo, small):
    """The later part has more of two characters, a form that the catalogue lacks, and a new one."""
    usual = np.setdiff1d(np.arange(len(small)), planted(small, "b", "looped")[1:])
    later = [*planted(demo, "b", "looped"), *demo.characters["s"][:9], *demo.characters["c"][:9]]
    return copies_of(small, usual, 1500, 1), copies_of(demo, later, 40, 2)


@pytest.fixture
def described(monkeypatch):
    """The ids of the samples whose shapes are worked out."""
    seen, of = set(), Shapes.of

    def noting(ink, chosen, *more):
        seen.update(ink.fields["sample"][chosen])
        return of(ink, chosen, *more)

    monkeypatch.setattr(Shapes, "of", noting)
    return seen


def test_a_style_of_one_in_a_hundred_is_found_in_a_large_character(demo):
    common = np.append(planted(demo, "b", "plain"), planted(demo, "b", "stem, then bowl"))
    rare = copies_of(demo, planted(demo, "b", "looped"), 150, 0)
    found, _ = find_styles(Ink.join([rare, copies_of(demo, common, 14_850, 1)]), AtlasSettings())
    styles = found["b"].clustering.styles
    own = styles == np.bincount(styles[:150]).argmax()
    assert own[:150].mean() > 0.9
    assert own[150:].sum() < 15


@pytest.mark.parametrize("settings", [AtlasSettings(landmarks=200), LstmSettings(epochs=1)])
def test_the_number_of_threads_changes_nothing(small, settings, monkeypatch):
    ink, found, usual = copies_of(small, small.characters["b"], 600, 0), [], torch.get_num_threads()
    for threads in (1, 3):
        monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", threads)
        torch.set_num_threads(threads)
        with threadpool_limits(threads):
            found.append(find_styles(Ink.join([ink, small]), settings)[0])
    torch.set_num_threads(usual)
    assert_same_styles(*found)


def test_lstm_learns_from_only_so_many_samples(small):
    found, model = find_styles(small, LstmSettings(epochs=1, hidden=8, examples=50))
    assert len(model.held_out) == 5
    assert sum(len(each.clustering.styles) for each in found.values()) == len(small)


@pytest.mark.parametrize("how", ["dataset", "files", "worker"])
def test_a_grown_dataset_gets_what_the_catalogue_gives_for_everything(
    how, growth, catalogue, cli, workspace, tmp_path, described
):
    (tmp_path / "mine.json").write_bytes(catalogue.to_json())
    files = [tmp_path / "first.parquet", tmp_path / "later.parquet"]
    settings = CatalogueSettings(catalogue=save_catalogue(workspace, catalogue).id)
    for count, (part, file) in enumerate(zip(growth, files, strict=True), 1):
        write_ink(part, file)
        described.clear()
        if how != "files":
            cli("import", file, "--name", "Growing")
        if how == "worker" and count == 2:
            (dataset,) = datasets.list_datasets(workspace)
            job = jobs.start_styles(workspace, dataset.id, dataset.digest, settings)
            wait_until(lambda job=job: not job.status().active)
        else:
            sources = files[:count] if how == "files" else ["Growing"]
            flags = ["--catalogue", tmp_path / "mine.json", "--out", tmp_path / "out"]
            assert cli("styles", *sources, *flags)[0] == 0
    assert len(described & set(growth[0].fields["sample"])) < 300
    found = runs.load_characters(workspace, runs.list_runs(workspace)[0].id)
    assert_same_styles(found, find_styles(Ink.join(growth), settings, catalogue)[0], 1e-4)


@pytest.mark.parametrize(
    ("form", "count", "regrouped"), [("usual", 25, False), ("new", 12, True), ("usual", 200, True)]
)
def test_a_large_character_is_regrouped_only_for_a_new_form_or_a_tenth_more(
    demo, catalogue, described, form, count, regrouped
):
    """The catalogue lacks the looped b, which is here from the start, and any b like a z."""
    forms = {"usual": demo.characters["b"], "new": planted(demo, "z", "barred")}
    first, later = copies_of(demo, forms["usual"], 1_340, 1), copies_of(demo, forms[form], count, 2)
    grown = Ink.join([first, later]).with_fields(label=texts("b" * (len(first) + count)))
    settings = CatalogueSettings(catalogue=catalogue.id)
    earlier, _ = find_styles(first, settings, catalogue)
    described.clear()
    found, _ = find_styles(grown, settings, catalogue, earlier=earlier)
    assert (len(described & set(first.fields["sample"])) > 100) == regrouped
    assert_same_styles(found, find_styles(grown, settings, catalogue)[0], 1e-4)
    styles = found["b"].clustering.styles
    if form == "new":
        assert found["b"].title(styles[-1]).startswith(CANDIDATE)
        assert np.flatnonzero(styles == styles[-1]).tolist() == [*range(len(first), len(grown))]


def test_only_the_characters_that_grew_are_found_again(small, workspace, described):
    more = copies_of(small, small.characters["s"], 5, 0)
    for key, part in enumerate((small, more)):
        described.clear()
        dataset, _ = datasets.import_ink(workspace, "Growing", as_reading(part, str(key)))
        ink = datasets.load_ink(workspace, dataset)
        run, _ = runs.ensure_run(workspace, dataset, AtlasSettings(), lambda ink=ink: ink)
    assert described == set(ink.fields["sample"][ink.characters["s"]])
    assert_same_styles(runs.load_characters(workspace, run.id), find_styles(ink, run.settings)[0])


def test_a_run_on_other_ink_or_by_an_older_method_is_not_built_on(small, workspace, monkeypatch):
    def run_on(name, part, key):
        dataset, _ = datasets.import_ink(workspace, name, as_reading(part, key))
        ink = datasets.load_ink(workspace, dataset)
        run, _ = runs.ensure_run(workspace, dataset, AtlasSettings(), lambda: ink)
        return ink, runs.load_characters(workspace, run.id)

    b, s, z = (small.take(each) for each in small.characters.values())
    run_on("One", b, "b")
    ink, found = run_on("Other", Ink.join([replace(b, xy=b.xy[::-1]), s]), "turned")
    assert_same_styles(found, find_styles(ink, AtlasSettings())[0])
    monkeypatch.setattr(AtlasSettings, "version", AtlasSettings.version + 1)
    with workspace.transaction() as db:
        db.execute("UPDATE characters SET threshold = 99")
    assert run_on("One", z, "z")[1]["b"].clustering.threshold != 99


def test_a_large_dataset_grows_as_a_small_one_does(small, workspace, monkeypatch):
    """With samples that it has already, ids that are used again, and batches of a few rows."""
    again = replace(small.take(np.arange(3)), channels={})
    reused = replace(again, xy=again.xy + 1)
    parts, inks, digests = [small, Ink.join([again, small.take(np.array([9]))]), reused], [], set()
    for name in ("Small", "Large"):
        for key, part in enumerate(parts):
            dataset, _ = datasets.import_ink(workspace, name, as_reading(part, str(key)))
        inks.append(datasets.load_ink(workspace, dataset))
        digests.add(dataset.digest)
        for module, limit in ((datasets, "_LARGE"), (samples, "WRITTEN"), (samples, "_READ")):
            monkeypatch.setattr(module, limit, 7)
    assert len(inks[0]) == len(small) + 3
    assert_same_ink(*inks)
    assert small.digest not in digests


def test_a_large_table_reads_as_a_small_one_does(demo, tmp_path, monkeypatch):
    labels = demo.fields["label"].copy()
    labels[-1] = "two\nlines"
    write_ink(ink := demo.with_fields(label=labels), tmp_path / "ink.csv")
    monkeypatch.setattr(delimited, "_LARGE", 0)
    monkeypatch.setattr(delimited, "_parse", None)
    assert (tmp_path / "ink.csv").stat().st_size > 2**21  # so that it is read in several blocks
    assert_same_ink(ink_of((tmp_path / "ink.csv").read_bytes()), ink)
