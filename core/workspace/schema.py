"""The workspace's tables. Its format is the number of migrations that it has been through.

A released migration is never edited: a change of schema is one more step at the end.
"""

from collections.abc import Callable, Iterable

from duckdb import DuckDBPyConnection as Connection

from core import arrow

Migration = str | Callable[[Connection], None]


def apply(db: Connection, migrations: Iterable[Migration]) -> None:
    for migration in migrations:
        if isinstance(migration, str):
            db.execute(migration)
        else:
            migration(db)


def _move_members(db: Connection) -> None:
    """From lists in `characters` to a table of their own."""
    from core.workspace import members

    db.execute("""
        CREATE TABLE members (
            run VARCHAR, piece BIGINT, content BLOB USING COMPRESSION uncompressed
        );
        ALTER TABLE characters RENAME TO listed;
        CREATE TABLE characters AS SELECT * EXCLUDE (positions, clusters, codes) FROM listed;
    """)
    for (run,) in db.execute("SELECT DISTINCT run FROM listed").fetchall():
        rows = db.sql("FROM listed WHERE run = ?", params=[run]).to_arrow_table()
        arrays = (arrow.rows_of(rows[name]) for name in members.Members._fields)
        found = {
            label: members.Members(positions, clusters, codes.reshape(len(positions), -1))
            for label, positions, clusters, codes in zip(
                rows["label"].to_pylist(), *arrays, strict=True
            )
        }
        members.store(db, run, found)
    db.execute("DROP TABLE listed")


MIGRATIONS: tuple[Migration, ...] = (
    """
    CREATE TABLE format (version INTEGER NOT NULL);
    INSERT INTO format VALUES (0);

    -- A dataset only grows, so a run covers its first `runs.samples` positions for good.
    CREATE TABLE datasets (
        id VARCHAR, name VARCHAR, digest VARCHAR,
        samples BIGINT, labels BIGINT, writers BIGINT, synthetic BOOLEAN, created DOUBLE
    );
    -- A file that was read has a key and samples; one that was rejected has a reason.
    CREATE TABLE files (
        dataset VARCHAR, name VARCHAR, key VARCHAR, samples BIGINT, reason VARCHAR
    );
    CREATE TABLE samples (
        dataset VARCHAR, position BIGINT, sample VARCHAR, label VARCHAR, writer VARCHAR,
        metadata VARCHAR,  -- a JSON object
        stroke_sizes BIGINT[], x DOUBLE[], y DOUBLE[], t DOUBLE[], pressure DOUBLE[],
        image BLOB  -- the file, if the sample is a letter crop
    );

    -- Datasets with equal ink share the results and the model of a run.
    CREATE TABLE runs (
        id VARCHAR, dataset VARCHAR, settings VARCHAR, model VARCHAR,
        samples BIGINT, styles BIGINT, seconds DOUBLE, created DOUBLE, number BIGINT,
        asked DOUBLE  -- when it was last asked for
    );
    CREATE TABLE models (id VARCHAR, safetensors BLOB);
    CREATE TABLE characters (
        run VARCHAR, label VARCHAR, threshold DOUBLE, steps BIGINT,
        merge_pairs BIGINT[], merge_heights DOUBLE[],
        positions BIGINT[], clusters BIGINT[], codes FLOAT[],
        words VARCHAR  -- JSON: the names and notes that a catalogue gave
    );
    CREATE TABLE metrics (
        run VARCHAR, label VARCHAR, stage VARCHAR, samples BIGINT, groups BIGINT,
        silhouette DOUBLE, calinski_harabasz DOUBLE, davies_bouldin DOUBLE,
        dtw_silhouette DOUBLE, writer_agreement DOUBLE
    );
    CREATE TABLE maps (run VARCHAR, label VARCHAR, projection VARCHAR, xy FLOAT[]);

    CREATE TABLE edits (
        dataset VARCHAR, id BIGINT, kind VARCHAR, label VARCHAR, run VARCHAR,
        samples BIGINT[], others BIGINT[], text VARCHAR, known BIGINT,
        created DOUBLE, batch BIGINT, undone DOUBLE DEFAULT 0
    );
    CREATE TABLE catalogues (id VARCHAR, name VARCHAR, styles BIGINT, created DOUBLE, content BLOB);
    """,
    """
    CREATE TABLE recognisers (
        id VARCHAR, dataset VARCHAR, number BIGINT, settings VARCHAR,
        samples BIGINT, accuracy DOUBLE, seconds DOUBLE, created DOUBLE,
        evaluation VARCHAR,  -- JSON: its answers on the held-out samples
        safetensors BLOB
    );
    -- `dataset` is empty for what the starter was taught.
    CREATE TABLE lessons (
        dataset VARCHAR, id VARCHAR, label VARCHAR, strokes VARCHAR, created DOUBLE
    );
    """,
    """
    CREATE TABLE collections (id VARCHAR, name VARCHAR, synthetic BOOLEAN, created DOUBLE);
    CREATE TABLE page_files (hash VARCHAR, content BLOB);
    -- A page with a `problem` is kept, since boxing its writing may mend it, but not compared.
    CREATE TABLE pages (
        id VARCHAR, collection VARCHAR, name VARCHAR, writer VARCHAR,
        hash VARCHAR, frame BIGINT, box DOUBLE[], problem VARCHAR, turns BIGINT DEFAULT 0
    );
    -- Verifiers, codebooks and evaluations, as safetensors. All can be made again from `sources`:
    -- the ids of collections or datasets with spaces between, or none for
    -- files given on the command line.
    CREATE TABLE derived (id VARCHAR, sources VARCHAR, content BLOB, created DOUBLE);
    """,
    """
    -- What a verifier made of an enrolled page as it was boxed and turned, which `key` stands for.
    CREATE TABLE profiles (
        verifier VARCHAR, page VARCHAR, key VARCHAR,
        letters DOUBLE, strangeness DOUBLE, in_reference BOOLEAN,
        descriptions BLOB USING COMPRESSION uncompressed,
        fingerprints BLOB USING COMPRESSION uncompressed
    );
    """,
    _move_members,
    """
    -- Reading one compressed blob unpacks all those that are stored beside it.
    ALTER TABLE page_files RENAME TO packed;
    CREATE TABLE page_files (hash VARCHAR, content BLOB USING COMPRESSION uncompressed);
    INSERT INTO page_files FROM packed;
    DROP TABLE packed;
    ALTER TABLE derived RENAME TO packed;
    CREATE TABLE derived (
        id VARCHAR, sources VARCHAR, content BLOB USING COMPRESSION uncompressed, created DOUBLE
    );
    INSERT INTO derived FROM packed;
    DROP TABLE packed;
    """,
)
