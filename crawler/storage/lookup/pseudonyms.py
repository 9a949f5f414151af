"""The ids behind pseudonyms. They have no keys of their own, since an import must not create the secret."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from fanstyle.core.errors import FanstyleError
from fanstyle.core.records.accounts import accounts_of
from fanstyle.core.storage.parquet import read_parquet
from fanstyle.core.storage.pseudonyms import PSEUDONYM, author_pseudonym, story_pseudonym
from fanstyle.core.storage.shards import clean_shards
from fanstyle.core.storage.workspace import Workspace
from fanstyle.crawler.storage.lookup.rows import Lookup


def stories_named(workspace: Workspace, lookup: Lookup, key: bytes, given: Iterable[str]) -> set[str]:
    """The ids of the stories whose pseudonyms are among the `given`."""

    def story_ids(wanted: set[str]) -> Iterator[str]:
        for kept in _kept_stories(workspace, "story", wanted):
            yield from kept
        yield from _raw_ids(lookup, "story_id")

    return _behind(given, "s", story_ids, lambda story_id: story_pseudonym(key, story_id))


def accounts_named(workspace: Workspace, lookup: Lookup, key: bytes, given: Iterable[str]) -> set[str]:
    """The ids of the authors whose pseudonyms are among the `given`."""

    def accounts(wanted: set[str]) -> Iterator[str]:
        for kept in _kept_stories(workspace, "author", wanted):
            yield from (row.identity["author_id"] for row in lookup.labelled(stories=kept))
        seen = set()
        for author_id in _raw_ids(lookup, "author_id"):
            if author_id not in seen:
                seen.add(author_id)
                yield from {author_id, *accounts_of(author_id)}

    return _behind(given, "a", accounts, lambda account: author_pseudonym(key, account))


def _behind(
    given: Iterable[str], kind: str, ids: Callable[[set[str]], Iterator[str]], pseudonym: Callable[[str], str]
) -> set[str]:
    """The `ids` are tried only until all are found, so the likely ones come first."""
    wanted, found = {one for one in given if one.startswith(kind) and PSEUDONYM.fullmatch(one)}, set()
    for one in ids(wanted) if wanted else ():
        if (name := pseudonym(one)) in wanted:
            found.add(one)
            wanted.remove(name)
            if not wanted:
                break
    return found


def _kept_stories(workspace: Workspace, column: str, wanted: set[str]) -> Iterator[list[str]]:
    """From each clean shard, the ids of the stories that have one of these pseudonyms in the column."""
    for folder in clean_shards(workspace):
        with suppress(FanstyleError):  # the raw shards tell all that a damaged one would
            names = read_parquet(path := folder / "stories.parquet", [column])[column].to_pylist()
            if not wanted.isdisjoint(names):
                ids = read_parquet(path, ["story_id"])["story_id"].to_pylist()
                yield [story_id for story_id, name in zip(ids, names, strict=True) if name in wanted]


def _raw_ids(lookup: Lookup, column: str) -> Iterator[str]:
    for shard in lookup.shards:
        yield from read_parquet(shard, [column])[column].to_pylist()
