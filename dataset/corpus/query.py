"""Runs a user's SQL, read-only."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import duckdb
import pyarrow as pa

from fanstyle.core.errors import FanstyleError
from fanstyle.core.records.instances import job_stamps
from fanstyle.core.storage.connections import connect
from fanstyle.core.storage.schemas import RESULT_TABLES
from fanstyle.core.storage.workspace import Workspace
from fanstyle.dataset.corpus.catalog import create_views, open_catalog, table_names
from fanstyle.dataset.corpus.database import Connection
from fanstyle.dataset.corpus.fandom_groups import group_corpus, merges_for

_EXPLAIN = re.compile(r"\s*explain\s+(?:analy[sz]e\s+)?", re.IGNORECASE)
_QUERY_START = re.compile(r"\s*(?:select|from|with|pivot)\b", re.IGNORECASE)
_GROUPED_TABLES = {"cells", "authors", "fandoms"}
# With one of these, a query may be about tables that it does not name.
_ABOUT_THE_CATALOG = re.compile(
    r"\b(?:show|tables|query\w*|stored|pragma\w*|(?:duckdb|sqlite|pg)_\w+|information_schema)\b",
    re.IGNORECASE,
)
_BATCH_ROWS = 2048


class ResultsChangedError(Exception):
    """A writer added or deleted results while they were read, so the query has to start again."""


@contextmanager
def run_query(workspace: Workspace, query: str) -> Iterator[pa.RecordBatchReader]:
    """The result in batches, so that it need not fit in memory."""
    words = set(re.findall(r"\w+", query.lower()))
    named = [name for name in table_names() if name in words]
    tables = table_names() if _ABOUT_THE_CATALOG.search(query) else named
    with open_catalog(workspace, ()) if tables else connect() as connection:
        _open_tables(connection, workspace, tables)
        try:
            # EXPLAIN ANALYZE runs what it explains.
            _require_reading(
                connection, query[explain.end() :] if (explain := _EXPLAIN.match(query)) else query
            )
            yield connection.sql(query).to_arrow_reader(_BATCH_ROWS)
        except BrokenPipeError:
            raise
        except (duckdb.Error, pa.ArrowException, OSError) as error:
            raise FanstyleError(
                f"The query failed. {str(error).strip()}\n"
                f"The tables are {', '.join(table_names())}. `DESCRIBE stories` shows a table's columns."
            ) from error


def _open_tables(connection: Connection, workspace: Workspace, tables: list[str]) -> None:
    """Unlike shards, results are deleted without regard to readers. So they are copied before the query."""
    results = RESULT_TABLES.keys() & tables
    jobs = job_stamps(workspace) if results else None
    try:
        create_views(connection, workspace, tables)
        for name in results:
            connection.execute(f"CREATE TABLE held AS FROM {name}; DROP VIEW {name}")
            connection.execute(f"ALTER TABLE held RENAME TO {name}")
    finally:
        # A `forget` deletes them one by one, and the corpus that this query sees is from before it.
        if results and (job_stamps(workspace) != jobs or _has_since_forgotten(workspace)):
            raise ResultsChangedError
    if _GROUPED_TABLES.intersection(tables):  # grouping reads every shard
        group_corpus(connection, workspace, merges_for(workspace, None))


def _has_since_forgotten(workspace: Workspace) -> bool:
    return Workspace(workspace.root).state().get("forgotten") != workspace.state().get("forgotten")


def _require_reading(connection: Connection, query: str) -> None:
    statements = connection.extract_statements(query)
    if len(statements) != 1:
        raise FanstyleError(f"Give one query, such as 'SELECT * FROM fandoms'; this has {len(statements)}.")
    kind = statements[0].type.name
    # A query with PIVOT is run as several statements, but so is any other statement that holds one.
    if kind != "SELECT" and not (kind == "MULTI" and _QUERY_START.match(query)):
        raise FanstyleError(
            "The tables are read-only, so the query must be a SELECT, DESCRIBE, SUMMARIZE or SHOW. "
            "To save a result, use --format csv and redirect it."
        )
