"""Whether enough writers were collected, and how to split them for training and testing."""

import numpy as np

from core.arrays import BoolArray, FloatArray
from core.errors import InkatlasError
from core.insights.usage import Usage
from core.styles.chunks import chunks

THIN = 5  # A style with fewer writers than this is thin.

_AT_ONCE = 256


def discovery_curve(usage: Usage) -> FloatArray:
    """How many of the styles 1, 2, 3... writers show, averaged over all orders (rarefaction)."""
    total = len(usage.writers)
    users, styles = np.unique(usage.users, return_counts=True)
    left = total - np.arange(total)[:, None]
    missed = np.cumprod((left - users).clip(0) / left, axis=0)
    return (1 - missed) @ styles


def split_writers(usage: Usage, test_share: float, seed: int = 0) -> BoolArray:
    """Which writers go to the test set, so that it gets about that share of every style."""
    total = len(usage.writers)
    if total < 2:
        raise InkatlasError("A split by writer needs at least two known writers.")
    if not 0 < test_share < 1:
        raise InkatlasError(f"The test share has to lie between 0 and 1, but it is {test_share}.")
    # Each row is a writer's share of every style. The test rows should add up to the test share.
    shares = (usage.counts / usage.counts.sum(axis=0).clip(1)).astype(np.float32)
    wanted = test_share * shares.sum(axis=0)
    random = np.random.default_rng(seed)
    test = random.permutation(total) < np.clip(round(total * test_share), 1, total - 1)
    # A writer's cost is the squared gap that their joining would leave, less a constant.
    costs = (shares**2).sum(axis=1) - 2 * shares @ (wanted - shares[test].sum(axis=0))
    for _ in range(3):
        order = random.permutation(np.flatnonzero(test))
        for some in (order[rows] for rows in chunks(len(order), _AT_ONCE)):
            for leaving, overlaps in zip(some, shares[some] @ shares.T, strict=True):
                test[leaving] = False
                joining = np.where(test, np.inf, costs - 2 * overlaps).argmin()
                test[joining] = True
                if joining != leaving:
                    costs += 2 * (shares @ shares[joining] - overlaps)
    return test
