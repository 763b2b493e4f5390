"""The measures that can compare two methods. docs/methods.md defines them."""

from dataclasses import replace

import numpy as np
from sklearn.metrics import adjusted_rand_score

from core.arrays import encode, texts
from core.ink.collection import Ink
from core.insights.audit import audit
from core.styles.pipeline import find_styles


def agreement(characters):
    return np.mean([each.metrics["after"].writer_agreement or 0 for each in characters.values()])


def largest_share(characters):
    return np.mean([np.mean(each.clustering.styles == 0) for each in characters.values()])


def mean_styles(characters):
    return np.mean([each.metrics["after"].groups for each in characters.values()])


def stability(ink, settings, rounds=3):
    scores = []
    for seed in range(rounds):
        random = np.random.default_rng(seed)
        subsets = [random.permutation(len(ink))[: len(ink) * 4 // 5] for _ in range(2)]
        first, second = (find_styles(ink.take(subset), settings)[0] for subset in subsets)
        for label in first:
            a, b = first[label], second[label]
            _, i, j = np.intersect1d(
                subsets[0][a.samples], subsets[1][b.samples], return_indices=True
            )
            scores.append(adjusted_rand_score(a.clustering.styles[i], b.clustering.styles[j]))
    return np.mean(scores)


def pooled(ink, rounds=3):
    """The ink with its letters dealt into pools of four, several times. `hidden` is the letter."""
    parts, labels = [], list(ink.characters)
    for seed in range(rounds):
        dealt = np.random.default_rng(seed).permutation(labels)[: len(labels) // 4 * 4]
        for number, pool in enumerate(dealt.reshape(-1, 4)):
            part = ink.take(np.concatenate([ink.characters[label] for label in pool]))
            names = {
                "hidden": part.fields["label"],
                "label": texts([f"{seed}.{number}"] * len(part)),
            }
            parts.append(replace(part, fields={**part.fields, **names}))
    return Ink.join(parts)


def impurity(groups, truth):
    """The share of samples outside their group's most common class."""
    _, classes = encode(truth)
    return 1 - sum(np.bincount(classes[groups == g]).max() for g in set(groups)) / len(groups)


def hidden_error(pools, settings, model=None):
    characters, _ = find_styles(pools, replace(settings, styles=10), model)
    hidden = pools.fields["hidden"]
    return np.mean([impurity(c.clustering.styles, hidden[c.samples]) for c in characters.values()])


def planted(demos, settings):
    """Mean adjusted Rand index with the planted styles, and the share of right counts."""
    scores = []
    for ink in demos:
        for character in find_styles(ink, settings)[0].values():
            truth, styles = (
                ink.fields["planted_style"][character.samples],
                character.clustering.styles,
            )
            scores.append((adjusted_rand_score(truth, styles), len(set(truth)) == len(set(styles))))
    return np.mean(scores, axis=0)


def swaps_caught(ink, seed):
    """With 2% of the labels swapped at random, the share of those in the audit's top 4%."""
    random = np.random.default_rng(seed)
    labels, codes = encode(ink.fields["label"])
    swapped = random.permutation(len(ink))[: len(ink) // 50]
    codes[swapped] = (codes[swapped] + random.integers(1, len(labels), len(swapped))) % len(labels)
    spoiled = replace(ink, fields={**ink.fields, "label": texts(labels)[codes]})
    top = [each.sample for each in audit(spoiled, np.arange(len(ink)))[: len(ink) // 25]]
    return np.isin(swapped, top).mean()
