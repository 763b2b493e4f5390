"""What is taken out of findings before they go to other people.

Reports, figures and tables are made from the `anonymous` findings, so they cannot name anyone.
"""

import hashlib
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

import numpy as np

from core.arrays import IntArray, encode, members, texts
from core.findings import Findings
from core.ink.collection import IDENTITY, Ink
from core.report.sheets import Columns
from core.styles.results import is_stand_in

_LIKE_A_FILE = re.compile(  # a name with an ending, or a path from the top
    r"(?<!\S)(\S*\w\.([a-z][a-z0-9]{1,6}|[A-Z]{3,4})\b|[(\"']?(~?/\w+/|[A-Za-z]:\\)\S+)"
)
_WORD = re.compile(r"[^\W_]+")
_PLAIN = re.compile(
    r"\W*(.|[0-9]{2}|[a-z]{2})\W*"
)  # ids that more likely mean themselves in a text
_TELLING = 8  # characters, under which a sample's id says nothing of its file
_MOST_WORDS = 12  # of an id that is looked for in text
_NOT_BARE = bytes(byte for byte in range(256) if not bytes([byte]).isalnum())
_SALTED = 100_000  # samples
_SYNTHETIC = "planted_style"


def pseudonyms(ink: Ink) -> dict[str, str]:
    """Numbered in an order that only the ink gives away, and not a list of the names."""

    def drawn(writer: str) -> bytes:
        return hashlib.sha256(salt + writer.encode()).digest()

    first = ink.sliced(0, _SALTED)
    salt = hashlib.sha256(np.ascontiguousarray(first.xy).data).digest()
    salt += b"" if first.images is None else hashlib.sha256(b"".join(first.images)).digest()
    writers = sorted(filter(None, ink.encoded("writer")[0]), key=drawn)
    return dict(zip(writers, _numbered("Writer", len(writers), range(len(writers))), strict=True))


def key_table(findings: Findings) -> Columns:
    """For the author alone: who and which each pseudonym is."""
    real = findings.imported.fields
    hidden = anonymous_ink(findings.imported, np.arange(len(findings.imported))).fields
    order = np.argsort(hidden["sample"])
    return {
        f"{name}{ending}": fields[name][order]
        for name in ("writer", "sample")
        for ending, fields in (("_pseudonym", hidden), ("", real))
    }


def anonymous_ink(ink: Ink, shown: IntArray) -> Ink:
    """Without ids or metadata. Samples are numbered writer by writer, if they are `shown`."""
    named, (real, codes) = pseudonyms(ink), ink.encoded("writer")
    hidden = texts(named.get(writer, "") for writer in real)
    order = np.concatenate(members(encode(hidden)[1][codes]))
    writers, places = hidden[codes], np.empty_like(order)
    places[order] = np.arange(len(order))
    samples = np.full(len(ink), "", object)
    samples[shown] = texts(_numbered("Sample", len(ink), places[shown].tolist()))
    fields = dict(zip(IDENTITY, (samples, ink.fields["label"], writers), strict=True))
    if ink.synthetic:
        fields[_SYNTHETIC] = np.where(ink.fields[_SYNTHETIC] == "", "", "yes").astype(object)
    return replace(ink, fields=fields)


def timeless(ink: Ink) -> Ink:
    """Without the time of day, for ink that leaves as ink: each sample's clock starts at 0."""
    if "t" not in ink.channels:
        return ink
    starts = np.fmin.reduceat(ink.channels["t"], ink.point_offsets[:-1])
    t = (ink.channels["t"] - np.repeat(starts, np.diff(ink.point_offsets))).round(6)
    return replace(ink, channels={**ink.channels, "t": t})


def anonymous(findings: Findings) -> Findings:
    """Also without the words of its edits, and with ids taken out of styles' names and notes."""
    hidden = anonymous_ink(findings.imported, np.append(findings.included, findings.excluded))
    ink = hidden.with_fields(label=findings.ink.fields["label"])
    worded = {
        text
        for c in findings.characters.values()
        for text in (*c.names.values(), *c.notes.values())
    }
    worded = {text for text in worded if text and not is_stand_in(text)}
    clean = scrubbed(findings.imported, worded) if worded else {}

    def cleaned(words: Mapping[int, str]) -> dict[int, str]:
        return {style: clean.get(text, text) for style, text in words.items()}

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


def scrubbed(ink: Ink, given: Collection[str]) -> dict[str, str]:
    """Each text without writers' ids, parts of their names, samples' ids and files' names."""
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
    # Of a million ids, only those that spell what some run of words does are looked at closely.
    runs = {
        _bare("".join(words[first:last]))
        for words in map(_WORD.findall, given)
        for first in range(len(words))
        for last in range(first + 1, first + _MOST_WORDS + 1)
    }
    ids = ink.fields["sample"].tolist()
    telling = (each for each in ids if len(each) >= _TELLING and _bare(each) in runs)
    for each in (dict.fromkeys(telling, "a sample"), named):
        secrets |= {_key(text): told for text, told in each.items() if not _PLAIN.fullmatch(text)}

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

    return {text: clean(text) for text in given}


def names_someone(text: str, writers: Collection[str]) -> bool:
    """Whether a group's name is a file, an e-mail address or one of these case-folded ids."""
    return bool(_LIKE_A_FILE.search(text) or (text in writers and not _PLAIN.fullmatch(text)))


def _key(text: str) -> str:
    return " ".join(_WORD.findall(text.casefold()))


def _bare(text: str) -> bytes:
    return text.casefold().encode().translate(None, _NOT_BARE)


def _numbered(noun: str, count: int, places: Iterable[int]) -> list[str]:
    pattern = f"{noun} %0{len(str(count))}d"
    return [pattern % (place + 1) for place in places]
