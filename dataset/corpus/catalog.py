"""A workspace as SQL tables: views over its Parquet files, and their copy in corpus.duckdb."""

import logging
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa

from fanstyle.core.digests import digest
from fanstyle.core.records.instances import finished_jobs
from fanstyle.core.storage import schemas
from fanstyle.core.storage.connections import connect, literal_path
from fanstyle.core.storage.files import remove, replacing
from fanstyle.core.storage.inventory import DamagedWorkspaceError, require_sound
from fanstyle.core.storage.shards import LISTING_SHARDS, clean_shards, raw_shards
from fanstyle.core.storage.versions import FORMAT_VERSION
from fanstyle.core.storage.workspace import Workspace
from fanstyle.dataset.corpus.database import Connection, quoted_text, statement
from fanstyle.dataset.corpus.fandom_groups import group_corpus, merges_for

_TABLES_WITH_TEXT = ("raw_chapters", "raw_notes", "chapters")
_WITH_VIEWS_OF_THEIR_OWN = ("raw_stories", "listings", "stories")

log = logging.getLogger(__name__)


@contextmanager
def open_catalog(workspace: Workspace) -> Iterator[Connection]:
    """The tables as they are committed now. One whose stage has not run is empty."""
    require_sound(workspace)
    with connect() as connection:
        connection.execute("CREATE SCHEMA stored")
        stored = _stored_files(workspace)
        for name, (schema, paths) in stored.items():
            connection.execute(f"CREATE VIEW stored.{name} AS {_scan(connection, name, schema, paths)}")
            if name not in _WITH_VIEWS_OF_THEIR_OWN:
                connection.execute(f"CREATE VIEW {name} AS SELECT * EXCLUDE (filename) FROM stored.{name}")
        connection.execute(statement("tables"))
        yield connection


def table_names(connection: Connection) -> list[str]:
    query = "SELECT view_name FROM duckdb_views WHERE schema_name = 'main' AND NOT temporary ORDER BY 1"
    return [name for (name,) in connection.execute(query).fetchall()]


def refresh_database(workspace: Workspace) -> None:
    """Copy the tables without text into corpus.duckdb, which then works anywhere."""
    paths = (path for _, paths in _stored_files(workspace).values() for path in paths)
    key = digest(
        FORMAT_VERSION,
        [(path.relative_to(workspace.root), path.stat().st_mtime_ns) for path in paths if path.exists()],
    )
    if workspace.database.exists() and workspace.state().get("database") == [key, _size(workspace)]:
        return
    try:
        with open_catalog(workspace) as connection:
            group_corpus(connection, merges_for(workspace, None))
            _copy_tables(connection, workspace.database)
    except DamagedWorkspaceError as error:  # the command's own work is done, and did not need that shard
        log.warning("%s was not brought up to date. %s", workspace.database, error)
    else:
        workspace.record(database=[key, _size(workspace)])


def _copy_tables(connection: Connection, database: Path) -> None:
    """The copy joins pseudonyms to names, so it and its log are written in a private folder."""
    folder = database.with_name(f".{database.stem}.partial")
    remove(folder)
    if os.name != "nt" and {"?", "\\"} & set(
        str(folder.resolve())
    ):  # DuckDB misreads these, even behind a link
        folder = Path(tempfile.mkdtemp(prefix="fanstyle-"))
    folder.mkdir(0o700, exist_ok=True)
    try:
        with replacing(database) as draft:
            copy = folder / database.name
            tables = [name for name in table_names(connection) if name not in _TABLES_WITH_TEXT]
            place = quoted_text(str(copy.resolve()))
            connection.execute(f"ATTACH {place} AS copy (STORAGE_VERSION 'v1.0.0')")
            for name in tables:
                connection.execute(f"CREATE TABLE copy.{name} AS FROM memory.main.{name}")
            connection.execute(f"CREATE TABLE copy.format AS SELECT {FORMAT_VERSION} AS format_version")
            connection.execute("DETACH copy")
            copy.chmod(0o600)
            shutil.move(copy, draft)
    finally:
        remove(folder)


def _size(workspace: Workspace) -> int:
    return workspace.database.stat().st_size


def _stored_files(workspace: Workspace) -> dict[str, tuple[pa.Schema, list[Path]]]:
    stored = {
        "raw_stories": (schemas.RAW_STORIES, raw_shards(workspace)),
        "listings": (schemas.LISTINGS, raw_shards(workspace, LISTING_SHARDS)),
    }
    for tables, folders in (
        (schemas.CLEAN_TABLES, clean_shards(workspace)),
        (schemas.RESULT_TABLES, finished_jobs(workspace)),
    ):
        for name, schema in tables.items():
            stored[name] = schema, [folder / f"{name}.parquet" for folder in folders if folder.is_dir()]
    return stored


def _scan(connection: Connection, name: str, schema: pa.Schema, paths: list[Path]) -> str:
    """With every column of today's schema, which is null in the files of an earlier format."""
    connection.from_arrow(schema.empty_table()).create(f"stored.no_{name}")
    empty = f"SELECT *, '' AS filename FROM stored.no_{name}"
    if not paths:
        return empty
    listed = ", ".join(quoted_text(literal_path(path)) for path in paths)
    options = "filename = true, hive_partitioning = false, union_by_name = true"
    return f"{empty} UNION ALL BY NAME FROM read_parquet([{listed}], {options})"
