import subprocess

import numpy as np
import pytest

from core.styles.projection import project
from core.styles.settings import AtlasSettings, LstmSettings
from core.workspace import datasets, jobs, runs
from tests.helpers import as_reading, wait_until

ENDLESS = LstmSettings(epochs=1000, patience=1000)


@pytest.fixture
def start(workspace, small):
    dataset, _ = datasets.import_ink(workspace, "Three", as_reading(small))
    yield lambda settings: jobs.start_styles(workspace, dataset.id, dataset.digest, settings)
    for job in jobs.jobs_of(workspace, dataset.id):
        job.cancel()


@pytest.fixture
def workers(monkeypatch):
    """The processes that get started."""
    started, popen = [], subprocess.Popen
    monkeypatch.setattr(
        subprocess, "Popen", lambda *a, **k: started.append(popen(*a, **k)) or started[-1]
    )
    return started


def ended(job):
    wait_until(lambda: not job.status().active, 400)  # In a new install, UMAP compiles first.
    return job.status()


def test_a_job_stores_its_run_and_asking_twice_starts_one_worker(workspace, start, workers):
    job = start(AtlasSettings())
    assert start(AtlasSettings()) == job
    assert ended(job).state == "done"
    assert len(workers) == 1
    assert [run.id for run in runs.list_runs(workspace)] == [job.request()["run"]]


def test_training_reports_losses_and_can_be_cancelled(workspace, start):
    job = start(ENDLESS)
    wait_until(lambda: len(job.status().losses) >= 2)
    assert (job.status().stage, job.status().total) == ("Training", 1000)
    job.cancel()
    assert ended(job).state == "cancelled"
    assert runs.list_runs(workspace) == []


def test_a_killed_worker_is_noticed_and_leaves_no_run(workspace, start, workers):
    job = start(ENDLESS)
    wait_until(lambda: job.status().state == "running")
    workers[0].kill()
    assert "stopped before it finished" in ended(job).stage
    assert runs.list_runs(workspace) == []
    assert start(ENDLESS).status().active


def test_a_failure_reaches_the_page_in_words(workspace, start):
    status = ended(jobs.start_styles(workspace, "gone", "", AtlasSettings()))
    assert (status.state, status.stage) == ("failed", "The dataset has been deleted.")


@pytest.mark.parametrize("projection", ["UMAP", "t-SNE"])
def test_a_map_job_lays_out_every_character_with_its_styles_apart(workspace, start, projection):
    from sklearn.metrics import silhouette_score

    job = start(AtlasSettings())
    ended(job)
    run_id = job.request()["run"]
    assert ended(jobs.start_maps(workspace, run_id, projection, "z", 0)).state == "done"
    maps, characters = (
        runs.load_maps(workspace, run_id, projection),
        runs.load_characters(workspace, run_id),
    )
    assert list(maps) == ["z", "b", "s"]
    assert silhouette_score(maps["z"], characters["z"].clustering.styles) > 0.5


@pytest.mark.filterwarnings("error")
def test_copies_share_a_place_on_the_umap():
    codes = np.random.default_rng(0).normal(size=(12, 8))
    places = project(np.vstack((codes, codes[[0] * 30])), "UMAP")
    assert len(np.unique(places, axis=0)) == 12
    assert (places[12:] == places[0]).all()


def test_the_quick_map_is_pca():
    from sklearn.decomposition import PCA

    codes = np.random.default_rng(0).normal(size=(50, 8))
    np.testing.assert_allclose(abs(project(codes, "PCA")), abs(PCA(2).fit_transform(codes)))
    assert project(codes[:1], "UMAP").tolist() == [[0, 0]]
