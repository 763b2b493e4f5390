"""Train a recogniser from scratch.

It first learns without some writers, on whom it is measured and calibrated. A short second round
then takes them in, so that no ink is wasted.
"""

import numpy as np
import torch

from core import limits
from core.arrays import BoolArray, FloatArray, IntArray, members, texts, thinned
from core.errors import InkatlasError
from core.ink.collection import Ink
from core.progress import Progress, silent
from core.recognition import views
from core.recognition.calibration import Calibration
from core.recognition.evaluation import Evaluation, hold_out
from core.recognition.fitting import BATCH, Trainer, feeds_of
from core.recognition.heights import usual_heights
from core.recognition.likeness import Features, anchors_of, distances
from core.recognition.networks import Network, look
from core.recognition.recogniser import Recogniser
from core.recognition.scribbles import scribbles
from core.recognition.settings import RecogniserSettings
from core.threads import one_thread

_DRAWS = 2_600  # samples shown at effort 1, times the root of how many there are
_RATE = 0.009
_SECOND_ROUND, _SECOND_RATE = 0.2, 0.3  # its share of the steps, and of the learning rate
_MOST_SCRIBBLES, _SCRIBBLE_SHARE = 20_000, 0.04
_FEWEST = 10
_MOST_TESTED = 20_000
_ANCHORED, _ANCHORED_A_LABEL = 25_000, 400  # samples that anchors are made from


@one_thread()
def train(
    ink: Ink,
    settings: RecogniserSettings,
    progress: Progress = silent,
    strangers: Ink | None = None,
) -> tuple[Recogniser, Evaluation]:
    """Unlabelled samples are left out. `strangers` join the scribbles as "none of these"."""
    progress("Preparing", 0, 1)
    labelled = np.flatnonzero(ink.fields["label"] != "")
    ink = ink.take(labelled)
    labels = _checked_labels(ink)
    random = np.random.default_rng(settings.seed)
    held, writers = hold_out(ink, settings.held_out, random)
    steps = max(round(settings.effort * _DRAWS * len(ink) ** 0.5 / BATCH), 10)
    others = Ink.join([scribbles(min(steps, _MOST_SCRIBBLES), random), *filter(None, [strangers])])
    classes = np.empty(len(ink), np.int64)
    for number, samples in enumerate(ink.characters.values()):
        classes[samples] = number
    with torch.random.fork_rng([]):
        torch.manual_seed(settings.seed)
        networks = {v: Network(v, len(labels) + 1, settings.width) for v in views.views_of(ink)}
    targets = np.append(classes, np.full(len(others), len(labels)))
    trainer = Trainer(networks, feeds_of(ink, others), targets, steps, progress)
    weights = _weights(ink, classes)

    trainer.run(_chances(weights * ~held, len(others)), 1 - _SECOND_ROUND, _RATE, random)
    tested = np.sort(random.permutation(np.flatnonzero(held))[:_MOST_TESTED])
    anchors = _anchors(networks, ink, classes, np.flatnonzero(~held))
    seen = np.isin(classes[tested], classes[~held])
    calibrations, chances = _calibrated(networks, anchors, ink.take(tested), classes[tested], seen)
    truth, predicted = ink.fields["label"][tested], texts(labels)[chances.argmax(axis=1)]
    evaluation = Evaluation(labelled[tested], truth, predicted, chances.max(axis=1), writers)

    catching_up = _chances(weights * (1 + 2 * held), len(others))
    trainer.run(catching_up, _SECOND_ROUND, _SECOND_RATE * _RATE, random)
    anchors = _anchors(networks, ink, classes, np.arange(len(ink)))
    heights = usual_heights(ink, classes)
    recogniser = Recogniser(labels, settings.width, networks, anchors, calibrations, heights)
    return Recogniser.from_bytes(recogniser.to_bytes()), evaluation


def _anchors(
    networks: dict[str, Network], ink: Ink, classes: IntArray, among: IntArray
) -> Features:
    groups = members(classes[among])
    most = int(np.clip(_ANCHORED // len(groups), 4, _ANCHORED_A_LABEL))
    samples = among[np.concatenate([thinned(group, most) for group in groups])]
    return anchors_of(look(networks, ink.take(samples))[1], classes[samples])


def _calibrated(
    networks: dict[str, Network], anchors: Features, ink: Ink, classes: IntArray, seen: BoolArray
) -> tuple[dict[int, Calibration], FloatArray]:
    """Calibrations for the picture alone and for all views, and each label's chances by the last.

    Only samples of labels that the first round has `seen` count for calibration.
    """
    scores, features = look(networks, ink)
    calibrations = {}
    for part, found in ((scores[-1:], {"picture": features["picture"]}), (scores, features)):
        strangeness = distances(found, anchors).min(axis=1)
        calibrations[len(part)] = Calibration.fit(part[:, seen], strangeness[seen], classes[seen])
    return calibrations, calibrations[len(scores)].chances(scores, strangeness)[:, :-1]


def _checked_labels(ink: Ink) -> list[str]:
    labels = list(ink.characters)
    if len(labels) < 2 or len(ink) < _FEWEST:
        raise InkatlasError(
            f"A recogniser needs at least {_FEWEST} labelled samples and 2 different labels, but "
            f"this ink has {len(ink)} and {len(labels)}."
        )
    if len(labels) > limits.RECOGNISER_LABELS:
        raise InkatlasError(
            f"A recogniser can learn up to {limits.RECOGNISER_LABELS:,} labels, but this ink has "
            f"{len(labels):,}. Are they words instead of characters?"
        )
    return labels


def _weights(ink: Ink, classes: IntArray) -> FloatArray:
    """A new writer teaches more than one more repeat, and a rare character than a common one."""
    pairs = ink.writer_codes * (classes.max() + 1) + classes
    _, pair, repeats = np.unique(pairs, return_inverse=True, return_counts=True)
    weights = repeats[pair] ** -0.5
    return weights / np.bincount(classes, weights)[classes] ** 0.5


def _chances(weights: FloatArray, others: int) -> FloatArray:
    """Of each sample being drawn, and then of each scribble."""
    own = weights * (1 - _SCRIBBLE_SHARE) / weights.sum()
    return np.concatenate((own, np.full(others, _SCRIBBLE_SHARE / others)))
