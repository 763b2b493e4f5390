import re
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from scipy.stats import binomtest

from benchmarks import measures
from core.arrays import texts
from core.errors import InkatlasError
from core.ink.collection import Ink
from core.ink.reading import read_sources
from core.insights.alignment import alignment, barycentre
from core.insights.audit import audit
from core.insights.coverage import discovery_curve, split_writers
from core.insights.description import describe
from core.insights.dynamics import dynamics
from core.insights.groups import compare_groups, writer_columns
from core.insights.stability import in_a_word, stability
from core.insights.usage import Usage
from core.report import studies, tables
from core.styles.shapes import Shapes
from tests.helpers import findings_of, ink_of, planted


@pytest.fixture(scope="module")
def findings(demo):
    return findings_of(demo)


def with_field(findings, name, values):
    ink = replace(findings.ink, fields={**findings.ink.fields, name: texts(values)})
    return replace(findings, ink=ink)


@pytest.mark.parametrize(
    ("label", "style", "words"),
    [
        ("b", "looped", ["one stroke", "starts at the bottom left", "closed loop"]),
        ("b", "stem, then bowl", ["two strokes", "starts at the top"]),
        ("i", "plain", ["two strokes", "dotted"]),
        ("z", "barred", ["two strokes", "starts at the top left", ", bar"]),
        ("c", "plain", ["anticlockwise"]),
    ],
)
def test_a_description_comes_from_the_ink(demo, label, style, words):
    text = describe(demo, planted(demo, label, style))
    assert [word for word in words if word not in text] == []
    assert ("loop" in text) == (label == "b")


def test_real_styles_are_solid_and_arbitrary_halves_are_doubtful(findings):
    found = findings.characters["z"].clustering
    halved = np.where((found.styles == 0) & (np.arange(120) % 2 == 0), 3, found.styles)
    assert [*map(in_a_word, stability(found.codes, found.styles))] == ["solid"] * 3
    assert [*map(in_a_word, stability(found.codes, halved))] == [
        "doubtful",
        "solid",
        "solid",
        "doubtful",
    ]


def test_a_barycentre_is_nearer_to_its_style_than_most_members_are(demo):
    members = planted(demo, "z", "barred")
    mean = barycentre(demo, members)
    together = Ink.join([Ink.from_strokes([mean]), demo.take(members)])
    distances = Shapes.of(together, np.arange(len(together))).distances()[:, 1:].mean(axis=1)
    assert len(mean) == 2
    assert distances[0] < np.median(distances[1:])


def test_a_sample_aligns_with_itself_step_by_step(demo):
    _, matches, cost = alignment(demo, 0, 0)
    assert (matches[:, 0] == matches[:, 1]).all()
    assert cost == pytest.approx(0, abs=1e-3)
    assert alignment(demo, 0, 200)[2] > 0.3


def test_dynamics_and_replay_follow_the_recorded_times():
    ink = ink_of("stroke,x,y,t,pressure\n0,0,0,1,.2\n0,0,4,1.5,.4\n1,2,0,2.5,\n1,2,4,3,.6\n")
    found = [values[0] for values in dynamics(ink, np.arange(1)).values()]
    assert found == pytest.approx([2, 2, 1, 0.4])
    starts = re.findall(
        r'dur="3.200s"[^>]*keyTimes="0.0000;([\d.]+)', studies.replay(ink, 0).drawing
    )
    assert (float(starts[1]) - float(starts[0])) * 3.2 == pytest.approx(1.5, abs=0.01)
    assert list(dynamics(ink_of("x,y\n0,0\n"), np.arange(1))) == ["Pen lifts"]


def test_the_audit_finds_a_mislabel_a_scribble_and_a_duplicate(small):
    noise = np.random.default_rng(0).normal(size=(60, 2))
    extra = [
        [s * 1.1 + np.sin(s) / 20 for s in small.strokes(0)],
        [noise],
        [s + 40 for s in small.strokes(300)],
    ]
    ink = Ink.join([small, Ink.from_strokes(extra, label=["s", "b", "z"])])
    first = {each.problem: each for each in audit(ink, np.arange(len(ink)))[::-1]}
    assert [first[name].sample for name in ("mislabel", "scribble", "duplicate")] == [360, 361, 362]
    assert ink.fields["label"][first["mislabel"].like] == "b"
    assert first["duplicate"].like == 300
    assert audit(ink, np.arange(2)) == audit(ink, np.arange(0)) == []


