"""Finished runs. One never changes, and the same request gets the stored one."""

import json
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
import pyarrow as pa
import safetensors.numpy

from core import arrow
from core.arrays import FloatArray
from core.errors import InkatlasError
from core.ink.collection import Ink, alphabetical
from core.progress import Progress, silent
from core.styles.catalogue import Catalogue
from core.styles.results import Character, Clustering, MergeTree, Metrics, Model
from core.styles.settings import CatalogueSettings, StyleSettings, settings_from
from core.workspace import members
from core.workspace.catalogues import read_catalogue
from core.workspace.database import Connection, Workspace, insert, select
from core.workspace.datasets import Dataset, delete_orphans, get_dataset
from core.workspace.members import Members

_WEIGHTS = "weights."


@dataclass(frozen=True)
class Run:
    id: str
    dataset: str
    settings: StyleSettings
    model: str | None
    samples: int
    styles: int
    seconds: float
    created: float
    number: int = 0  # within its dataset, given when it is stored
    asked: float = 0.0


def list_runs(workspace: Workspace) -> list[Run]:
    """The newest first."""
    with workspace.transaction() as db:
        return _runs(db)


def ensure_run(
    workspace: Workspace,
    dataset: Dataset,
    settings: StyleSettings,
    ink: Callable[[], Ink],
    progress: Progress = silent,
) -> tuple[Run, bool]:
    """The run of these settings on this dataset, and whether it came from the cache."""
    run_id, model_id = settings.run_key(dataset.digest), settings.model_key(dataset.digest)
    with workspace.transaction() as db:
        if run := _cached(db, dataset, run_id):
            return run, True
        given: Model | Catalogue | None = _load_model(db, model_id)
        saved = isinstance(settings, CatalogueSettings) and read_catalogue(db, settings.catalogue)

    def load() -> tuple[Ink, dict[str, Character]]:
        return (whole := ink()), _earlier(workspace, dataset, settings, whole)

    started = time.perf_counter()
    with ThreadPoolExecutor(1) as pool:  # DuckDB reads while Python imports.
        loading = pool.submit(load)
        from core.styles.pipeline import find_styles, method_of

        method_of(settings)  # only for its import
        given = Catalogue.from_json(saved) if saved else given
        whole, earlier = loading.result()
    characters, model = find_styles(whole, settings, given, progress, earlier)
    run = Run(
        run_id,
        dataset.id,
        settings,
        model_id if model else None,
        dataset.samples,
        sum(character.metrics["after"].groups for character in characters.values()),
        time.perf_counter() - started,
        time.time(),
    )
    progress("Saving", 0, 1)
    with workspace.transaction() as db:
        if finished_meanwhile := _cached(db, dataset, run_id):
            return finished_meanwhile, False
        run = _insert_run(db, run)
        _insert_characters(db, run_id, list(characters.values()))
        if model and not db.execute("SELECT 1 FROM models WHERE id = ?", [model_id]).fetchall():
            db.execute("INSERT INTO models VALUES (?, ?)", [model_id, _pack(model)])
    return run, False


def load_characters(workspace: Workspace, run_id: str) -> dict[str, Character]:
    with workspace.transaction() as db:
        rows = select(db, "FROM characters WHERE run = ?", run_id)
        if not len(rows):
            raise InkatlasError("The run has been deleted.")
        measured = db.execute("FROM metrics WHERE run = ?", [run_id]).fetchall()
        held = members.load(db, run_id, rows["label"].to_pylist())
    metrics: dict[str, dict[str, Metrics]] = {}
    for _, label, stage, *values in measured:
        metrics.setdefault(label, {})[stage] = Metrics(*values)
    columns: list[Any] = [
        *(rows[name].to_pylist() for name in ("label", "words", "threshold", "steps")),
        *(arrow.rows_of(rows[name]) for name in ("merge_pairs", "merge_heights")),
    ]
    characters = {}
    for own, label, words, threshold, steps, pairs, heights in zip(held, *columns, strict=True):
        tree = MergeTree(pairs.reshape(-1, 2), heights)
        clustering = Clustering(own.codes, own.clusters, tree, threshold, steps)
        names, notes = ({int(k): v for k, v in each.items()} for each in json.loads(words))
        characters[label] = Character(
            label, own.positions, clustering, metrics[label], names, notes
        )
    return {label: characters[label] for label in alphabetical(characters)}


def load_model(workspace: Workspace, model_id: str) -> Model | None:
    with workspace.transaction() as db:
        return _load_model(db, model_id)


def delete_run(workspace: Workspace, run: Run) -> None:
    with workspace.transaction() as db:
        db.execute("DELETE FROM runs WHERE id = ? AND dataset = ?", [run.id, run.dataset])
        delete_orphans(db)


