"""Lay the edit log over a run. The run itself never changes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from core.arrays import BoolArray, FloatArray, IntArray, thinned
from core.curation.edits import Edit
from core.curation.labels import relabelled
from core.ink.collection import Ink, alphabetical
from core.progress import silent
from core.styles.results import Character, Clustering, MergeTree, by_size, euclidean
from core.styles.settings import AtlasSettings, StyleSettings

_REFERENCES = 1_000


class _NotCarriedError(Exception):
    """Why an edit makes no sense on this run."""


@dataclass(frozen=True)
class Curated:
    ink: Ink  # with its labels corrected
    characters: dict[str, Character]  # those that changed have no metrics yet
    excluded: IntArray
    not_carried: list[tuple[Edit, str]]


@dataclass
class _Draft:
    """One character while it is being edited. Style numbers are only names here."""

    base: Character
    samples: IntArray
    codes: FloatArray
    clusters: IntArray
    styles: IntArray
    names: dict[int, str] = field(default_factory=dict)
    notes: dict[int, str] = field(default_factory=dict)
    regrouped: bool = False
    shaped: bool = False  # whether someone has worked on its styles
    pending: bool = False  # a new label, whose styles are found when they are first needed

    @classmethod
    def of(cls, base: Character) -> "_Draft":
        found = base.clustering
        arrays = (base.samples, found.codes, found.clusters, found.styles.copy())
        return cls(base, *arrays, dict(base.names), dict(base.notes), not base.metrics)

    def holds(self, samples: IntArray) -> BoolArray:
        return np.isin(self.samples, samples)

    def keep(self, rows: BoolArray | IntArray) -> None:
        self.samples, self.codes = self.samples[rows], self.codes[rows]
        self.clusters, self.styles = self.clusters[rows], self.styles[rows]

    def home(self, samples: IntArray, here: BoolArray) -> int:
        """The style that holds most of these samples."""
        styles = self.styles[self.holds(samples) & here]
        if not len(styles):
            raise _NotCarriedError(
                "its samples are not in this run, or were excluded or relabelled"
            )
        counts = np.bincount(styles)
        if 2 * counts.max() < len(styles):
            raise _NotCarriedError("its samples are now spread over several styles")
        return int(counts.argmax())

    def require_mostly(self, styles: list[int], samples: IntArray, here: BoolArray) -> None:
        if self.holds(samples)[np.isin(self.styles, styles) & here].mean() < 0.5:
            raise _NotCarriedError("its samples are now the smaller part of another style")


def curate(
    ink: Ink,
    run_id: str,
    found: Mapping[str, Character],
    log: Sequence[Edit],
    settings: StyleSettings | None = None,
) -> Curated:
    """Labels that the run does not know get their styles from `atlas`, close to `settings`."""
    if not isinstance(settings, AtlasSettings):
        settings = AtlasSettings(styles=settings.styles if settings else 0)
    editor = _Editor(ink, dict(found), settings)
    active = [edit for edit in log if not edit.undone]
    not_carried = []
    # A threshold changes the styles that all other edits start from.
    for edit in sorted(active, key=lambda edit: edit.kind != "threshold"):
        try:
            editor.apply(edit, run_id)
        except _NotCarriedError as reason:
            not_carried.append((edit, str(reason)))
    characters = editor.found | {label: editor.finish(label) for label in editor.drafts}
    return Curated(
        relabelled(ink, active),
        {
            label: characters[label]
            for label in alphabetical(characters)
            if len(characters[label].samples)
        },
        np.flatnonzero(~editor.included),
        not_carried,
    )


class _Editor:
    def __init__(self, ink: Ink, found: dict[str, Character], settings: AtlasSettings) -> None:
        self.ink, self.found, self.settings = ink, found, settings
        self.labels = ink.fields["label"].copy()
        self.included = ~ink.held_back
        self.outside = np.flatnonzero(ink.held_back)  # those that are in no style yet
        self.drafts: dict[str, _Draft] = {}

    def apply(self, edit: Edit, run_id: str) -> None:
        if edit.kind == "threshold":
            if edit.run != run_id:
                raise _NotCarriedError("a threshold holds only for the run on which it was set")
            base = self.found[edit.label]
            moved = base.clustering.at_threshold(float(edit.text))
            self.found[edit.label] = replace(base, clustering=moved, metrics={})
            return
        samples = edit.samples[edit.samples < len(self.ink)]
        if edit.kind == "recut":
            self._include(edit.others[edit.others < len(self.ink)], False)
        if not len(samples):
            raise _NotCarriedError("its samples were added after this run")
        if edit.kind == "relabel":
            self._relabel(samples, edit.text)
        elif edit.kind in ("exclude", "restore", "recut"):
            self._include(samples, edit.kind != "exclude")
        else:
            self._regroup(edit, self._settled(edit.label), carried=edit.run != run_id)

    def _include(self, samples: IntArray, included: bool) -> None:
        self.included[samples] = included
        for label in set(self.labels[samples]):
            self._draft(label).regrouped = True

    def _draft(self, label: str) -> _Draft:
        if label not in self.drafts:
            self.drafts[label] = _Draft.of(self.found.get(label) or self._empty(label))
        return self.drafts[label]

    def _settled(self, label: str) -> _Draft:
        draft = self._draft(label)
        accepted = self.outside[self.included[self.outside]]
        if len(accepted := accepted[self.labels[accepted] == label]):
            self._join(accepted, label)
        if draft.pending:
            self._cluster(draft, keep_styles=False)
        return draft

    def _empty(self, label: str) -> Character:
        none = np.empty(0, np.int64)
        codes = next(iter(self.found.values())).clustering.codes[:0]
        return Character(label, none, Clustering(codes, none, MergeTree.single(), 0.0, 0), {})

    def _regroup(self, edit: Edit, draft: _Draft, carried: bool) -> None:
        draft.shaped = True
        here = self.included[draft.samples]
        seen = here & (draft.samples < edit.known)  # Newer samples have no say in what was meant.
        if edit.kind in ("name", "note"):
            style = draft.home(edit.samples, here)
            draft.require_mostly([style], edit.samples, seen)
            (draft.names if edit.kind == "name" else draft.notes)[style] = edit.text
            return
        if edit.kind == "merge":
            source, target = draft.home(edit.samples, here), draft.home(edit.others, here)
            if source != target:
                draft.require_mostly([source, target], np.append(edit.samples, edit.others), seen)
                draft.styles[draft.styles == source] = target
                _join_words(draft, source, target)
        elif edit.kind == "move":
            draft.styles[draft.holds(edit.samples)] = draft.home(edit.others, here)
        else:
            _split(draft, edit, seen, carried)
        draft.regrouped = True

    def _relabel(self, samples: IntArray, label: str) -> None:
        samples = samples[self.labels[samples] != label]
        if not len(samples):
            return
        for source in map(self._settled, set(self.labels[samples])):
            source.keep(~source.holds(samples))
            source.regrouped = True
        self.labels[samples] = label
        self._join(samples, label)

    def _join(self, samples: IntArray, label: str) -> None:
        """Each sample joins the style of the most alike sample of that character."""
        from core.styles.shapes import Shapes

        self.outside = np.setdiff1d(self.outside, samples)
        draft = self._draft(label)
        count = len(draft.samples)
        if not count or (label not in self.found and not draft.shaped):
            draft.samples = np.append(draft.samples, samples)
            draft.regrouped = draft.pending = True
            return
        if draft.pending:
            self._cluster(draft, keep_styles=False)
        rows = thinned(np.arange(count), _REFERENCES)
        near = Shapes.of(self.ink, samples).distances(Shapes.of(self.ink, draft.samples[rows]))
        draft.keep(np.append(np.arange(count), rows[near.argmin(axis=1)]))
        draft.samples = np.append(draft.samples[:count], samples)
        draft.regrouped = True
        if label not in self.found:
            self._cluster(draft, keep_styles=True)

    def _cluster(self, draft: _Draft, keep_styles: bool) -> None:
        """The run knows nothing of this character, so `atlas` finds its styles now."""
        from core.styles.atlas import Atlas

        found = Atlas(self.ink, self.settings, None, silent).cluster(draft.samples)
        found = found.with_styles(self.settings.styles) if self.settings.styles else found
        draft.pending = False
        size = draft.codes.shape[1]
        draft.codes = np.pad(found.codes, ((0, 0), (0, size)))[:, :size]
        draft.base, draft.clusters = replace(draft.base, clustering=found), found.clusters
        if not keep_styles:
            draft.styles, draft.names, draft.notes = found.styles.copy(), {}, {}

    def finish(self, label: str) -> Character:
        draft = self._settled(label)
        draft.keep(self.included[draft.samples])
        styles = by_size(draft.styles)
        number = dict(zip(draft.styles.tolist(), styles.tolist(), strict=True))
        names, notes = (
            {number[style]: text for style, text in words.items() if text and style in number}
            for words in (draft.names, draft.notes)
        )
        if not draft.regrouped:
            return replace(draft.base, names=names, notes=notes)
        clustering = replace(
            draft.base.clustering, codes=draft.codes, clusters=draft.clusters, by_hand=styles
        )
        return Character(label, draft.samples, clustering, {}, names, notes)


def _join_words(draft: _Draft, source: int, target: int) -> None:
    """A merge loses no name and no note."""
    for words, joint in ((draft.names, " + "), (draft.notes, "\n")):
        both = dict.fromkeys(filter(None, (words.get(target), words.pop(source, None))))
        words[target] = joint.join(both)


def _split(draft: _Draft, edit: Edit, seen: BoolArray, carried: bool) -> None:
    leaving, staying = draft.holds(edit.samples) & seen, draft.holds(edit.others) & seen
    if not leaving.any():
        raise _NotCarriedError("its samples are not in this run, or were excluded or relabelled")
    home = np.bincount(draft.styles[leaving]).argmax()
    inside = (draft.styles == home) & seen
    apart = not (inside & ~leaving).any() or (
        leaving[inside].mean() > 0.5 and staying.any() and inside[staying].mean() < 0.5
    )
    if carried and apart:  # This run has the style already, so only its strays are brought in.
        draft.styles[leaving] = home
        return
    # Samples that came after the edit go with whichever side they are nearer.
    newer = np.flatnonzero((draft.styles == home) & (draft.samples >= edit.known))
    if len(newer):
        rows = thinned(np.flatnonzero(inside), _REFERENCES)
        leaving[newer] = leaving[rows[euclidean(draft.codes[newer], draft.codes[rows]).argmin(1)]]
    draft.styles[leaving] = max([draft.styles.max(), *draft.names, *draft.notes]) + 1