def test_the_audit_catches_swapped_labels_in_real_letters(data):
    assert measures.swaps_caught(read_sources([data / "ink/letters.csv.gz"]).ink, seed=0) > 0.85


def test_the_discovery_curve_is_the_mean_over_all_subsets_of_writers(findings):
    usage = Usage.of(findings)
    few = replace(usage, writers=usage.writers[:6], counts=usage.counts[:6])
    expected = [
        np.mean([few.counts[list(some)].any(axis=0).sum() for some in combinations(range(6), n)])
        for n in range(1, 7)
    ]
    np.testing.assert_allclose(discovery_curve(few), expected)


def test_the_split_keeps_writers_apart_and_is_better_balanced_than_chance(findings):
    usage, table = Usage.of(findings), tables.split_table(findings, 0.25)
    train, test = (set(table["writer"][table["split"] == side]) for side in ("train", "test"))
    assert (len(train), len(test), train & test) == (45, 15, set())

    def imbalance(chosen):
        return np.abs(usage.counts[chosen].sum(axis=0) / usage.counts.sum(axis=0) - 0.25).mean()

    chance = [imbalance(np.random.default_rng(seed).permutation(60) < 15) for seed in range(50)]
    assert imbalance(split_writers(usage, 0.25)) < min(chance)


def test_a_planted_difference_between_groups_is_found_and_a_random_one_is_not(findings):
    usage, by_hand = Usage.of(findings), compare_groups(findings, "hand")
    assert by_hand.groups == ["left", "right"]
    assert {"o", "0", "t"} <= set(usage.labels[by_hand.chance < 0.05])
    coin = np.random.default_rng(0).choice(["Heads", "heads", "tails"], 60)[
        findings.ink.writer_codes
    ]
    by_coin = compare_groups(with_field(findings, "coin", map(str, coin)), "coin")
    assert len(by_coin.groups) == 2
    assert by_coin.chance.min() > 0.05


def test_intervals_count_writers_and_not_samples(findings):
    compared, usage = compare_groups(findings, "hand"), Usage.of(findings)
    only = usage.labels.tolist().index("6")
    wilson = binomtest(8, 8).proportion_ci(method="wilson")
    assert (compared.writers[0, only], compared.shares[0, only]) == (8, 1)
    assert compared.low[0, only] == pytest.approx(wilson.low, abs=1e-4)


def test_only_columns_that_describe_writers_make_groups_and_ages_fall_into_thirds(findings):
    aged = with_field(findings, "age", map(str, findings.ink.writer_codes + 10))
    assert list(writer_columns(aged)) == ["hand", "age"]
    assert compare_groups(aged, "age").groups == ["10 to 29", "30 to 49", "50 to 69"]
    young = with_field(findings, "age", map(str, findings.ink.writer_codes + 8))
    assert compare_groups(young, "age").groups == ["8 to 27", "28 to 47", "48 to 67"]
    large = with_field(findings, "income", map(str, 50_000 * (findings.ink.writer_codes + 4)))
    thirds = ["200000 to 1.15e+06", "1.2e+06 to 2.15e+06", "2.2e+06 to 3.15e+06"]
    assert compare_groups(large, "income").groups == thirds
    ages = [age if age < "64" else "NaN" for age in aged.ink.fields["age"]]
    assert compare_groups(with_field(findings, "age", ages), "age").groups[-1] == "46 to 63"
    lands = np.array(["USA", "USA", "u.s.a.", "Peru"])[findings.ink.writer_codes % 4].tolist()
    assert compare_groups(with_field(findings, "land", lands), "land").groups == ["Peru", "USA"]
    with pytest.raises(InkatlasError, match="These do: hand, age"):
        compare_groups(aged, "planted_style")