def load_maps(workspace: Workspace, run_id: str, projection: str) -> dict[str, FloatArray]:
    """The places, (samples, 2), in each character's map that has been computed."""
    with workspace.transaction() as db:
        query = "SELECT label, xy FROM maps WHERE run = ? AND projection = ?"
        rows = select(db, query, run_id, projection)
    places = (each.reshape(-1, 2) for each in arrow.rows_of(rows["xy"]))
    return dict(zip(rows["label"].to_pylist(), places, strict=True))


def save_map(
    workspace: Workspace, run_id: str, projection: str, label: str, places: FloatArray
) -> bool:
    """False if the run has been deleted meanwhile."""
    with workspace.transaction() as db:
        if not any(run.id == run_id for run in _runs(db)):
            return False
        xy = arrow.list_column([places.astype(np.float32)])
        insert(db, "maps", {"xy": xy}, run=run_id, projection=projection, label=label)
    return True


def metrics_columns(characters: Iterable[Character]) -> dict[str, pa.Array]:
    """A row for each character and stage."""
    rows = [(c.label, stage, row) for c in characters for stage, row in c.metrics.items()]
    labels, stages, measured = zip(*rows, strict=True)
    columns = {"label": arrow.strings(labels), "stage": arrow.strings(stages)}
    for field in fields(Metrics):
        columns[field.name] = arrow.optional([getattr(row, field.name) for row in measured])
    return columns


def _earlier(
    workspace: Workspace, dataset: Dataset, settings: StyleSettings, ink: Ink
) -> dict[str, Character]:
    """What the same settings found before the ink grew, in this dataset or one that begins it."""
    query = """
        SELECT id, dataset, samples FROM runs WHERE settings = ? AND samples < ? AND model IS NULL
        ORDER BY dataset = ? DESC, asked DESC LIMIT 1
    """
    with workspace.transaction() as db:
        found = db.execute(query, [_described(settings), len(ink), dataset.id]).fetchall()
    for run_id, holder, count in found:
        if holder == dataset.id or run_id == settings.run_key(ink.sliced(0, count).digest):
            with suppress(InkatlasError):  # It has just been deleted.
                return load_characters(workspace, run_id)
    return {}


def _described(settings: StyleSettings) -> str:
    return json.dumps(settings.to_dict() | {"version": settings.version})


def _runs(db: Connection) -> list[Run]:
    rows = db.execute("FROM runs ORDER BY created DESC").fetchall()
    return [Run(row[0], row[1], settings_from(json.loads(row[2])), *row[3:]) for row in rows]


def _cached(db: Connection, dataset: Dataset, run_id: str) -> Run | None:
    """The stored run, taken over from a dataset with the same ink if need be."""
    get_dataset(db, dataset.id)
    runs = {run.dataset: run for run in _runs(db) if run.id == run_id}
    if runs and dataset.id not in runs:
        return _insert_run(db, replace(runs.popitem()[1], dataset=dataset.id, created=time.time()))
    query = "UPDATE runs SET asked = ? WHERE id = ? AND dataset = ?"
    db.execute(query, [time.time(), run_id, dataset.id])
    return runs.get(dataset.id)


def _insert_run(db: Connection, run: Run) -> Run:
    earlier = [other.number for other in _runs(db) if other.dataset == run.dataset]
    run = replace(run, number=max(earlier, default=0) + 1, asked=time.time())
    row = vars(run) | {"settings": _described(run.settings)}
    db.execute("INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", list(row.values()))
    return run


def _insert_characters(db: Connection, run_id: str, characters: list[Character]) -> None:
    found = [character.clustering for character in characters]
    columns = {
        "label": arrow.strings(character.label for character in characters),
        "words": arrow.strings(json.dumps([each.names, each.notes]) for each in characters),
        "threshold": arrow.numbers(np.array([each.threshold for each in found], np.float64)),
        "steps": arrow.numbers(np.array([each.steps for each in found])),
        "merge_pairs": arrow.list_column([each.tree.pairs for each in found]),
        "merge_heights": arrow.list_column([each.tree.heights for each in found]),
    }
    insert(db, "characters", columns, run=run_id)
    held = {
        c.label: Members(c.samples, c.clustering.clusters, c.clustering.codes) for c in characters
    }
    members.store(db, run_id, held)
    insert(db, "metrics", metrics_columns(characters), run=run_id)


def _pack(model: Model) -> bytes:
    arrays = {name: value for name, value in vars(model).items() if name != "weights"}
    arrays |= {_WEIGHTS + name: value for name, value in model.weights.items()}
    return safetensors.numpy.save({k: np.ascontiguousarray(v) for k, v in arrays.items()})


def _load_model(db: Connection, model_id: str) -> Model | None:
    row = db.execute("SELECT safetensors FROM models WHERE id = ?", [model_id]).fetchone()
    if row is None:
        return None
    arrays = safetensors.numpy.load(row[0])
    names = [name for name in arrays if name.startswith(_WEIGHTS)]
    weights = {name.removeprefix(_WEIGHTS): arrays.pop(name) for name in names}
    return Model(weights, **arrays)
