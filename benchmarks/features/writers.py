"""Enrolling pages, and for each method, training it and ranking the known writers."""

import re
from functools import cache, partial

import numpy as np

from benchmarks.features import characters, inputs
from benchmarks.features.stage import Feature
from core.ink.writing import write_ink
from core.writers.methods import FOR_INK, METHODS

# Twelve pages are the fewest that calibrate. That trains three times, too long for `cnn-rnn`.
_REFERENCES = dict.fromkeys(METHODS, 12) | {"cnn-rnn": 8, FOR_INK: 2_000}
_RANKED = re.compile("The most alike is|None of these, though")


@cache
def stored(stage, path, workspace):
    """The name of the collection or dataset of this file."""
    command = ["writers", "enrol"] if path.suffix == ".zip" else ["import"]
    if not stage.id_of(path.stem, workspace):
        stage.command(*command, path, "--name", path.stem, on=workspace)
    return path.stem


@cache
def decoding(stage, path):
    return stage.baseline("decode" if path.suffix == ".zip" else "csv", path)


def reference_of(stage, method):
    make = inputs.table if method == FOR_INK else inputs.reference
    return make(stage.folder, _REFERENCES[method])


def questioned(stage, method):
    if method != FOR_INK:
        return inputs.questioned()
    write_ink(inputs.characters(100).take(np.arange(30)), path := stage.folder / "questioned.csv")
    return path


def identify(stage, method, known):
    names = [stored(stage, each, stage.scripted) for each in (known, reference_of(stage, method))]
    flags = ["--known", names[0], "--reference", names[1], "--method", method]
    flags += ["--out", stage.folder / "ranking.csv"]
    return stage.command("writers", "identify", questioned(stage, method), *flags)


def identify_on_page(stage, method, known):
    files = known, reference_of(stage, method)
    ids = [stage.id_of(stored(stage, each, stage.served)) for each in files]
    stage.open("writers", collection=ids[0], reference=ids[1], method=method, tab="Evaluate")

    def ask():
        stage.button("Identify", "tab").click()
        ranked, button = stage.page.get_by_text(_RANKED), stage.button("Train it")
        stage.until(ranked.or_(button))
        if not METHODS[method].quick and button.count():
            button.click()

    return stage.timed(ask, _RANKED)


def enrol(stage, count):
    path = inputs.pages(stage.folder, count)
    yield stage.command("writers", "enrol", path, "--name", path.stem)
    stage.open("scans")

    def upload():
        stage.upload(path)
        stage.until(button := stage.button("Add the pages"))
        button.click()

    yield stage.timed(upload, f"Added {count} pages")
    yield decoding(stage, path)


@cache
def trained(stage, method):
    """The first ranking by a method trains it. Here that is among the fewest documents."""
    known = inputs.table(stage.folder, 50) if method == FOR_INK else inputs.pair(stage.folder)
    return identify(stage, method, known), identify_on_page(stage, method, known)


def train(method, stage, _):
    yield from trained(stage, method)
    yield decoding(stage, reference_of(stage, method))


def rank(method, stage, count):
    trained(stage, method)
    known = (inputs.table if method == FOR_INK else inputs.pages)(stage.folder, count)
    yield identify(stage, method, known)
    yield identify_on_page(stage, method, known)
    yield decoding(stage, known)


def _features(method):
    if method == FOR_INK:
        baseline, counts, unit = characters.READING, characters.COUNTS, "characters"
    else:
        baseline, counts, unit = _DECODING, inputs.PAGES, "pages"
    name, reference = f"Writers: `{method}`", _REFERENCES[method]
    yield Feature(f"{name}, train", partial(train, method), baseline, (reference,) * 3, unit)
    yield Feature(f"{name}, identify", partial(rank, method), baseline, counts, unit)


_DECODING = "Pillow only decoding them"
FEATURES = [
    Feature("Writers: enrol", enrol, _DECODING, inputs.PAGES, "pages"),
    *(feature for method in METHODS for feature in _features(method)),
]
