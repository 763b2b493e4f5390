"""IAM-OnDB: whiteboard strokes of a whole form or of one line, which make one sample."""

import html
import re
from pathlib import PurePosixPath

import numpy as np

from core.arrays import FloatArray
from core.errors import BadFileError
from core.ink.collection import Ink
from core.ink.files import Files
from core.ink.formats import markup
from core.ink.formats.samples import Sample, check_size, gather

_ROOT = "WhiteboardCaptureSession"
_NAME = re.compile(r"([a-z]\d\d-\d{3})(?:[/_]strokes)?([a-z]?)(?:-(\d\d))?\.xml(?:\.gz)?$")
_OFFLINE = (
    "it is from the offline IAM database: it describes a scanned page and holds no pen strokes. "
    "Give the files of IAM-OnDB instead, or the page's image on the Scans page."
)


def recognises(head: str) -> bool:
    root = markup.root_name(head)
    marks = ("writer-id", "printed-part", "handwritten-part")
    return root == _ROOT or (root == "form" and any(mark in head for mark in marks))


def read(data: bytes, name: str, files: Files) -> Ink:
    check_size(data)
    root = markup.parse(data)
    if markup.tag(root) != _ROOT:
        raise BadFileError(_OFFLINE)
    form: markup.Element = next(root.iter("Form"), {})
    # The transcriptions were escaped twice.
    lines = [html.unescape(line.get("text", "")).strip() for line in root.iter("TextLine")]
    fields = {
        "sample": form.get("id", ""),
        "label": "\n".join(filter(None, lines or _transcription(name, files))),
        "writer": form.get("writerID", ""),
    }
    return gather([Sample([_points(stroke) for stroke in root.iter("Stroke")], fields)], name)


def _points(stroke: markup.Element) -> FloatArray:
    rows = [(p.get("x", ""), p.get("y", ""), p.get("time") or None, None) for p in stroke]
    try:
        return np.array(rows, np.float64)
    except ValueError as error:
        raise markup.error(stroke, "a point of this stroke is not a number.") from error


def _transcription(name: str, files: Files) -> list[str]:
    """The lines that the database's `ascii` folder has for a form or line, if it was given too."""
    if "iam" not in files.noted:
        files.noted["iam"] = {PurePosixPath(each).name: each for each in files.loaders}
    match = _NAME.search(name)
    if not match or not (source := files.noted["iam"].get(f"{match[1]}{match[2]}.txt")):
        return []
    _, found, text = files.read(source).decode("latin-1").partition("CSR:")
    if found:
        files.included.setdefault(source, None)
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    return lines[int(match[3]) - 1 : int(match[3])] if match[3] else lines
