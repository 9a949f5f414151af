"""The view `works` (author, fandom, tokens), over which cells are counted and instances chosen.

It comes from the clean corpus, from listings, or from a metadata table. Its fandoms are groups of tags,
and the table `namesakes` has those that no instance may hold together. Over the corpus, the view `all_works`
adds the stories without a fandom.
"""

import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from fanstyle.core.delimited import Field
from fanstyle.core.errors import FanstyleError, Skipped
from fanstyle.core.records.fandoms import Grouping, group_tags, reason_for_no_fandom
from fanstyle.core.storage.connections import connect
from fanstyle.core.storage.shards import require_clean
from fanstyle.core.storage.workspace import Workspace
from fanstyle.core.text.languages import language_code
from fanstyle.dataset.corpus.database import Connection, fetch_value, quoted_text, statement
from fanstyle.dataset.corpus.fandom_groups import (
    count_tags,
    group_corpus,
    merges_for,
    store_merged_tags,
    store_names,
    store_namesakes,
)
from fanstyle.dataset.corpus.metadata import (
    COUNT_FIELDS,
    PLAN_FIELDS,
    is_usable,
    load_metadata,
    naming_unreadable,
)

log = logging.getLogger(__name__)

_MEMORY_LIMIT = "2GB"  # beyond it DuckDB spills to disk

Works = tuple[Connection, tuple[Skipped, ...]]  # with the rows of a metadata table that are left out


@contextmanager
def counted_works(
    source: Workspace | Path, language: str, merged_fandoms: Mapping[str, str]
) -> Iterator[Works]:
    """Stories as they are. In a metadata table a word counts as a token."""
    if isinstance(source, Workspace):
        from fanstyle.dataset.corpus.catalog import open_catalog

        require_clean(source)
        with open_catalog(source, ["stored.named_stories", "stored.grouped_stories"]) as connection:
            stories = _corpus_stories(connection, language)
            _use(connection, group_corpus(connection, source, merged_fandoms), merged_fandoms)
            connection.execute(f"CREATE TEMP VIEW all_works AS {stories}")
            connection.execute("CREATE TEMP VIEW works AS FROM all_works WHERE fandom IS NOT NULL")
            yield connection, ()
    else:
        with _metadata(source, COUNT_FIELDS, merged_fandoms) as (connection, skipped):
            stories = _in_language(connection, language, is_usable(COUNT_FIELDS), source)
            is_scraped = fetch_value(
                connection, "SELECT count(*) FROM (FROM metadata WHERE work_id IS NOT NULL LIMIT 1)"
            )
            stories = _in_fandoms(connection, stories, merged_fandoms, is_sites=bool(is_scraped))
            connection.execute(
                f"CREATE TEMP VIEW works AS SELECT author, fandom, words AS tokens FROM ({stories})"
            )
            yield connection, skipped


@contextmanager
def listed_works(source: Workspace | Path, language: str) -> Iterator[Works]:
    """Stories of the site as they are expected to be after cleaning, with the requests that each takes."""
    with _listings(source) if isinstance(source, Workspace) else _metadata(source, PLAN_FIELDS, {}) as works:
        connection = works[0]
        place = source.root if isinstance(source, Workspace) else source
        stories = _in_language(connection, language, is_usable(PLAN_FIELDS), place)
        merges = merges_for(source if isinstance(source, Workspace) else None, None)
        stories = _in_fandoms(connection, stories, merges, is_sites=True)
        connection.execute(f"CREATE TEMP VIEW listed AS {stories}")
        connection.execute(statement("plan_works"))
        if not fetch_value(connection, "SELECT count(*) FROM (FROM works LIMIT 1)"):
            first = f" {works[1][0]}." if works[1] else ""
            raise FanstyleError(
                f"{place} lists no story of the site: each needs its number there as its id.{first}"
            )
        yield works


@contextmanager
def _metadata(path: Path, fields: Sequence[Field], merges: Mapping[str, str]) -> Iterator[Works]:
    """A Parquet file is read in place, so its damage may show in any later query."""
    with connect(memory_limit=_MEMORY_LIMIT) as connection, naming_unreadable(path):
        yield connection, load_metadata(connection, path, fields, merges)


