import json
from dataclasses import replace

import numpy as np
import pytest
import torch

from core.errors import InkatlasError
from core.ink.collection import Ink
from core.ink.reading import read_sources
from core.ink.writing import write_ink
from core.segmenting import cutting
from core.segmenting.composing import compose
from core.segmenting.cuts import CONFIDENT
from core.segmenting.cutting import cut_all, segment
from core.segmenting.layout import lines_of
from core.segmenting.network import Network
from core.segmenting.signs import characters_of
from core.segmenting.training import train
from core.segmenting.truth import Truth
from core.segmenting.typecase import Typecase
from tests.lettering import PAGE, lettered, share_right


def cuts_of(ink):
    return cut_all(ink)[0]


def point_set(ink):
    return sorted(map(tuple, np.column_stack((ink.xy, ink.channel("t"))).tolist()))


@pytest.mark.parametrize("options", [{}, {"joined": True, "late": True}, {"slope": -0.12}])
def test_a_page_is_cut_into_its_lines_words_and_characters(demo, options):
    ink, truth = lettered(demo, PAGE, **options)
    cuts = cuts_of(ink)
    assert share_right(cuts.owners, truth) >= 0.95
    assert cuts.joined("lines").labels == PAGE.split("\n")
    assert cuts.joined("words").labels == PAGE.split()


def test_characters_are_named_by_place_and_keep_every_point_as_it_was(demo):
    ink, _ = lettered(demo, "it is\nmine", joined=True, late=True)
    cut = segment(ink)
    assert cut.fields["sample"].tolist() == [f"s0/{i}" for i in range(8)]
    assert "".join(cut.fields["label"]) == "itismine"
    assert "".join(cut.fields["word"]) == "11223333"
    assert "".join(cut.fields["line"]) == "11112222"
    assert set(cut.fields["writer"]) == {"w0"}
    assert point_set(cut) == point_set(ink)


def test_late_dots_and_bars_go_to_their_letters(demo):
    for writer in range(4):
        ink, truth = lettered(demo, "limit", writer=writer, joined=True, late=True)
        late = slice(ink.stroke_offsets[-3], None)
        assert cuts_of(ink).owners[late].tolist() == truth[late].tolist()


def test_the_text_need_not_break_where_the_lines_do_nor_share_their_case(demo):
    ink, truth = lettered(demo, PAGE, label=" ".join(PAGE.upper().split()))
    assert share_right(cuts_of(ink).owners, truth) >= 0.95


@pytest.mark.parametrize(("scale", "shift"), [(1e-4, 0), (1e6, 1e12)])
def test_units_make_no_difference(demo, scale, shift):
    ink, _ = lettered(demo, "brown fox", joined=True)
    moved = replace(ink, xy=ink.xy * scale + shift)
    assert (cuts_of(moved).owners == cuts_of(ink).owners).mean() > 0.995


def test_text_that_was_never_written_gets_no_ink(demo):
    ink, _ = lettered(demo, "the brown fox", label="the quick brown fox jumps over a lazy dog")
    names = segment(ink).fields["sample"].tolist()
    assert names == [f"s0/{i}" for i in (0, 1, 2, *range(8, 16))]


def test_ink_that_the_text_lacks_is_kept_apart_without_a_label(demo):
    ink, _ = lettered(demo, "the quick brown fox", label="the brown fox")
    cut = segment(ink)
    assert cut.fields["label"].tolist() == [*"thebrownfox", ""]
    assert cut.held_back.tolist() == [False] * 11 + [True]
    assert point_set(cut) == point_set(ink)


def test_a_wrong_letter_in_the_text_is_doubtful(demo):
    ink, _ = lettered(demo, "jumps over", label="jumps oker")
    assert np.flatnonzero(cuts_of(ink).confidence < CONFIDENT).tolist() == [6]


def test_the_wrong_text_gives_hardly_a_confident_letter(demo):
    wrong = segment(lettered(demo, "jumps over a dog", "whale thinking by")[0])
    assert wrong.held_back.mean() >= 0.9
    assert segment(Ink.from_strokes([[np.zeros((1, 2))]], label=["abc def"])).held_back.all()


def test_the_user_s_columns_are_kept_and_invisible_marks_take_no_ink(demo):
    ink, _ = lettered(demo, "fox", "\ufefff\u200box")
    cut = segment(ink.with_fields(word=np.array(["W7"], object)))
    assert cut.fields["label"].tolist() == [*"fox"]
    assert (set(cut.fields["word"]), set(cut.fields["source word"])) == ({"1"}, {"W7"})


def test_a_glitch_costs_one_character_and_not_the_page(demo):
    ink, truth = lettered(demo, PAGE)
    glitch = ink.stroke_offsets[9] + 3
    ink.xy[glitch] += (3000, -5000)
    cuts = cuts_of(ink)
    assert share_right(cuts.owners, truth) >= 0.95
    assert cuts.confidence[truth[glitch]] == 0


def test_hand_print_without_a_text_is_read(demo):
    ink, truth = lettered(demo, PAGE, label="")
    cuts, wanted = cuts_of(ink), "".join(PAGE.split())
    assert cuts.proposed
    assert share_right(cuts.owners, truth) >= 0.9
    assert np.mean([a == b for a, b in zip(cuts.labels, wanted, strict=True)]) >= 0.95
    assert cuts.joined("lines").labels[0] == "the quick brown fox"


