from dataclasses import replace

import numba
import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from benchmarks import measures
from core.ink.collection import Ink
from core.ink.demo import demo_ink
from core.ink.reading import read_sources
from core.styles.pipeline import find_styles
from core.styles.settings import AtlasSettings
from tests.helpers import planted


def styles(ink, **settings):
    (character,) = find_styles(ink, AtlasSettings(**settings))[0].values()
    return character.clustering.styles


@pytest.fixture(scope="module")
def crowd():
    return demo_ink(seed=7, writers=1500)


def test_planted_styles_are_found_at_a_fresh_seed():
    index, right_counts = measures.planted([demo_ink(seed=41)], AtlasSettings())
    assert index > 0.9
    assert right_counts > 0.85


def test_one_style_is_an_answer(demo):
    assert set(styles(demo.take(planted(demo, "b", "looped")))) == {0}


def test_two_samples_are_one_style_if_they_are_alike_and_two_if_not(demo):
    plain, looped = planted(demo, "b", "plain"), planted(demo, "b", "looped")
    assert styles(demo.take(plain[[0, 9]])).tolist() == [0, 0]
    assert sorted(styles(demo.take(np.array([plain[0], looped[0]])))) == [0, 1]


def test_scribbles_neither_become_the_main_split_nor_hide_a_rare_style(demo):
    real = demo.take(np.append(planted(demo, "b", "plain"), planted(demo, "b", "looped")[:6]))
    noise = np.random.default_rng(0).normal(size=(4, 1, 25, 2)).cumsum(axis=2)
    found = styles(Ink.join([real, Ink.from_strokes(noise, label=["b"] * 4)]))
    assert adjusted_rand_score(real.fields["planted_style"], found[: len(real)]) == 1


def test_direction_matters_by_writing_and_not_by_looks(demo):
    forward = [demo.strokes(i) for i in planted(demo, "z", "barred")]
    backward = [[stroke[::-1] for stroke in sample[::-1]] for sample in forward]
    ink, half = Ink.from_strokes(forward + backward), len(forward)
    assert adjusted_rand_score(styles(ink), [0] * half + [1] * half) == 1
    by_looks = styles(ink, by="looks")
    assert by_looks[:half].tolist() == by_looks[half:].tolist()


def test_writers_position_size_row_order_and_threads_change_nothing(demo, monkeypatch):
    ink = demo.take(demo.characters["k"])
    expected, order = styles(ink, styles=10), np.random.default_rng(0).permutation(len(ink))
    moved = Ink.from_strokes(
        [[stroke * (1 + i) + 50 * i for stroke in ink.strokes(i)] for i in order]
    )
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", 1)
    assert adjusted_rand_score(styles(moved, styles=10), expected[order]) == 1


def test_past_the_landmarks_a_style_of_one_in_a_hundred_is_still_found(crowd):
    common = np.append(planted(crowd, "b", "plain"), planted(crowd, "b", "stem, then bowl"))
    ink = crowd.take(np.append(common, planted(crowd, "b", "looped")[:18]))
    found = styles(ink)
    assert len(ink) > AtlasSettings().landmarks
    assert np.flatnonzero(found == found[-1]).tolist() == list(range(len(common), len(ink)))


def test_real_letters_meet_the_floors(data):
    letters, settings = read_sources([data / "ink/letters.csv.gz"]).ink, AtlasSettings()
    assert measures.agreement(find_styles(letters, replace(settings, styles=10))[0]) > 0.57
    found, _ = find_styles(letters, settings)
    assert measures.agreement(found) > 0.64
    assert measures.largest_share(found) < 0.65
    assert len({character.clustering.threshold for character in found.values()}) == 26
