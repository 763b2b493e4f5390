"""One DuckDB file shared by the dashboard, its workers and the command line.

A process that has the file open locks out all others. So each takes a file lock, connects, runs
one transaction and closes, and computes outside the lock.

A `Workspace` carries the role of whoever holds it, and refuses what that role may not do.
"""

import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import duckdb
import filelock
import platformdirs
import pyarrow as pa

from core.access.roles import Role
from core.errors import InkatlasError
from core.faults import advice
from core.workspace import mapped, schema, scratch

Connection = duckdb.DuckDBPyConnection

FILES = "files"  # among the sources of what is derived, for those that are not stored

_LOCK_SECONDS = 300
_CONFIG: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "enable_external_access": False,
}


class HeldError(InkatlasError):
    """A program other than Inkatlas has the file open."""


@dataclass(frozen=True)
class Workspace:
    folder: Path
    role: Role = Role.OWNER

    @classmethod
    def at(cls, folder: Path | None = None) -> "Workspace":
        """The given folder, else `INKATLAS_HOME`, else the user's data folder."""
        chosen = folder or os.environ.get("INKATLAS_HOME")
        default = platformdirs.user_data_path("inkatlas", appauthor=False)
        return cls(Path(chosen or default).expanduser().absolute())

    @property
    def file(self) -> Path:
        return self.folder / "workspace.duckdb"

    def held_by(self, role: Role) -> "Workspace":
        return replace(self, role=role)

    def require(self, allowed: bool) -> None:
        if not allowed:
            raise InkatlasError(self.role.refusal)

    def require_edit(self) -> None:
        """For whatever changes the workspace other than through a transaction."""
        self.require(self.role.may_edit)

    def worded(self, message: str) -> str:
        """A message for its holder. Only the owner learns where things lie on this machine."""
        if self.role is Role.OWNER:
            return message
        code = Path(__file__).parents[2]
        places = (self.folder, code, Path.home(), Path(sys.prefix), Path(tempfile.gettempdir()))
        known = "|".join(re.escape(str(place)) for place in places if place.name)
        return re.sub(rf"(?<!\w)(?:{known})(?!\w)[^\s'\":,)]*", "(on the server)", message)

    def stamp(self) -> tuple[int, ...]:
        """Changes with every write, and costs no connection. It guards what is cached by it."""
        self.require(self.role.may_read)
        try:
            return tuple(
                value
                for path in self.folder.glob(f"{self.file.name}*")
                for value in (path.stat().st_mtime_ns, path.stat().st_size)
            )
        except FileNotFoundError:  # The write-ahead log went while we looked.
            return self.stamp()

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        """All of the block's changes are kept, or none."""
        self.require(self.role.may_read)
        with self._locked():
            if self._unerased.exists() and self._has_room():
                with suppress(duckdb.Error, OSError):  # Reading goes on meanwhile.
                    self._erase()
            with self._begun() as db:
                yield db

    @contextmanager
    def erasing(self) -> Iterator[Connection]:
        """A transaction whose deleted rows are then wiped, since DuckDB leaves them readable.

        If that is cut short, the next transaction finishes it.
        """
        self.require_edit()
        with self._locked():
            with self._begun() as db:
                yield db
                # Files given on the command line may be the very ink that is being deleted.
                query = "DELETE FROM derived WHERE sources = '' OR contains(sources, ?)"
                db.execute(query, [FILES])
                self._unerased.write_text("")
            try:
                self._erase()
            except (duckdb.Error, OSError) as error:
                raise InkatlasError(
                    self.worded(
                        "It has been deleted, but not yet wiped from the workspace's file. That "
                        f"happens by itself once the file can be copied. {advice(error) or error}"
                    )
                ) from error

    @contextmanager
    def explaining(self) -> Iterator[None]:
        """Put what can go wrong with the workspace's files into words."""
        try:
            yield
        except filelock.Timeout as error:
            raise InkatlasError(
                f"Another Inkatlas process has held the workspace for {_LOCK_SECONDS} seconds. "
                "Let it finish or stop it, then try again."
            ) from error
        except (duckdb.Error, OSError) as error:
            cause, known = " ".join(str(error).split()), advice(error, writing=True)
            held = "Could not set lock" in cause or "used by another process" in cause
            if held:
                cause = ": another program has it open. Close that program, then try again."
            elif "newer version of DuckDB" in cause:
                cause = ": it is from a newer release. Upgrade Inkatlas to open it."
            elif known:
                cause = f". {known}"
            elif isinstance(error, duckdb.IOException | duckdb.CatalogException | OSError):
                cause = f": {cause}"
            else:
                raise
            message = self.worded(f"The workspace {self.file} cannot be used{cause}")
            raise (HeldError if held else InkatlasError)(message) from error

    @property
    def _unerased(self) -> Path:
        return self.folder / "unerased"

    def _has_room(self) -> bool:
        return self.file.exists() and shutil.disk_usage(self.folder).free > self.file.stat().st_size

    @contextmanager
    def _begun(self) -> Iterator[Connection]:
        with closing(self._connect()) as db:
            db.execute("BEGIN" if self.role.may_edit else "BEGIN TRANSACTION READ ONLY")
            try:
                yield db
            except duckdb.Error as error:
                self.require(self.role.may_edit or "read-only" not in str(error))
                raise
            db.commit()

    def _erase(self) -> None:
        """Remove all that may hold deleted rows. The marker notes when the costly part is done."""
        if not self._unerased.stat().st_size:
            self._rewrite()
            self._unerased.write_text("rewritten")
        scratch.clear_abandoned(self.folder)
        with closing(self._connect()) as db:
            mapped.prune(db, self.folder)
        self._unerased.unlink()

    def _rewrite(self) -> None:
        """Copy the live rows to a fresh file."""
        with closing(self._connect()) as db:
            for backup in self.folder.glob("backup-format-*.duckdb*"):
                backup.unlink()
            with suppress(OSError):  # which makes room for the copy
                mapped.prune(db, self.folder)
            db.execute("CHECKPOINT")  # or the old file's log would be replayed on the new one
        spilled = self.folder / f"{self.file.name}.tmp"
        config: dict[str, Any] = {"enable_external_access": True, "temp_directory": str(spilled)}
        config = _CONFIG | config
        with self._drafting(self.file) as draft, closing(duckdb.connect(config=config)) as db:
            for alias, path in (("old", self.file), ("new", draft)):
                db.execute("ATTACH '{}' AS {}".format(str(path).replace("'", "''"), alias))
            db.execute("COPY FROM DATABASE old TO new")
            db.execute("CHECKPOINT new")  # Closing does this too, but says nothing if it fails.
        shutil.rmtree(spilled, ignore_errors=True)

    def _connect(self) -> Connection:
        if not self.file.exists():
            with self._drafting(self.file) as draft:
                _migrate(draft, 0)
        elif self.file.with_name(f"{self.file.name}.wal").exists():
            # Opening it to write would fold the log in, and so change a newer release's file.
            with closing(duckdb.connect(self.file, read_only=True, config=_CONFIG)) as db:
                self._format(db)
        with ExitStack() as opened:
            db = opened.enter_context(closing(duckdb.connect(self.file, config=_CONFIG)))
            if (version := self._format(db)) == len(schema.MIGRATIONS):
                opened.pop_all()
                return db
            db.execute("CHECKPOINT")  # so that the backup has what was only in the log
        with self._drafting(self.folder / f"backup-format-{version}.duckdb") as draft:
            shutil.copyfile(self.file, draft)
        _migrate(self.file, version)
        return self._connect()

    def _format(self, db: Connection) -> int:
        ((version,),) = db.execute("SELECT version FROM format").fetchall()
        if version > len(schema.MIGRATIONS):
            raise InkatlasError(
                self.worded(
                    f"The workspace in {self.folder} has format {version}, but this release "
                    f"reads up to {len(schema.MIGRATIONS)}. Upgrade Inkatlas to open it."
                )
            )
        return int(version)

    @contextmanager
    def _drafting(self, file: Path) -> Iterator[Path]:
        """A file is built under another name, so that a kill cannot leave half of it."""
        draft = self.folder / "new.duckdb"

        def clear() -> None:
            for leftover in (draft, draft.with_name(f"{draft.name}.wal")):
                leftover.unlink(missing_ok=True)
            shutil.rmtree(draft.with_name(f"{draft.name}.tmp"), ignore_errors=True)

        clear()
        try:
            yield draft
            with draft.open("r+b") as written:
                os.fsync(written.fileno())
            draft.replace(file)
        finally:
            clear()

    @contextmanager
    def _locked(self) -> Iterator[None]:
        with self.explaining():
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            lock = filelock.FileLock(self.folder / "workspace.lock")
            with lock.acquire(_LOCK_SECONDS, poll_interval=0.005):
                yield


def _migrate(file: Path, version: int) -> None:
    with closing(duckdb.connect(file, config=_CONFIG)) as db:
        db.begin()
        schema.apply(db, schema.MIGRATIONS[version:])
        db.execute("UPDATE format SET version = ?", [len(schema.MIGRATIONS)])
        db.commit()
        db.execute("CHECKPOINT")


def insert(db: Connection, table: str, columns: Mapping[str, pa.Array], **constants: str) -> None:
    """Append rows in bulk. The names are ours; only the values come from users."""
    db.register("incoming", _Stream(pa.Table.from_arrays([*columns.values()], [*columns])))
    extra = "".join(f", ${name} AS {name}" for name in constants)
    db.execute(f"INSERT INTO {table} BY NAME SELECT *{extra} FROM incoming", constants)
    db.unregister("incoming")


def select(db: Connection, query: str, *values: object) -> pa.Table:
    return db.sql(query, params=values).to_arrow_table()


@dataclass(frozen=True)
class _Stream:
    """Hides that it is a pyarrow table, for which DuckDB would import pandas."""

    table: pa.Table

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.table.__arrow_c_stream__(requested_schema)
