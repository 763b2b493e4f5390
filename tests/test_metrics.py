from itertools import combinations

import numpy as np
import pytest
import sklearn.metrics
import tslearn.metrics

from core.styles.metrics import writer_agreement
from core.styles.paths import plain_paths
from core.styles.pipeline import find_styles
from core.styles.settings import AtlasSettings


@pytest.mark.parametrize("stage", ["before", "after"])
def test_measures_equal_scikit_learn_and_tslearn(small, stage):
    character = find_styles(small, AtlasSettings())[0]["b"]
    codes, groups = character.clustering.codes, character.clustering.groups(stage)
    warped = tslearn.metrics.cdist_dtw(plain_paths(small, character.samples))
    expected = {
        "silhouette": sklearn.metrics.silhouette_score(codes, groups),
        "calinski_harabasz": sklearn.metrics.calinski_harabasz_score(codes, groups),
        "davies_bouldin": sklearn.metrics.davies_bouldin_score(codes, groups),
        "dtw_silhouette": sklearn.metrics.silhouette_score(warped, groups, metric="precomputed"),
    }
    found = {name: getattr(character.metrics[stage], name) for name in expected}
    assert found == pytest.approx(expected, rel=1e-5)


def test_writer_agreement_equals_counting_every_pair():
    styles, writers = np.random.default_rng(0).integers(4, size=(2, 60))
    together = {True: [], False: []}
    for i, j in combinations(range(60), 2):
        together[writers[i] == writers[j]].append(styles[i] == styles[j])
    a, b = np.mean(together[True]), np.mean(together[False])
    assert writer_agreement(styles, writers) == pytest.approx((a - b) / (1 - b))


@pytest.mark.parametrize(
    ("styles", "writers", "expected"),
    [
        ([0, 0, 1, 1], [0, 0, 1, 1], 1),
        ([0, 0, 0, 0], [0, 0, 1, 1], 0),
        ([0, 0, 1, 1], [0, 1, 2, 3], None),
        ([0, 0, 1, 1], [0, 0, 0, 0], None),
        ([0, 0, 1, 1], [-1, -1, -1, -1], None),
        ([0, 0, 1, 1, 0, 1], [0, 0, 1, 1, -1, -1], 1),
    ],
)
def test_writer_agreement_at_its_edges(styles, writers, expected):
    assert writer_agreement(np.array(styles), np.array(writers)) == expected