def test_a_proposed_label_is_of_its_word_s_kind(demo):
    assert cuts_of(lettered(demo, "brown back", "", writer=3)[0]).joined("words").labels == [
        "brown",
        "back",
    ]


def test_a_word_added_later_joins_its_line(demo):
    ink, _ = lettered(demo, "one more\nand last")
    strokes = ink.strokes(0)
    first = [i for i, stroke in enumerate(strokes) if stroke[:, 1].mean() < 150]
    order = [*first[:-2], *range(len(first), len(strokes)), *first[-2:]]
    mixed = Ink.from_strokes([[strokes[i] for i in order]])
    lines = lines_of(mixed.xy, mixed.stroke_offsets)
    assert [order[i] for i in lines[0]] == first
    assert len(lines) == 2


def test_an_accent_stays_with_its_letter_and_unknown_signs_are_cut_too(demo):
    assert characters_of("e\u0301t\u00e9 \u03b1") == (
        ["e\u0301", "t", "\u00e9", "\u03b1"],
        [0, 0, 0, 1],
    )
    ink, truth = lettered(demo, "wedge", label="\u0448\u00e9\u0434\u0431\u0435")
    assert share_right(cuts_of(ink).owners, truth) == 1


@pytest.mark.parametrize("label", ["", ".", "word", "many more words than there is ink " * 20])
def test_any_ink_is_cut_without_losing_a_point(label):
    random = np.random.default_rng(len(label))
    dot, dash = np.zeros((1, 2)), np.array([[0.0, 0], [9, 0]])
    samples = [[dot], [dot] * 5, [dash], [dash[:, ::-1]], [dot, dot + 1e9], [dash, dot + 4] * 3]
    for _ in range(12):
        sizes = random.integers(1, 40, random.integers(1, 12))
        samples.append(
            [random.normal(0, 9, 2) + random.normal(0, 1, (n, 2)).cumsum(0) for n in sizes]
        )
    ink = Ink.from_strokes(samples, label=[label] * len(samples))
    cut = segment(ink)
    assert sorted(cut.xy.tolist()) == sorted(ink.xy.tolist())
    assert all(0 <= float(each) <= 1 for each in cut.fields["confidence"])


def test_images_and_endless_samples_are_refused(demo):
    with pytest.raises(InkatlasError, match="Only pen ink"):
        segment(Ink.from_images([b""]))
    with pytest.raises(InkatlasError, match='"s0" is too long to cut'):
        segment(lettered(demo, "a", label="a" * (cutting.MOST_CHARACTERS + 1))[0])


def test_the_command_cuts_and_styles_leaves_the_doubtful_out(cli, demo, tmp_path):
    texts = ["jumps over", "jumps oker", "jumps over"]
    ink = Ink.join([lettered(demo, "jumps over", text, i)[0] for i, text in enumerate(texts)])
    write_ink(ink, tmp_path / "words.csv")
    status, _, said = cli("segment", tmp_path / "words.csv", "--out", tmp_path / "cut.csv")
    assert (status, said.split(" to ")[0]) == (0, "Wrote 27 characters from 3 samples")
    cut = read_sources([tmp_path / "cut.csv"]).ink
    assert "s1/6" in cut.fields["sample"][cut.held_back]
    cli("styles", tmp_path / "cut.csv", "--out", tmp_path / "out")
    rows = (tmp_path / "out/assignments.csv").read_text().replace('"', "").splitlines()[1:]
    assert [row.split(",")[0] for row in rows] == cut.fields["sample"][~cut.held_back].tolist()

    flags = ["--out", tmp_path / "w.csv", "--into", "words", "--confidence", "0"]
    cli("segment", tmp_path / "words.csv", *flags)
    counted = json.loads(cli("inspect", tmp_path / "w.csv", "--json")[1])
    assert (counted["samples"], counted["labels"], counted["points"]) == (6, 3, len(ink.xy))


def test_training_on_synthetic_lines_learns_where_characters_start(demo):
    letters = demo.take(np.arange(0, len(demo), 7))
    capitals = letters.with_fields(
        label=np.char.upper(letters.fields["label"].astype(str)).astype(object)
    )
    case = Typecase(
        Ink.join([letters, capitals, letters.with_fields(label=letters.fields["writer"])])
    )
    torch.manual_seed(0)
    network = train(Network(), lambda random: compose(case, case, random), 16, 0.007)
    ink, truth = lettered(demo, PAGE)
    (cuts,) = cut_all(ink, Network.from_bytes(network.to_bytes()))
    assert share_right(cuts.owners, truth) > 0.6


def test_real_words_are_cut_as_unipen_marks_them(data):
    """The cutter has learned from these, so this guards the code and is no measurement."""
    words, characters = (
        read_sources([data / "ink/unipen.zip"], [f"*/data/{part}/ceb/*"]).ink for part in "63"
    )
    truth = Truth.of(words, characters)
    right = np.concatenate([truth.right(i, cuts.owners) for i, cuts in enumerate(cut_all(words))])
    assert len(right) == 512
    assert right.mean() > 0.9


def test_whiteboards_with_glitches_are_split_into_their_lines(data):
    forms = read_sources([data / "ink/iam-ondb"], ["a01-090z*", "a02-125z*", "c04-136z*"]).ink
    for text, cuts in zip(forms.fields["label"], cut_all(forms), strict=True):
        lines = [" ".join(line.split()) for line in text.split("\n")]
        assert cuts.joined("lines").labels[: len(lines)] == lines
