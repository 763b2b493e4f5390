import numpy as np
import pytest
import tslearn.metrics

from core.ink.collection import Ink
from core.styles.dtw import cdist_dtw
from core.styles.paths import resample


def sequences(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape).astype(np.float32)


@pytest.mark.parametrize("count", [1, 31, 32, 70])
def test_all_pairs_equal_tslearn(count):
    these = sequences(count, 30, 3)
    np.testing.assert_allclose(cdist_dtw(these), tslearn.metrics.cdist_dtw(these), rtol=1e-6)


@pytest.mark.parametrize(("steps", "other_steps"), [(1, 1), (1, 7), (9, 1), (12, 40)])
def test_two_sets_of_different_lengths_equal_tslearn(steps, other_steps):
    these, those = sequences(5, steps, 2), sequences(35, other_steps, 2, seed=1)
    expected = tslearn.metrics.cdist_dtw(these, those)
    np.testing.assert_allclose(cdist_dtw(these, those), expected, rtol=1e-6)


def test_the_summed_cost_equals_tslearn_with_the_euclidean_metric():
    these = sequences(6, 30, 2)
    expected = [[tslearn.metrics.dtw_path_from_metric(a, b)[1] for b in these] for a in these]
    np.testing.assert_allclose(cdist_dtw(these, summed=True), expected, rtol=1e-5, atol=1e-5)


def test_different_channels_are_refused():
    with pytest.raises(ValueError, match="2 channels cannot be aligned with 3"):
        cdist_dtw(sequences(1, 4, 2), sequences(1, 4, 3))


def test_resampling_forgets_position_size_and_sampling_rate():
    corner = np.array([[0, 0], [0, 2], [1, 2.0]])
    dense = np.array([[0, 0], [0, 0], [0, 0.1], [0, 1.7], [0, 2], [0.5, 2], [1, 2], [1, 2]])
    paths = resample(Ink.from_strokes([[corner], [dense * 1e3 + 1e7]]), np.arange(2), 16)
    np.testing.assert_allclose(paths[0], paths[1], atol=1e-5)
    np.testing.assert_allclose(paths[0, :, :2].mean(axis=0), 0, atol=1e-6)
    assert (paths[0, :, :2] ** 2).sum(axis=1).mean() == pytest.approx(1)


def test_resampling_counts_the_way_through_the_air():
    two_dashes = [np.array([[0, 0], [1, 0.0]]), np.array([[3, 0], [4, 0.0]])]
    (path,) = resample(Ink.from_strokes([two_dashes]), np.arange(1), 5)
    assert path[:, 2].tolist() == [0, 0, 1, 2, 2]
