import json
from dataclasses import replace

import numpy as np
import pytest

from core.ink import writing
from core.ink.collection import Ink
from core.ink.reading import read_sources
from core.ink.writing import SUFFIXES, write_ink
from tests.helpers import assert_same_ink

LABELS = [
    "two\nlines",
    "<",
    "=1+1",
    "שלום",
    "a&amp;",
    '"',
    ",",
    "NA",
    "01",
    "",
    "\\n",
    "😀",
    "a\tb",
]


def awkward(gaps=("t", "pressure")):
    rng = np.random.default_rng(0)
    samples = [
        [rng.normal(size=(n, 2)) * 10.0 ** rng.integers(-20, 14) for n in (4, 1, 2)] for _ in LABELS
    ]
    ink = Ink.from_strokes(
        samples,
        sample=[f"{label}#" for label in LABELS],
        label=LABELS,
        writer=LABELS[::-1],
        truth=LABELS,
        author=["NaN"] * len(LABELS),
    )
    channels = {"t": 1.7e9 + rng.uniform(0, 900, len(ink.xy)), "pressure": rng.random(len(ink.xy))}
    channels["pressure"][1::3] = 0
    for name in gaps:
        channels[name][rng.random(len(ink.xy)) < 0.3] = np.nan
        channels[name][:7] = np.nan
    return replace(ink, channels=channels)


def again(ink, path):
    write_ink(ink, path)
    reading = read_sources([path])
    assert reading.rejected == []
    return reading.ink


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("gaps", [(), ("t",), ("t", "pressure")])
def test_every_format_reads_back_bit_for_bit(tmp_path, monkeypatch, suffix, gaps):
    monkeypatch.setattr(writing, "_POINTS_AT_ONCE", 30)
    ink = awkward(gaps)
    assert_same_ink(again(ink, tmp_path / f"ink{suffix}"), ink)
    assert writing.ink_bytes(ink, f"ink{suffix}") == (tmp_path / f"ink{suffix}").read_bytes()


def test_inkml_holds_text_that_xml_cannot(tmp_path):
    ink = Ink.from_strokes([[np.ones((1, 2))]] * 2, label=["a\x01\uffffb", "]]><!--"])
    assert_same_ink(again(ink, tmp_path / "ink.inkml"), ink)


def test_json_lines_is_the_ink_table(tmp_path):
    ink = awkward()
    write_ink(ink, tmp_path / "ink.jsonl")
    lines = (tmp_path / "ink.jsonl").read_bytes().splitlines()
    rows = [json.loads(line) for line in lines]
    assert rows == writing.to_table(ink).to_pylist()
    assert list(rows[0]) == writing.to_table(ink).column_names


@pytest.mark.parametrize("suffix", [".csv", ".jsonl", ".inkml"])
def test_real_files_survive_convert(cli, data, tmp_path, suffix):
    folders = ("inkml-crohme", "inkml-office", "quickdraw", "remarkable", "xournalpp")
    sources = [*(data / "formats" / each for each in folders), data / "ink/iam-ondb/a01-067z.xml"]
    assert cli("convert", *sources, "--out", tmp_path / f"all{suffix}")[0] == 0
    assert_same_ink(read_sources([tmp_path / f"all{suffix}"]).ink, read_sources(sources).ink)
