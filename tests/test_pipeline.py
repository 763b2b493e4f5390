"""What holds for every method."""

from functools import partial

import numpy as np
import pytest

from core.errors import InkatlasError
from core.ink.collection import Ink
from core.styles.pipeline import find_styles
from core.styles.settings import AtlasSettings, LstmSettings

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

HOOK = [np.array([[0, 0], [0, 3], [1, 4], [2, 3.0]])]
CROSS = [np.array([[0, 0], [2, 2.0]]), np.array([[2, 0], [0, 2.0]])]
DOT = [np.array([[5, 5.0]])]
DASH = [np.array([[0, 1], [3, 1], [9, 1.0]])]


@pytest.fixture(params=["atlas", "lstm"])
def method(request):
    return AtlasSettings if request.param == "atlas" else partial(LstmSettings, epochs=1, hidden=16)


@pytest.mark.parametrize(
    ("samples", "clusters"),
    [
        ([HOOK], 1),
        ([HOOK, CROSS], 2),
        ([HOOK] * 40, 1),
        ([DOT], 1),
        ([DOT, [DOT[0] + 1], [np.repeat(DOT[0], 5, axis=0)]], 1),
        ([DASH], 1),
        ([DOT, DASH, HOOK, CROSS, DOT * 2], None),
        ([HOOK] * 20 + [CROSS] * 20, 2),
    ],
    ids=["one", "two", "identical", "dot", "dots", "dash", "mixed", "two kinds"],
)
def test_scant_unlabelled_ink_gives_a_sensible_result(method, samples, clusters):
    characters, _ = find_styles(Ink.from_strokes(samples), method())
    assert list(characters) == [""]
    character = characters[""]
    assert len(character.clustering.styles) == len(samples)
    assert np.isfinite(character.clustering.codes).all()
    assert np.isfinite([character.clustering.threshold, *character.clustering.tree.heights]).all()
    assert character.metrics["before"].groups == clusters or clusters is None
    for metrics in character.metrics.values():
        assert all(value is None or np.isfinite(value) for value in vars(metrics).values())
        assert metrics.writer_agreement is None
        assert metrics.groups > 1 or metrics.silhouette is metrics.davies_bouldin is None


@pytest.mark.parametrize("count", [1, 3, 10, 25])
def test_asking_for_k_styles_gives_exactly_k(method, small, count):
    characters, _ = find_styles(small, method(styles=count))
    assert [len(set(each.clustering.styles)) for each in characters.values()] == [count] * 3


def test_k_styles_stop_at_the_number_of_different_samples(method):
    ink = Ink.from_strokes([HOOK, CROSS, DASH] * 5)
    styles = find_styles(ink, method(styles=10))[0][""].clustering.styles
    assert sorted(styles[:3]) == [0, 1, 2]
    assert styles.tolist() == styles[:3].tolist() * 5


def test_a_style_is_whole_clusters_and_the_largest_comes_first(method, small):
    clustering = find_styles(small, method(styles=3))[0]["b"].clustering
    assert (clustering.style_of_cluster[clustering.clusters] == clustering.styles).all()
    for groups in (clustering.clusters, clustering.styles):
        assert (np.diff(np.bincount(groups)) <= 0).all()


def test_the_same_seed_gives_the_same_result(method, small):
    first, second = (find_styles(small, method(seed=3))[0]["z"].clustering for _ in range(2))
    np.testing.assert_array_equal(first.codes, second.codes)
    np.testing.assert_array_equal(first.styles, second.styles)


def test_a_setting_out_of_range_is_named(method):
    with pytest.raises(InkatlasError, match="`clusters` has to be between 1 and 100, but it is 0"):
        method(clusters=0)
