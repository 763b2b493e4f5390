from itertools import combinations

import numpy as np
import pytest
from tslearn.metrics import dtw_path_from_metric

from core.ink.collection import Ink
from core.progress import silent
from core.styles.autoencoder import Autoencoder
from core.styles.lstm import Lstm, preprocess, to_positions
from core.styles.settings import LstmSettings


@pytest.fixture(scope="module")
def trained(small):
    return Lstm(small, LstmSettings(epochs=12, patience=12), None, silent)


def test_the_network_has_the_thesis_parameter_counts():
    network = Autoencoder(LstmSettings())

    def size(*layers):
        return sum(p.numel() for layer in layers for p in layer.parameters() if p.requires_grad)

    assert size(network.encoder, network.dense) == 68_616
    assert size(network.decoder, network.output) == 71_728


def test_preprocessing_keeps_evenly_spaced_indices_and_divides_by_the_height():
    down = np.array([[0, 0], [9, 9], [1, 4], [9, 9], [2, 10.0]])
    ink = Ink.from_strokes([[down, np.array([[9, 9], [7, 0.0]])]])
    expected = [[0, 0, 0], [0.1, 0.4, 0], [0.1, 0.6, 0], [0.5, -1, 1]]
    np.testing.assert_allclose(preprocess(ink, 4)[0], expected, rtol=1e-6)


def test_training_lowers_the_loss_and_keeps_the_best_epoch(trained, small):
    losses = trained.model.losses[:, 1]
    steps = preprocess(small, 30)[trained.model.held_out]
    redrawn = trained.network.decode(trained.network.encode(steps))
    assert losses.min() < losses[0] / 2
    assert np.mean((redrawn - steps) ** 2) == pytest.approx(losses.min(), rel=1e-4)


def test_training_stops_when_the_loss_stops_falling(small):
    settings = LstmSettings(learning_rate=1e-6, patience=2, hidden=8)
    assert len(Lstm(small, settings, None, silent).model.losses) == 3


def test_the_merge_is_complete_linkage_on_summed_dtw_between_decoded_centroids(trained, small):
    found = trained.cluster(small.characters["b"])
    centroids = np.array([found.codes[found.clusters == c].mean(axis=0) for c in range(10)])
    shapes = to_positions(trained.network.decode(centroids))[..., :2]
    cost = {
        (a, b): dtw_path_from_metric(shapes[a], shapes[b])[1] for a, b in combinations(range(10), 2)
    }
    assert found.tree.heights[[0, -1]] == pytest.approx(
        [min(cost.values()), max(cost.values())], 1e-4
    )
    style = found.style_of_cluster
    assert found.steps > 0
    assert all(value < 3 for (a, b), value in cost.items() if style[a] == style[b])


def test_the_reconstruction_error_is_dtw(trained):
    model = trained.model
    expected = dtw_path_from_metric(model.originals[0, :, :2], model.reconstructions[0, :, :2])[1]
    assert model.errors[0] == pytest.approx(expected, rel=1e-4)
