"""Each reader: `inspect`, and from an upload to its preview."""

from functools import partial

from benchmarks import spellings
from benchmarks.features import inputs
from benchmarks.features.stage import Feature
from core.ink.writing import ink_bytes
from tests.helpers import encoded, zipped

COUNTS = (100, 1_000, 10_000)
_FEWER = {"Excel": (30, 300, 3_000)}  # as the file takes long to write


def written(suffix):
    return partial(ink_bytes, name=suffix)


def each(part, spell, suffix):
    """A ZIP with a file for each page or sample."""
    return lambda ink: zipped({f"{i}{suffix}": spell(one) for i, one in enumerate(part(ink))})


paged = partial(each, spellings.pages)

# Each one's suffix and maker, and the name and description of its baseline.
READERS = {
    "CSV": (".csv", written(".csv"), "csv", "PyArrow"),
    "Parquet": (".parquet", written(".parquet"), "parquet", "PyArrow"),
    "Excel": (".xlsx", spellings.excel, "excel", "calamine"),
    "JSON Lines": (".jsonl", written(".jsonl"), "json_lines", "`json`"),
    "SVC": (".zip", paged(spellings.svc, ".svc"), "svc", "`numpy.loadtxt`"),
    "InkML": (".inkml", written(".inkml"), "inkml", "ElementTree"),
    "PowerPoint": (".pptx", spellings.slides, "slides", "ElementTree"),
    "IAM-OnDB": (".zip", paged(spellings.iam, ".xml"), "iam", "ElementTree"),
    "UNIPEN": (".zip", lambda ink: zipped({"a.dat": spellings.unipen(ink)}), "unipen", "`split`"),
    "UJI v2": (".txt", spellings.uji, "uji", "`split`"),
    "Omniglot": (
        ".zip",
        each(spellings.samples, spellings.omniglot, ".txt"),
        "omniglot",
        "`split`",
    ),
    "Quick, Draw!": (".ndjson", spellings.quickdraw, "quickdraw", "`json`"),
    "signature_pad": (".zip", paged(spellings.signature, ".json"), "signature", "`json`"),
    "SVG": (".zip", paged(spellings.svg, ".svg"), "svg", "ElementTree"),
    "Xournal++": (".zip", paged(spellings.xournal, ".xopp"), "xournal", "ElementTree"),
    "reMarkable": (".zip", paged(spellings.remarkable, ".rm"), "unzip", "Only unzipping"),
    "Wacom UIM": (".zip", paged(spellings.uim, ".uim"), "unzip", "Only unzipping"),
}


def read(suffix, make, baseline, stage, count):
    ink = inputs.characters(count)
    (path := stage.folder / f"ink{suffix}").write_bytes(encoded(make(ink)))
    yield stage.command("inspect", path, "--strict")
    stage.open("data")
    yield stage.timed(partial(stage.upload, path), stage.button("Import and find styles"))
    yield stage.baseline(baseline, path)


FEATURES = [
    Feature(f"Read {name}", partial(read, *how), baseline, _FEWER.get(name, COUNTS), "characters")
    for name, (*how, baseline) in READERS.items()
]
