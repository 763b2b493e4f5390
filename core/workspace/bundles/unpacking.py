"""Read a bundle into a scratch workspace, and make sure that all of it can be used."""

import errno
import json
import os
import re
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import IO, Any

import duckdb
import numpy as np
import pyarrow as pa
from pyarrow.parquet import ParquetFile
from safetensors import SafetensorError

from core import limits
from core.errors import InkatlasError
from core.progress import Progress
from core.styles.catalogue import Catalogue
from core.workspace import (
    catalogues,
    datasets,
    edits,
    lessons,
    pages,
    recognisers,
    runs,
    samples,
    schema,
)
from core.workspace.bundles import layout
from core.workspace.bundles.layout import column
from core.workspace.database import Connection, Workspace, insert
from core.workspace.scratch import scratch_folder

_CONFIG: dict[str, Any] = {"enable_external_access": False, "checkpoint_threshold": "1GB"}
_MANIFEST_BYTES = 2**20
_ID = re.compile("[0-9a-z]{1,64}")  # They become the names of jobs' folders.
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OverflowError),
    *(pa.ArrowException, duckdb.Error, SafetensorError),
    *(ValueError, LookupError, TypeError, AttributeError),
)
_DAMAGED = "The bundle is damaged or incomplete, so nothing was opened. Ask for it again."
_FULL = "The disk is too full to unpack the bundle, so nothing was opened."
_NOT_ONE = "This is not an Inkatlas bundle, or it was cut short. Nothing was opened."


@dataclass(frozen=True, kw_only=True)
class Scratch(Workspace):
    """Nobody else uses it, so it stays open, and reads like any workspace."""

    db: Connection

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        yield self.db


@contextmanager
def unpacked(workspace: Workspace, file: IO[bytes], progress: Progress) -> Iterator[Scratch]:
    try:
        archive, manifest = _opened(file)
    except (*_DAMAGE, OSError) as error:
        raise InkatlasError(_NOT_ONE) from error
    with (
        workspace.explaining(),
        scratch_folder(workspace.folder) as folder,
        closing(duckdb.connect(Workspace(folder).file, config=_CONFIG)) as db,
    ):
        scratch = Scratch(folder, db=db)
        db.execute("PRAGMA disable_checkpoint_on_shutdown")
        try:
            _load(archive, manifest, scratch, progress)
            progress("Checking", 0, 1)
            _check(scratch)
        except (*_DAMAGE, OSError) as error:
            full = os.strerror(errno.ENOSPC) in str(error)
            raise InkatlasError(_FULL if full else _DAMAGED) from error
        yield scratch


def _opened(file: IO[bytes]) -> tuple[zipfile.ZipFile, dict[str, Any]]:
    packed, archive = file.seek(0, 2), zipfile.ZipFile(file)
    with archive.open(layout.MANIFEST) as member:
        manifest = json.loads(member.read(_MANIFEST_BYTES))
    _require(manifest["format"] == layout.FORMAT and manifest["workspace_format"] >= 1)
    if manifest["version"] > layout.VERSION or manifest["workspace_format"] > len(
        schema.MIGRATIONS
    ):
        raise InkatlasError("The bundle is from a newer release. Upgrade Inkatlas to open it.")
    layout.check_size(sum(each.file_size for each in archive.infolist()), packed)
    return archive, manifest | {"packed": packed}


def _load(
    archive: zipfile.ZipFile, manifest: dict[str, Any], scratch: Scratch, progress: Progress
) -> None:
    """Into tables of the format that it was packed from, which are then migrated."""
    db, version = scratch.db, manifest["workspace_format"]
    schema.apply(db, schema.MIGRATIONS[:version])
    tables, size, copy = layout.tables_of(db), 0, scratch.folder / "table.parquet"
    _require(tables.keys() == manifest["rows"].keys())
    db.begin()
    for done, (table, columns) in enumerate(tables.items()):
        progress("Unpacking", done, len(tables))
        with archive.open(f"{table}.parquet") as member, copy.open("wb") as sink:
            shutil.copyfileobj(member, sink)  # which checks its CRC
        with ParquetFile(copy) as rows:
            _require(rows.schema_arrow.names == [*columns])
            _require(rows.metadata.num_rows == manifest["rows"][table])
            for group in range(rows.num_row_groups):
                declared = rows.metadata.row_group(group).total_byte_size
                layout.check_size(size + declared, manifest["packed"])
                for batch in rows.iter_batches(4096, [group]):
                    layout.check_size(size := size + batch.nbytes, manifest["packed"])
                    batch.validate(full=True)
                    insert(db, table, layout.arrays(batch))
    db.commit()
    schema.apply(db, schema.MIGRATIONS[version:])


