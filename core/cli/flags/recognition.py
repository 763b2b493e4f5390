"""Flags of the commands that use a recogniser."""

from pathlib import Path

from core.cli.flags.common import Command, add_settings, with_sources
from core.recognition.settings import RecogniserSettings


def add(command: Command) -> None:
    classify = with_sources(command("classify", "recognition:classify", "say what each sample is"))
    classify.add_argument("--out", type=Path, required=True, metavar="FILE")
    which = classify.add_mutually_exclusive_group()
    which.add_argument(
        "--train", action="append", metavar="SOURCE", help="learn from this; default: the starter"
    )
    which.add_argument("--model", type=Path, metavar="FILE", help="one that `train` wrote")
    classify.add_argument(
        "--train-only", action="append", default=[], metavar="GLOB", help="--only for --train"
    )
    classify.add_argument("--alphabet", metavar="CHARS", help="answer with these only")
    classify.add_argument("--alone", action="store_true", help="ignore the samples' heights")
    classify.add_argument("--untaught", action="store_true", help="ignore taught examples")

    train = with_sources(command("train", "recognition:train", "train and test a recogniser"))
    train.add_argument("--out", type=Path, required=True, metavar="DIR")
    for training in (classify, train):
        add_settings(training, {"default": RecogniserSettings})

    teach = with_sources(command("teach", "recognition:teach", "add examples to a recogniser"))
    forget = command("forget", "recognition:forget", "take taught examples away again")
    forget.add_argument("labels", nargs="+", metavar="LABEL")
    for teaching in (teach, forget):
        teaching.add_argument("--recogniser", metavar="DATASET", help="default: the starter")
