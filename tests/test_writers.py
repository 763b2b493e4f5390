from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_curve

from core.errors import InkatlasError
from core.ink.demo import demo_ink
from core.ink.reading import InkFile
from core.report.verdicts import Verdict
from core.scans.collection import read_pages
from core.scans.demo import demo_pages
from core.scans.graphemes import Graphemes
from core.scans.hinges import classic_hinges, hinge_map
from core.scans.kohonen import CELLS, train_codebook
from core.scans.writing import Writing
from core.writers import measures, ratios
from core.writers.documents import ink_documents, page_documents, writer_codes
from core.writers.evaluation import evaluate, remembered
from core.writers.identification import identify
from core.writers.methods import FOR_PAGES, method_called
from core.writers.training import train, untrained
from core.writers.verifier import Verifier, Withheld
from tests import spoiling


@pytest.fixture(scope="module")
def reference():
    return remembered(page_documents(demo_pages(2, 12, 2)))


@pytest.fixture(scope="module")
def pages():
    return demo_pages(1, 6, 2)


@pytest.fixture(scope="module")
def case(pages):
    return remembered(page_documents(pages))


@pytest.fixture(scope="module")
def fused(reference):
    return Verifier.from_bytes(train("fused", reference).to_bytes())


@pytest.fixture(scope="module")
def profiles(fused, case):
    return fused.profile(case)[1]


def against(verifier, pages, profiles):
    return verifier.compare(verifier.profile(page_documents(pages))[1], profiles)


def random_trials(count=400):
    random = np.random.default_rng(0)
    same = np.arange(count) < count // 5
    return random.normal(np.where(same, 1.5, -1.5), 1), same


def test_eer_and_cllr_agree_with_scikit_learn_and_lir():
    from lir.data.models import LLRData
    from lir.metrics import cllr

    scores, same = random_trials(5000)
    false_matches, hits, _ = roc_curve(same, scores, drop_intermediate=False)
    crossing = np.abs(false_matches - (1 - hits)).argmin()
    assert measures.eer(scores, same) == pytest.approx(false_matches[crossing], abs=1e-3)
    assert measures.cllr(scores, same) == pytest.approx(
        cllr(LLRData(features=scores, labels=same * 1))
    )
    assert measures.cllr(np.full(5000, np.nan), same) == 1
    assert measures.eer(np.zeros(5000), same) == pytest.approx(0.5, abs=0.05)


def test_bounds_agree_with_lir_and_the_regression_with_scikit_learn():
    from lir.algorithms.bayeserror import elub

    scores, same = random_trials()
    ours = ratios.empirical_bounds(1.3 * scores, same, np.ones(len(same)))
    assert ours == pytest.approx(elub(1.3 * scores, same * 1), abs=0.04)
    rows = np.column_stack((np.ones(len(same)), scores, np.cos(scores), np.sin(scores)))
    oracle = LogisticRegression(C=1e4 / len(same), tol=1e-10).fit(rows[:, 1:], same)
    found = ratios._logistic(rows, same, np.full(len(same), 1 / len(same)))
    assert found == pytest.approx([*oracle.intercept_, *oracle.coef_[0]], abs=1e-3)


def test_one_writers_many_pages_do_not_widen_the_bounds():
    def bounds(repeats):
        writers = np.array([(a, b) for a in range(10) for b in range(a + 1)] * repeats)
        scores = np.where(writers[:, 0] == writers[:, 1], 10.0, 0) + np.linspace(0, 1, len(writers))
        every = np.ones(len(scores), bool)
        return ratios.Ratios.fit(ratios.Trials(scores, every * 100.0, writers, every)).bounds

    assert bounds(50) == pytest.approx(bounds(1), abs=0.05)
    assert -np.log10(11) - 0.02 <= bounds(1)[0] < -0.8


def test_a_hinge_of_upright_bars_points_up_and_down():
    mask = np.zeros((200, 400), np.uint8)
    mask[20:180, (np.arange(400) % 40 > 33)] = 1
    hinges = classic_hinges(Writing.of(mask)).sum(axis=0)
    assert hinges.shape == (300,)
    assert np.unravel_index(hinge_map(hinges).argmax(), (24, 24)) == (6, 18)


