"""Add a bundle to a workspace. Nothing that is there is changed: what would clash gets new ids."""

import secrets
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import IO

from core.progress import Progress, silent
from core.workspace import datasets, edits, recognisers, runs
from core.workspace.bundles import layout
from core.workspace.bundles.layout import OWNERS, SHARED, Tables, column
from core.workspace.bundles.unpacking import unpacked
from core.workspace.database import Connection, Workspace, insert, select

# Two copies of a dataset can differ in these and still hold the same.
_INCIDENTAL = {*OWNERS, "id", "batch", "run", "model", "asked"}


@dataclass(frozen=True)
class Opened:
    kind: str  # "dataset" or "collection"
    id: str
    name: str
    packed_as: str
    added: bool  # or else the very same was there already

    def __str__(self) -> str:
        if not self.added:
            return f'The {self.kind} "{self.name}" is here already, exactly as in the bundle.'
        renamed = f' as "{self.name}", since that name is taken' * (self.name != self.packed_as)
        return f'Added the {self.kind} "{self.packed_as}"{renamed}.'


@dataclass(frozen=True)
class _Named:
    name: str


def open_bundle(workspace: Workspace, file: IO[bytes], progress: Progress = silent) -> list[Opened]:
    """All of it is added in one transaction, or none of it."""
    workspace.require_edit()
    with unpacked(workspace, file, progress) as scratch:
        held = {each.id: each for each in datasets.list_datasets(scratch)}
        logs = {each: edits.load_edits(scratch, each) for each in held}
        made, trained = runs.list_runs(scratch), recognisers.list_recognisers(scratch)
        progress("Adding", 0, 1)
        with workspace.transaction() as ours:
            merge = _Merge(scratch.db, ours, layout.tables_of(ours))
            opened = {old: new for kind in OWNERS for old, new in merge.place(kind).items()}
            digests = merge.part_results([r for r in made if opened[r.dataset].added], held)
            for each in (each for each in trained if opened[each.dataset].added):
                before, log = held[each.dataset], logs[each.dataset]
                digest = digests.get(before.digest, before.digest)
                after = replace(before, id=opened[each.dataset].id, digest=digest)
                if after != before:
                    keys = (
                        recognisers.recogniser_key(d, log, each.settings) for d in (before, after)
                    )
                    merge.rename("recognisers", "", each.id, _like(each.id, *keys))
            merge.copy()
    return list(opened.values())


