"""Takes forgotten stories and their reposts out of the raw data, which rewrites their shards."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
import pyarrow as pa

from fanstyle.core.records.stories import OWN_SOURCES
from fanstyle.core.storage.files import Row, entries_named
from fanstyle.core.storage.forgotten import Forgotten, distinctive_letters, site_of
from fanstyle.core.storage.parquet import read_parquet
from fanstyle.core.storage.raw_writing import replace_raw_shard
from fanstyle.core.storage.shards import UNRECOGNISED_PAGES
from fanstyle.core.storage.workspace import Workspace
from fanstyle.core.text.sketches import Sketches
from fanstyle.crawler.storage.index import discard_index
from fanstyle.crawler.storage.lookup.files import discard_keys, read_keys, write_keys
from fanstyle.crawler.storage.lookup.rows import Lookup, RawRow, with_texts

_KEPT_PAGE = re.compile(r"[0-9a-f]{16}\.html")
_LINK = re.compile(rb"/([su])/([0-9]{1,12})")


@dataclass(frozen=True)
class Withdrawn:
    texts: list[str]  # raw, of all that is to be erased
    reposts: list[str]  # the ids of the copies that go too
    originals: list[str]  # those of other accounts' stories that a forgotten one copied, and that stay
    credited: list[str]  # erased stories whose latest copy is another author's, each with that author


def covered_rows(lookup: Lookup, forgotten: Forgotten) -> list[RawRow]:
    if not forgotten.is_traceable:
        left = (row.story_id for row in lookup.everything() if forgotten.covers(**row.identity))
        forgotten.added_stories.update(left)
        forgotten.is_traceable = True
    rows = lookup.labelled(stories=forgotten.added_stories, authors=forgotten.added_authors)
    return [row for row in rows if forgotten.covers(**row.identity)]


def forget_texts(lookup: Lookup, forgotten: Forgotten) -> Withdrawn:
    """Add the texts of the forgotten stories to `forgotten`, and their reposts."""
    # The copies of one story may differ in their author's id or name, and all of them go.
    ids = {row.story_id for row in covered_rows(lookup, forgotten) if row.is_stored}
    stored = [row for row in lookup.labelled(stories=ids) if row.is_stored and row.story_id in ids]
    latest = {row.story_id: row.identity for row in stored}.values()
    credited = sorted(
        f"{row['story_id']} ({row['author_id']})" for row in latest if not forgotten.covers(**row)
    )
    for copy in stored:
        forgotten.add_story(**copy.identity)
    gone = list(with_texts(stored))
    copies = list(_copies(lookup, forgotten, gone)) if gone else []
    arrivals = _arrivals(lookup, ids | {row["story_id"] for row, _ in copies})
    # Whoever copied a story cannot withdraw it.
    originals = [
        (row, places) for row, places in copies if all(_is_original(row, gone[n], arrivals) for n in places)
    ]
    copied = {place for _, places in originals for place in places}
    staying = {row["story_id"] for row, _ in originals}
    reposts = [row for row, places in copies if row["story_id"] not in staying and not copied >= places]
    texts = sorted({row["text"] for place, row in enumerate(gone) if place not in copied})
    for text in texts:
        forgotten.add_text(text)
    for place, row in enumerate(gone):
        if row["source"] in OWN_SOURCES:
            forgotten.add_own_copy(
                row["story_id"],
                row["author_id"],
                row["author_name"],
                row["text"],
                is_barred=place not in copied,
            )
    for row in reposts:
        forgotten.add_story(**row["identity"])
    return Withdrawn(texts, sorted({row["story_id"] for row in reposts}), sorted(staying), credited)


def erase_raw(workspace: Workspace, lookup: Lookup, forgotten: Forgotten) -> None:
    """From the story shards, from the listings, and from the pages that a crawl kept."""
    positions = defaultdict(list)
    for row in covered_rows(lookup, forgotten):
        positions[row.shard].append(row.position)
    discard_index(workspace)
    for shard in sorted(positions):
        _erase_rows(workspace, shard, positions[shard])
    is_forgotten: dict[bytes, Callable[[str], bool]] = {
        b"s": forgotten.has_site_story,
        b"u": forgotten.has_author,
    }
    for page in entries_named(workspace.raw / UNRECOGNISED_PAGES, _KEPT_PAGE):
        if any(is_forgotten[kind](number.decode()) for kind, number in _LINK.findall(page.read_bytes())):
            page.unlink()
    workspace.record(unfinished_crawls={})  # they name the profiles that they have read


def _erase_rows(workspace: Workspace, shard: Path, positions: list[int]) -> None:
    table, shard_keys = read_parquet(shard), read_keys(shard)
    is_kept = np.ones(len(table), bool)
    is_kept[positions] = False
    # Slices copy nothing, and unlike a mask they do not make Arrow import pandas.
    spans = pairwise([-1, *positions, len(table)])
    kept = pa.concat_tables(table[before + 1 : after] for before, after in spans)
    discard_keys(shard)
    write_keys(replace_raw_shard(workspace, shard, kept), shard_keys.of_rows(is_kept))


def _copies(lookup: Lookup, forgotten: Forgotten, gone: list[Row]) -> Iterator[tuple[Row, set[int]]]:
    """Each other story that repeats some of those that are `gone`, with their places in that list."""
    sketches, same = Sketches(forgotten.salt), defaultdict(set)
    for place, row in enumerate(gone):
        sketches.add(sketches.sketch(row["text"]))
        same[distinctive_letters(row["text"])].add(place)
    same.pop(None, None)
    alike = lookup.resembling(list({row["text"] for row in gone}))
    for row in with_texts([one for one in alike if one.is_stored and not forgotten.covers(**one.identity)]):
        exact = same.get(distinctive_letters(row["text"]), set())
        if places := exact.union(sketches.copied_in(row["text"])):
            yield row, places


def _arrivals(lookup: Lookup, story_ids: set[str]) -> dict[str, int]:
    """In which order they were first stored."""
    stored = dict.fromkeys(row.story_id for row in lookup.labelled(stories=story_ids))
    return {story_id: place for place, story_id in enumerate(stored)}


def _is_original(story: Row, copy: Row, arrivals: dict[str, int]) -> bool:
    """Whether it is another author's and came first: by the dates, or else by a site's ids or by import."""
    if any(story[name].casefold() == copy[name].casefold() for name in ("author_id", "author_name")):
        return False
    if story["published"] and copy["published"] and story["published"] != copy["published"]:
        return bool(story["published"] < copy["published"])
    if story["source"] in OWN_SOURCES or copy["source"] in OWN_SOURCES:  # a user's ids say nothing of time
        return arrivals[story["story_id"]] < arrivals[copy["story_id"]]
    one, other = (row["story_id"].rpartition(":")[2] for row in (story, copy))
    are_numbers = (one + other).isdecimal() and site_of(story["story_id"]) == site_of(copy["story_id"])
    return are_numbers and (len(one), one) < (len(other), other)