def _check(scratch: Scratch) -> None:
    """Everything is read as the pages will read it, since one bad row could stop them all.

    Ask for no more than the pages need: a sound backup that is refused is lost.
    """
    _check_keys(scratch.db)
    try:
        held = {dataset.id: dataset for dataset in datasets.list_datasets(scratch)}
        for dataset in held.values():
            _check_dataset(scratch, dataset)
        for run in runs.list_runs(scratch):
            _require(run.samples <= held[run.dataset].samples)
            _check_run(scratch, run)
        for trained in recognisers.list_recognisers(scratch):
            recognisers.load_evaluation(scratch, trained.id)
        for saved in catalogues.list_catalogues(scratch):
            Catalogue.from_json(catalogues.catalogue_file(scratch, saved.id))
        for collection in pages.list_collections(scratch):
            pages.list_pages(scratch, collection.id)
        lessons.load_lessons(scratch, lessons.STARTER)
    except InkatlasError as error:
        raise InkatlasError(_DAMAGED) from error


def _check_keys(db: Connection) -> None:
    owners = column(db, "SELECT id FROM datasets UNION ALL SELECT id FROM collections")
    _require(len(set(owners)) == len(owners))
    for table, columns in layout.tables_of(db).items():
        if columns.get("id") == "VARCHAR":
            _require(all(map(_ID.fullmatch, column(db, f"SELECT DISTINCT id FROM {table}"))))
        if key := layout.owner_column(table, columns):
            allowed = {*owners, lessons.STARTER} if table == "lessons" else set(owners)
            _require(set(column(db, f"SELECT DISTINCT {key} FROM {table}")) <= allowed)
        for name in columns.keys() & {"name", "label", "created", "digest"}:
            _require(not column(db, f"SELECT 1 FROM {table} WHERE {name} IS NULL LIMIT 1"))
    _require(not column(db, "SELECT hash FROM pages EXCEPT SELECT hash FROM page_files"))
    _require(not column(db, "SELECT hash FROM page_files WHERE hash != sha256(content)"))


def _check_dataset(scratch: Workspace, dataset: datasets.Dataset) -> None:
    """Compiled code trusts these offsets."""
    with scratch.transaction() as db:
        counted = "count(*), count(DISTINCT position), min(position)"
        query = f"SELECT {counted} FROM samples WHERE dataset = ?"
        _require(db.execute(query, [dataset.id]).fetchall() == [(dataset.samples,) * 2 + (0,)])
        ink = samples.load(db, dataset.id, dataset.samples)
    _require(len(ink) == dataset.samples > 0 and ink.stroke_offsets[-1] == len(ink.xy))
    _require((ink.stroke_sizes > 0).all() and (np.abs(ink.xy) <= limits.COORDINATE).all())
    _require(ink.images is not None or ink.stroke_counts.all())
    _require(all(isinstance(v, str) for values in ink.fields.values() for v in set(values)))
    for edit in edits.load_edits(scratch, dataset.id):
        str(edit)
        named = np.concatenate((edit.samples, edit.others))
        _require(((named >= 0) & (named < len(ink))).all())
    lessons.load_lessons(scratch, dataset.id)


def _check_run(scratch: Workspace, run: runs.Run) -> None:
    found = runs.load_characters(scratch, run.id).values()
    positions = np.concatenate([character.samples for character in found])
    _require(positions.min() >= 0 and positions.max() < run.samples)
    _require(len(np.unique(positions)) == len(positions))
    for character in found:
        clusters, codes = character.clustering.clusters, character.clustering.codes
        _require(
            clusters.dtype == character.samples.dtype == np.int64 and codes.dtype == np.float32
        )
        _require(clusters.shape == character.samples.shape == codes.shape[:-1] == (len(codes),))
        _require(len(character.clustering.styles) == len(character.samples) and clusters.min() >= 0)
    _require(not run.model or runs.load_model(scratch, run.model))


def _require(sound: object) -> None:
    if not sound:
        raise ValueError("not as Inkatlas writes it")
