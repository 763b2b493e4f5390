"""The report on a comparison of writers."""

import hashlib
import re

import numpy as np
import pytest

from core.ink.writing import write_ink
from core.report.reliability import Errors
from core.scans.demo import demo_pages
from core.writers.ratios import Ratios, Trials
from tests.test_report import with_fields, words


def test_it_holds_the_hashes_the_ratio_and_the_error_but_no_names(cli, demo, tmp_path):
    ink = demo.take(np.flatnonzero(np.isin(demo.fields["label"], list("bdfkrsz"))))
    halves = [name[-1] for name in ink.fields["sample"]]
    names = [f"{writer}-{half}" for writer, half in zip(ink.fields["writer"], halves, strict=True)]
    ink, own = with_fields(ink, document=names), ink.writer_codes == 0
    parts = {f"ZZ{half}.csv": own & np.equal(halves, half) for half in "12"}
    for name, rows in (parts | {"ZZ3.csv": ~own & (ink.writer_codes < 16)}).items():
        write_ink(ink.take(np.flatnonzero(rows)), tmp_path / name)
    first, second, third = sorted(tmp_path.glob("ZZ*"))
    out = tmp_path / "case.html"
    command = ["writers", "compare", first, "--known", second, "--reference", third, "--out", out]

    status, printed, _ = cli(*command, "--title", "<b>Case")
    text = words(out.read_bytes())
    assert status == 0 and re.search(r"This degree of likeness .*?\.", printed)[0] in text
    assert all(hashlib.sha256(file.read_bytes()).hexdigest() in text for file in (first, second))
    for part in ("<b>Case", "30 documents by 15 named writers", "Equal error rate", "Limits"):
        assert part in text
    assert "Someone else wrote it" in text and "This is synthetic" in text
    plain = re.sub(r"base64,[^\"]*", "", out.read_text(encoding="utf-8"))
    assert not re.search(rf"ZZ|synthetic-\d|<script|{tmp_path.name}", plain)

    assert cli(*command, "--real-ids")[0] == 0
    assert "synthetic-01-2, by synthetic-01" in words(out.read_bytes())
    assert "one questioned document" in cli(*command[:2], third, *command[3:])[2]
    assert cli(*command[:-1], second)[0] == 1


def test_pages_without_a_reference_get_pictures_and_no_ratio(cli, tmp_path):
    for name, page in zip("ab", demo_pages(1, 1, 2), strict=True):
        (tmp_path / f"{name}.png").write_bytes(page.data)
    out, (first, second) = tmp_path / "case.html", sorted(tmp_path.glob("*.png"))
    assert cli("writers", "compare", first, "--known", second, "--out", out)[0] == 0
    text = words(out.read_bytes())
    assert "No likelihood ratio" in text and "no reference collection was given" in text
    assert hashlib.sha256(second.read_bytes()).hexdigest() in text and "Slant and curvature" in text
    assert b"Its first lines" not in out.read_bytes() and "b.png" not in text
    assert out.read_bytes().count(b"Its writing, blurred") == 2


def test_errors_count_the_pairs_that_point_the_wrong_way():
    a, b = np.triu_indices(40, 1)
    writers = np.column_stack((a // 2, b // 2))
    same = writers[:, 0] == writers[:, 1]
    scores = np.where(same, 5.0, -5.0)
    scores[np.flatnonzero(same)[:2]], scores[np.flatnonzero(~same)[:3]] = -6, 6
    trials = Trials(scores, np.full(len(a), 100.0), writers, np.ones(len(a), bool))
    errors = Errors.of(trials, Ratios.fit(trials), trials.whole)
    assert (errors.misleading_same, errors.same) == (2, 20)
    assert (errors.misleading_different, errors.different) == (3, 760)
    assert errors.equal_error == pytest.approx(0.1, abs=0.01)
