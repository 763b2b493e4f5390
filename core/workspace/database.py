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
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import duckdb
import filelock
import platformdirs
import pyarrow as pa

from core.access.roles import Role
from core.errors import InkatlasError
from core.workspace import schema

Connection = duckdb.DuckDBPyConnection

FILES = "files"  # among the sources of what is derived, for those that are not stored

_LOCK_SECONDS = 300
_CONFIG: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "enable_external_access": False,
}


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
        with self._locked(), closing(self._connect()) as db:
            db.execute("BEGIN" if self.role.may_edit else "BEGIN TRANSACTION READ ONLY")
            try:
                yield db
            except duckdb.Error as error:
                self.require(self.role.may_edit or "read-only" not in str(error))
                raise
            db.commit()

    def rewrite(self) -> None:
        """Copy the live rows to a fresh file, since DuckDB leaves deleted ones readable.

        What was learnt from files given on the command line goes too, as they may be the very ink
        or pages that have just been deleted.
        """
        self.require_edit()
        with self._locked():
            with closing(self._connect()) as db:
                db.execute(
                    "DELETE FROM derived WHERE sources = '' OR contains(sources, ?)", [FILES]
                )
            draft = self._draft()
            with closing(duckdb.connect(config=_CONFIG | {"enable_external_access": True})) as db:
                for alias, path in (("old", self.file), ("new", draft)):
                    db.execute("ATTACH '{}' AS {}".format(str(path).replace("'", "''"), alias))
                db.execute("COPY FROM DATABASE old TO new")
            draft.replace(self.file)

    def _connect(self) -> Connection:
        if not self.file.exists():
            _migrate(draft := self._draft(), 0)
            draft.rename(self.file)
        db = duckdb.connect(self.file, config=_CONFIG)
        try:
            ((version,),) = db.execute("SELECT version FROM format").fetchall()
            if version > len(schema.MIGRATIONS):
                raise InkatlasError(
                    self.worded(
                        f"The workspace in {self.folder} has format {version}, but this release "
                        f"reads up to {len(schema.MIGRATIONS)}. Upgrade Inkatlas to open it."
                    )
                )
        except BaseException:
            db.close()
            raise
        if version < len(schema.MIGRATIONS):
            db.close()
            shutil.copyfile(self.file, self.folder / f"backup-format-{version}.duckdb")
            _migrate(self.file, version)
            return self._connect()
        return db

    def _draft(self) -> Path:
        """A file is built under another name, so that a kill cannot leave half a workspace."""
        for leftover in self.folder.glob("new.duckdb*"):
            leftover.unlink()
        return self.folder / "new.duckdb"

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """Hold the workspace, and put what can go wrong with it into words."""
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            lock = filelock.FileLock(self.folder / "workspace.lock")
            with lock.acquire(_LOCK_SECONDS, poll_interval=0.005):
                yield
        except filelock.Timeout as error:
            raise InkatlasError(
                f"Another Inkatlas process has held the workspace for {_LOCK_SECONDS} seconds. "
                "Let it finish or stop it, then try again."
            ) from error
        except (duckdb.IOException, duckdb.CatalogException, OSError) as error:
            cause = " ".join(str(error).split())
            if "Could not set lock" in cause or "used by another process" in cause:
                cause = "another program has it open. Close that program, then try again."
            message = f"The workspace {self.file} cannot be used: {cause}"
            raise InkatlasError(self.worded(message)) from error


def _migrate(file: Path, version: int) -> None:
    with closing(duckdb.connect(file, config=_CONFIG)) as db:
        db.begin()
        for script in schema.MIGRATIONS[version:]:
            db.execute(script)
        db.execute("UPDATE format SET version = ?", [len(schema.MIGRATIONS)])
        db.commit()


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
