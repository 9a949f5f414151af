"""Groups the tags of a corpus or a metadata table into fandoms, for the queries that count and sample."""

import json
from collections.abc import Mapping

from fanstyle.core.records.fandoms import Grouping, group_tags
from fanstyle.core.stories import OWN_SOURCES
from fanstyle.dataset.database import Connection


def group_corpus(connection: Connection, merges: Mapping[str, str]) -> Grouping:
    """Make the catalog's views go by fandoms instead of tags. All languages are grouped together."""
    stories = count_tags(connection, "FROM stored.stories")
    query = "SELECT DISTINCT fandom FROM stored.raw_stories WHERE NOT list_contains(?, source)"
    from_sites = {tag for (tag,) in connection.execute(query, [list(OWN_SOURCES)]).fetchall()}
    grouping = group_tags(stories, merges, stories.keys() - from_sites)
    store_merged_tags(connection, "stored.merged_tags", grouping)
    return grouping


def count_tags(connection: Connection, stories: str) -> dict[str, int]:
    query = f"SELECT fandom::VARCHAR, count(*) FROM ({stories}) WHERE fandom IS NOT NULL GROUP BY fandom"
    return dict(connection.execute(query).fetchall())


def store_merged_tags(connection: Connection, table: str, grouping: Grouping) -> bool:
    """Say whether any tag goes by another name."""
    moved = [(tag, fandom) for tag, fandom in grouping.fandoms.items() if tag != fandom]
    _store_pairs(connection, f"TABLE {table} (tag, merged)", moved)
    return bool(moved)


def store_namesakes(connection: Connection, namesakes: frozenset[tuple[str, str]]) -> None:
    _store_pairs(connection, "TEMP TABLE namesakes (p, q)", list(namesakes))


def read_namesakes(connection: Connection) -> frozenset[tuple[str, str]]:
    """The fandoms that no instance may hold together, in both orders."""
    return frozenset(connection.execute("FROM namesakes").fetchall())


def store_names(connection: Connection, table: str, names: list[str]) -> None:
    query = f"CREATE TEMP TABLE {table} AS SELECT unnest(?::JSON::VARCHAR[]) AS name"
    connection.execute(query, [json.dumps(names)])


def _store_pairs(connection: Connection, table: str, pairs: list[tuple[str, str]]) -> None:
    # As one string: binding a long list is slow.
    connection.execute(
        f"CREATE OR REPLACE {table} AS SELECT pair[1], pair[2] "
        "FROM (SELECT unnest(?::JSON::VARCHAR[][]) AS pair)",
        [json.dumps(pairs)],
    )
