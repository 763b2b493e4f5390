"""Saved catalogues. They belong to no dataset, but lose the examples of ink that is deleted."""

import json
import time
from contextlib import suppress
from dataclasses import dataclass

from core.errors import InkatlasError
from core.findings import Findings
from core.styles.catalogue import Catalogue
from core.styles.settings import AtlasSettings, CatalogueSettings
from core.workspace.database import Connection, Workspace
from core.workspace.datasets import get_dataset


@dataclass(frozen=True)
class Saved:
    id: str
    name: str
    styles: int
    created: float


def save_catalogue(workspace: Workspace, catalogue: Catalogue) -> Saved:
    with workspace.transaction() as db:
        return store_catalogue(db, catalogue)


def store_catalogue(db: Connection, catalogue: Catalogue) -> Saved:
    saved = Saved(catalogue.id, catalogue.name, len(catalogue.entries), time.time())
    row = [*vars(saved).values(), catalogue.to_json()]
    db.execute("DELETE FROM catalogues WHERE id = ?", [saved.id])
    db.execute("INSERT INTO catalogues VALUES (?, ?, ?, ?, ?)", row)
    return saved


def save_styles(workspace: Workspace, findings: Findings, name: str) -> Saved:
    """Save a run's styles as edited. They are told apart in the way that the run did it."""
    from core.styles.matching import build_catalogue

    settings = findings.run.settings
    by = settings.by if isinstance(settings, AtlasSettings) else "writing"
    with suppress(InkatlasError):
        if isinstance(settings, CatalogueSettings):
            by = json.loads(catalogue_file(workspace, settings.catalogue))["by"]
    built = build_catalogue(name or "Styles", findings.ink, findings.characters.values(), by)
    with workspace.transaction() as db:
        get_dataset(db, findings.run.dataset)
        return store_catalogue(db, built)


def list_catalogues(workspace: Workspace) -> list[Saved]:
    """The newest first."""
    with workspace.transaction() as db:
        query = "SELECT id, name, styles, created FROM catalogues ORDER BY created DESC"
        return [Saved(*row) for row in db.execute(query).fetchall()]


def catalogue_file(workspace: Workspace, catalogue_id: str) -> bytes:
    with workspace.transaction() as db:
        return read_catalogue(db, catalogue_id)


def read_catalogue(db: Connection, catalogue_id: str) -> bytes:
    row = db.execute("SELECT content FROM catalogues WHERE id = ?", [catalogue_id]).fetchone()
    if row is None:
        raise InkatlasError("The catalogue has been deleted.")
    return row[0]


def delete_catalogue(workspace: Workspace, catalogue_id: str) -> None:
    with workspace.transaction() as db:
        db.execute("DELETE FROM catalogues WHERE id = ?", [catalogue_id])
