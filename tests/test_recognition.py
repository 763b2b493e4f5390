import string
from dataclasses import replace

import numpy as np
import pytest
import safetensors.numpy

from core.errors import InkatlasError
from core.ink.collection import Ink
from core.ink.reading import read_sources
from core.recognition import distortions, views
from core.recognition.alphabets import STARTER_LABELS, kinds_in, split_labels
from core.recognition.answers import Classifier
from core.recognition.calibration import Calibration
from core.recognition.evaluation import hold_out
from core.recognition.recogniser import Recogniser
from core.recognition.scribbles import scribbles
from core.recognition.settings import RecogniserSettings
from core.recognition.starter import FILE, starter
from core.recognition.training import train

QUICK = RecogniserSettings(effort=0.25, width=0.5)


@pytest.fixture(scope="module")
def classifier():
    return Classifier(starter())


@pytest.fixture(scope="module")
def letters(demo):
    """Synthetic, so the starter has never seen them."""
    return demo.take(np.concatenate([demo.characters[c][::6] for c in string.ascii_lowercase]))


@pytest.fixture(scope="module")
def trained(small):
    return train(small, QUICK)


def accuracy(classifier, ink, alphabet=string.ascii_lowercase, alone=True):
    return np.mean(classifier.classify(ink, alphabet, alone).labels[:, 0] == ink.fields["label"])


def labelled(ink, labels):
    return replace(ink, fields={**ink.fields, "label": np.array(labels, object)})


def each_stroke(ink, change):
    drawn = [[change(stroke) for stroke in ink.strokes(i)] for i in range(len(ink))]
    return Ink.from_strokes(drawn, label=ink.fields["label"])


def test_the_starter_is_small_and_knows_62_characters():
    assert FILE.stat().st_size < 3_000_000
    assert sorted(starter().labels) == sorted(STARTER_LABELS)


def test_the_starter_reads_unseen_hands(classifier, letters):
    assert accuracy(classifier, letters) > 0.95


@pytest.mark.parametrize("scale", [1e-6, 1e6])
def test_size_and_position_change_nothing(classifier, letters, scale):
    moved = replace(letters, xy=letters.xy * scale + 77 * scale)
    before, after = (classifier.classify(ink).probabilities for ink in (letters, moved))
    assert np.quantile(np.abs(before - after), 0.99) < 0.02


def test_any_sampling_rate_is_read(classifier, letters):
    def dense(stroke):
        at = np.linspace(0, len(stroke) - 1, 20 * len(stroke))
        return np.column_stack([np.interp(at, np.arange(len(stroke)), axis) for axis in stroke.T])

    for change in (dense, lambda stroke: np.vstack((stroke[::3], stroke[-1:]))):
        assert (
            accuracy(classifier, each_stroke(letters, change))
            > accuracy(classifier, letters) - 0.02
        )


def test_strokes_in_any_order_and_direction_are_read(classifier, letters):
    masks = np.ones(len(letters), bool), np.ones(len(letters.stroke_sizes), bool)
    unusual = distortions.scrambled(letters, *masks, np.random.default_rng(0))
    assert np.array_equal(np.sort(unusual.xy, axis=0), np.sort(letters.xy, axis=0))
    assert accuracy(classifier, unusual) > accuracy(classifier, letters) - 0.03


def test_scribbles_and_a_lone_dot_are_unfamiliar_and_letters_are_not(classifier, letters):
    strange = Ink.join(
        [scribbles(200, np.random.default_rng(5)), Ink.from_strokes([[np.ones((1, 2))]])]
    )
    answers = classifier.classify(strange, string.digits)
    assert answers.familiar.mean() < 0.05
    assert not answers.familiar[-1]
    assert classifier.classify(letters).familiar.mean() > 0.98


def test_an_alphabet_narrows_the_answers(classifier, letters):
    assert set(classifier.classify(letters, "0123").labels.ravel()) == set("0123")
    with pytest.raises(InkatlasError, match="none of the characters"):
        classifier.classify(letters, "αβ")


def test_height_tells_case_apart_but_only_where_it_means_something(classifier, demo):
    ink = demo.take(np.concatenate([demo.characters[c] for c in "abcdehkmnsv"]))
    ink = ink.take(np.flatnonzero(ink.writer_codes < 10))
    same_shape = np.isin(ink.fields["label"], list("csv"))

    def read_as_small(sizes, alone=False):
        xy = ink.xy * np.repeat(sizes, np.diff(ink.point_offsets))[:, None]
        read = classifier.classify(replace(ink, xy=xy), alone=alone).labels[same_shape, 0]
        return np.mean([label.islower() for label in read])

    assert read_as_small(np.ones(len(ink))) > 0.85
    assert read_as_small(np.where(same_shape, 1.8, 1)) < 0.4
    meaningless = np.random.default_rng(0).lognormal(0, 2, len(ink))
    assert read_as_small(meaningless) == pytest.approx(read_as_small(meaningless, True), abs=0.12)


