"""Readers as one would first write them, which check nothing and use nothing of Inkatlas."""

import fnmatch
import io
import json
import re
import xml.etree.ElementTree as ET
import zipfile

import numpy as np


def inkml(data):
    """Explicit values only, and no contexts or views."""
    traces = ET.fromstring(data).iterfind(".//{*}trace")
    return [np.array([[float(v) for v in p.split()] for p in t.text.split(",")]) for t in traces]


def iam(data):
    return [
        np.array([[float(point.get(key)) for key in ("x", "y", "time")] for point in stroke])
        for stroke in ET.fromstring(data).iter("Stroke")
    ]


def quickdraw(data):
    return [[np.array(s, float).T for s in json.loads(n)["drawing"]] for n in data.splitlines()]


def uji(data):
    lines = (line.partition("#")[2] for line in data.decode().splitlines() if "POINTS" in line)
    return [np.array([float(v) for v in line.split()]).reshape(-1, 2) for line in lines]


def xournal(data):
    strokes = ET.fromstring(data).iter("stroke")
    return [np.array([float(v) for v in each.text.split()]).reshape(-1, 2) for each in strokes]


def signature(data):
    return [np.array([list(p.values()) for p in group["points"]]) for group in json.loads(data)]


def svg(data):
    """Straight lines only, and no transforms or styles."""
    paths = ET.fromstring(data).iter("path")
    return [np.array(re.findall(r"[-\d.]+", p.get("d")), float).reshape(-1, 2) for p in paths]


def json_lines(data):
    return [json.loads(line) for line in data.splitlines()]


def svc(data):
    return np.loadtxt(io.BytesIO(data), skiprows=1)


def omniglot(data):
    strokes = data.removeprefix(b"START").split(b"BREAK")[:-1]
    return [np.array([line.split(b",") for line in each.split()], float) for each in strokes]


def slides(data):
    """The traces, but not where they lie on their slides."""
    with zipfile.ZipFile(io.BytesIO(data)) as package:
        return [inkml(package.read(name)) for name in package.namelist() if "/ink/" in name]


def unipen(path, pattern="*"):
    """Each segment's label and strokes, a line at a time. An included file is parsed only once."""
    archive, parsed, samples = zipfile.ZipFile(path), {}, []

    def parse(name):
        components, segments, points, down = [], [], None, False
        for line in archive.read(name).decode("latin-1").splitlines():
            words = line.split()
            if not words:
                continue
            if not line.startswith("."):
                if points is not None:
                    if not points:
                        components.append((down, points))
                    points.append((float(words[0]), float(words[1])))
                continue
            down = words[0] == ".PEN_DOWN"
            points = [] if down or words[0] == ".PEN_UP" else None
            if words[0] == ".SEGMENT":
                segments.append((words[2], line.partition('"')[2][:-1]))
            elif words[0] == ".INCLUDE":
                included = f"{name.partition('/')[0]}/include/{words[1]}"
                if included not in parsed:
                    parsed[included] = parse(included)[0]
                components += parsed[included]
        return components, segments

    for name in fnmatch.filter(archive.namelist(), pattern):
        components, segments = parse(name)
        for delineation, label in segments:
            strokes = []
            for part in delineation.split(","):
                ends = [end.partition(":") for end in part.split("-")]
                (first, _, start), (last, _, end) = ends[0], ends[-1]
                for number in range(int(first), int(last) + 1):
                    down, points = components[number]
                    a = int(start) if start and number == int(first) else 0
                    b = int(end) + 1 if end and number == int(last) else None
                    strokes += [points[a:b]] * down
            samples += [(label, strokes)] * bool(strokes)
    return samples
