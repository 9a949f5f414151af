"""Groups tags into fandoms for the queries that count and sample, and reads the user's tables of merges."""

import json
import logging
from collections.abc import Mapping
from os import PathLike
from pathlib import Path

from fanstyle.core.delimited import Field, read_small_table
from fanstyle.core.errors import FanstyleError
from fanstyle.core.records.fandoms import Grouping, group_tags
from fanstyle.core.records.stories import TABLE_AUTHOR, named_author
from fanstyle.core.storage.raw_index import site_fandoms
from fanstyle.core.storage.workspace import Workspace
from fanstyle.dataset.corpus.database import Connection

log = logging.getLogger(__name__)

NO_TABLE = "none"  # in place of a file, it lifts the table that `clean` was given

_FANDOM = Field("fandom", ("fandom", "domain", "topic", "from"))
_AUTHOR = Field("author", ("author_id", "author", "account", "from"))
_GROUP = Field("group", ("group", "merged", "into", "to"))


def group_corpus(connection: Connection, workspace: Workspace, merges: Mapping[str, str]) -> Grouping:
    """Make the catalog's views go by fandoms instead of tags. All languages are grouped together."""
    stories = count_tags(connection, "FROM stored.stories")
    grouping = group_tags(stories, merges, stories.keys() - site_fandoms(workspace))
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


def merges_for(workspace: Workspace | None, table: str | PathLike[str] | None) -> dict[str, str]:
    """The given --merge table, or else the one that the corpus was cleaned with."""
    if table:
        return {} if str(table) == NO_TABLE else read_merges(Path(table).expanduser())
    last = workspace.state().get("clean") if workspace else None
    return dict(last["options"].get("merged_fandoms", {})) if last else {}


def read_merges(path: Path) -> dict[str, str]:
    """Each fandom's group."""
    return _read_groups(path, _FANDOM)


def read_author_merges(path: Path, workspace: Workspace) -> dict[str, str]:
    """Each account's group, by its id. An account that names a group is in that group."""
    from fanstyle.dataset.corpus.catalog import open_catalog

    given = _read_groups(path, _AUTHOR)
    with open_catalog(workspace, ["raw_stories"]) as connection:
        known = {
            one for (one,) in connection.execute("SELECT DISTINCT author_id FROM raw_stories").fetchall()
        }

    def id_of(author: str) -> str:
        """A table's own ids and names may be given without their prefix."""
        return next(
            (one for one in (author, TABLE_AUTHOR + author, named_author(author)) if one in known), author
        )

    groups = {id_of(group): group for group in given.values() if id_of(group) in known}
    groups |= {id_of(author): group for author, group in given.items()}
    if unknown := sorted(groups.keys() - known):
        log.warning(
            "%s: no story has these as its author_id in the table raw_stories: %s", path, "; ".join(unknown)
        )
    return groups


def _read_groups(path: Path, kind: Field) -> dict[str, str]:
    groups: dict[str, str] = {}
    for line, cells in read_small_table(path, (kind, _GROUP)):
        member, group = cells[kind.name], cells["group"]
        if groups.setdefault(member, group) != group:
            raise FanstyleError(
                f"{path}, line {line}: {member!r} is in the group {groups[member]!r} already."
            )
    for member, group in groups.items():
        if groups.get(group, group) != group:
            raise FanstyleError(
                f"{path}: {member!r} goes into {group!r}, and that into {groups[group]!r}. Name the last."
            )
    return dict(sorted(groups.items()))
