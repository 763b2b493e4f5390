"""Write a bundle."""

import json
import time
import zipfile
from collections.abc import Collection, Sequence
from typing import IO

import numpy as np
from pyarrow.parquet import ParquetWriter

from core.arrays import thinned
from core.errors import InkatlasError
from core.ink.collection import Ink
from core.progress import Progress, silent
from core.styles.catalogue import Catalogue
from core.workspace import catalogues, datasets, schema
from core.workspace.bundles import layout
from core.workspace.bundles.layout import column
from core.workspace.database import Connection, Workspace
from core.workspace.lessons import STARTER

_PARQUET = {"compression": "zstd", "use_dictionary": False, "write_statistics": False}
_TRIED = 4  # of a catalogue's styles, to tell which dataset it is from


def pack(
    workspace: Workspace,
    file: IO[bytes],
    ids: Sequence[str] | None = None,
    progress: Progress = silent,
) -> None:
    """These datasets and collections or, without `ids`, everything, as it is at one moment."""
    workspace.require_edit()
    own = _own_catalogues(workspace, ids) if ids else []
    with workspace.transaction() as db, zipfile.ZipFile(file, "w") as archive:
        tables, rows, unpacked = layout.tables_of(db), {}, 0
        wanted = _wanted(db, ids, own)
        for done, (table, columns) in enumerate(tables.items()):
            progress("Packing", done, len(tables))
            key = layout.owner_column(table, columns) or layout.SHARED[table][0]
            keys = wanted[
                "owners" if table not in layout.SHARED else key if key == "run" else table
            ]
            # With a parameter, DuckDB would hold the whole result at once.
            db.execute("SET VARIABLE wanted = ?::VARCHAR[]", [keys])
            reader = layout.batches(
                db, table, columns, f"list_contains(getvariable('wanted'), {key})"
            )
            rows[table] = 0
            with (
                archive.open(_entry(f"{table}.parquet"), "w", force_zip64=True) as member,
                ParquetWriter(member, reader.schema, **_PARQUET) as writer,
            ):
                for batch in reader:
                    writer.write_batch(batch)
                    rows[table], unpacked = rows[table] + len(batch), unpacked + batch.nbytes
        layout.check_size(unpacked, sum(each.file_size for each in archive.infolist()))
        manifest = {
            "format": layout.FORMAT,
            "version": layout.VERSION,
            "workspace_format": len(schema.MIGRATIONS),
            "rows": rows,
        }
        archive.writestr(_entry(layout.MANIFEST), json.dumps(manifest, indent=2))


def _entry(name: str) -> zipfile.ZipInfo:
    return zipfile.ZipInfo(name, time.localtime()[:6])


def _wanted(
    db: Connection, ids: Sequence[str] | None, own_catalogues: Collection[str]
) -> dict[str, list[str]]:
    """The keys of the rows to pack."""
    every = column(db, "SELECT id FROM datasets UNION SELECT id FROM collections")
    if ids is not None and not set(ids) <= set(every):
        raise InkatlasError("The dataset has been deleted.")
    owners = [*every, STARTER] if ids is None else list(ids)
    runs = "FROM runs WHERE list_contains(?::VARCHAR[], dataset)"
    applied = (
        json.loads(each).get("catalogue") for each in column(db, f"SELECT settings {runs}", owners)
    )
    pages = "SELECT hash FROM pages WHERE list_contains(?::VARCHAR[], collection)"
    return {
        "owners": owners,
        "run": column(db, f"SELECT id {runs}", owners),
        "models": column(db, f"SELECT model {runs} AND model IS NOT NULL", owners),
        "page_files": column(db, pages, owners),
        "catalogues": column(db, "SELECT id FROM catalogues")
        if ids is None
        else [*own_catalogues, *filter(None, applied)],
    }


def _own_catalogues(workspace: Workspace, ids: Sequence[str]) -> list[str]:
    """Those saved from these datasets. The others hold other people's handwriting."""
    if not (saved := catalogues.list_catalogues(workspace)):
        return []
    inks = [
        datasets.load_ink(workspace, d) for d in datasets.list_datasets(workspace) if d.id in ids
    ]
    read = (Catalogue.from_json(catalogues.catalogue_file(workspace, each.id)) for each in saved)
    return [
        each.id
        for each, catalogue in zip(saved, read, strict=True)
        if any(_comes_from(catalogue, ink) for ink in inks)
    ]


def _comes_from(catalogue: Catalogue, ink: Ink) -> bool:
    """A catalogue names no dataset, so its examples are looked for among the samples."""
    tried = thinned(np.arange(len(catalogue.entries)), _TRIED).tolist()
    return all(_holds(ink, catalogue.entries[i].examples.take(np.arange(1))) for i in tried)


def _holds(ink: Ink, example: Ink) -> bool:
    if ink.images is not None or example.images is not None:
        from core.ink.images import thumbnail

        both = ink.images is not None and example.images is not None
        return both and example.images[0] in map(thumbnail, ink.images)  # type: ignore[index, arg-type]
    from core.styles.matching import anonymous_shapes

    shapes = anonymous_shapes(ink, np.flatnonzero(np.diff(ink.point_offsets) == len(example.xy)))
    return bool((shapes.xy.reshape(-1, *example.xy.shape) == example.xy).all(axis=(1, 2)).any())