@dataclass(frozen=True)
class _Merge:
    """Changes `theirs`, the unpacked bundle, until its rows can stand beside `ours`."""

    theirs: Connection
    ours: Connection
    tables: Tables

    def place(self, kind: str) -> dict[str, Opened]:
        """Give each dataset or collection a free id and name, or drop it if it is here already."""
        table, opened = OWNERS[kind], {}
        listed = f"SELECT id, name, created FROM {table} ORDER BY created"
        here, coming = (db.execute(listed).fetchall() for db in (self.ours, self.theirs))
        taken = column(self.ours, "SELECT id FROM datasets UNION SELECT id FROM collections")
        names = [name for _, name, _ in here]
        owned = [name for name, columns in self.tables.items() if kind in columns]
        for old, name, created in coming:
            twins = (
                row for row in here if row[2] == created and self._same(owned, kind, old, row[0])
            )
            if twin := next(twins, None):
                opened[old] = Opened(kind, twin[0], twin[1], name, False)
                for each, key in ((table, "id"), *((each, kind) for each in owned)):
                    self.theirs.execute(f"DELETE FROM {each} WHERE {key} = ?", [old])
                continue
            new, shown = secrets.token_hex(4) if old in taken else old, name
            if name in names:
                shown = datasets.free_name(name, map(_Named, [*names, *(row[1] for row in coming)]))
            names.append(shown)
            self.theirs.execute(f"UPDATE {table} SET name = ? WHERE id = ?", [shown, old])
            self.rename(table, kind, old, new)
            opened[old] = Opened(kind, new, shown, name, True)
        return opened

    def part_results(
        self, made: list[runs.Run], held: Mapping[str, datasets.Dataset]
    ) -> dict[str, str]:
        """Equal ink and settings give one id, but another machine can give other results.

        Such a dataset gets a digest of its own, and so its own runs and models. Returns the new
        digests by the old.
        """
        clashing = [run for run in made if self._clashes(run)]
        digests = {held[run.dataset].digest: secrets.token_hex(32) for run in clashing}
        for run in made:
            if new := digests.get(old := held[run.dataset].digest):
                settings = run.settings
                self.rename(
                    "runs",
                    "run",
                    run.id,
                    _like(run.id, settings.run_key(old), settings.run_key(new)),
                )
                if run.model:
                    keys = settings.model_key(old), settings.model_key(new)
                    self.rename("models", "model", run.model, _like(run.model, *keys))
        for old, new in digests.items():
            self.theirs.execute("UPDATE datasets SET digest = ? WHERE digest = ?", [new, old])
        return digests

    def copy(self) -> None:
        datasets.delete_orphans(self.theirs)
        self.theirs.execute("DELETE FROM page_files WHERE hash NOT IN (SELECT hash FROM pages)")
        for table, keys in SHARED.items():
            self._drop_known(table, keys)
        self._drop_known("lessons", ("dataset", "id"))
        for table in ("pages", "recognisers"):  # which are looked up by id alone
            here, coming = (
                column(db, f"SELECT id FROM {table}") for db in (self.ours, self.theirs)
            )
            for taken in set(here) & set(coming):
                self.rename(table, "", taken, secrets.token_hex(6))
        for table, columns in self.tables.items():
            if columns.get("id") == "BIGINT":  # counted across the whole workspace, as edits are
                (last,) = column(self.ours, f"SELECT coalesce(max(id), 0) FROM {table}")
                for name in columns.keys() & {"id", "batch"}:
                    self.theirs.execute(f"UPDATE {table} SET {name} = {name} + ?", [last])
            for batch in layout.batches(self.theirs, table, columns):
                insert(self.ours, table, layout.arrays(batch))

    def _clashes(self, run: runs.Run) -> bool:
        def differs(tables: list[str], key: str, value: str | None) -> bool:
            known = column(self.ours, f"SELECT 1 FROM {tables[0]} WHERE {key} = ?", value)
            return bool(known) and not self._same(tables, key, value, value)

        return differs(["characters", "members", "metrics"], "run", run.id) or differs(
            ["models"], "id", run.model
        )

    def _same(self, tables: Iterable[str], key: str, theirs: str | None, ours: str | None) -> bool:
        for table in tables:
            compared = ", ".join(name for name in self.tables[table] if name not in _INCIDENTAL)
            query = f"SELECT count(*), sum(hash({compared})) FROM {table} WHERE {key} = ?"
            sides = ((self.theirs, theirs), (self.ours, ours))
            if len({db.execute(query, [value]).fetchall()[0] for db, value in sides}) > 1:
                return False
        return True

    def rename(self, table: str, referring: str, old: str, new: str) -> None:
        """An id, and every column called `referring` that holds it."""
        places = [
            (name, referring) for name, columns in self.tables.items() if referring in columns
        ]
        for each, key in [(table, "id"), *places] * (old != new):
            self.theirs.execute(f"UPDATE {each} SET {key} = ? WHERE {key} = ?", [new, old])

    def _drop_known(self, table: str, keys: tuple[str, ...]) -> None:
        self.theirs.register(
            "known", select(self.ours, f"SELECT DISTINCT {', '.join(keys)} FROM {table}")
        )
        equal = " AND ".join(f"{table}.{key} = known.{key}" for key in keys)
        self.theirs.execute(f"DELETE FROM {table} USING known WHERE {equal}")
        self.theirs.unregister("known")


def _like(old: str, key_before: str, key_after: str) -> str:
    """The id under which a request will look for it, if one would have found it before."""
    return key_after if old == key_before else secrets.token_hex(8)
