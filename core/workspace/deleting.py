"""Deleting datasets and collections, or one writer in them, with all that came from that ink."""

import hashlib
import io
import re
import secrets
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from core.arrays import IntArray, offsets_of
from core.errors import InkatlasError
from core.ink.collection import Ink
from core.report.wording import count, listed
from core.scans.page import Page
from core.styles.chunks import chunks
from core.workspace import datasets, edits, jobs, samples
from core.workspace.bundles.layout import column, tables_of
from core.workspace.database import Connection, Workspace
from core.workspace.traces import Traces, traces_of

_AMONG = "IN (SELECT unnest(?::VARCHAR[]))"
_PLACES = (
    "(SELECT id, name, created FROM datasets UNION ALL SELECT id, name, created FROM collections)"
)
_NAMED = 5


@dataclass(frozen=True)
class Loss:
    """What a deletion takes. As text, it is what people are told before they agree."""

    writer: str | None
    places: dict[str, str]  # the names of the datasets and collections, by id
    samples: dict[str, IntArray]  # positions, by dataset
    pages: list[str]
    counts: dict[str, int]  # by noun
    traces: Traces

    def __str__(self) -> str:
        what = quoted(list(self.places.values()))
        if self.writer:
            what = f"The writer “{self.writer}” will be deleted from {what}"
        else:
            what += " will be deleted"
        text = f"{what}, with {listed([count(n, noun) for noun, n in self.counts.items() if n])}."
        if pruned := self.traces.pruned.values():
            names = quoted([each.name for each in pruned])
            text += f" {count(self.traces.examples, 'example')} will be taken out of the "
            text += f"catalogue{'s' * (len(pruned) > 1)} {names}."
            if emptied := [each.name for each in pruned if not each.entries]:
                text += f" Nothing of {quoted(emptied)} will be left."
        return f"{text} This cannot be undone."


def quoted(names: Sequence[str]) -> str:
    more = [f"{len(names) - _NAMED:,} more"] * (len(names) > _NAMED)
    return listed([*(f"“{name}”" for name in names[:_NAMED]), *more])


def places(workspace: Workspace, writer: str | None = None) -> dict[str, str]:
    """The names of the datasets and collections, by id: all, or those that hold this writer."""
    with workspace.transaction() as db:
        every = _places(db)
        return _holding(db, every, writer)[0] if writer is not None else every


def foresee(workspace: Workspace, ids: Sequence[str], writer: str | None = None) -> Loss:
    with workspace.transaction() as db:
        return _loss(db, workspace, ids, writer)


def delete(workspace: Workspace, ids: Sequence[str], writer: str | None = None) -> dict[str, str]:
    """These datasets and collections or, given a writer, only that writer's part of them.

    What loses a writer gets a new id, so that nobody who still holds the old one can save edits by
    the old positions, or what they have learnt from that writer. Returns the new ids by the old.
    """
    renamed = {}
    with workspace.erasing() as db:
        loss = _loss(db, workspace, ids, writer)
        touched = list(loss.places)
        stale = column(db, f"SELECT id FROM runs WHERE dataset {_AMONG}", touched)
        loss.traces.remove(db)
        owned = [table for table, columns in tables_of(db).items() if "dataset" in columns]
        for old, gone in loss.samples.items():
            dataset = datasets.get_dataset(db, old)
            if writer and len(gone) < dataset.samples:
                renamed[old] = _keep_the_rest(db, workspace, dataset, gone, writer)
            db.execute("DELETE FROM datasets WHERE id = ?", [old])
            for table in owned:
                db.execute(f"DELETE FROM {table} WHERE dataset = ?", [old])
        _delete_pages(db, loss.pages)
        for old in column(db, f"SELECT id FROM collections WHERE id {_AMONG}", touched):
            renamed[old] = new = secrets.token_hex(4)
            db.execute("UPDATE collections SET id = ? WHERE id = ?", [new, old])
            db.execute("UPDATE pages SET collection = ? WHERE collection = ?", [new, old])
        for each in touched:
            db.execute("DELETE FROM derived WHERE contains(sources, ?)", [each])
        datasets.delete_orphans(db)
        datasets.delete_profiles(db)
        jobs.remove_jobs(workspace, {*touched, *stale} - set(column(db, "SELECT id FROM runs")))
    return renamed


