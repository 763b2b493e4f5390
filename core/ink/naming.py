"""Labels, writers and metadata from outside a file: from its path, and from side tables."""

import posixpath
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from core.arrays import TextArray, texts
from core.errors import BadFileError, InkatlasError
from core.ink.collection import IDENTITY, Ink
from core.ink.formats.cells import tidy
from core.ink.formats.columns import OWN, column_name
from core.ink.formats.synonyms import adopted
from core.ink.side_tables import Row, SideTable

EXAMPLE = "{writer}/{label}_*.csv"

_WILDCARD = re.compile(r"(\*+|\{[^{}/]*\})")
_LONGEST = 300


class NamePattern:
    """Such as `{writer}/{label}_*.csv`, for the end of a path. The extension may be left out."""

    def __init__(self, pattern: str) -> None:
        self.pattern = pattern
        self.names = [column_name(each[1:-1]) for each in re.findall(r"\{[^{}/]*\}", pattern)]
        stray = re.search(r"[{}]", _WILDCARD.sub("", pattern))
        if stray or not self.names or not all(self.names) or len(pattern) > _LONGEST:
            raise InkatlasError(f"The pattern for names needs fields in braces, as in {EXAMPLE}.")
        if len(set(self.names)) < len(self.names) or re.search(r"[}*][{]|[}][*]", pattern):
            raise InkatlasError(
                "The pattern for names needs each field once, with some text between two of them."
            )
        levels = unicodedata.normalize("NFC", pattern).replace("\\", "/").strip("/").split("/")
        self._levels = [_compiled(level) for level in levels]
        self._extension = "." in levels[-1]

    def facts(self, path: str) -> Row:
        *folders, file = unicodedata.normalize("NFC", path).split("/")
        plain = file.removesuffix(".gz")
        stem = posixpath.splitext(plain)[0]
        for spelling in (file, plain, stem) if self._extension else (stem,):
            levels = [*folders, spelling][-len(self._levels) :]
            found = [
                each.fullmatch(level) for each, level in zip(self._levels, levels, strict=False)
            ]
            if len(found) == len(self._levels) and all(found):
                values = (value for match in found if match for value in match.groups())
                return dict(zip(self.names, values, strict=True))
        raise BadFileError(f"its name does not fit the pattern {self.pattern}.")


def described(
    ink: Ink, from_name: Row, tables: Sequence[tuple[SideTable, str]], own_name: str
) -> Ink:
    """A table overrules the name, which overrules the file. An empty cell overrules nothing.

    Each table comes with the file's path as that table would spell it.
    """
    if not from_name and not tables:
        return ink
    fields = {name: values.copy() for name, values in ink.fields.items()}

    def assign(row: Row, samples: int | slice) -> None:
        for name, value in row.items():
            if value:
                fields.setdefault(name, np.full(len(ink), "", dtype=object))[samples] = value

    assign(from_name, slice(None))
    if "sample" in from_name and len(ink) > 1:
        fields["sample"] = texts(f"{from_name['sample']}:{i}" for i in range(len(ink)))
    listed = False
    for table, path in sorted(tables, key=lambda each: each[0].key == "writer"):
        if table.key != "file":
            for sample, value in enumerate(fields[table.key].tolist()):
                assign(row := table.row(value), sample)
                listed |= bool(row)
            if table.key == "sample" and len(ink) == 1 and not listed:
                # A file of one sample may be listed under its own name.
                assign(row := next(iter(table.of_file(path).values()), {}), 0)
                listed |= bool(row)
            continue
        rows = table.of_file(path)
        listed |= bool(rows)
        assign(
            next(iter(rows.values())) if len(rows) == len(ink) == 1 else rows.get("", {}),
            slice(None),
        )
        for sample, value in enumerate(ink.fields["sample"].tolist() if rows.keys() - {""} else ()):
            assign(rows.get(value) or rows.get(value.removeprefix(f"{own_name}:"), {}), sample)
    needed = [table for table, _ in tables if table.key != "writer"]
    if ink.images is not None and needed and not listed:
        raise BadFileError(f"it has no row in {needed[0].name}.")
    added, ink = fields.keys() - ink.fields.keys(), replace(ink, fields=fields)
    return adopted(adopted(ink, "label", added), "writer", added)


def tidied(ink: Ink) -> Ink:
    """With its fields as an ink table would give them, so that it reads back the same from one."""
    fields: dict[str, TextArray] = {}
    for name, values in ink.fields.items():
        distinct = set(values.tolist()) if name != "sample" else {values[0], values[-1]}
        if any(value != tidy(value) for value in distinct):
            values = texts(map(tidy, values))
        if name not in IDENTITY:
            name = _free(" ".join(column_name(name).split()), fields)
        if name in IDENTITY or any(distinct):
            fields[name] = values
    return replace(ink, fields=fields)


def _free(name: str, fields: Mapping[str, TextArray]) -> str:
    while name in OWN or name in fields:
        name = f"other {name}"
    return name


def _compiled(level: str) -> re.Pattern[str]:
    """Each wildcard takes the least text that it can, and only the last ever takes it back."""
    first, *rest = _WILDCARD.split(level)
    parts = [
        ("(.+?)" if wildcard[0] == "{" else ".*?") + re.escape(text)
        for wildcard, text in zip(rest[::2], rest[1::2], strict=True)
    ]
    body = "".join(f"(?>{part})" for part in parts[:-1]) + "".join(parts[-1:])
    return re.compile(re.escape(first) + body, re.IGNORECASE)
