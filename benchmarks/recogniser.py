"""Recognisers trained from scratch: their errors, and their training against the plain loop's."""

import time

import numpy as np

from benchmarks.common import DATA, LETTERS, ink, show
from benchmarks.letters import plain_training
from core.recognition.answers import Classifier
from core.recognition.distortions import scrambled
from core.recognition.settings import RecogniserSettings
from core.recognition.training import train
from core.styles.dtw import cdist_dtw
from core.styles.shapes import directed_paths


def error(classifier, test, alphabet=None, alone=False):
    return np.mean(classifier.classify(test, alphabet, alone).labels[:, 0] != test.fields["label"])


def both_errors(classifier, test, alphabet=None):
    return [error(classifier, test, alphabet, alone) for alone in (False, True)]


def show_errors(name, errors):
    show(f"{name}: error in bulk, and each sample alone", "{:.2%}, {:.2%}".format(*errors))


def calibration_error(answers, test):
    """The gap between stated probability and accuracy, over ten equally wide bins."""
    stated, right = answers.probabilities[:, 0], answers.labels[:, 0] == test.fields["label"]
    return np.abs(np.bincount((stated * 9.999).astype(int), stated - right)).sum() / len(test)


def show_unusual_strokes(name, classifier, test, alphabet=None):
    usual, random = error(classifier, test, alphabet, True), np.random.default_rng(0)
    for what, shuffled, backwards in (("shuffled", 1, 0), ("reversed", 0, 1), ("both", 1, 1)):
        masks = np.full(len(test), shuffled, bool), np.full(len(test.stroke_sizes), backwards, bool)
        lost = error(classifier, scrambled(test, *masks, random), alphabet, True) - usual
        show(f"{name}: points lost with strokes {what}", f"{100 * lost:.1f}")


def timed_training(training, seed):
    start = time.perf_counter()
    recogniser, _ = train(training, RecogniserSettings(seed=seed))
    return Classifier(recogniser), time.perf_counter() - start


def main():
    training, test = (ink(DATA / f"ink/pendigits/pendigits-{part}") for part in ("train", "test"))
    trained = [timed_training(training, seed) for seed in range(3)]
    errors = [both_errors(classifier, test) for classifier, _ in trained]
    show_errors("pendigits, mean of three seeds", np.mean(errors, axis=0))
    taken, plain = np.median([each for _, each in trained]), plain_training()[-1, 0]
    show(f"Training on {len(training):,} samples", f"{taken:.1f} s against {plain:.1f} s")

    letters = ink(LETTERS)
    held = np.array([int(writer[1:]) % 3 == 0 for writer in letters.fields["writer"]])
    training, test = (letters.take(np.flatnonzero(side)) for side in (~held, held))
    classifiers = [timed_training(training, seed)[0] for seed in range(3)]
    errors = [both_errors(classifier, test) for classifier in classifiers]
    show_errors("letters, mean of three seeds", np.mean(errors, axis=0))
    paths = (directed_paths(part, np.arange(len(part))) for part in (test, training))
    nearest = training.fields["label"][cdist_dtw(*paths, summed=True).argmin(axis=1)]
    show("letters: error of the DTW neighbour", f"{np.mean(nearest != test.fields['label']):.2%}")
    gap = calibration_error(classifiers[0].classify(test, alone=True), test)
    show("letters: calibration error", f"{gap:.1%}")
    show_unusual_strokes("letters", classifiers[0], test)
