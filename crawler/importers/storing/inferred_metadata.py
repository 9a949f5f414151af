"""Gives a download the author and the fandom that its files lack, from the rest of the workspace."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from fanstyle.core.records.accounts import reason_for_no_author
from fanstyle.core.records.stories import Story, named_author
from fanstyle.core.storage.parquet import read_rows
from fanstyle.core.storage.shards import LISTING_SHARDS, raw_shards
from fanstyle.core.storage.workspace import Workspace
from fanstyle.crawler.storage.index import LACKS_ACCOUNT, LACKS_LABEL
from fanstyle.crawler.storage.merging import as_stated, assuming
from fanstyle.crawler.storage.store import StoryStore


def from_listings(workspace: Workspace, store: StoryStore) -> Iterator[Story]:
    """The stories of which a listing says more, with what it says."""
    query = f"SELECT story_id FROM copies WHERE {LACKS_LABEL} ORDER BY shard, position"
    lacking = [story_id for (story_id,) in store.select(query)]
    wanted, columns = set(lacking), ["story_id", "author_id", "fandom", "is_crossover"]
    rows = (row for shard in raw_shards(workspace, LISTING_SHARDS) for row in read_rows(shard, columns))
    listed = {row["story_id"]: row for row in rows if row["story_id"] in wanted} if wanted else {}
    for stored in filter(None, map(store.get, filter(listed.__contains__, lacking))):
        story, row = as_stated(stored), listed[stored.story_id]
        if story.author_id == named_author(story.author_name):
            story = replace(story, author_id=row["author_id"])
        if story.fandom is None:
            story = replace(story, fandom=row["fandom"], is_crossover=row["is_crossover"])
        yield story


def from_names(store: StoryStore) -> Iterator[Story]:
    """A name stands for an account for as long as it fits exactly one of the story's site."""
    query = f"""
        WITH lacking AS MATERIALIZED (SELECT * FROM copies WHERE {LACKS_LABEL} AND {LACKS_ACCOUNT}),
        accounts AS MATERIALIZED (
            SELECT site, author_name, min(author_id) AS account FROM copies
            WHERE author_name IN (SELECT author_name FROM lacking) AND site NOT NULL AND NOT {LACKS_ACCOUNT}
            GROUP BY author_name, site HAVING count(DISTINCT author_id) = 1
        )
        SELECT story_id, account FROM lacking LEFT JOIN accounts USING (site, author_name)
        WHERE author_id != coalesce(account, ? || author_name)
        ORDER BY shard, position
    """
    for story_id, account in store.select(query, named_author("")).fetchall():
        if story := store.get(story_id):
            yield assuming(story, "author_id", account) if account else as_stated(story, ("author_id",))


def namesakes(store: StoryStore, names: Iterable[str]) -> Iterator[str]:
    """Those of the names that authors have on more than one site."""
    query = """
        SELECT min(author_id) FROM copies WHERE author_name = ?
        GROUP BY author_name HAVING count(DISTINCT site) > 1 AND count(DISTINCT author_id) > 1
    """
    for name in names:
        if any(not reason_for_no_author(author_id, name) for (author_id,) in store.select(query, name)):
            yield name
