"""Sets of labels, as people name and type them."""

import string
import unicodedata
from collections.abc import Callable, Sequence

STARTER_LABELS = tuple(string.digits + string.ascii_letters)
KINDS: dict[str, Callable[[str], bool]] = {
    "Digits": str.isdecimal,
    "Lower case": str.islower,
    "Capitals": str.isupper,
}


def kinds_in(labels: Sequence[str]) -> dict[str, list[str]]:
    """The kinds that narrow these labels, each with its own."""
    kinds = {name: [x for x in labels if len(x) == 1 and test(x)] for name, test in KINDS.items()}
    return {name: found for name, found in kinds.items() if 0 < len(found) < len(labels)}


def split_labels(text: str) -> list[str]:
    """Each character with its accents, or each word if there are spaces between them."""
    labels = text.split()
    if len(labels) == 1:
        labels = []
        for character in text.strip():
            if labels and unicodedata.category(character).startswith("M"):
                labels[-1] += character
            else:
                labels.append(character)
    return list(dict.fromkeys(labels))