def test_graphemes_are_cut_at_the_dips_and_the_map_is_ordered(reference):
    import cv2

    garland = np.zeros((120, 640), np.uint8)
    x = np.arange(20, 620)
    cv2.polylines(
        garland,
        [np.column_stack((x, 90 - 60 * np.abs(np.sin(x * np.pi / 100)))).astype(np.int32)],
        False,
        1,
        4,
    )
    assert len(Graphemes.of(Writing.of(garland)).pictures) == 6
    writings = [each.read().writing for each in reference[:4]]
    cells = train_codebook(writings, np.random.default_rng(0)).reshape(CELLS, CELLS, -1)
    near, far = (np.linalg.norm(cells[gap:] - cells[:-gap], axis=2).mean() for gap in (1, 12))
    assert near < far / 2


@pytest.mark.parametrize("name", FOR_PAGES[1:])
def test_each_of_the_papers_methods_tells_writers_apart(name, reference, case):
    verifier = Verifier.from_bytes(train(name, reference, calibrate=False).to_bytes())
    found, writers = verifier.profile(case)[1], writer_codes(case)
    scores, (a, b) = verifier.compare(found, found).scores, np.triu_indices(len(case), 1)
    assert scores == pytest.approx(scores.T, abs=1e-3)
    assert measures.eer(scores[a, b], writers[a] == writers[b]) < 0.3


@pytest.mark.parametrize(
    ("name", "side", "features"), [("texture-cnn", 24, 1152), ("grapheme-cnn", 25, 1024)]
)
def test_the_networks_have_the_papers_sizes(name, side, features):
    import torch

    network = method_called(name).network()
    found = network.trunk(torch.zeros(2, side, side))
    assert found.shape == (2, features)
    assert network.head(found).shape == (2, 3)


def test_fused_gives_ratios_that_point_the_right_way_within_bounds(fused, case, profiles):
    compared, writers = fused.compare(profiles, profiles), writer_codes(case)
    a, b = np.triu_indices(len(case), 1)
    found = compared.log10_lrs[a, b]
    assert measures.top_hits(compared.scores, writers).all()
    assert measures.cllr(found, writers[a] == writers[b]) < 0.45
    assert -np.log10(13) - 0.02 < np.nanmin(found) < 0 < np.nanmax(found) < 1.3


def test_enrolling_changes_no_other_score(fused, case, profiles):
    few = fused.profile(case[:3])[1]
    assert fused.compare(few, few).scores == pytest.approx(
        fused.compare(profiles, profiles).scores[:3, :3], abs=1e-3
    )


@pytest.mark.parametrize(
    "spoil", [spoiling.halved, spoiling.as_jpeg, spoiling.shadowed, spoiling.ruled]
)
def test_a_spoiled_page_is_a_copy_of_itself_and_still_finds_its_writer(
    fused, pages, profiles, spoil
):
    compared = against(fused, [replace(pages[0], data=spoil(pages[0].data))], profiles)
    assert compared.withheld[0, 0] == Withheld.COPY
    assert Withheld.COPY not in compared.withheld[0, 1:]
    assert compared.scores[0, 1:].argmax() == 0
    assert "same image" in Verdict.of(fused, compared).sentence


def test_each_reason_for_giving_no_ratio(fused, reference, pages, case, profiles, data):
    few_words = replace(pages[0], box=(0, 0, 0.25, 0.15))
    assert (against(fused, [few_words], profiles[1:]).withheld == Withheld.TOO_LITTLE).all()
    bengali = read_pages([data / "scans/bengali/100_7.jpg"])[0]
    assert (against(fused, bengali, profiles).withheld == Withheld.UNLIKE).all()
    own = fused.compare(fused.profile(reference[:1])[1], profiles)
    assert (own.withheld == Withheld.IN_REFERENCE).all()
    for verifier, words in (
        (untrained(False), "no reference"),
        (train("hinge", reference[::2]), "too small"),
    ):
        found = verifier.profile(case[:2])[1]
        compared = verifier.compare(found[:1], found[1:])
        assert np.isnan(compared.log10_lrs).all()
        assert words in Verdict.of(verifier, compared).sentence


