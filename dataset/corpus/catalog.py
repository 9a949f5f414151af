"""A workspace as SQL tables: views over its Parquet files."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache

import pyarrow as pa

from fanstyle.core.records.instances import finished_jobs
from fanstyle.core.storage import schemas
from fanstyle.core.storage.connections import connect, literal_path
from fanstyle.core.storage.inventory import require_sound
from fanstyle.core.storage.shards import LISTING_SHARDS, STORY_SHARDS, clean_names, raw_names
from fanstyle.core.storage.workspace import Workspace
from fanstyle.dataset.corpus.database import Connection, quoted_text, statement

TABLES_WITH_TEXT = ("raw_chapters", "raw_notes", "chapters")

_STORED = {
    "raw_stories": schemas.RAW_STORIES,
    "listings": schemas.LISTINGS,
    **schemas.CLEAN_TABLES,
    **schemas.RESULT_TABLES,
}
_CREATION = re.compile(r"^CREATE \w+ ([\w.]+)(.*?);$", re.MULTILINE | re.DOTALL)
_USED = re.compile(r"(?:FROM |JOIN |(?=stored\.))([\w.]+)")


@contextmanager
def open_catalog(workspace: Workspace, tables: Iterable[str] | None = None) -> Iterator[Connection]:
    """All the tables as they are committed, or those named. One whose stage has not run is empty."""
    require_sound(workspace)
    with connect() as connection:
        create_views(connection, workspace, tables)
        yield connection


def table_names() -> list[str]:
    """Those that users query."""
    return sorted(name for name in _definitions() if "." not in name)


def create_views(connection: Connection, workspace: Workspace, tables: Iterable[str] | None = None) -> None:
    """In the connection's default database. Each view costs time for each shard, so `tables` may choose."""
    needed = _with_dependencies(_definitions() if tables is None else tables)
    connection.execute("CREATE SCHEMA IF NOT EXISTS stored")
    for name, schema in _STORED.items():
        if f"stored.{name}" in needed:
            connection.execute(f"CREATE VIEW stored.{name} AS {_scan(connection, workspace, name, schema)}")
    for name, definition in _definitions().items():
        if name in needed:
            connection.execute(definition)


@cache
def _definitions() -> dict[str, str]:
    return {match[1]: match[0] for match in _CREATION.finditer(statement("tables"))}


def _with_dependencies(tables: Iterable[str]) -> set[str]:
    needed, unseen = set(), set(tables)
    while unseen:
        needed.add(name := unseen.pop())
        unseen |= set(_USED.findall(_definitions().get(name, ""))) - needed
    return needed


def _scan(connection: Connection, workspace: Workspace, name: str, schema: pa.Schema) -> str:
    """With every column of today's schema, which is null in the files of an earlier format."""
    from fanstyle.core.storage.raw_index import has_all_columns

    connection.from_arrow(schema.empty_table()).create(f"stored.no_{name}")
    empty = f"SELECT *, '' AS filename, 0::BIGINT AS file_row_number FROM stored.no_{name}"
    if not (paths := _paths(workspace, name)):
        return empty
    # This makes DuckDB open every file before it reads any.
    are_unlike = name in schemas.RESULT_TABLES or (name == "raw_stories" and not has_all_columns(workspace))
    options = (
        f"filename = true, file_row_number = true, hive_partitioning = false, union_by_name = {are_unlike}"
    )
    return f"{empty} UNION ALL BY NAME FROM read_parquet([{', '.join(map(quoted_text, paths))}], {options})"


def _paths(workspace: Workspace, name: str) -> list[str]:
    if name in schemas.RESULT_TABLES:
        return [literal_path(job / f"{name}.parquet") for job in finished_jobs(workspace)]
    if name in schemas.CLEAN_TABLES:
        folder = literal_path(workspace.clean)
        return [f"{folder}/{shard}/{name}.parquet" for shard in clean_names(workspace)]
    kind = STORY_SHARDS if name == "raw_stories" else LISTING_SHARDS
    folder = literal_path(workspace.raw / kind)
    return [f"{folder}/{shard}" for shard in raw_names(workspace, kind)]
