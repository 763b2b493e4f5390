"""`fused` on scans: its errors, its speed against only decoding the images, and spoiled pages."""

import csv
import io
import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.common import DATA, INKATLAS, seconds, show
from core.scans.cleaning import ink_of
from core.scans.collection import read_pages
from core.scans.decoding import decode
from core.writers import measures
from core.writers.documents import page_documents, writer_codes
from core.writers.evaluation import evaluate, remembered
from core.writers.identification import identify
from core.writers.training import train
from tests import spoiling

REFERENCE, TEST = DATA / "scans/iam/reference", DATA / "scans/iam/test"


def pages(folder):
    return read_pages([folder])[0]


def show_result(name, result):
    text = "EER {eer:.1%} ({eer_low:.1%} to {eer_high:.1%}), top-1 {top1:.1%}, Cllr {cllr:.3f}"
    show(name, (text + ", withheld {withheld:.1%}, {seconds:.0f} s").format(**result.figures))


def whole_process():
    def decode_all():
        for path in (*REFERENCE.glob("*.png"), *TEST.glob("*.png")):
            Image.open(path).load()

    timings = []
    for _ in range(3):
        with tempfile.TemporaryDirectory() as folder:
            out = Path(folder, "scores.csv")
            flags = ["--reference", REFERENCE, "--out", out, "--workspace", Path(folder, "own")]
            command = [*INKATLAS, "writers", "score", TEST, *flags]
            taken = seconds(lambda c=command: subprocess.run(c, check=True, capture_output=True))
            timings.append((taken, seconds(decode_all)))
            rows = list(csv.DictReader(out.read_text().splitlines()))
    ours, decoding = np.median(timings, axis=0)
    show(
        "`writers score`, whole process",
        f"{ours:.1f} s against {decoding:.1f} s: {ours / decoding:.1f}×",
    )
    writers = {page.name: page.writer for page in pages(TEST)}
    same = np.array([writers[row["a"]] == writers[row["b"]] for row in rows])
    scores, ratios = (np.array([float(r[c] or "nan") for r in rows]) for c in ("score", "log10_lr"))
    show(
        "  from its file",
        f"EER {measures.eer(scores, same):.2%}, Cllr {measures.cllr(ratios, same):.3f}",
    )


def spoiled(verifier, test):
    """Each writer's first page is spoiled, and matched against all the other, clean pages."""
    documents = page_documents(test)
    writers, clean = writer_codes(documents), verifier.profile(documents)[1]
    firsts = np.unique(writers, return_index=True)[1]
    for spoil in (bytes, spoiling.halved, spoiling.as_jpeg, spoiling.shadowed, spoiling.ruled):
        changed = [replace(test[i], data=spoil(test[i].data)) for i in firsts]
        _, profiles, rejected = verifier.profile(page_documents(changed))
        assert not rejected, rejected
        scores = verifier.compare(profiles, clean).scores
        scores[np.arange(len(firsts)), firsts] = -np.inf
        name = "clean" if spoil is bytes else spoil.__name__
        show(
            f"Top-1 of {len(firsts)} pages, {name}",
            f"{np.mean(writers[scores.argmax(axis=1)] == writers[firsts]):.0%}",
        )


def identification(verifier, test):
    """Half of the writers are known, by one page each."""
    documents = page_documents(test)
    writers = writer_codes(documents)
    enrolled = np.unique(writers, return_index=True)[1][::2]
    asked = np.setdiff1d(np.arange(len(test)), enrolled)
    known, among = [documents[i] for i in enrolled], np.isin(writers[asked], writers[enrolled])
    for name, each in (("with", verifier), ("without", train("fused", known, calibrate=False))):
        profiles = each.profile(documents)[1]
        found = identify(each, profiles[asked], profiles[enrolled], known)
        right = np.take(found.writers, found.scores.argmax(axis=1)) == [
            test[i].writer for i in asked
        ]
        none = np.array(found.none, bool)
        figures = right[among].mean(), none[among].mean(), none[~among].mean()
        title = f'Identify {name} a reference: top-1; "none" if known, and if not'
        show(title, "{:.1%}; {:.1%}, {:.1%}".format(*figures))


def halves(page):
    """A page as two pages with equal amounts of ink."""
    picture, parts = decode(page, grey=True), []
    edges = 0, int(np.median(np.nonzero(ink_of(page))[0])), picture.height
    for number in range(2):
        buffer = io.BytesIO()
        top, bottom = edges[number : number + 2]
        picture.crop((0, top, picture.width, bottom)).save(buffer, "PNG", compress_level=1)
        parts.append(replace(page, name=f"{page.name}/{number}", data=buffer.getvalue()))
    return parts


def other_collections(verifier, reference):
    csafe, bengali = pages(DATA / "scans/csafe"), pages(DATA / "scans/bengali")
    documents, profiles, _ = verifier.profile(page_documents(csafe))
    short, writers = np.array(["PHR" in each.name for each in documents]), writer_codes(documents)
    compared = verifier.compare(profiles[np.flatnonzero(short)], profiles[np.flatnonzero(~short)])
    same = np.equal.outer(writers[short], writers[~short]).ravel()
    figures = (
        measures.eer(compared.scores.ravel(), same),
        measures.cllr(compared.log10_lrs.ravel(), same),
    )
    show(
        f"CSAFE, {short.sum()} short texts against long ones",
        "EER {:.1%}, Cllr {:.3f}".format(*figures),
    )
    profiles = verifier.profile(page_documents(bengali))[1]
    withheld = np.isnan(
        verifier.compare(profiles, profiles).log10_lrs[np.triu_indices(len(bengali), 1)]
    )
    show("Bengali pairs that get no ratio from the English reference", f"{withheld.mean():.1%}")
    parts = page_documents([half for page in bengali for half in halves(page)])
    for method in ("fused", "hinge"):
        show_result(
            f"CSAFE, all pairs: {method}", evaluate(method, page_documents(csafe), reference)
        )
        show_result(f"Bengali, halves of one page (optimistic): {method}", evaluate(method, parts))


def main():
    whole_process()
    reference, test = remembered(page_documents(pages(REFERENCE))), pages(TEST)
    verifier = train("fused", reference)
    spoiled(verifier, test)
    identification(verifier, test)
    other_collections(verifier, reference)
