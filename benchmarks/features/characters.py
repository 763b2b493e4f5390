"""Styles and all that is made from them, classifying and segmenting."""

import re
from functools import cache, partial

from benchmarks.draw import latencies
from benchmarks.features import inputs
from benchmarks.features.stage import Feature
from benchmarks.pages import DOTS
from core.workspace.datasets import list_datasets
from tests.dashboard import idle

COUNTS = (300, 3_000, 30_000)
CROPS = (40, 400, 4_000)
WORDS = (10, 100, 1_000)
EFFORT = 0.02


@cache
def studied(stage, count, workspace):
    """The dataset of these characters, with its styles."""
    path = inputs.table(stage.folder, count)
    stage.command("styles", path, "--out", stage.folder / "out", on=workspace)
    return next(each for each in list_datasets(workspace) if each.samples == count)


def on_run(stage, count, command, *flags):
    return stage.command(command, studied(stage, count, stage.scripted).name, *flags)


def show(stage, count, path, **query):
    stage.open(path, dataset=studied(stage, count, stage.served).id, **query)


def set_setting(stage, name, value):
    stage.page.get_by_text("Settings", exact=True).click()
    stage.button(name, "spinbutton").fill(str(value))
    stage.page.keyboard.press("Enter")
    idle(stage.page)


def read_table(stage, count):
    return stage.baseline("csv", inputs.table(stage.folder, count))


def styles(make, baseline, stage, count):
    path = make(stage.folder, count)
    yield stage.command("styles", path, "--out", stage.folder / "out")
    stage.open("data")

    def upload():
        stage.upload(path)
        stage.until(button := stage.button("Import and find styles"))
        button.click()

    yield stage.timed(upload, stage.page.locator(".card"))
    yield stage.baseline(baseline, path)


def edit(stage, count):
    yield on_run(stage, count, "edit", "--split", "0", "1")
    show(stage, count, "curate", character="0")
    stage.until(stage.page.get_by_text("Average", exact=True))
    yield stage.clicked(stage.button("Split in two"), ".tall button")
    yield read_table(stage, count)


def audit(stage, count):
    yield on_run(stage, count, "audit", "--out", stage.folder / "audit.csv")
    show(stage, count, "")
    yield stage.clicked(stage.link("Audit"), ".suspect")
    yield stage.baseline("neighbours", inputs.table(stage.folder, count))


def quick_map(stage, count):
    yield on_run(stage, count, "report", "--sections", "maps", "--out", stage.folder / "map.html")
    show(stage, count, "map", layout="PCA", character="1")
    yield stage.clicked(stage.page.locator("[data-pick='0']"), DOTS)
    yield stage.baseline("pca", inputs.table(stage.folder, count))


def umap(stage, count):
    yield None
    show(stage, count, "map", layout="PCA", character="0")
    waiting = stage.page.get_by_text("Showing a quick PCA map")

    def ask():
        stage.button("UMAP", "radio").click()
        stage.until(waiting)

    yield stage.timed(ask, stage.page.locator("body", has_not=waiting))
    stage.stop_jobs()
    yield stage.baseline("umap", inputs.table(stage.folder, count))


def report(stage, count):
    yield on_run(stage, count, "report", "--out", stage.folder / "report.html")
    show(stage, count, "")
    yield stage.downloaded("Report")
    yield read_table(stage, count)


def export(kind, tab, button, baseline, stage, count):
    yield on_run(stage, count, "export", "--as", kind, "--out", stage.folder / "export")
    show(stage, count, "share", tab=tab)
    yield stage.downloaded(button)
    yield stage.baseline(baseline, inputs.table(stage.folder, count))


def bundle(stage, count):
    yield on_run(stage, count, "bundle", "--out", stage.folder / "ours.inkatlas")
    show(stage, count, "share", tab="Bundles and backups")
    yield stage.downloaded("Download the bundle")
    yield stage.baseline("repack", inputs.table(stage.folder, count))


