from collections import Counter
from string import ascii_lowercase, digits

import numpy as np
import pytest

from core.arrays import FloatArray, TextArray
from core.errors import InkatlasError
from core.ink.collection import Ink
from core.ink.demo import demo_ink, templates


@pytest.fixture(scope="module")
def ink() -> Ink:
    return demo_ink()


def styles_of(ink: Ink, label: str) -> TextArray:
    """(writers, repeats)."""
    return ink.fields["planted_style"][ink.characters[label]].reshape(ink.counts()["writers"], -1)


def samples_in(ink: Ink, label: str, style: str) -> list[list[FloatArray]]:
    chosen = (ink.fields["label"] == label) & (ink.fields["planted_style"] == style)
    return [ink.strokes(sample) for sample in np.flatnonzero(chosen)]


def test_one_seed_gives_identical_ink(ink: Ink) -> None:
    assert demo_ink(seed=0).digest == ink.digest


def test_another_seed_gives_other_writers(ink: Ink) -> None:
    assert (demo_ink(seed=1).fields["planted_style"] != ink.fields["planted_style"]).mean() > 0.3


@pytest.mark.parametrize(("writers", "repeats"), [(60, 2), (1, 1), (2, 1), (7, 3)])
def test_every_writer_repeats_every_character(writers: int, repeats: int) -> None:
    ink = demo_ink(writers=writers, repeats=repeats)
    assert Counter(zip(ink.fields["writer"], ink.fields["label"], strict=True)) == {
        (f"synthetic-{number:02}", label): repeats
        for number in range(1, writers + 1)
        for label in ascii_lowercase + digits
    }


@pytest.mark.parametrize(("writers", "repeats"), [(0, 2), (60, 0)])
def test_an_empty_demo_is_refused(writers: int, repeats: int) -> None:
    with pytest.raises(InkatlasError, match="at least 1 writer and 1 repeat"):
        demo_ink(writers=writers, repeats=repeats)


def test_sample_ids_are_unique(ink: Ink) -> None:
    assert len(set(ink.fields["sample"])) == len(ink)


def test_characters_have_one_to_four_styles(ink: Ink) -> None:
    assert {len(set(styles_of(ink, label).flat)) for label in ink.characters} == {1, 2, 3, 4}


def test_shares_of_a_character_make_a_hundred() -> None:
    assert {sum(style.share for style in styles) for styles in templates().values()} == {100}


@pytest.mark.parametrize("seed", range(4))
def test_every_style_has_five_writers(seed: int) -> None:
    ink = demo_ink(seed)
    for label, styles in templates().items():
        written = styles_of(ink, label)
        assert min((written == style.name).any(axis=1).sum() for style in styles) >= 5, label


def test_writers_mostly_repeat_their_style(ink: Ink) -> None:
    varied = [label for label, styles in templates().items() if len(styles) > 1]
    first, second = np.vstack([styles_of(ink, label) for label in varied]).T
    assert 0.86 < (first == second).mean() < 0.94


def test_writers_who_loop_one_letter_tend_to_loop_others(ink: Ink) -> None:
    looped = [styles_of(ink, label)[:, 0] == "looped" for label in "bhkl"]
    assert np.corrcoef(looped)[np.triu_indices(4, 1)].mean() > 0.25


def test_a_writer_keeps_to_one_hand(ink: Ink) -> None:
    pairs = set(zip(ink.fields["writer"], ink.fields["hand"], strict=True))
    assert Counter(hand for _, hand in pairs) == {"left": 8, "right": 52}


def test_writers_differ_in_slant_more_than_their_repeats_do(ink: Ink) -> None:
    stems = [ink.strokes(sample)[0] for sample in ink.characters["v"]]
    slants = np.reshape([np.polyfit(stem[:, 1], stem[:, 0], 1)[0] for stem in stems], (-1, 2))
    assert slants.mean(axis=1).std() > 2 * slants.std(axis=1, ddof=1).mean()


@pytest.mark.parametrize(("style", "sign"), [("clockwise", 1), ("anticlockwise", -1)])
def test_an_o_turns_the_way_that_its_style_says(ink: Ink, style: str, sign: int) -> None:
    for (ring,) in samples_in(ink, "o", style):
        x, y = ring.T
        assert np.sign(x @ np.roll(y, -1) - y @ np.roll(x, -1)) == sign


def test_y_grows_downward(ink: Ink) -> None:
    assert all(dot[:, 1].max() < stem[:, 1].min() for stem, dot in samples_in(ink, "i", "plain"))


def test_no_stroke_is_empty(ink: Ink) -> None:
    assert ink.stroke_sizes.min() >= 3


def test_every_value_is_finite(ink: Ink) -> None:
    assert np.isfinite(np.column_stack([ink.xy, *ink.channels.values()])).all()


def test_pressure_is_between_zero_and_one(ink: Ink) -> None:
    assert 0 < ink.channels["pressure"].min() < ink.channels["pressure"].max() <= 1


def test_time_starts_at_zero_in_each_sample(ink: Ink) -> None:
    assert not ink.channels["t"][ink.point_offsets[:-1]].any()


def test_time_increases_at_100_hz_with_gaps_between_strokes(ink: Ink) -> None:
    steps = np.diff(ink.channels["t"], prepend=0)
    landings = np.setdiff1d(ink.stroke_offsets, ink.point_offsets)
    assert np.allclose(np.delete(steps, ink.stroke_offsets[:-1]), 0.01)
    assert steps[landings].min() > 0.04


def test_the_pen_is_slow_at_both_ends_of_a_stroke(ink: Ink) -> None:
    speeds = [np.hypot(*np.diff(stem, axis=0).T) for (stem,) in samples_in(ink, "l", "plain")]
    assert np.median([speed[[0, -1]].max() / speed.max() for speed in speeds]) < 0.5