def delete_pages(workspace: Workspace, collection_id: str, page_id: str | None = None) -> None:
    """One page or the whole collection, with all that was learnt from it."""
    with workspace.erasing() as db:
        query = "SELECT id FROM pages WHERE collection = ? AND id = coalesce(?, id)"
        _delete_pages(db, column(db, query, collection_id, page_id))
        db.execute("DELETE FROM derived WHERE contains(sources, ?)", [collection_id])
        datasets.delete_profiles(db)


def _places(db: Connection) -> dict[str, str]:
    return dict(db.execute(f"SELECT id, name FROM {_PLACES} ORDER BY created").fetchall())


def _holding(
    db: Connection, places: dict[str, str], writer: str | None
) -> tuple[dict[str, str], dict[str, IntArray], list[str]]:
    """Those of the places that hold the writer, the samples and the pages. None is everyone."""
    theirs = "writer = coalesce(?, writer)"
    query = f"SELECT id, collection FROM pages WHERE collection {_AMONG} AND {theirs}"
    pages = dict(db.execute(query, [list(places), writer]).fetchall())
    # A letter that was boxed before its page had a writer is known by the page.
    query = f"""
        SELECT dataset, list(position ORDER BY position) FROM samples WHERE dataset {_AMONG} AND (
            {theirs} OR regexp_extract(metadata, '"page_id": "(\\w+)"', 1) IN (
                SELECT id FROM pages WHERE writer = ?
            )
        ) GROUP BY dataset
    """
    rows = db.execute(query, [list(places), writer, writer]).fetchall()
    found = {dataset: np.array(positions) for dataset, positions in rows}
    holding = {*found, *pages.values()}
    return {key: name for key, name in places.items() if key in holding}, found, list(pages)


def _loss(db: Connection, workspace: Workspace, ids: Sequence[str], writer: str | None) -> Loss:
    if writer == "":
        raise InkatlasError("Say which writer to delete.")
    every = _places(db)
    if not set(ids) <= every.keys():
        raise InkatlasError("The dataset has been deleted or changed meanwhile. Look at it again.")
    chosen = {key: every[key] for key in ids}
    holding, gone, pages = _holding(db, chosen, writer)
    if writer and not holding:
        raise InkatlasError(
            f"There is no writer “{writer}” in {quoted(list(chosen.values())) or 'the workspace'}."
        )

    def parts(going: bool) -> Iterator[tuple[Ink, IntArray]]:
        for key, size in db.execute("SELECT id, samples FROM datasets").fetchall():
            if len(part := np.flatnonzero(np.isin(np.arange(size), gone.get(key, [])) == going)):
                yield datasets.read_ink(db, workspace, datasets.get_dataset(db, key)), part

    traces = traces_of(db, lambda: parts(True), parts(False)) if gone else Traces()
    whole = [key for key in gone if len(gone[key]) == datasets.get_dataset(db, key).samples]

    def rows(table: str, of: list[str]) -> int:
        return len(column(db, f"SELECT 1 FROM {table} WHERE dataset {_AMONG}", of))

    logs = ((edits.read_edits(db, key), part) for key, part in gone.items())
    taught = f"SELECT 1 FROM lessons WHERE dataset {_AMONG} OR id {_AMONG}"
    counts = {
        "sample": sum(map(len, gone.values())),
        "page": len(pages),
        "run": rows("runs", list(gone)),
        "recogniser": rows("recognisers", list(gone)),
        "edit": sum(len(log) - len(edits.without(log, part)) for log, part in logs),
        "taught example": len(column(db, taught, whole, traces.lessons)),
    }
    return Loss(writer, holding if writer else chosen, gone, pages, counts, traces)


