"""Sets of labels, as people name and type them."""

import re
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
    """Each character with its accents or, with spaces or commas between them, each word.

    A range such as "a-z" stands for all that lies in it.
    """
    words = re.split(r",?\s+|(?<=\w),(?=\w+,)|(?<=,\w),(?=\w$)", text.strip())
    labels: list[str] = []
    for word in filter(None, words):
        spelt = re.sub(r"(\w)[-–](\w)", _spelt_out, word)
        labels += _characters(spelt) if len(words) == 1 or spelt != word else [word]
    return list(dict.fromkeys(labels))


def _spelt_out(match: re.Match[str]) -> str:
    first, last = match.groups()
    kind = unicodedata.category(first)
    if first >= last or unicodedata.category(last) != kind:
        return match[0]
    between = map(chr, range(ord(first), ord(last) + 1))
    return "".join(each for each in between if unicodedata.category(each) == kind)


def _characters(text: str) -> list[str]:
    labels: list[str] = []
    for character in text:
        if labels and unicodedata.category(character).startswith("M"):
            labels[-1] += character
        else:
            labels.append(character)
    return labels
