"""Words cut into characters: against UNIPEN's own cuts, and on IAM-OnDB's whiteboards."""

import string
import tempfile
from difflib import SequenceMatcher
from pathlib import Path

import numpy as np

from benchmarks.common import DATA, UNIPEN, command_seconds, ink, seconds, show
from core.arrays import texts
from core.segmenting.cuts import CONFIDENT
from core.segmenting.cutting import cut_all, segment
from core.segmenting.recipe import Recipe
from core.styles.pipeline import find_styles
from core.styles.settings import AtlasSettings, LstmSettings

IAM = DATA / "ink/iam-ondb"


def untranscribed(collection):
    return collection.with_fields(label=texts([""] * len(collection)))


def by_length(word):
    """The baseline: equal shares of the path, each cut moved to a pen lift if one is near."""
    steps = np.hypot(*np.diff(word.xy, axis=0, prepend=word.xy[:1]).T)
    steps[word.stroke_offsets[:-1]] = 0
    walked, letters = np.cumsum(steps), len(word.fields["label"][0])
    lifts, cuts = word.stroke_offsets[:-1], []
    for place in np.arange(1, letters) * walked[-1] / letters:
        lift = lifts[np.abs(walked[lifts] - place).argmin()]
        near = abs(walked[lift] - place) < walked[-1] / letters / 2
        cuts.append(lift if near else np.searchsorted(walked, place))
    return np.searchsorted(np.sort(cuts), np.arange(len(walked)), side="right")


def show_accuracy(truth, network):
    words = truth.words
    found, free = cut_all(words, network), cut_all(untranscribed(words), network)
    rows = []
    for word, (cuts, read) in enumerate(zip(found, free, strict=True)):
        marked = truth.marked[word]
        anyhow = [
            truth.right(word, np.where(read.owners == np.bincount(read.owners[p]).argmax(), i, -1))[
                k
            ]
            for k, (i, p) in enumerate(marked.items())
        ]
        plain = truth.right(word, by_length(words.take(np.array([word]))))
        sure = cuts.confidence[list(marked)] >= CONFIDENT
        rows += zip(
            [word] * len(marked), truth.right(word, cuts.owners), sure, plain, anyhow, strict=True
        )
    word, right, sure, plain, anyhow = map(np.array, zip(*rows, strict=True))
    printed = words.fields["writing"][word] == "PRINTED"
    joined = ~printed & ~np.char.startswith(words.fields["writer"][word].astype(str), "kai")
    # Settings were chosen, and the confidence fitted, on every other writer.
    for name, among in (
        ("All writers", word >= 0),
        ("Unstudied writers", words.writer_codes[word] % 2 == 1),
    ):
        for kind, chosen in (
            ("hand print", printed),
            ("mixed and cursive", ~printed),
            ("of those, cea's and ceb's", joined),
        ):
            at = among & chosen
            figures = "; ".join(f"{each[at].mean():.1%}" for each in (right, anyhow, plain))
            show(f"{name}, {kind} ({at.sum():,}): right; untranscribed; baseline", figures)
        show(
            f"{name}: kept as confident, and right of those",
            f"{sure[among].mean():.1%}, {right[among & sure].mean():.1%}",
        )


def show_speed():
    for name, source, only in (("UNIPEN's words", UNIPEN, ["*/data/6/*"]), ("IAM-OnDB", IAM, [])):
        given = ink(source, *only)
        letters = len(segment(given))
        with tempfile.TemporaryDirectory() as folder:
            picks = [word for pattern in only for word in ("--only", pattern)]
            whole = command_seconds("segment", source, *picks, "--out", Path(folder, "cut.csv"))
        rate = letters / seconds(lambda given=given: segment(given))
        show(
            f"{name}, {letters:,} characters: a second; whole command",
            f"{rate:,.0f}; {whole:.1f} s",
        )


def show_whiteboards():
    forms = ink(IAM)
    found, free = cut_all(forms), cut_all(untranscribed(forms))
    lines = [
        [" ".join(line.split()) for line in text.split("\n")] for text in forms.fields["label"]
    ]
    same = [
        line in cuts.joined("lines").labels
        for cuts, page in zip(found, lines, strict=True)
        for line in page
    ]
    show("IAM-OnDB: lines that got exactly their text", f"{sum(same)} of {len(same)}")
    hits = []
    for given, read in zip(found, free, strict=True):
        blocks = SequenceMatcher(None, given.labels, read.labels, False).get_matching_blocks()
        matched = {b + k for _, b, size in blocks for k in range(size)}
        hits += [(each in matched, read.confidence[each] >= CONFIDENT) for each in read.present]
    right, sure = np.transpose(hits)
    show(
        "Untranscribed: proposals right; confident; right of those",
        f"{right.mean():.1%}; {sure.mean():.1%}; {right[sure].mean():.1%}",
    )


def show_styles():
    characters = segment(ink(IAM))
    show("Kept as confident", f"{1 - characters.held_back.mean():.1%} of {len(characters):,}")
    small = np.isin(characters.fields["label"], list(string.ascii_lowercase))
    letters = characters.take(np.flatnonzero(small))
    for settings in (LstmSettings(), AtlasSettings()):
        styles, _ = find_styles(letters, settings)
        for stage in ("before", "after"):
            rows = [character.metrics[stage] for character in styles.values()]
            names = (
                "groups",
                "silhouette",
                "calinski_harabasz",
                "davies_bouldin",
                "writer_agreement",
            )
            means = [
                np.nanmean(np.array([getattr(row, name) for row in rows], float)) for name in names
            ]
            show(
                f"a–z by {settings.method}, {stage}: groups, S, CH, DB, agreement",
                ", ".join(f"{mean:.2f}" for mean in means),
            )


def main():
    show_speed()
    show_whiteboards()
    show_styles()
    recipe = Recipe(DATA)
    show_accuracy(recipe.truth, recipe.first_round())
