import numpy as np


def assert_same_styles(these, those, rounding=0):
    """Only the codes, and what is measured on them, may differ by `rounding`."""
    assert list(these) == list(those)
    for a, b in zip(these.values(), those.values(), strict=True):
        assert (a.names, a.notes) == (b.names, b.notes)
        np.testing.assert_array_equal(a.samples, b.samples)
        np.testing.assert_array_equal(a.clustering.clusters, b.clustering.clusters)
        np.testing.assert_array_equal(a.clustering.styles, b.clustering.styles)
        np.testing.assert_allclose(a.clustering.codes, b.clustering.codes, 0, rounding)
        for stage, metrics in a.metrics.items():
            pair = (np.array([*vars(each).values()], float) for each in (metrics, b.metrics[stage]))
            np.testing.assert_allclose(*pair, rounding, rounding)
