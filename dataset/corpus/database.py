"""Runs the statements in `sql/`, and quotes what goes into others."""

from functools import cache
from importlib.resources import files
from typing import Any

import duckdb

from fanstyle.core.storage.files import Row

Connection = duckdb.DuckDBPyConnection


@cache
def statement(name: str) -> str:
    return files("fanstyle.dataset").joinpath("sql", f"{name}.sql").read_text("utf-8")


def fetch_rows(connection: Connection, name: str, **parameters: Any) -> list[Row]:
    return as_rows(connection.execute(statement(name), parameters))


def as_rows(result: Connection) -> list[Row]:
    columns = [column[0] for column in result.description]
    return [dict(zip(columns, row, strict=True)) for row in result.fetchall()]


def fetch_value(connection: Connection, query: str, **parameters: Any) -> Any:
    return connection.execute(query, parameters).fetchall()[0][0]


def quoted_text(text: str) -> str:
    """For the statements that take no parameters."""
    return "'" + text.replace("'", "''") + "'"


def quoted_name(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
