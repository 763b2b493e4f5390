"""Rank known writers for each questioned document."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.arrays import FloatArray, IntArray, encode, texts
from core.errors import InkatlasError
from core.writers.documents import Document
from core.writers.verifier import Profiles, Verifier, Withheld

_CLEAR = 3.0  # the odds that the writer is among the known, short of which that is left open
_FEWEST_TO_STAND_OUT = 10
_STANDING_OUT = 2.5  # standard deviations past what the best of so many strangers would reach


@dataclass(frozen=True, eq=False)
class Identification:
    writers: list[str]
    scores: FloatArray  # (questioned, writers): the mean over a writer's documents
    none: list[bool | None]  # whether the writer is none of these, if that can be told
    withheld: IntArray  # (questioned,): what stands against a ratio with the first writer

    def ranking(self, row: int) -> IntArray:
        return np.argsort(-self.scores[row], kind="stable")


def known_writers(documents: Sequence[Document]) -> list[Document]:
    if not (named := [document for document in documents if document.writer]):
        raise InkatlasError(
            "None of the known documents names its writer. Give a `labels.csv` with `file` and "
            "`writer`, a folder for each writer or, for ink, a `writer` column."
        )
    return named


def identify(
    verifier: Verifier,
    questioned: Profiles,
    known: Profiles,
    documents: Sequence[Document],
    without: Document | None = None,
) -> Identification:
    """The writer is taken to be as likely among the known as not, and then any of them alike.

    `without` leaves one of the known out, which saves copying the profiles of all the others.
    """
    used = np.flatnonzero([document is not without for document in documents])
    if not len(used):
        raise InkatlasError("There is no other writing here that can be compared.")
    writers, codes = encode(texts(document.writer for document in documents)[used])
    order, sizes = used[np.argsort(codes, kind="stable")], np.bincount(codes)
    compared = verifier.compare(questioned, known)

    def by_writer(values: np.ndarray, how: np.ufunc) -> np.ndarray:
        return how.reduceat(values[:, order], np.cumsum(sizes) - sizes, axis=1)

    scores = by_writer(compared.scores, np.add) / sizes
    rows, best = np.arange(len(scores)), scores.argmax(axis=1)
    withheld = by_writer(compared.withheld, np.maximum)[rows, best]
    none = [False if cause == Withheld.COPY else None for cause in withheld]
    if verifier.ratios:
        ratios = 10 ** verifier.ratios.unbounded(
            scores, by_writer(compared.letters, np.add) / sizes
        ).clip(-20, 20)
        for row in np.flatnonzero(withheld == Withheld.NO):
            odds = ratios[row].mean()
            none[row] = True if odds < 1 else False if odds > _CLEAR else None
    elif len(writers) >= _FEWEST_TO_STAND_OUT:
        rest = np.sort(scores, axis=1)[:, :-1]
        bar = rest.mean(axis=1) + rest.std(axis=1) * (
            np.sqrt(2 * np.log(len(writers))) + _STANDING_OUT
        )
        for row in np.flatnonzero(
            (withheld != Withheld.COPY) & (questioned.letters >= verifier.fewest_letters)
        ):
            none[row] = bool(scores[row, best[row]] < bar[row])
    return Identification(writers, scores, none, withheld)
