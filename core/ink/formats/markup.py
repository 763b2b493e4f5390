"""XML for the formats that use it. Nothing outside the file is ever fetched."""

import codecs
import re
from typing import TYPE_CHECKING, Any

from core import limits
from core.errors import BadFileError
from core.ink.files import decode

if TYPE_CHECKING:
    from lxml.etree import XMLSyntaxError

Element = Any

CIRCULAR = f"its references go round in a circle, or more than {limits.XML_NESTING} deep."

_PROLOGUE = r"\s*+(?:<\?.*?\?>\s*+|<!--.*?-->\s*+|<!DOCTYPE[^\[>]*+(?:\[.*?\]\s*)?>\s*+)*+"
_ROOT = re.compile(_PROLOGUE + r"<(?:[\w.-]+:)?([\w.-]+)", re.DOTALL)
_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_LATE_DECLARATION = re.compile(rb"(\s++)(<\?xml[^>]*>)")
_NOT_WIDE = re.compile(rb"""(\s*+<\?xml[^>]*?["'])utf-16""", re.IGNORECASE)  # as .NET writes
_TOO_DEEP = f"its elements are nested more than {limits.XML_NESTING} deep."


def root_name(head: str) -> str:
    """The name of the outermost element without its prefix, or "" if the text is not XML."""
    match = _ROOT.match(head)
    return match[1] if match else ""


def parse(data: bytes) -> Element:
    """The outermost element, without comments or processing instructions."""
    from lxml import etree

    if data.count(b"<") > limits.XML_TAGS:
        raise BadFileError(f"it holds more than {limits.XML_TAGS:,} XML tags. Give it in parts.")
    encoding = None
    if data.startswith(_MARKS):  # An editor has saved it anew, whatever it declares.
        data, encoding = decode(data).encode(), "utf-8"
    elif wrong := _NOT_WIDE.match(data):
        data = wrong[1] + b"utf-8" + data[wrong.end() :]
    if late := _LATE_DECLARATION.match(data):
        data = late[2] + late[1] + data[late.end() :]

    class Nothing(etree.Resolver):  # type: ignore[misc]
        """With `collect_ids` off, lxml would load the DTD that a file names."""

        def resolve(self, url: str, public_id: str, context: object) -> object:
            return self.resolve_string(" ", context)

    parser = etree.XMLParser(
        encoding=encoding,
        resolve_entities="internal",
        no_network=True,
        huge_tree=True,
        remove_comments=True,
        remove_pis=True,
        collect_ids=False,  # CROHME's ids are not valid ones
    )
    parser.resolvers.add(Nothing())
    try:
        root = etree.fromstring(data, parser)
    except etree.XMLSyntaxError as fault:
        raise BadFileError(_cause(fault), fault.lineno) from fault
    if root.xpath(f"boolean({'/*' * (limits.XML_NESTING + 1)})"):
        raise BadFileError(_TOO_DEEP)
    return root


def tag(element: Element) -> str:
    """An element's name without its namespace."""
    return element.tag.rpartition("}")[2]


def points(element: Element) -> str:
    """The text of a stroke."""
    text = element.text or ""
    if len(text) > limits.SAMPLE_BYTES:
        raise error(element, f"a stroke takes more than {limits.SAMPLE_BYTES // 2**20} MB.")
    return text


def error(element: Element, cause: str) -> BadFileError:
    return BadFileError(cause, element.sourceline)


def _cause(fault: "XMLSyntaxError") -> str:
    said = re.sub(r",? line \d+, column \d+$", "", fault.msg).strip().rstrip(".")[:120]
    if "Excessive depth" in said:
        return _TOO_DEEP
    if "amplification" in said or "entity reference loop" in said or "entity nesting" in said:
        return "its XML entities expand without bound."
    if re.search("encoding|UTF-8", said):
        return "the text is not UTF-8, or not in the encoding that it declares. Save it as UTF-8."
    if "Entity" in said and "not defined" in said:
        return f"{said} in the file itself, and nothing outside it is read."
    if "Premature end" in said:
        return "the file ends before its XML does. Copy or export it again."
    return f"the XML is not well formed ({said}). In text, write < as &lt; and & as &amp;."
