"""Runs a user's SQL, read-only."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import duckdb
import pyarrow as pa

from fanstyle.core.errors import FanstyleError
from fanstyle.core.storage.workspace import Workspace
from fanstyle.dataset.corpus.catalog import open_catalog, table_names
from fanstyle.dataset.corpus.database import Connection
from fanstyle.dataset.corpus.fandom_groups import group_corpus, merges_for

_EXPLAIN = re.compile(r"\s*explain\s+(?:analy[sz]e\s+)?", re.IGNORECASE)
_QUERY_START = re.compile(r"\s*(?:select|from|with|pivot)\b", re.IGNORECASE)
_GROUPED_TABLES = re.compile("cells|authors|fandoms|merged_tags", re.IGNORECASE)
_BATCH_ROWS = 2048


@contextmanager
def run_query(workspace: Workspace, query: str) -> Iterator[pa.RecordBatchReader]:
    """The result in batches, so that it need not fit in memory."""
    with open_catalog(workspace) as connection:
        tables = ", ".join(table_names(connection))
        try:
            # EXPLAIN ANALYZE runs what it explains.
            _require_reading(
                connection, query[explain.end() :] if (explain := _EXPLAIN.match(query)) else query
            )
            if _GROUPED_TABLES.search(query):  # grouping reads every shard
                group_corpus(connection, merges_for(workspace, None))
            yield connection.sql(query).to_arrow_reader(_BATCH_ROWS)
        except BrokenPipeError:
            raise
        except (duckdb.Error, pa.ArrowException, OSError) as error:
            raise FanstyleError(
                f"The query failed. {str(error).strip()}\n"
                f"The tables are {tables}. `DESCRIBE stories` shows a table's columns."
            ) from error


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
