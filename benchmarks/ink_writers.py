"""Three letters identify a writer in `letters`, from one known sample of each letter."""

import numpy as np

from benchmarks.common import LETTERS, ink, show
from core.ink.reading import InkFile
from core.styles.dtw import cdist_dtw
from core.styles.paths import plain_paths
from core.writers.documents import ink_documents
from core.writers.training import train

QUESTIONS = 40  # a writer


def main(remainder=0):
    """The candidates are the writers whose number leaves this remainder when divided by 3."""
    letters, random = ink(LETTERS), np.random.default_rng(0)
    tested = np.array([int(name[1:]) % 3 == remainder for name in letters.fields["writer"]])
    pairs = {}  # by writer and label: a known sample and a questioned one
    for sample in np.flatnonzero(tested):
        writer, label = (letters.fields[name][sample] for name in ("writer", "label"))
        pairs.setdefault(writer, {}).setdefault(label, []).append(sample)
    pairs = {w: {k: v for k, v in own.items() if len(v) == 2} for w, own in pairs.items()}
    pairs = [own for own in pairs.values() if len(own) >= 20]
    asked = [
        (w, random.choice(list(own), 3, replace=False))
        for w, own in enumerate(pairs)
        for _ in range(QUESTIONS)
    ]
    truth = np.array([writer for writer, _ in asked])

    def documents(groups):
        files = [
            InkFile(str(i), "", letters.take(np.array(group))) for i, group in enumerate(groups)
        ]
        return ink_documents(files, by_writer=True)

    known = documents([[samples[0] for samples in own.values()] for own in pairs])
    questioned = documents(
        [[pairs[writer][label][1] for label in labels] for writer, labels in asked]
    )
    errors = []
    for reference in (documents([np.flatnonzero(~tested)]), known):
        verifier = train("letters", reference, calibrate=False)
        scores = verifier.compare(
            verifier.profile(questioned)[1], verifier.profile(known)[1]
        ).scores
        errors.append(np.mean(scores.argmax(axis=1) != truth))

    distances = {}
    for label in letters.characters:
        have = [w for w, own in enumerate(pairs) if label in own]
        first, second = (
            plain_paths(letters, np.array([pairs[w][label][i] for w in have])) for i in (0, 1)
        )
        found = cdist_dtw(second, first)
        distances[label] = np.full((len(pairs), len(pairs)), np.median(found))
        distances[label][np.ix_(have, have)] = found
    plain = np.mean([sum(distances[x][w] for x in labels).argmin() != w for w, labels in asked])
    show(f"Error among {len(pairs)} writers: plain DTW", f"{plain:.1%}")
    for name, error in zip(("with", "without"), errors, strict=True):
        show(
            f"  `letters`, {name} a reference", f"{error:.1%} ({error / plain:.2f} of plain DTW's)"
        )
