"""A user's tables of what is to count as one: related fandoms, or the accounts of one author."""

import logging
from os import PathLike
from pathlib import Path

from fanstyle.core.delimited import Field
from fanstyle.core.errors import FanstyleError
from fanstyle.core.small_tables import read_small_table
from fanstyle.core.stories import TABLE_AUTHOR, named_author
from fanstyle.core.workspace import Workspace

log = logging.getLogger(__name__)

NO_TABLE = "none"  # in place of a file, it lifts the table that `clean` was given

_FANDOM = Field("fandom", ("fandom", "domain", "topic", "from"))
_AUTHOR = Field("author", ("author_id", "author", "account", "from"))
_GROUP = Field("group", ("group", "merged", "into", "to"))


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
    from fanstyle.dataset.catalog import open_catalog

    given = _read_groups(path, _AUTHOR)
    with open_catalog(workspace) as connection:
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