@contextmanager
def _listings(workspace: Workspace) -> Iterator[Works]:
    from fanstyle.dataset.corpus.catalog import open_catalog

    with open_catalog(workspace, ["listings"]) as connection:
        connection.execute(statement("metadata"))
        connection.execute(
            "CREATE TEMP TABLE metadata AS SELECT story_id, author_id AS author, fandom, is_crossover, "
            "site_language AS language, site_words AS words, if(is_fetched, 0, site_chapters) AS chapters "
            "FROM listings WHERE site_words IS NOT NULL"
        )
        if not fetch_value(connection, "SELECT count(*) FROM metadata"):
            raise FanstyleError(
                f"{workspace.root} holds no listings to plan from. Get some with "
                f"{workspace.command('crawl --listings-only --fandom PATH')}, or give --metadata FILE."
            )
        yield connection, ()


def _corpus_stories(connection: Connection, language: str) -> str:
    present = _column(connection, "SELECT language FROM stored.stories GROUP BY 1 ORDER BY count(*) DESC, 1")
    if not present:
        raise FanstyleError("The clean corpus is empty. `fanstyle stats` shows what was dropped, and why.")
    if (code := language_code(language)) not in present:
        raise _no_story_in(language, "The corpus", present)
    columns = "story_id, author_id AS author, fandom, tokens"
    return f"SELECT {columns} FROM stored.grouped_stories WHERE language = {quoted_text(code)}"


def _in_language(connection: Connection, language: str, condition: str, place: Path) -> str:
    """The usable rows of `metadata` without crossovers. A row that names no language is in any."""
    query = f"FROM metadata WHERE {condition} AND NOT is_crossover"
    present = _column(
        connection, "SELECT DISTINCT language::VARCHAR FROM metadata WHERE language IS NOT NULL"
    )
    if not present:
        return query
    if unknown := sorted(
        name
        for name in present
        if language_code(name) != language_code(language) and len(language_code(name)) > 3
    ):
        log.warning("Rows in these languages, which fanstyle does not know, are left out: %s", unknown[:10])
    spellings = [name for name in present if language_code(name) == language_code(language)]
    if not spellings:
        raise _no_story_in(language, str(place), sorted(set(map(language_code, present))))
    return (
        f"{query} AND (language IS NULL OR language::VARCHAR IN ({', '.join(map(quoted_text, spellings))}))"
    )


def _no_story_in(language: str, place: str, present: list[str]) -> FanstyleError:
    return FanstyleError(
        f"{place} has no story in the language {language!r}. Choose --language from {', '.join(present)}."
    )


def _in_fandoms(connection: Connection, stories: str, merges: Mapping[str, str], *, is_sites: bool) -> str:
    """The `stories` of a table that cleaning would keep, each under the name of its fandom's group."""
    counts = count_tags(connection, stories)
    # A table that has one of a site's own categories is that site's.
    is_sites = is_sites or any(reason_for_no_fandom(tag, is_own=True) for tag in counts)
    barred = [tag for tag in counts if is_sites and tag not in merges and reason_for_no_fandom(tag)]
    for tag in barred:
        del counts[tag]
    grouping = group_tags(counts, merges, () if is_sites else counts)
    _use(connection, grouping, merges)
    if barred:
        store_names(connection, "no_fandoms", barred)
        stories = f"FROM ({stories}) ANTI JOIN no_fandoms ON name = fandom::VARCHAR"
    if store_merged_tags(connection, "merged_tags", grouping):
        stories = (
            "SELECT given.* REPLACE (coalesce(merged, fandom::VARCHAR) AS fandom) "
            f"FROM ({stories}) AS given LEFT JOIN merged_tags ON tag = fandom::VARCHAR"
        )
    return stories


def _use(connection: Connection, grouping: Grouping, merges: Mapping[str, str]) -> None:
    store_namesakes(connection, grouping.namesakes)
    if unknown := sorted(merges.keys() - grouping.fandoms.keys()):
        log.warning("No story is in these fandoms of the --merge table: %s", "; ".join(unknown))


def _column(connection: Connection, query: str) -> list[str]:
    return [value for (value,) in connection.execute(query).fetchall()]
