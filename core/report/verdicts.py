"""What a comparison of writers says, in words and tables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from core.arrays import texts
from core.report.sheets import Columns, repeated_texts
from core.writers.documents import Document
from core.writers.evaluation import Result
from core.writers.identification import Identification
from core.writers.methods import FOR_INK
from core.writers.training import FEWEST_REPEATING
from core.writers.verifier import Comparison, Verifier, Withheld

CAVEAT = "This supports an examiner's judgement. It has not been validated for casework."
PROPOSITIONS = (
    "The writer of the known writing also wrote the questioned document.",
    "Someone else wrote it, from people like the reference collection's writers.",
)

# A verbal scale that is usual in forensic reports, by the ratio at which each step ends.
_SCALE = {
    10: "Weak",
    100: "Moderate",
    1_000: "Moderately strong",
    10_000: "Strong",
    np.inf: "Very strong",
}
_CAUSES = ["", *(cause.name.lower() for cause in Withheld if cause)]


@dataclass(frozen=True)
class Verdict:
    heading: str
    sentence: str
    score: float
    log10_lr: float | None

    @classmethod
    def of(cls, verifier: Verifier, compared: Comparison, row: int = 0) -> "Verdict":
        score, cause = float(compared.scores[row, 0]), Withheld(compared.withheld[row, 0])
        if cause or not verifier.ratios:
            return cls("No likelihood ratio", reason(cause, verifier), score, None)
        log10_lr = float(compared.log10_lrs[row, 0])
        odds = times(log10_lr)
        if odds < 2:
            sentence = (
                "This degree of likeness is about as likely if one person wrote both as if two did."
            )
            return cls("No support either way", sentence, score, log10_lr)
        ways = ("one person wrote both", "two different people did")
        if log10_lr < 0:
            ways = ("two different people wrote them", "one person did")
        sentence = (
            f"This degree of likeness is about {odds:,g} times more likely if {ways[0]} than if "
            f"{ways[1]}"
        )
        if log10_lr in verifier.ratios.bounds:
            sentence += ", which is the most that this reference collection can support"
        strength = next(word for limit, word in _SCALE.items() if odds < limit)
        heading = (
            f"{strength} support for {'the same writer' if log10_lr > 0 else 'different writers'}"
        )
        return cls(heading, f"{sentence}.", score, log10_lr)

    @property
    def ratio(self) -> str:
        """Not "1 in 8", which reads as a chance."""
        odds = times(self.log10_lr or 0)
        return f"{odds:,g}" if (self.log10_lr or 0) >= 0 else f"1 to {odds:,g}"

    def __str__(self) -> str:
        return f"{self.heading}. {self.sentence} Similarity: {self.score:.2f}."


def times(log10_lr: float) -> float:
    """How many times more likely, whichever way, to two figures."""
    return float(f"{10 ** abs(log10_lr):.2g}")


def reason(cause: Withheld, verifier: Verifier) -> str:
    least = f"{verifier.fewest_letters:.0f}"
    return {
        Withheld.COPY: (
            "The documents are the same image, or share some of their writing, so their likeness "
            "says nothing about the writer."
        ),
        Withheld.KNOWN_DIFFER: (
            "The known documents do not look like one person's. Compare with each of them by "
            "itself."
        ),
        Withheld.NO_REFERENCE: "There is no reference collection to tell how rare such likeness is."
        if not len(verifier.fingerprints)
        else (
            f"The reference is too small: it needs {FEWEST_REPEATING} named writers with two "
            "different documents each."
        ),
        Withheld.IN_REFERENCE: (
            "A document is part of the reference collection, which must be by other writers."
        ),
        Withheld.TOO_LITTLE: (
            f"There is too little writing: it takes {least} samples of characters that both "
            "documents and the reference have."
        )
        if verifier.name == FOR_INK
        else f"There is too little writing: it takes about {least} letters.",
        Withheld.UNLIKE: (
            "The writing is unlike the reference collection's. It may be in another script, be "
            "turned round, or include print."
        ),
    }[cause]


def identified(found: Identification, row: int) -> str:
    best = found.writers[found.ranking(row)[0]]
    return {
        True: f"None of these, though {best} is the nearest",
        False: f"The most alike is {best}",
        None: f"The most alike is {best}, but it may be none of these",
    }[found.none[row]]


def shared_writers(known: Sequence[Document], reference: Sequence[Document]) -> str:
    """A warning, if any is due."""
    both = sorted(({d.writer for d in known} & {d.writer for d in reference}) - {""})
    return (
        f"The reference has writers with the same ids ({', '.join(both[:5])}). If they are the "
        "same people, take their documents out of it, or their ratios will be too low."
    ) * bool(both)


def pairs_table(documents: Sequence[Document], compared: Comparison) -> Columns:
    a, b = np.triu_indices(len(documents), 1)
    names = [document.name for document in documents]
    return {
        "a": repeated_texts(names, a),
        "b": repeated_texts(names, b),
        "score": compared.scores[a, b].astype(np.float64).round(5),
        "log10_lr": compared.log10_lrs[a, b].astype(np.float64).round(3),
        "withheld": repeated_texts(_CAUSES, compared.withheld[a, b]),
    }


def ranking_table(documents: Sequence[Document], found: Identification) -> Columns:
    rows, ranks = np.indices(found.scores.shape).reshape(2, -1)
    writers = np.concatenate([found.ranking(row) for row in range(len(documents))])
    none = [{True: "yes", False: "no", None: ""}[each] for each in found.none]
    return {
        "document": repeated_texts([document.name for document in documents], rows),
        "rank": ranks + 1,
        "writer": repeated_texts(found.writers, writers),
        "score": found.scores[rows, writers].astype(np.float64).round(5),
        "none_of_these": repeated_texts(none, rows),
        "withheld": repeated_texts(_CAUSES, found.withheld[rows]),
    }


def results_table(results: Mapping[str, Result]) -> Columns:
    """The best method first."""
    ranked = sorted(results, key=lambda method: results[method].figures["eer"])
    figures = [results[method].figures for method in ranked]
    columns = {name: np.round([each[name] for each in figures], 5) for name in figures[0]}
    return {"method": texts(ranked), **columns}
