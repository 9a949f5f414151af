"""Holds the rows of a metadata table to the rules by which stories are imported and cleaned."""

from collections.abc import Iterable, Mapping, Sequence

from fanstyle.core.errors import BadInputError
from fanstyle.core.records import ao3scraper
from fanstyle.core.records.accounts import ANONYMOUS, AO3, ORPHAN, reason_for_no_author
from fanstyle.core.records.fandoms import is_crossover
from fanstyle.core.records.stories import named_author
from fanstyle.dataset.corpus.database import Connection, fetch_value

# What programs write for a missing id.
_HAS_ID = "story_id::VARCHAR NOT IN ('nan', 'NaN', 'NA', 'N/A', '#N/A', 'None', 'null', 'NULL', '-')"
# With its author, since two tables that were put together may each count from 1.
_STORY = "hash(story_id, author, chapter)"


def with_scraped_cells_read(connection: Connection, rows: str, merges: Mapping[str, str]) -> str:
    """The query `rows`, with accounts and tags in place of AO3Scraper's lists if it is such a table."""
    is_listed = "work_id IS NOT NULL AND author_name LIKE '[%]'"
    if not fetch_value(connection, f"SELECT count(*) FROM (FROM ({rows}) WHERE {is_listed} LIMIT 1)"):
        return rows
    bylines = ((cell, *_author(cell)) for (cell,) in _distinct(connection, "author_name", rows))
    _define(connection, "bylines", ("byline", "account_id", "account"), bylines)
    cells = (cell for (cell,) in _distinct(connection, "fandom::VARCHAR", rows) if cell != ao3scraper.MISSING)
    tagged = ((cell, tags) for cell in cells if cell and (tags := ao3scraper.listed_tags(cell)))
    fandoms = ((cell, tags[0], str(is_crossover(tags, merges))) for cell, tags in tagged)
    _define(connection, "tag_lists", ("tags", "first_tag", "has_two"), fandoms)
    return (
        "SELECT given.* REPLACE (account_id AS author, account AS author_name, first_tag AS fandom, "
        "is_crossover OR coalesce(has_two::BOOLEAN, false) AS is_crossover, "
        f"nullif(language::VARCHAR, '{ao3scraper.MISSING}') AS language) FROM ({rows}) AS given "
        "LEFT JOIN bylines ON byline = author_name LEFT JOIN tag_lists ON tags = fandom::VARCHAR"
    )


def by_one_author(connection: Connection, rows: str) -> str:
    """Without the works that are orphaned, anonymous or co-written."""
    # Of millions of authors, only those that may be nobody are fetched.
    doubtful = (
        f"contains(lower(author_name), '{ORPHAN}') OR author_name = '{ANONYMOUS}' "
        "OR contains(author_name, '[archived by ')"
    )
    if connection.sql(f"SELECT author FROM ({rows})").types == ["VARCHAR"]:
        doubtful += f" OR (prefix(author, '{AO3}') AND regexp_matches(author, ',|:{ORPHAN}$|:{ANONYMOUS}$'))"
    found = _distinct(connection, "author::VARCHAR, author_name", f"FROM ({rows}) WHERE {doubtful}")
    if not (nobodies := {(author,) for author, name in found if author and _is_nobody(author, name)}):
        return rows
    _define(connection, "nobodies", ("nobody",), nobodies)
    return f"FROM ({rows}) ANTI JOIN nobodies ON nobody = author::VARCHAR"


def each_story_once(connection: Connection, rows: str, is_usable: str) -> str:
    """Of a story that is listed again, as after a restarted download, the longest version counts."""
    if not fetch_value(
        connection, f"SELECT count(*) FROM (FROM ({rows}) WHERE story_id IS NOT NULL LIMIT 1)"
    ):
        return rows
    import numpy as np

    listed = f"FROM ({rows}) WHERE story_id IS NOT NULL AND {_HAS_ID}"
    stories = connection.execute(f"SELECT {_STORY} AS story {listed}").fetchnumpy()["story"]
    stories = np.sort(stories)  # in a third of the time and memory of a GROUP BY
    if not len(repeated := np.unique(stories[1:][stories[1:] == stories[:-1]])):
        return rows
    connection.register("repeated", {"story": repeated})
    return (
        f"FROM ({rows}) ANTI JOIN repeated ON story = {_STORY} UNION ALL "
        f"FROM ({rows}) SEMI JOIN repeated ON story = {_STORY} QUALIFY row_number() OVER (PARTITION BY "
        f"{_STORY} ORDER BY ({is_usable}) IS TRUE DESC, words DESC, fandom, is_crossover, language) = 1"
    )


def _author(cell: str | None) -> tuple[str | None, str | None]:
    try:
        return ao3scraper.listed_author("" if cell in (None, ao3scraper.MISSING) else str(cell))
    except BadInputError:
        return None, None


def _is_nobody(author: str, name: str | None) -> bool:
    author_id = named_author(author) if author == name and not author.startswith(AO3) else author
    return bool(reason_for_no_author(author_id, (name or author).removeprefix(AO3)))


def _distinct(connection: Connection, columns: str, rows: str) -> list[tuple[str, ...]]:
    return connection.execute(f"SELECT DISTINCT {columns} FROM ({rows})").fetchall()


def _define(
    connection: Connection, name: str, columns: Sequence[str], rows: Iterable[Sequence[str | None]]
) -> None:
    import pyarrow as pa

    values = list(zip(*rows, strict=True)) or [()] * len(columns)
    connection.register(name, pa.table([pa.array(one, pa.string()) for one in values], names=list(columns)))
