"""Large synthetic collections, made from real ink by seeded distortions."""

from dataclasses import replace

import numpy as np

from core.arrays import texts
from core.ink.collection import Ink

_FALL = 0.9  # from one label's size to the next
_AT_ONCE = 5_000
_COPIES = 8  # of each real writer


def distorted(ink, samples, random):
    """Each sample sheared, stretched, turned and bent in its own way, on a grid of 1,000."""
    part = ink.take(samples)
    sizes, xy = np.diff(part.point_offsets), part.centred(1.0)

    def each(spread, count):
        return np.repeat(random.normal(0, spread, (len(part), count)), sizes, axis=0)

    xy = xy + xy * each(0.08, 2) + xy[:, ::-1] * each(0.08, 2)
    xy += each(0.02, 2) * np.sin(4 * xy[:, ::-1] + each(3, 2))
    return replace(part, xy=np.rint(1000 * xy + 1000) + 0.0, channels={})


def lopsided(ink, total, seed=0):
    """About nine tenths as many of each label as of the one before. The first holds a tenth."""
    random = np.random.default_rng(seed)
    groups = sorted(ink.characters.values(), key=len, reverse=True)
    sizes = np.rint(total * (1 - _FALL) * _FALL ** np.arange(len(groups))).astype(int)
    sizes[1] += total - sizes.sum()
    drawn = np.concatenate([random.choice(*pair) for pair in zip(groups, sizes, strict=True)])
    parts = np.array_split(random.permutation(drawn), total // _AT_ONCE + 1)
    made = Ink.join([distorted(ink, part, random) for part in parts])
    hands = zip(made.fields["writer"], random.integers(_COPIES, size=total).tolist(), strict=True)
    fields = {
        "sample": texts(f"synthetic-{seed}-{i}" for i in range(total)),
        "label": made.fields["label"],
        "writer": texts(f"{writer}-{copy}" for writer, copy in hands),
    }
    return replace(made, fields=fields)
