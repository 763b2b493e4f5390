"""The text of synthetic lines: letters at random, so that no language is learned."""

import string

from numpy.random import Generator

from core.segmenting.signs import PUNCTUATION

_SMALL = [*string.ascii_lowercase * 2, *"eeeeeetttttaaaaoooiiiinnnssssrrrrhhhllldducm"]


def random_words(random: Generator) -> list[list[str]]:
    """Each is a list of signs."""
    kind, words = random.random(), []
    for _ in range(random.choice((1, 1, 1, 2, 3, 4))):
        word = [_SMALL[at] for at in random.integers(len(_SMALL), size=random.integers(1, 9))]
        if len(word) > 2 and random.random() < 0.25:
            doubled = random.integers(len(word) - 1)
            word[doubled] = word[doubled + 1]
        if kind < 0.04:
            word = [""] * len(word)
        elif kind < 0.14:
            word = [letter.upper() for letter in word]
        elif random.random() < 0.06:
            word = [str(digit) for digit in random.integers(10, size=len(word[:4]))]
        elif random.random() < 0.25:
            word[0] = word[0].upper()
        if random.random() < 0.2:
            sign = str(random.choice([*PUNCTUATION, *"...,,,"]))
            at = 0 if sign == "(" else random.integers(len(word) + 1) if sign in "'\"-" else None
            word.insert(len(word) if at is None else at, sign)
        words.append(word)
    return words
