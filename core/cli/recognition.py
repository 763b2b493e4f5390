"""`classify`, `train`, `teach` and `forget`."""

import argparse
from typing import Any

import numpy as np

from core.cli import sources
from core.cli.results import dataset_for
from core.cli.terminal import Ticker, say
from core.errors import InkatlasError
from core.ink.files import read_file
from core.output import write_file
from core.recognition.alphabets import split_labels
from core.recognition.settings import RecogniserSettings
from core.report import recognition
from core.report.sheets import write_table
from core.report.wording import count
from core.workspace import lessons, recognisers
from core.workspace.database import Workspace


def classify(args: argparse.Namespace) -> None:
    if not args.train and (_given(args) or args.train_only):
        args.usage_error("training settings need --train")
    sources.check_out(args, *args.train or ())
    ink = sources.require_ink(args, sources.read(args)).ink

    from core.recognition.answers import Classifier
    from core.recognition.recogniser import Recogniser
    from core.recognition.starter import starter

    workspace, home = Workspace.at(args.workspace), lessons.STARTER
    if args.train:
        named = len(args.train) == 1 and sources.named_dataset(args, args.train[0])
        own = {"sources": args.train, "only": args.train_only, "flip_y": args.flip_y and not named}
        trained = _trained(argparse.Namespace(**vars(args) | own))
        home = trained.dataset
        recogniser = Recogniser.from_bytes(recognisers.recogniser_file(workspace, trained.id))
    else:
        recogniser = Recogniser.from_bytes(read_file(args.model)) if args.model else starter()
    taught = None if args.untaught or args.model else lessons.load_lessons(workspace, home)
    if taught:
        say(f"Using {count(len(taught), 'taught example')}. --untaught leaves them out.")
    classifier = Classifier(recogniser, taught)
    alphabet = _alphabet(args.alphabet, classifier.labels)
    answers = classifier.classify(ink, alphabet, args.alone, Ticker())
    write_table(args.out, recognition.answers_table(ink, answers))
    say(f"Wrote {count(len(ink), 'row')} to {args.out}.")
    if (labelled := ink.fields["label"] != "").any():
        right = np.mean((answers.labels[:, 0] == ink.fields["label"])[labelled])
        say(f"{right:.1%} of the labelled samples were read as their label.")


def train(args: argparse.Namespace) -> None:
    sources.check_out_folder(args)
    workspace, trained = Workspace.at(args.workspace), _trained(args)
    for name, make in recognition.files(workspace, trained).items():
        write_file(args.out / name, make())
    say(f"Wrote the recogniser, its confusions and its mistakes to {args.out}.")


def teach(args: argparse.Namespace) -> None:
    ink = sources.require_ink(args, sources.read(args)).ink
    lessons.teach(Workspace.at(args.workspace), _home(args), ink)
    say(f"Taught {count(len(ink), 'example')} of {count(len(ink.characters), 'character')}.")


def forget(args: argparse.Namespace) -> None:
    workspace, home = Workspace.at(args.workspace), _home(args)
    taught = lessons.load_lessons(workspace, home)
    for label in set(args.labels) - set(taught.characters):
        raise InkatlasError(f'No example of "{label}" has been taught.')
    ids = taught.fields["sample"][np.isin(taught.fields["label"], args.labels)].tolist()
    lessons.forget(workspace, home, ids)
    say(f"Forgot {count(len(ids), 'example')}.")


def _trained(args: argparse.Namespace) -> recognisers.Trained:
    try:
        settings = RecogniserSettings(**_given(args))
    except InkatlasError as error:
        args.usage_error(str(error))
    workspace, (dataset, ink) = Workspace.at(args.workspace), dataset_for(args)
    trained, cached = recognisers.ensure_recogniser(
        workspace, dataset, settings, lambda: ink, Ticker()
    )
    tested = recognition.accuracy(recognisers.load_evaluation(workspace, trained.id))
    say(f'Recogniser {trained.number} of "{dataset.name}"{" (from the cache)" * cached}. {tested}')
    return trained


def _given(args: argparse.Namespace) -> dict[str, Any]:
    values = {name: getattr(args, name) for name in RecogniserSettings.options()}
    return {name: value for name, value in values.items() if value is not None}


def _alphabet(text: str | None, known: list[str]) -> set[str] | None:
    if text is None:
        return None
    labels = [text] if text in known else split_labels(text)
    if (unknown := [label for label in labels if label not in known]) not in ([], labels):
        raise InkatlasError(
            f"--alphabet holds {' '.join(unknown[:10])}, which the recogniser does not know."
        )
    return set(labels)


def _home(args: argparse.Namespace) -> str:
    if args.recogniser is None:
        return lessons.STARTER
    if dataset := sources.named_dataset(args, args.recogniser):
        return dataset.id
    raise InkatlasError(f'There is no dataset called "{args.recogniser}".')
