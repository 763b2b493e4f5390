"""What is taken out of findings before they go to other people.

Reports, figures and tables are made from the `anonymous` findings, so they cannot name anyone.
"""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from core.arrays import encode, picked, texts
from core.findings import Findings
from core.ink.collection import IDENTITY, Ink
from core.insights.groups import MOST_GROUPS, Comparison, compare_groups, writer_columns
from core.insights.usage import Usage
from core.report.sheets import Columns

FEWEST_IN_A_GROUP = 5  # writers

_LIKE_AN_AGE = re.compile(r"[0-9]{1,2}([.,][0-9]+)?")
_LIKE_A_FILE = re.compile(  # a name with an ending, or a path from the top
    r"(?<!\S)(\S*\w\.([a-z][a-z0-9]{1,6}|[A-Z]{3,4})\b|[(\"']?(~?/\w+/|[A-Za-z]:\\)\S+)"
)
_ABOUT_FILES = re.compile(r"document|file|folder|path|source|page|session")
_WORD = re.compile(r"[^\W_]+")
_PLAIN = re.compile(
    r"\W*(.|[0-9]{2}|[a-z]{2})\W*"
)  # ids that more likely mean themselves in a text
_TELLING = 8  # characters, under which a sample's id says nothing of its file
_MOST_WORDS = 12  # of an id that is looked for in text
_SYNTHETIC = "planted_style"


def pseudonyms(ink: Ink) -> dict[str, str]:
    """Numbered in an order that only the whole dataset gives away, and not a list of the names."""

    def drawn(writer: str) -> bytes:
        return hashlib.sha256(salt + writer.encode()).digest()

    salt = hashlib.sha256(np.ascontiguousarray(ink.xy).data).digest()
    salt += b"" if ink.images is None else hashlib.sha256(b"".join(ink.images)).digest()
    writers = sorted(set(ink.fields["writer"].tolist()) - {""}, key=drawn)
    return dict(zip(writers, _numbered("Writer", len(writers)), strict=True))


def key_table(findings: Findings) -> Columns:
    """For the author alone: who and which each pseudonym is."""
    hidden, real = anonymous_ink(findings.imported).fields, findings.imported.fields
    order = np.argsort(hidden["sample"])
    return {
        f"{name}{ending}": fields[name][order]
        for name in ("writer", "sample")
        for ending, fields in (("_pseudonym", hidden), ("", real))
    }


def anonymous_ink(ink: Ink) -> Ink:
    """Without ids, metadata or the time of day. Samples are numbered writer by writer."""
    named, (real, codes) = pseudonyms(ink), encode(ink.fields["writer"])
    hidden = texts(named.get(writer, "") for writer in real)
    writers, places = hidden[codes], np.argsort(np.argsort(encode(hidden)[1][codes], kind="stable"))
    samples = texts(_numbered("Sample", len(ink)))[places]
    fields = dict(zip(IDENTITY, (samples, ink.fields["label"], writers), strict=True))
    if ink.synthetic:
        fields[_SYNTHETIC] = np.where(ink.fields[_SYNTHETIC] == "", "", "yes").astype(object)
    channels = dict(ink.channels)
    if "t" in channels:
        starts = np.fmin.reduceat(channels["t"], ink.point_offsets[:-1])
        channels["t"] = (channels["t"] - np.repeat(starts, np.diff(ink.point_offsets))).round(6)
    return replace(ink, fields=fields, channels=channels)


def anonymous(findings: Findings) -> Findings:
    """Also without the words of its edits, and with ids taken out of styles' names and notes."""
    hidden = anonymous_ink(findings.imported)
    ink = replace(hidden, fields={**hidden.fields, "label": findings.ink.fields["label"]})
    worded = any(each.names or each.notes for each in findings.characters.values())
    clean = scrubber(findings.imported) if worded else str

    def cleaned(words: Mapping[int, str]) -> dict[int, str]:
        return {style: clean(text) for style, text in words.items()}

    characters = {
        label: replace(each, names=cleaned(each.names), notes=cleaned(each.notes))
        for label, each in findings.characters.items()
    }
    return replace(
        findings,
        ink=ink,
        imported=hidden,
        characters=characters,
        log=[replace(edit, text="") for edit in findings.log],
        not_carried=[(replace(edit, text=""), "") for edit, _ in findings.not_carried],
    )


