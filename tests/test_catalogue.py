import json
from dataclasses import replace

import numpy as np
import pytest

from core.errors import InkatlasError
from core.ink.collection import Ink
from core.ink.demo import demo_ink
from core.styles.catalogue import Catalogue
from core.styles.matching import build_catalogue
from core.styles.pipeline import find_styles
from core.styles.results import CANDIDATE
from core.styles.settings import CatalogueSettings
from tests.helpers import findings_of, picture, planted


def catalogue_of(ink, truth):
    """Each style is named after what was planted, and the result goes through its file."""
    characters = [
        replace(c, names={s: truth[c.members(s)[0]] for s in range(c.style_count)})
        for c in findings_of(ink).characters.values()
    ]
    return Catalogue.from_json(build_catalogue("Mine", ink, characters, "writing").to_json())


def names_given(ink, catalogue):
    given = np.empty(len(ink), object)
    for each in find_styles(ink, CatalogueSettings(catalogue="id"), catalogue)[0].values():
        given[each.samples] = [each.names[style] for style in each.clustering.styles]
    return given


@pytest.fixture(scope="module")
def unlooped(small):
    ink = small.take(np.setdiff1d(np.arange(len(small)), planted(small, "b", "looped")))
    return catalogue_of(ink, ink.fields["planted_style"])


def test_new_writers_get_the_saved_names_and_an_unseen_style_is_a_candidate(unlooped):
    fresh = demo_ink(seed=9)
    fresh = fresh.take(np.concatenate([fresh.characters[label] for label in "bszc"]))
    given, truth = names_given(fresh, unlooped), fresh.fields["planted_style"]
    unseen = np.append(planted(fresh, "b", "looped"), fresh.characters["c"])
    assert set(given[unseen]) == {f"{CANDIDATE} 1"}
    assert (given == truth)[np.isin(fresh.fields["label"], ["s", "z"])].mean() > 0.93


def test_unlabelled_ink_is_matched_against_every_character(unlooped, small):
    ink = Ink.from_strokes([small.strokes(i) for i in planted(small, "z", "barred")[:3]])
    assert set(names_given(ink, unlooped)) == {"z: barred"}


def test_the_file_names_nobody_and_reads_back_the_same(unlooped):
    assert b"synthetic-" not in unlooped.to_json()
    assert Catalogue.from_json(unlooped.to_json()).id == unlooped.id


def test_a_catalogue_of_crops_sorts_crops_and_one_of_pen_paths_says_that_it_cannot(unlooped, small):
    samples = small.characters["s"]
    crops = Ink.from_images([picture(small, i) for i in samples])
    truth = small.fields["planted_style"][samples]
    catalogue = catalogue_of(crops.take(np.arange(80)), truth)
    assert (names_given(crops, catalogue) == truth)[80:].mean() > 0.85
    with pytest.raises(InkatlasError, match="which images lack"):
        names_given(crops, unlooped)


@pytest.mark.parametrize(
    "change",
    [
        {"examples": []},
        {"examples": [[]]},
        {"examples": [[[]]]},
        {"examples": [[[[1]]]]},
        {"examples": [[[[1, None]]]]},
        {"examples": "x"},
        {"name": 3},
        {"radius": "wide"},
    ],
)
def test_a_damaged_file_is_refused(unlooped, change):
    content = json.loads(unlooped.to_json())
    content["styles"][0] |= change
    with pytest.raises(InkatlasError, match="damaged"):
        Catalogue.from_json(json.dumps(content).encode())


def test_a_newer_file_is_refused(unlooped):
    with pytest.raises(InkatlasError, match="newer release"):
        Catalogue.from_json(unlooped.to_json().replace(b'"version":1', b'"version":2'))
