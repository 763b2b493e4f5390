"""UNIPEN's words with the characters marked inside them, and how cuts are scored against those."""

from collections import defaultdict
from dataclasses import dataclass
from difflib import SequenceMatcher

import numpy as np

from core.arrays import BoolArray, IntArray
from core.ink.collection import Ink

OVERLAP = 0.7  # intersection over union, for a character to be right


@dataclass(frozen=True, eq=False)
class Truth:
    words: Ink
    marked: list[dict[int, IntArray]]  # for each word: a character's number, and its points in it

    @classmethod
    def of(cls, words: Ink, characters: Ink) -> "Truth":
        """From `data/6` and `data/3`, whose files share their names and their points."""
        by_file = defaultdict(list)
        for sample, name in enumerate(characters.fields["sample"]):
            by_file[_file(name)].append(sample)
        marked = []
        for word, (name, text) in enumerate(
            zip(*map(words.field, ("sample", "label")), strict=True)
        ):
            points = words.xy[slice(*words.point_offsets[word : word + 2])]
            found = [
                (characters.fields["label"][sample], places)
                for sample in by_file[_file(name)]
                if (places := _places(points, characters, sample)) is not None
            ]
            marked.append(_numbered(text, sorted(found, key=lambda each: each[1][0])))
        return cls(words, marked)

    def right(self, word: int, owners: IntArray) -> BoolArray:
        """For each marked character of a word, given the character that owns each point."""
        shared = [(owners[places] == i).sum() for i, places in self.marked[word].items()]
        both = [(owners == i).sum() + len(places) for i, places in self.marked[word].items()]
        return np.array(shared) >= OVERLAP * (np.array(both) - shared)


def _file(sample: str) -> str:
    return sample.rsplit(":", 1)[0].split("data/", 1)[1][2:]


def _places(points: np.ndarray, characters: Ink, sample: int) -> IntArray | None:
    """Where a character's points lie among a word's, if they all do."""
    whole = points.tobytes()
    found: list[IntArray] = []
    for stroke in characters.strokes(sample):
        after = 16 * (found[-1][-1] + 1) if found else 0
        at = whole.find(stroke.tobytes(), after)
        at = at if at >= 0 else whole.find(stroke.tobytes())
        if at < 0 or at % 16:
            return None
        found.append(at // 16 + np.arange(len(stroke)))
    return np.concatenate(found)


def _numbered(text: str, found: list[tuple[str, IntArray]]) -> dict[int, IntArray]:
    letters = list(text.replace(" ", ""))
    blocks = SequenceMatcher(None, letters, [label for label, _ in found], False)
    return {
        a + k: found[b + k][1] for a, b, size in blocks.get_matching_blocks() for k in range(size)
    }