def scrubber(ink: Ink) -> Callable[[str], str]:
    """Takes writers' ids, parts of their names, samples' ids and files' names out of some text."""
    named, holders = pseudonyms(ink), defaultdict(set)
    for writer in named:
        for part in _WORD.findall(writer.casefold()):
            if part.isalpha() and len(part) > 2:
                holders[part].add(writer)
    # A part that most of them share, as in "pupil 1" and "pupil 2", names nobody.
    secrets = {
        part: named[min(held)] if len(held) == 1 else "a writer"
        for part, held in holders.items()
        if len(held) <= max(2, len(named) / 2)
    }
    telling = (each for each in ink.fields["sample"].tolist() if len(each) >= _TELLING)
    for ids in (dict.fromkeys(telling, "a sample"), named):
        secrets |= {_key(text): told for text, told in ids.items() if not _PLAIN.fullmatch(text)}

    def clean(text: str) -> str:
        text = _LIKE_A_FILE.sub(lambda m: m[0] if _key(m[0]) in secrets else "a file", text)
        words, parts, done = list(_WORD.finditer(text)), [], 0
        for first, word in enumerate(words):
            for last in reversed(words[first : first + _MOST_WORDS] * (word.start() >= done)):
                if stand_in := secrets.get(_key(text[word.start() : last.end()])):
                    parts += [text[done : word.start()], stand_in]
                    done = last.end()
                    break
        return "".join([*parts, text[done:]])

    return clean


def group_columns(findings: Findings) -> dict[str, Findings]:
    """The metadata by which groups may be compared in public.

    With each come the findings in which it is blank wherever it would single someone out.
    """
    usable, (writers, codes) = {}, encode(findings.ink.fields["writer"])
    ids = set(map(str.casefold, writers))
    for name, values in writer_columns(findings).items():
        sizes = Counter(value.casefold() for value in values.values())
        if len(sizes) > MOST_GROUPS and all(map(_LIKE_AN_AGE.fullmatch, sizes)):
            kept = set(sizes) if len(values) >= 3 * FEWEST_IN_A_GROUP else set()  # cut in thirds
        else:
            kept = {v for v, n in sizes.items() if n >= FEWEST_IN_A_GROUP}
            kept -= {
                v for v in kept if _LIKE_A_FILE.search(v) or (v in ids and not _PLAIN.fullmatch(v))
            }
        if len(kept) > 1 and not _ABOUT_FILES.search(name.lower()):
            shown = {writer: value for writer, value in values.items() if value.casefold() in kept}
            column = texts(shown.get(writer, "") for writer in writers)[codes]
            fields = {key: findings.ink.fields[key] for key in IDENTITY} | {name: column}
            usable[name] = replace(findings, ink=replace(findings.ink, fields=fields))
    return usable


def public_comparison(blanked: Findings, column: str, usage: Usage) -> Comparison:
    """Of one of `group_columns`. A share is unknown wherever it rests on too few writers."""
    compared = compare_groups(blanked, column)
    grouped = blanked.ink.fields["writer"][blanked.ink.fields[column] != ""]
    users = np.count_nonzero(usage.counts[np.isin(usage.writers, [*set(grouped)])], axis=0)
    # The group that uses a style of one or two writers would be a detail of those writers.
    enough = (compared.writers >= FEWEST_IN_A_GROUP) & (users >= FEWEST_IN_A_GROUP)
    rows = enough.any(axis=1)
    shares, low, high = (
        np.where(enough, each, np.nan)[rows]
        for each in (compared.shares, compared.low, compared.high)
    )
    groups = picked(compared.groups, np.flatnonzero(rows))
    chance = np.where(enough.sum(axis=0) > 1, compared.chance, 1)
    return Comparison(groups, (compared.writers * enough)[rows], shares, low, high, chance)


def _key(text: str) -> str:
    return " ".join(_WORD.findall(text.casefold()))


def _numbered(noun: str, count: int) -> list[str]:
    pattern = f"{noun} %0{len(str(count))}d"
    return [pattern % number for number in range(1, count + 1)]
