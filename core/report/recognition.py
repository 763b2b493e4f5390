"""A recogniser's answers and its test, as tables and words."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from core.arrays import texts
from core.ink.collection import Ink
from core.recognition.evaluation import Evaluation
from core.report.sheets import Columns, to_csv
from core.report.wording import count
from core.workspace import datasets, recognisers
from core.workspace.database import Workspace

if TYPE_CHECKING:
    from core.recognition.answers import Answers


def answers_table(ink: Ink, answers: "Answers") -> Columns:
    columns: Columns = {"sample": ink.fields["sample"]}
    names = (("predicted", "probability"), *((n, f"{n}_probability") for n in ("second", "third")))
    for rank, (label, probability) in enumerate(names):
        listed = rank < answers.labels.shape[1]
        columns[label] = answers.labels[:, rank] if listed else texts([""] * len(ink))
        chances = answers.probabilities[:, rank] if listed else np.full(len(ink), np.nan)
        columns[probability] = chances.astype(np.float64).round(6)
    return columns | {"familiar": np.where(answers.familiar, "yes", "no")}


def accuracy(tested: Evaluation) -> str:
    samples = count(len(tested.samples), "sample")
    if tested.writers:
        on = f"by {count(tested.writers, 'writer')} whom it had not seen."
    else:
        on = "that it had not seen. With so few writers, expect it to do worse on new ones."
    return f"It was right on {tested.accuracy:.1%} of {samples} {on}"


def confusion_table(tested: Evaluation) -> Columns:
    """Only the pairs that occur, the commonest first."""
    pairs, counts = zip(
        *Counter(zip(tested.labels, tested.predicted, strict=True)).most_common(), strict=True
    )
    labels, predicted = map(texts, zip(*pairs, strict=True))
    totals = Counter(tested.labels)
    shares = np.divide(counts, [totals[label] for label in labels])
    return {"label": labels, "predicted": predicted, "samples": np.array(counts), "share": shares}


def mistakes_table(ink: Ink, tested: Evaluation) -> Columns:
    rows = tested.mistakes()
    return {
        **{name: ink.fields[name][tested.samples[rows]] for name in ("sample", "writer")},
        "label": tested.labels[rows],
        "predicted": tested.predicted[rows],
        "probability": tested.probabilities[rows].round(6),
    }


def files(workspace: Workspace, trained: recognisers.Trained) -> dict[str, Callable[[], bytes]]:
    """What makes each file that can be had of a trained recogniser."""
    tested = partial(recognisers.load_evaluation, workspace, trained.id)

    def ink() -> Ink:
        with workspace.transaction() as db:
            dataset = datasets.get_dataset(db, trained.dataset)
        return datasets.load_ink(workspace, dataset)

    return {
        "recogniser.safetensors": partial(recognisers.recogniser_file, workspace, trained.id),
        "confusion.csv": lambda: to_csv(confusion_table(tested())),
        "mistakes.csv": lambda: to_csv(mistakes_table(ink(), tested())),
    }
