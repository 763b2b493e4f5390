"""Synthetic words and pages, set from the demo's letters, whose cuts are known."""

from dataclasses import replace

import numpy as np

from core.ink.collection import Ink

PAGE = "the quick brown fox\njumps over a lazy dog\nand back home"


def lettered(demo, text, label=None, writer=0, joined=False, late=False, slope=0.0):
    """One sample, and the character that owns each point.

    With `joined` the pen stays down within a word, and with `late` it adds dots and bars last.
    """
    strokes, number = [], 0
    for row, line in enumerate(text.split("\n")):
        x = 0.0
        for word in line.split():
            marks = []
            for place, letter in enumerate(word):
                parts = _letter(demo, letter, writer)
                parts = [np.add(part, (x, 4.2 * row)) for part in parts]
                x = max(part[:, 0].max() for part in parts) + 0.3
                parts = [np.column_stack((part, np.full(len(part), number))) for part in parts]
                if late and letter in "ijt":
                    parts.sort(key=lambda part: -np.ptp(part[:, 1]))
                    parts, marks = parts[:1], marks + parts[1:]
                if joined and place:
                    parts[0] = np.vstack((strokes.pop(), parts[0]))
                strokes += parts
                number += 1
            strokes += marks
            x += 1.3
    points = np.vstack(strokes)
    ink = Ink.from_strokes(
        [[100 * stroke[:, :2] @ [[1, slope], [0, 1]] for stroke in strokes]],
        sample=[f"s{writer}"],
        label=[text if label is None else label],
        writer=[f"w{writer}"],
    )
    return replace(ink, channels={"t": np.arange(len(points)) / 100}), points[:, 2].astype(int)


def _letter(demo, letter, writer):
    parts = demo.strokes(demo.characters[letter][2 * writer])
    points = np.vstack(parts)
    top = -1.8 if letter in "bdfhklt" else -1.5 if letter in "ij" else -1
    bottom = 0.8 if letter in "gjpqy" else 0
    scale = (bottom - top) / np.ptp(points[:, 1])
    return [(part - points.min(axis=0)) * scale + (0, top) for part in parts]


def share_right(owners, truth):
    """Of the characters, those whose points overlap the true ones by 70%."""
    both = [((owners == i) & (truth == i)).sum() for i in np.unique(truth)]
    either = [((owners == i) | (truth == i)).sum() for i in np.unique(truth)]
    return np.mean(np.array(both) >= 0.7 * np.array(either))