def test_a_real_page_that_is_turned_round_gets_no_ratio(data):
    real = read_pages([data / "scans/iam/reference"], ["[ab]*"])[0]
    own = [page for page in real if page.writer == real[0].writer]
    verifier = train("hinge", page_documents([page for page in real if page not in own]))
    turned = [replace(own[1], turns=turns) for turns in range(4)]
    found = verifier.profile(page_documents([own[0], *turned]))[1]
    assert verifier.compare(found[:1], found[1:]).withheld.tolist() == [
        [Withheld.NO, *[Withheld.UNLIKE] * 3]
    ]


def test_a_crop_and_shared_ink_are_copies_and_known_pages_have_to_agree(
    fused, pages, case, profiles, small
):
    assert (
        against(fused, [replace(pages[0], box=(0, 0, 1, 0.5))], profiles).withheld[0, 0]
        == Withheld.COPY
    )
    known = [each.read() for each in case[1:4]]
    assert fused.compare_with_known(profiles[:1], known).withheld == Withheld.KNOWN_DIFFER
    parts = [InkFile(str(a), "", small.take(np.arange(a, a + 20))) for a in (0, 10, 20)]
    found = untrained(True).profile(ink_documents(parts, False))[1]
    assert (untrained(True).compare(found[:1], found[1:]).withheld == Withheld.COPY).tolist() == [
        [True, False]
    ]


def test_a_copy_among_the_known_counts_once_and_a_copy_of_the_questioned_is_noticed(
    fused, case, profiles
):
    first, second = (each.read() for each in case[:2])
    once, twice = (fused.compare_with_known(profiles[:1], [second] * n) for n in (1, 2))
    assert once.letters == twice.letters
    assert "same writer" in Verdict.of(fused, once).heading
    assert fused.compare_with_known(profiles[:1], [second, first]).withheld == Withheld.COPY


def test_identification_ranks_and_says_none_of_these(fused, case, profiles):
    known = np.arange(0, 8, 2)
    found = identify(fused, profiles[1::2], profiles[known], [case[i] for i in known])
    assert [found.writers[found.ranking(row)[0]] for row in range(4)] == [
        case[i].writer for i in known
    ]
    assert found.none == [False] * 4 + [True] * 2


def test_an_evaluation_never_tests_on_a_writer_or_a_page_that_it_trained_on(reference, case):
    result = evaluate("hinge", reference)
    assert (result.same.sum(), len(result.scores)) == (12, 2 * 66)
    assert result.figures["eer_low"] <= result.figures["eer"] <= result.figures["eer_high"]
    renamed = [replace(each, writer=f"new {each.writer}") for each in reference[:2]]
    assert len(evaluate("hinge", [*case, *renamed, case[0]], reference).scores) == 66
    with pytest.raises(InkatlasError, match="other writers"):
        evaluate("hinge", reference, reference)
    with pytest.raises(InkatlasError, match="at least 4 named writers"):
        evaluate("hinge", reference[::2])


def sittings(seed, writers):
    """Two documents a writer, each one alphabet."""
    ink = demo_ink(seed, writers, 2)
    seen, numbers = set(), []
    for pair in zip(ink.fields["writer"], ink.fields["label"], strict=True):
        numbers.append(f"{pair[0]}-{pair in seen}")
        seen.add(pair)
    fields = {"document": np.array(numbers, object), "writer": f"{seed}-" + ink.fields["writer"]}
    return ink_documents([InkFile("ink", "", replace(ink, fields={**ink.fields, **fields}))], True)


def test_ink_writers_are_told_apart_and_calibrated():
    figures = evaluate("letters", sittings(1, 6), sittings(2, 12)).figures
    assert (figures["top1"], figures["withheld"]) == (1, 0)
    assert figures["cllr"] < 0.4


def test_ink_documents_are_files_or_writers(small):
    files = [InkFile("one.csv", "", small)]
    (whole,) = ink_documents(files, by_writer=False)
    assert (whole.name, whole.writer, whole.read().letters) == ("one.csv", "", len(small))
    assert sorted(each.name for each in ink_documents(files, True)) == sorted(
        set(small.fields["writer"])
    )
