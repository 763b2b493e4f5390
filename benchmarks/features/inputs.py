"""The inputs. Each size has a seed or pages of its own, so that none finds another's results."""

import csv
from collections import defaultdict
from functools import cache

import numpy as np

from benchmarks.common import DATA, UNIPEN, ink
from benchmarks.crowds import distorted, lopsided
from core.arrays import texts
from core.ink.collection import Ink
from core.ink.writing import write_ink
from tests.helpers import picture, zipped

PAGES = (4, 10, 100)


@cache
def characters(count):
    """Synthetic: distortions of pendigits and UJI, with 62 labels of very different sizes."""
    real = Ink.join([ink(DATA / "ink/pendigits/pendigits-train"), ink(DATA / "ink/uji-v1")])
    return lopsided(real, count, seed=count)


@cache
def table(folder, count):
    write_ink(characters(count), path := folder / f"characters-{count}.csv")
    return path


def words(folder, count):
    """Synthetic: distortions of UNIPEN's words."""
    real, random = ink(UNIPEN, "*/data/6/*"), np.random.default_rng(count)
    made = distorted(real, random.integers(len(real), size=count), random)
    made = made.with_fields(sample=texts(f"word-{i}" for i in range(count)))
    write_ink(made, path := folder / f"words-{count}.csv")
    return path


def crops(folder, count):
    drawn = characters(count)
    labels = drawn.fields["label"]
    files = {f"{labels[i]}/{i}.png": picture(drawn, i) for i in range(count)}
    return archive(folder / f"crops-{count}.zip", files)


@cache
def pages(folder, count):
    """Of IAM's test writers."""
    start = sum(PAGES[: PAGES.index(count)])
    return _scans(folder / f"pages-{count}.zip", _pairs("test")[start : start + count])


@cache
def pair(folder):
    return _scans(folder / "pair.zip", _pairs("test")[-3:-1])


def questioned():
    return _pairs("test")[-1][1]


@cache
def reference(folder, count):
    return _scans(folder / f"reference-{count}.zip", _pairs("reference")[:count])


def archive(path, files):
    path.write_bytes(zipped(files))
    return path


def _pairs(part):
    """(writer, file): two pages by each writer who has two, and then one by each of the others."""
    folder, by_writer = DATA / "scans/iam" / part, defaultdict(list)
    for row in csv.DictReader((folder / "labels.csv").read_text().splitlines()):
        by_writer[row["writer"]].append((row["writer"], folder / row["file"]))
    ordered = sorted(by_writer.values(), key=lambda own: len(own) < 2)
    return [page for own in ordered for page in own[:2]]


def _scans(path, chosen):
    return archive(path, {f"{writer}/{file.name}": file.read_bytes() for writer, file in chosen})
