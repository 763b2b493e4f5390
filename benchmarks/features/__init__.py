"""Each feature as a command and in the dashboard, at three sizes, beside a baseline."""

import traceback

from benchmarks.features import characters, reading, starting, writers
from benchmarks.features.stage import SIZES, staged

FEATURES = [*starting.FEATURES, *reading.FEATURES, *characters.FEATURES, *writers.FEATURES]
HEADINGS = ("Feature", "Sizes", "Command, s", "Dashboard, s", "Baseline, s", "The baseline")


def main(words=(), sizes=SIZES):
    """Prints a Markdown table of the features that have one of `words` in their names, or all."""
    print_row(HEADINGS)
    print_row(["---"] * len(HEADINGS))
    with staged() as stage:
        for feature in FEATURES:
            if not words or any(word.lower() in feature.name.lower() for word in words):
                print_row(row(stage, feature, sizes))


def row(stage, feature, sizes):
    counts = dict.fromkeys(feature.counts[SIZES.index(size)] for size in sizes)
    columns = zip(*(measured(stage, feature, count) for count in counts), strict=True)
    cells = ["–" if set(column) == {"–"} else " / ".join(column) for column in columns]
    amounts = " / ".join(f"{count:,}" for count in counts if count)
    return feature.name, f"{amounts} {feature.unit}".strip(), *cells, feature.baseline


def measured(stage, feature, count):
    """Three figures. After a failure, which goes to standard error, the rest say "failed"."""
    figures = []
    try:
        for taken in feature.time(stage, count):
            figures.append("–" if taken is None else f"{taken:.{2 if taken < 1 else 1}f}")
    except Exception:
        traceback.print_exc()
    stage.stop_jobs()
    return [*figures, *["failed"] * 3][:3]


def print_row(cells):
    print(f"| {' | '.join(cells)} |", flush=True)
