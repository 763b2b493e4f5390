"""`python -m benchmarks.baselines NAME FILE` does a like job with plain libraries.

Each imports only what it needs, as it is timed as a whole process.
"""

import io
import sys
import zipfile
from pathlib import Path

import numpy as np

from benchmarks import plain
from benchmarks.plain import unipen as unipen


def unzip(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def csv(path):
    import pyarrow.csv

    options = pyarrow.csv.ConvertOptions(column_types={"label": pyarrow.string()})
    return pyarrow.csv.read_csv(path, convert_options=options)


def parquet(path):
    import pyarrow.parquet

    return pyarrow.parquet.ParquetFile(path).read()


def excel(path):
    from python_calamine import CalamineWorkbook

    return CalamineWorkbook.from_path(path).get_sheet_by_index(0).to_python()


def decode(path):
    from PIL import Image

    return {name: Image.open(io.BytesIO(data)).convert("L") for name, data in unzip(path).items()}


def repack(path):
    import pyarrow.parquet

    pyarrow.parquet.write_table(csv(path), io.BytesIO(), compression="zstd")


def workbook(path):
    """A row for each sample."""
    import xlsxwriter

    rows = (
        csv(path).group_by(["sample", "label", "writer"]).aggregate([("x", "mean"), ("y", "max")])
    )
    with xlsxwriter.Workbook(io.BytesIO()) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows.to_pylist()):
            sheet.write_row(number, 0, row.values())


def paths(path):
    """Each sample's label, and 30 of its points as (x, y, stroke), centred and scaled."""
    table = csv(path)
    samples = table["sample"].combine_chunks().dictionary_encode().indices.to_numpy()
    starts = np.flatnonzero(np.diff(samples, prepend=-1, append=-1))
    picked = np.linspace(starts[:-1], starts[1:] - 1, 30, axis=1).astype(int)
    points = np.stack([table[name].to_numpy()[picked] for name in ("x", "y", "stroke")], axis=2)
    points = ((points - points.mean(axis=1, keepdims=True)) / (1000, 1000, 1)).astype(np.float32)
    return np.array(table["label"].take(starts[:-1]).to_pylist()), points.reshape(len(points), -1)


def clustered(labels, vectors):
    from sklearn.cluster import KMeans

    for label in set(labels):
        own = vectors[labels == label]
        KMeans(min(10, len(own)), random_state=0).fit(own)


def k_means(path):
    clustered(*paths(path))


def k_means_of_crops(path):
    images = decode(path)
    pixels = np.array([np.ravel(image.resize((32, 32))) for image in images.values()], np.float32)
    clustered(np.array([name.partition("/")[0] for name in images]), pixels)


def neighbours(path):
    from sklearn.neighbors import KNeighborsClassifier

    labels, vectors = paths(path)
    KNeighborsClassifier(1).fit(vectors, labels).predict(None)


def mapped(path):
    """As many of one character as a map shows."""
    labels, vectors = paths(path)
    return vectors[labels == "0"][:1000]


def pca(path):
    from sklearn.decomposition import PCA

    PCA(2).fit_transform(mapped(path))


def umap(path):
    from umap import UMAP

    UMAP().fit_transform(mapped(path))


def epoch(path):
    """On as many samples as `lstm` learns from."""
    from benchmarks import thesis

    thesis.train(paths(path)[1][:20_000].reshape(-1, 30, 3), 1)


if __name__ == "__main__":
    name, file = sys.argv[1], Path(sys.argv[2])
    if name in globals():
        globals()[name](file)
    else:
        for data in unzip(file).values() if file.suffix == ".zip" else [file.read_bytes()]:
            getattr(plain, name)(data)
