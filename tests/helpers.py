import csv
import io
import os
import time
import zipfile
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from core.findings import Findings
from core.ink.reading import InkFile, Reading, Upload, read_sources
from core.styles.pipeline import find_styles
from core.styles.settings import AtlasSettings
from core.workspace.runs import Run

ROOT = Path(__file__).parents[1]
DATA = Path(os.environ.get("INKATLAS_DATA", ROOT.parent / "shared/data"))

TABLE = """sample,label,writer,stroke,x,y,t
s1,a,w1,0,0,0,0
s1,a,w1,0,1.5,2,0.01
s1,a,w1,1,3,4,0.2
s2,A,w2,0,5,6,0
s2,A,w2,0,7,-8.25,0.01
"""


def encoded(content):
    return content.encode() if isinstance(content, str) else content


def read(content, name="ink.csv", **options):
    return read_sources([Upload(name, encoded(content))], **options)


def ink_of(content, name="ink.csv"):
    reading = read(content, name)
    assert reading.rejected == []
    return reading.ink


def reason(content, name="ink.csv"):
    (rejection,) = read(content, name).rejected
    return str(rejection)


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def as_reading(ink, key="key"):
    return Reading([InkFile(f"{key}.csv", key, ink)])


def strokes(ink):
    return [[stroke.tolist() for stroke in ink.strokes(i)] for i in range(len(ink))]


def assert_same_ink(a, b):
    assert {k: v.tolist() for k, v in a.fields.items()} == {
        k: v.tolist() for k, v in b.fields.items()
    }
    assert a.channels.keys() == b.channels.keys()
    for name in ("xy", "stroke_offsets", "sample_offsets"):
        np.testing.assert_array_equal(getattr(a, name), getattr(b, name))
    for name in a.channels:
        np.testing.assert_array_equal(a.channels[name], b.channels[name])


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)
    return result


def findings_of(ink, log=(), settings=None):
    """A run with edits laid over it, without a workspace."""
    settings = settings or AtlasSettings()
    run = Run(settings.run_key(ink.digest), "dataset", settings, None, len(ink), 0, 0, 0)
    return Findings.of(run, ink, find_styles(ink, settings)[0], log)


def planted(ink, label, style):
    return np.flatnonzero((ink.fields["label"] == label) & (ink.fields["planted_style"] == style))


def picture(ink, sample, ground=255, pen=0, mode="L", kind="PNG"):
    """A synthetic sample as a letter crop."""
    image = Image.new(mode, (140, 120), ground)
    points = np.concatenate(ink.strokes(sample))
    for stroke in ink.strokes(sample):
        placed = (stroke - points.min(axis=0)) * 90 / np.ptp(points, axis=0).max() + 15
        ImageDraw.Draw(image).line(placed.ravel().tolist(), pen, 5, "curve")
    buffer = io.BytesIO()
    image.save(buffer, kind)
    return buffer.getvalue()


def rows(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))
