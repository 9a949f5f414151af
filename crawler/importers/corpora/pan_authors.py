"""PAN's collections share texts, and so authors, also when they are imported one after the other."""

from dataclasses import replace
from functools import cached_property

from fanstyle.core.records.stories import Story
from fanstyle.core.storage.parquet import read_rows
from fanstyle.core.storage.shards import raw_shards
from fanstyle.core.storage.workspace import Workspace
from fanstyle.crawler.importers.inputs import Authorship

Author = tuple[str, str]  # id and name


class StoredAuthors:
    """Gives a candidate the id and name under which one of their texts is already stored."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._waiting: list[Authorship] = []
        self._authors: dict[str, Author] = {}  # by story, for those that are to come

    def expect(self, authorship: Authorship) -> None:
        self._waiting.append(authorship)

    def credited(self, story: Story) -> Story:
        """The workspace must be locked by now."""
        while self._waiting:
            story_ids = self._waiting.pop().story_ids
            if known := next(filter(None, map(self._stored.get, story_ids)), None):
                self._authors |= {story_id: self._stored.get(story_id, known) for story_id in story_ids}
        if author := self._authors.get(story.story_id):
            return replace(story, author_id=author[0], author_name=author[1])
        return story

    @cached_property
    def _stored(self) -> dict[str, Author]:
        return {
            row["story_id"]: (row["author_id"], row["author_name"])
            for shard in raw_shards(self._workspace)
            for row in read_rows(shard, ("story_id", "source", "author_id", "author_name"))
            if row["source"] == "pan"
        }
