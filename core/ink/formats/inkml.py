"""InkML. Each innermost labelled group or view is a sample, and so is all other ink together."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache

import numpy as np

from core.ink.collection import Ink
from core.ink.files import Files
from core.ink.formats import markup
from core.ink.formats.inkml_traces import Traces
from core.ink.formats.markup import Element
from core.ink.formats.samples import Sample, gather

VERBATIM = "metadata:"  # before an annotation's type that would otherwise be read as another

_MEANINGS = {
    **dict.fromkeys(("truth", "label", "groundtruth", "tgtruth", "transcription"), "label"),
    **dict.fromkeys(("writer", "writerid", "author", "authorid"), "writer"),
    **dict.fromkeys(("sample", "sampleid"), "sample"),
}
_KINDS = 200  # of annotation that are kept as metadata


def recognises(head: str) -> bool:
    return markup.root_name(head) == "ink"


@np.errstate(all="ignore")
def read(data: bytes, name: str, files: Files) -> Ink:
    return gather(samples(markup.parse(data)), name)


def samples(root: Element) -> list[Sample]:
    traces, kinds = Traces(root), set[str]()
    about = _annotations(root, kinds)
    shared = {key: value for key, value in about.items() if key not in ("sample", "label")}
    marked = list(_marked(root, shared | {"part_of": about.get("label", "")}, kinds))
    if _lends_label(about, marked):
        marked = [(root, {**marked[0][1], **about, "part_of": ""})]
    held = [traces.stretches(element) for element, _ in marked]
    used = {stretch.trace for stretches in held for stretch in stretches}
    rest = [stretch for stretch in traces.stretches(root) if stretch.trace not in used]
    found = [Sample(traces.strokes(s), fields) for s, (_, fields) in zip(held, marked, strict=True)]
    return [*found, Sample(traces.strokes(rest), shared if used else about)]


@lru_cache(_KINDS)
def field_name(kind: str) -> str:
    """The field that an annotation of this type fills."""
    if kind.startswith(VERBATIM) and kind != VERBATIM:
        return kind.removeprefix(VERBATIM)
    name = kind.strip().lower()
    return _MEANINGS.get(re.sub(r"[ _-]", "", name), name)


def _marked(
    parent: Element, inherited: Mapping[str, str], kinds: set[str]
) -> Iterator[tuple[Element, Mapping[str, str]]]:
    """The innermost groups with a label, an id or a writer of their own, and their fields."""
    for element in parent.iterchildren("{*}traceGroup", "{*}traceView"):
        own = _annotations(element, kinds)
        handed_on = {key: value for key, value in own.items() if key not in ("sample", "label")}
        inner = list(_marked(element, {**inherited, **handed_on}, kinds))
        if _lends_label(own, inner):
            inner = [(element, {**inner[0][1], **own})]
        yield from inner
        if not inner and not own.keys().isdisjoint(("sample", "label", "writer")):
            yield element, {**inherited, **own}


def _lends_label(own: Mapping[str, str], inner: list[tuple[Element, Mapping[str, str]]]) -> bool:
    """A lone group within, with only a writer or an id, describes the same sample."""
    return "label" in own and len(inner) == 1 and "label" not in inner[0][1]


def _annotations(element: Element, kinds: set[str]) -> dict[str, str]:
    found: dict[str, str] = {}
    structures = []
    for note in element.iterchildren("{*}annotation", "{*}annotationXML"):
        if note.tag.endswith("XML"):
            structures.append(note)
            continue
        name = field_name(note.get("type") or ("" if element.getparent() is None else "label"))
        if name and (value := _text(note)):
            kinds.add(name)
            found.setdefault(name, value)
        if len(kinds) > _KINDS:
            raise markup.error(note, f"there are more than {_KINDS} types of annotation.")
    for structure in structures:
        for note in structure.iter("{*}*"):
            name = field_name(markup.tag(note))
            if name in ("label", "writer") and not len(note) and (value := _text(note)):
                found.setdefault(name, value)
    return found


def _text(note: Element) -> str:
    text = "".join(note.itertext()).strip() if len(note) else (note.text or "").strip()
    if note.get("encoding") == "JSON" and text.startswith('"'):
        with suppress(ValueError):
            return json.loads(text).encode(errors="replace").decode()
    return text
