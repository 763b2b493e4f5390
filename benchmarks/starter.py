"""The starter's recipe without UJI, tested on UJI v1, on scribbles, and on being taught."""

import json
import string

import numpy as np

from benchmarks.common import DATA, ink, show
from benchmarks.recogniser import both_errors, calibration_error, show_errors, show_unusual_strokes
from core.ink.collection import Ink
from core.recognition.answers import Classifier
from core.recognition.scribbles import scribbles
from core.recognition.starter import build

LOOKED_AT = 5  # The first five writers' ink was studied while the method was made.


def where(collection, chosen):
    return collection.take(np.flatnonzero(chosen))


def small_letters(collection):
    return where(collection, np.isin(collection.fields["label"], list(string.ascii_lowercase)))


def right(classifier, test):
    """Whatever the case, which one sample alone often cannot show."""
    answers = classifier.classify(test, alone=True).labels[:, 0]
    return np.char.lower(answers.astype(str)) == np.char.lower(test.fields["label"].astype(str))


def show_reading(classifier, uji):
    for name, test in (
        ("UJI v1", uji),
        ("Its last six writers", where(uji, uji.writer_codes >= LOOKED_AT)),
    ):
        show_errors(
            f"{name}, a–z", both_errors(classifier, small_letters(test), string.ascii_lowercase)
        )
        for alone in (False, True):
            answers = classifier.classify(test, alone=alone)
            hits = answers.labels == test.fields["label"][:, None]
            figures = (
                hits[:, 0].mean(),
                hits[:, :3].any(axis=1).mean(),
                calibration_error(answers, test),
            )
            text = "{:.1%}, {:.1%}, {:.1%}".format(*figures)
            show(f"{name}, 62 labels{' alone' * alone}: top 1, top 3, calibration error", text)
    show_unusual_strokes("UJI v1, a–z", classifier, small_letters(uji), string.ascii_lowercase)


def show_strangers(classifier, uji):
    lines = (DATA / "formats/quickdraw/zigzag.ndjson").read_text().splitlines()
    zigzags = [[np.array(s[:2], float).T for s in json.loads(line)["drawing"]] for line in lines]
    for name, test in (
        ("UJI v1", uji),
        ("fresh synthetic scribbles", scribbles(800, np.random.default_rng(1))),
        ("Quick, Draw! zigzags", Ink.from_strokes(zigzags)),
        ("Omniglot's Korean", ink(DATA / "ink/omniglot-strokes.zip", "*/Korean/*")),
    ):
        show(f"Called unfamiliar: {name}", f"{1 - classifier.classify(test).familiar.mean():.1%}")


def show_teaching(recogniser, uji):
    uji = where(uji, uji.writer_codes >= LOOKED_AT)
    before = right(Classifier(recogniser), uji)
    greek = ink(DATA / "ink/omniglot-strokes.zip", "*/Greek/*")
    korean = ink(DATA / "ink/omniglot-strokes.zip", "*/Korean/*")
    for name, script in (("Greek", greek), ("Korean", korean)):
        results = []
        for samples in script.characters.values():
            taught = Classifier(recogniser, script.take(samples[:3]))
            results.append(
                (
                    right(taught, script.take(samples[3:])).mean(),
                    1 - right(taught, uji)[before].mean(),
                )
            )
        text = "{:.0%}, {:.2%}".format(*np.mean(results, axis=0))
        show(f"Taught a {name} letter from 3: other drawers' read, UJI's lost", text)
    fixed, lost = [], []
    pairs = uji.fields["writer"] + uji.fields["label"]
    for sample in np.flatnonzero(~before):
        after = right(Classifier(recogniser, uji.take(np.array([sample]))), uji)
        fixed += after[
            (pairs == pairs[sample]) & ~before & (np.arange(len(uji)) != sample)
        ].tolist()
        lost.append(1 - after[before].mean())
    text = f"{np.mean(fixed):.0%}, {np.mean(lost):.2%}"
    show("One correction: the writer's same mistake mended, right answers lost", text)


def measure(recogniser):
    uji = ink(DATA / "ink/uji-v1")
    show_reading(Classifier(recogniser), uji)
    show_strangers(Classifier(recogniser), uji)
    show_teaching(recogniser, uji)


def main():
    measure(build(DATA, uji=False)[0])