def test_a_correction_holds_at_once_and_other_letters_stay(classifier, letters):
    seven = letters.take(letters.characters["z"][:1])
    taught = Classifier(starter(), labelled(seven, ["7"]))
    assert taught.classify(seven).labels[0, 0] == "7"
    nearly = labelled(replace(seven, xy=seven.xy * (1.1, 1)), ["z"])
    assert (
        Classifier(starter(), Ink.join([nearly, labelled(seven, ["€"])]))
        .classify(seven)
        .labels[0, 0]
        == "€"
    )
    others = letters.take(np.flatnonzero(letters.fields["label"] != "z"))
    before, after = (
        each.classify(others, alone=True).labels[:, 0] for each in (classifier, taught)
    )
    assert np.mean(before == after) > 0.995


def test_three_examples_teach_an_accented_letter_and_leave_the_plain_one(classifier, letters):
    plain = views.normalised(letters.take(letters.characters["a"]))
    dots = [np.array([[x, -1.6]]) for x in (-0.4, 0.4)]
    accented = Ink.from_strokes(
        [plain.strokes(i) + dots for i in range(len(plain))], label="ä" * len(plain)
    )
    taught = Classifier(starter(), accented.take(np.arange(3)))
    assert accuracy(taught, accented, None) > 0.8
    assert "ä" not in taught.classify(letters).labels[:, 0]


def test_training_is_measured_on_whole_writers_and_learns(small, trained):
    recogniser, tested = trained
    held = set(small.fields["writer"][tested.samples])
    assert len(held) == tested.writers == 9
    assert len(tested.samples) == np.isin(small.fields["writer"], list(held)).sum()
    assert tested.accuracy > 0.95
    assert accuracy(Classifier(recogniser), small) > 0.98


def test_the_same_seed_trains_the_same_file_and_another_does_not(small):
    files = [train(small, replace(QUICK, effort=0.01, seed=s))[0].to_bytes() for s in (0, 0, 1)]
    assert files[0] == files[1] != files[2]


def test_few_writers_are_tested_on_random_samples(small):
    ink = small.take(np.flatnonzero(small.writer_codes < 2))
    held, writers = hold_out(ink, 0.25, np.random.default_rng(0))
    assert (held.sum(), writers) == (len(ink) // 4, 0)


def test_unlabelled_ink_is_left_out_and_one_label_is_refused(small):
    labels = np.where(small.fields["label"] == "b", "", small.fields["label"])
    recogniser, tested = train(labelled(small, labels), replace(QUICK, effort=0.01))
    assert recogniser.labels == ["s", "z"]
    assert np.array_equal(small.fields["label"][tested.samples], tested.labels)
    with pytest.raises(InkatlasError, match="2 different labels"):
        train(small.take(small.characters["b"]), QUICK)


def test_crops_of_another_script_train_a_recogniser_that_reads_pen_ink(data):
    crops = read_sources([data / "crops/omniglot.zip"]).ink
    greek = crops.take(np.concatenate([crops.characters[f"Greek-{n:02}"] for n in range(1, 9)]))
    strokes = read_sources([data / "ink/omniglot-strokes.zip"], ["*/Greek/character0[1-8]/*"]).ink
    assert strokes.counts() | {"strokes": 0, "points": 0} == greek.counts()
    recogniser, tested = train(greek, RecogniserSettings(effort=0.7, width=0.5))
    assert tested.accuracy > 0.8
    assert accuracy(Classifier(recogniser), strokes, None) > 0.9


def test_calibration_finds_the_factor_that_makes_probabilities_true():
    random = np.random.default_rng(0)
    true = random.normal(0, 2, (20_000, 5))
    classes = (true + random.gumbel(size=true.shape)).argmax(axis=1)
    found = Calibration.fit(np.array([true / 2]), np.zeros(len(true)), classes)
    assert found.factor == pytest.approx(2, rel=0.05)


def test_a_file_reads_back_the_same_and_a_damaged_one_is_refused(small, trained):
    data = trained[0].to_bytes()
    assert np.array_equal(
        Recogniser.from_bytes(data).see(small).chances, trained[0].see(small).chances
    )
    tensors = safetensors.numpy.load(data)
    lacking = [
        {k: v for k, v in tensors.items() if k != name} for name in ("about", "picture.scores.bias")
    ]
    odd = tensors | {"anchors.picture": np.zeros((3, 3), np.float16)}
    for damaged in (b"", data[:500], *map(safetensors.numpy.save, (*lacking, odd))):
        with pytest.raises(InkatlasError, match="not an Inkatlas recogniser"):
            Recogniser.from_bytes(damaged)


def test_typed_alphabets():
    assert split_labels("aba\u0308क\u093f") == ["a", "b", "a\u0308", "क\u093f"]
    assert split_labels(" ch ll  a ") == ["ch", "ll", "a"]
    assert kinds_in(["β", "Ω", "ch"]) == {"Lower case": ["β"], "Capitals": ["Ω"]}
    assert split_labels("ä, ö, ü") == split_labels("ä,ö,ü") == list("äöü")
    assert split_labels("0-2a–c+-,.") == list("012abc+-,.")
    assert kinds_in(list("123")) == {}
