"""The signs that the cutter knows, and which of them a transcription's characters look like."""

import unicodedata
from functools import cache, lru_cache

import numpy as np

from core.arrays import FloatArray
from core.recognition.alphabets import STARTER_LABELS

PUNCTUATION = ".,'\"-!?:;()"
SIGNS = (*STARTER_LABELS, *PUNCTUATION, "")  # The last stands for any other.
UNREAD = "\ufffd"  # stands for such a sign in a text
NUMBERS = {sign: number for number, sign in enumerate(SIGNS)}

_SPELLINGS = str.maketrans("’\u2018`\u00b4“”„–—−_[]{}øØłŁđĐß", "''''\"\"\"----()()oOlLdDB")
_OTHER_CASE = 0.3  # People transcribe capitals as small letters, and the reverse.
_UNKNOWN = 0.15


def characters_of(text: str) -> tuple[list[str], list[int]]:
    """A transcription's characters, each with its accents, and the number of each one's word."""
    characters: list[str] = []
    words: list[int] = []
    visible = "".join(code for code in text if unicodedata.category(code) != "Cf")
    for number, word in enumerate(visible.split()):
        for place, code in enumerate(word):
            if place and unicodedata.category(code) in ("Mn", "Me"):
                characters[-1] += code
            else:
                characters.append(code)
                words.append(number)
    return characters, words


@lru_cache(maxsize=4096)
def sign_of(character: str) -> str:
    """The character without its accents, or "" if the cutter does not know it."""
    bare = unicodedata.normalize("NFKD", character.translate(_SPELLINGS))[0]
    return bare if bare in NUMBERS else ""


def is_accented(character: str) -> bool:
    return len(unicodedata.normalize("NFD", character)) > 1


@cache
def resemblance(sign: str) -> FloatArray:
    """(signs,): how far ink that is read as each sign speaks for this one."""
    weights = np.full(len(SIGNS), 0.001 if sign else _UNKNOWN, np.float32)
    weights[NUMBERS[sign.swapcase()]] = _OTHER_CASE
    weights[NUMBERS[sign]] = 1
    return weights
