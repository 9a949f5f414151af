"""A story's first page may come from a cache and count too few chapters. A listing then knows better."""

from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from fanstyle.core.records.stories import OWN_SOURCES, Story
from fanstyle.core.storage.parquet import read_rows
from fanstyle.core.storage.shards import LISTING_SHARDS, raw_shards
from fanstyle.core.storage.workspace import Workspace
from fanstyle.crawler.pages.listing import ListedStory
from fanstyle.crawler.storage.store import StoryStore


class ListedCount(NamedTuple):
    updated: datetime
    chapters: int

    @classmethod
    def of(cls, listed: ListedStory) -> "ListedCount":
        return cls(listed.updated or datetime.min, listed.site_chapters or 1)

    def exceeds(self, story: Story) -> bool:
        """Unless the story is the newer of the two: its author may have deleted chapters."""
        return self.updated >= (story.edition or datetime.min) and self.chapters > (story.site_chapters or 1)


UNLISTED = ListedCount(datetime.min, 0)


def listed_counts(workspace: Workspace) -> dict[str, ListedCount]:
    """By story, the highest count that the stored listings give for its latest edition."""
    counts: dict[str, ListedCount] = {}
    for shard in raw_shards(workspace, LISTING_SHARDS):
        for row in read_rows(shard, ("story_id", "updated", "site_chapters")):
            count = ListedCount(row["updated"] or datetime.min, row["site_chapters"] or 1)
            counts[row["story_id"]] = max(count, counts.get(row["story_id"], UNLISTED))
    return counts


def as_listed(story: Story, listed: ListedCount) -> Story:
    return replace(story, site_chapters=listed.chapters) if listed.exceeds(story) else story


def raise_to_listed(store: StoryStore, workspace: Workspace) -> None:
    """Mark as missing the chapters that a stored listing counts, and a committed story does not."""
    counts = listed_counts(workspace)
    for shard in raw_shards(workspace) if counts else ():
        for row in read_rows(shard, ("story_id", "site_chapters")):
            listed = counts.get(row["story_id"], UNLISTED)
            story = store.get(row["story_id"]) if listed.chapters > (row["site_chapters"] or 1) else None
            if story and story.source not in OWN_SOURCES and listed.exceeds(story):
                store.put(as_listed(story, listed))
