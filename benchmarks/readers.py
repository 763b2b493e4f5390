"""Each reader and writer beside a plain Python one, in CPU time, on the same bytes."""

import json
import tempfile
import time
from pathlib import Path

from benchmarks import plain, spellings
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
        compare("InkML", [path.read_bytes()], plain.inkml)
    compare("100,000 Quick, Draw! drawings", [many_drawings(100_000)], plain.quickdraw)
    compare("IAM-OnDB", folder("ink/iam-ondb"), plain.iam)
    compare("UJI v2", [(DATA / "ink/uji-v2-digits.txt").read_bytes()], plain.uji)
    forms = [strokes for _, strokes in spellings.samples(ink(DATA / "ink/iam-ondb"))]
    for name, kind in (("Xournal++", "xournal"), ("signature_pad", "signature"), ("SVG", "svg")):
        compare(name, [getattr(spellings, kind)(f).encode() for f in forms], getattr(plain, kind))
    compare("Office InkML, in differences", folder("formats/inkml-office") * 10)
    compare("reMarkable", folder("formats/remarkable") * 100)
    compare("Wacom UIM", [(DATA / "formats/wacom/ink.uim").read_bytes()] * 100)