def _keep_the_rest(
    db: Connection, workspace: Workspace, dataset: datasets.Dataset, gone: IntArray, writer: str
) -> str:
    """Move all that stays to a new dataset of the same name, and return its id."""
    new, kept = secrets.token_hex(4), np.delete(np.arange(dataset.samples), gone)
    ink, digest, synthetic = datasets.read_ink(db, workspace, dataset), "", False
    for rows in chunks(len(kept), samples.WRITTEN):
        samples.append(db, new, rows.start, part := ink.take(kept[rows]))
        digest = datasets.chained(digest, part) if digest else part.digest
        synthetic |= bool(part.synthetic)
    named = (set(ink.fields[name][kept].tolist()) - {""} for name in ("label", "writer"))
    row = [new, dataset.name, digest, len(kept), *map(len, named), synthetic, dataset.created]
    db.execute("INSERT INTO datasets VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)
    edits.write_edits(db, new, edits.without(edits.read_edits(db, dataset.id), gone))
    db.execute("UPDATE lessons SET dataset = ? WHERE dataset = ?", [new, dataset.id])
    if files := _files_left(db, dataset, gone, writer):
        db.executemany("INSERT INTO files VALUES (?, ?, ?, ?, ?)", [[new, *row] for row in files])
    return new


def _files_left(
    db: Connection, dataset: datasets.Dataset, gone: IntArray, writer: str
) -> list[tuple[object, ...]]:
    """The list of imported files, without those that were all the writer's or that name them."""
    rows = db.execute(
        "SELECT * EXCLUDE dataset FROM files WHERE dataset = ?", [dataset.id]
    ).fetchall()
    offsets = offsets_of([size or 0 for _, _, size, _ in rows])
    # Files that repeated each other's samples do not add up, and cannot be told apart by position.
    lost = np.diff(np.searchsorted(gone, offsets)) * (offsets[-1] == dataset.samples)
    naming = re.compile(rf"(?<![^\W_]){re.escape(writer)}(?![^\W_])")
    return [
        (name, key, size and size - less, reason)
        for (name, key, size, reason), less in zip(rows, lost.tolist(), strict=True)
        if size != less and not naming.search(f"{name} {reason or ''}")
    ]


def _delete_pages(db: Connection, ids: list[str]) -> None:
    """A PDF or TIFF file can hold other writers' pages too. Each of those becomes a PNG."""
    frames = f"SELECT hash, frame FROM pages WHERE id {_AMONG}"
    shared = f"""
        SELECT DISTINCT hash, frame FROM pages WHERE id NOT {_AMONG} AND hash IN (
            SELECT hash FROM ({frames} EXCEPT SELECT hash, frame FROM pages WHERE id NOT {_AMONG})
        )
    """
    for old, frame in db.execute(shared, [ids] * 3).fetchall():
        from core.scans.decoding import decode

        ((data,),) = db.execute("SELECT content FROM page_files WHERE hash = ?", [old]).fetchall()
        decode(Page("", "", data, frame)).save(png := io.BytesIO(), "PNG", compress_level=3)
        new = hashlib.sha256(png.getvalue()).hexdigest()
        db.execute("DELETE FROM page_files WHERE hash = ?", [new])
        db.execute("INSERT INTO page_files VALUES (?, ?)", [new, png.getvalue()])
        page = "WHERE hash = ? AND frame = ?"
        db.execute(
            f"DELETE FROM profiles WHERE page IN (SELECT id FROM pages {page})", [old, frame]
        )
        db.execute(f"UPDATE pages SET hash = ?, frame = 0 {page}", [new, old, frame])
    db.execute(f"DELETE FROM pages WHERE id {_AMONG}", [ids])
    db.execute("DELETE FROM collections WHERE id NOT IN (SELECT collection FROM pages)")
    db.execute("DELETE FROM page_files WHERE hash NOT IN (SELECT hash FROM pages)")
