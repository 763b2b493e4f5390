"""Each reader and writer beside a plain Python one, in CPU time, on the same bytes."""

import json
import re
import tempfile
import time
import xml.etree.ElementTree as ET
from pathlib import Path

import numpy as np

from benchmarks.common import LETTERS, ink, show
from core.ink.reading import Upload, read_sources
from core.ink.writing import to_table, write_ink
from tests.helpers import DATA


def cpu(work):
    taken = []
    for _ in range(3):
        start = time.process_time()
        work()
        taken.append(time.process_time() - start)
    return min(taken)


def plain_inkml(data):
    """Explicit values only, and no contexts or views."""
    traces = ET.fromstring(data).iterfind(".//{*}trace")
    return [np.array([[float(v) for v in p.split()] for p in t.text.split(",")]) for t in traces]


def plain_iam(data):
    return [
        np.array([[float(point.get(key)) for key in ("x", "y", "time")] for point in stroke])
        for stroke in ET.fromstring(data).iter("Stroke")
    ]


def plain_quickdraw(data):
    return [[np.array(s, float).T for s in json.loads(n)["drawing"]] for n in data.splitlines()]


def plain_uji(data):
    lines = (line.partition("#")[2] for line in data.decode().splitlines() if "POINTS" in line)
    return [np.array([float(v) for v in line.split()]).reshape(-1, 2) for line in lines]


def plain_xournal(data):
    strokes = ET.fromstring(data).iter("stroke")
    return [np.array([float(v) for v in each.text.split()]).reshape(-1, 2) for each in strokes]


def plain_signature(data):
    return [np.array([list(p.values()) for p in group["points"]]) for group in json.loads(data)]


def plain_svg(data):
    """Straight lines only, and no transforms or styles."""
    paths = ET.fromstring(data).iter("path")
    return [np.array(re.findall(r"[-\d.]+", p.get("d")), float).reshape(-1, 2) for p in paths]


def plain_json_lines(collection, path):
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(row) + "\n" for row in to_table(collection).to_pylist())


def folder(name):
    return [path.read_bytes() for path in sorted((DATA / name).iterdir())]


def many_drawings(count):
    """The real drawings over and over, each with its own id."""
    lines = b"\n".join(each.strip() for each in folder("formats/quickdraw")).splitlines()
    own = (lines[i % len(lines)].replace(b'"key_id":"', b'"key_id":"%d' % i) for i in range(count))
    return b"\n".join(own)


def as_drawings(forms):
    """The IAM forms as Xournal++, signature_pad and SVG files."""

    def spelled(stroke):
        return " ".join(map(str, stroke.ravel().tolist()))

    notes, signatures, drawings = [], [], []
    for strokes in map(forms.strokes, range(len(forms))):
        lines = "".join(f'<stroke tool="pen">{spelled(s)}</stroke>' for s in strokes)
        notes.append(f"<xournal><page><layer>{lines}</layer></page></xournal>".encode())
        groups = [{"points": [{"x": x, "y": y} for x, y in s.tolist()]} for s in strokes]
        signatures.append(json.dumps(groups).encode())
        paths = "".join(f'<path d="M{spelled(s)}"/>' for s in strokes)
        drawings.append(f"<svg>{paths}</svg>".encode())
    return notes, signatures, drawings


def compare(name, contents, peer=None):
    uploads = [Upload(str(i), data) for i, data in enumerate(contents)]
    points = sum(len(file.ink.xy) for file in read_sources(uploads).files)
    ours = cpu(lambda: read_sources(uploads))
    result = f"{ours:.2f} s, {points / ours / 1e6:.2f} million points a second"
    if peer:
        result += f" ({cpu(lambda: [peer(data) for data in contents]) / ours:.2f}× plain Python)"
    show(f"Reading {name}, {points:,} points", result)


def main():
    letters = ink(LETTERS)
    with tempfile.TemporaryDirectory() as scratch:
        peer = cpu(lambda: plain_json_lines(letters, Path(scratch, "plain")))
        for path in (Path(scratch, "letters.jsonl"), Path(scratch, "letters.inkml")):
            taken = cpu(lambda path=path: write_ink(letters, path))
            show(f"Writing {path.name}", f"{taken:.2f} s ({peer / taken:.1f}× `json.dumps`)")
        compare("InkML", [path.read_bytes()], plain_inkml)
    compare("100,000 Quick, Draw! drawings", [many_drawings(100_000)], plain_quickdraw)
    compare("IAM-OnDB", folder("ink/iam-ondb"), plain_iam)
    compare("UJI v2", [(DATA / "ink/uji-v2-digits.txt").read_bytes()], plain_uji)
    notes, signatures, drawings = as_drawings(ink(DATA / "ink/iam-ondb"))
    compare("Xournal++", notes, plain_xournal)
    compare("signature_pad", signatures, plain_signature)
    compare("SVG", drawings, plain_svg)
    compare("Office InkML, in differences", folder("formats/inkml-office") * 10)
    compare("reMarkable", folder("formats/remarkable") * 100)
    compare("Wacom UIM", [(DATA / "formats/wacom/ink.uim").read_bytes()] * 100)