def open_bundle(stage, count):
    """It holds other ink than the workspaces do."""
    sender, path = stage.workspace(f"sender-{count}"), stage.folder / "theirs.inkatlas"
    stage.command("bundle", studied(stage, count + 1, sender).name, "--out", path, on=sender)
    yield stage.command("bundle", "--open", path)
    stage.open("share", tab="Bundles and backups")
    news = stage.page.get_by_test_id("stAlertContentSuccess")
    yield stage.timed(partial(stage.upload, path), news)
    yield stage.baseline("repack", inputs.table(stage.folder, count))


def classify(stage, count):
    path = inputs.table(stage.folder, count)
    yield stage.command("classify", path, "--out", stage.folder / "answers.csv")
    show(stage, count, "draw")
    yield max(latencies(stage.page, "ace")) / 1000
    yield stage.baseline("neighbours", path)


def train(stage, count):
    yield on_run(stage, count, "train", "--effort", EFFORT, "--out", stage.folder / "trained")
    show(stage, count, "train", tab="Recogniser")
    set_setting(stage, "Effort", EFFORT)
    yield stage.timed(stage.button("Train a recogniser").click, "What is taken for what")
    yield stage.baseline("neighbours", inputs.table(stage.folder, count))


def lstm(stage, count):
    yield on_run(stage, count, "styles", "--method=lstm", "--epochs=1", "--out", stage.folder / "o")
    show(stage, count, "train", method="lstm")
    set_setting(stage, "Most epochs", 1)
    yield stage.timed(stage.button("Find styles").click, "After 1 epoch")
    yield stage.baseline("epoch", inputs.table(stage.folder, count))


def segment(stage, count):
    path = inputs.words(stage.folder, count)
    yield stage.command("segment", path, "--out", stage.folder / "cut.csv")
    stage.command("import", path, "--name", path.stem, on=stage.served)
    stage.open("words", dataset=stage.id_of(path.stem))
    yield stage.timed(stage.button("Cut into characters").click, "each in a colour of its own")
    yield stage.baseline("csv", path)


READING = "PyArrow only reading the ink"
_NEIGHBOURS = "scikit-learn's nearest neighbour"
_REPACK = "PyArrow turning the ink into Parquet"
_of_characters = partial(Feature, counts=COUNTS, unit="characters")
FEATURES = [
    _of_characters("Styles: `atlas`", partial(styles, inputs.table, "k_means"), "k-means on paths"),
    Feature(
        "Styles: crops",
        partial(styles, inputs.crops, "k_means_of_crops"),
        "k-means on pixels",
        CROPS,
        "images",
    ),
    _of_characters("Curation: split a style", edit, READING),
    _of_characters("Curation: audit", audit, _NEIGHBOURS),
    _of_characters("Map: PCA", quick_map, "scikit-learn's PCA"),
    # Its time goes on compiling, and a map holds 1,000 samples at most, so one size does.
    _of_characters("Map: the first UMAP", umap, "umap-learn", counts=COUNTS[1:2] * 3),
    _of_characters("Report", report, READING),
    _of_characters(
        "Export: Excel", partial(export, "xlsx", "Tables", "Excel", "workbook"), "XlsxWriter"
    ),
    _of_characters(
        "Export: SVG", partial(export, "svg", "Figures", re.compile("All .* SVG"), "csv"), READING
    ),
    _of_characters("Bundle: pack", bundle, _REPACK),
    _of_characters("Bundle: open", open_bundle, _REPACK),
    _of_characters("Classify", classify, _NEIGHBOURS),
    _of_characters(f"Train a recogniser, effort {EFFORT}", train, _NEIGHBOURS),
    # After the rows that work on a dataset's newest run.
    _of_characters("Styles: `lstm`, one epoch", lstm, "One epoch in plain PyTorch"),
    Feature("Segment", segment, READING, WORDS, "words"),
]
