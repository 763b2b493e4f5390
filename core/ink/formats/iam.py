"""IAM-OnDB: whiteboard strokes of a whole form or of one line, which make one sample."""

import html
from dataclasses import replace

import numpy as np

from core.arrays import FloatArray
from core.errors import BadFileError
from core.ink.collection import Ink
from core.ink.files import Files
from core.ink.formats import markup

_ROOT = "WhiteboardCaptureSession"
_OFFLINE = (
    "it is from the offline IAM database: it describes a scanned page and holds no pen strokes. "
    "Give the files of IAM-OnDB instead, or the page's image on the Scans page."
)


def recognises(head: str) -> bool:
    root = markup.root_name(head)
    return root == _ROOT or (root == "form" and ("writer-id" in head or "printed-part" in head))


def read(data: bytes, name: str, files: Files) -> Ink:
    root = markup.parse(data)
    if markup.tag(root) != _ROOT:
        raise BadFileError(_OFFLINE)
    strokes = [_points(stroke) for stroke in root.iter("Stroke") if len(stroke)]
    if not strokes:
        raise BadFileError("it holds no pen strokes.")
    form = next(root.iter("Form"), {})
    # The transcriptions were escaped twice.
    lines = [html.unescape(line.get("text", "")).strip() for line in root.iter("TextLine")]
    ink = Ink.from_strokes(
        [[stroke[:, :2] for stroke in strokes]],
        sample=[form.get("id") or f"{name}:0"],
        label=["\n".join(filter(None, lines))],
        writer=[form.get("writerID", "")],
    )
    return replace(ink, channels={"t": np.concatenate(strokes)[:, 2]})


def _points(stroke: markup.Element) -> FloatArray:
    try:
        return np.array([(p.get("x", ""), p.get("y", ""), p.get("time")) for p in stroke], float)
    except ValueError as error:
        raise markup.error(stroke, "a point of this stroke is not a number.") from error
