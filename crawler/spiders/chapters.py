"""Fetches the chapters of the wanted stories, and only those that are missing or out of date."""

from dataclasses import replace
from datetime import datetime
from functools import cached_property, partial
from itertools import islice

from scrapy.http import Response

from fanstyle.core.errors import BadInputError
from fanstyle.core.progress import progress
from fanstyle.core.records.stories import Story
from fanstyle.crawler.pages.errors import TemporaryFaultError
from fanstyle.crawler.pages.listing import ListedStory
from fanstyle.crawler.politeness.retries import DisallowedError, NoAnswerError
from fanstyle.crawler.spiders.base import PoliteSpider
from fanstyle.crawler.spiders.chapter_counts import UNLISTED, ListedCount, as_listed, listed_counts
from fanstyle.crawler.storage.merging import is_same_edition, require_same_author

_MOST_RESTARTS = 3


class ChapterSpider(PoliteSpider):
    name = "chapters"

    async def work(self) -> None:
        wanted = list(islice(self.visit.wanted.items(), self.visit.order.limit))
        with progress("Fetching stories", sum(self._effort(*one) for one in wanted)) as bar:
            for story_id, listed in wanted:
                with self.noting_failure(f"story {story_id}"):
                    await self.complete(story_id, listed)
                    self.visit.tally.stored += 1
                bar.advance(self._effort(story_id, listed))

    async def complete(self, story_id: str, listed: ListedStory | None) -> None:
        """Make the stored story equal the site's, or raise what stood in the way."""
        stored, planned = self.visit.store.get(story_id), self.visit.order.planned.get(story_id, 0)
        if stored and _is_current(stored, listed, planned):
            return
        first = await self._first_chapter(story_id, stored)
        story, shown = _continued(stored, first), ListedCount.of(listed) if listed else UNLISTED
        # These may be older than a deletion, so the site is asked whether there is a further chapter.
        earlier = [self.listed_before.get(story_id, UNLISTED)]
        earlier += [ListedCount(_edition(stored), stored.site_chapters or 1)] if stored else []
        claimed = max(planned, shown.chapters, *(one.chapters for one in earlier if one.exceeds(story)))
        faults: dict[int, BadInputError] = {}
        restarts = 0
        while True:
            story = as_listed(story, shown)
            expected = replace(story, site_chapters=max(story.site_chapters or 1, claimed))
            if story.missing_chapters or not expected.missing_chapters:
                self._store(story, stored)
            number = next((number for number in expected.missing_chapters if number not in faults), None)
            if number is None:
                break
            try:
                page = await self._chapter(story_id, number, story)
            except BadInputError as fault:
                if number in story.missing_chapters:
                    faults[number] = fault
                elif isinstance(fault, NoAnswerError | DisallowedError):
                    story, faults[number] = expected, fault
                else:
                    claimed = 0
                continue
            if _edition(page) <= _edition(story):
                story = _with_chapter(story, page)
            elif (restarts := restarts + 1) <= _MOST_RESTARTS:
                story = page  # updated meanwhile, and perhaps renumbered
            else:
                raise BadInputError("it keeps changing while it is fetched")
        if missing := story.missing_chapters:
            raise incomplete(story, missing, faults[missing[0]])

    @cached_property
    def listed_before(self) -> dict[str, ListedCount]:
        return listed_counts(self.visit.workspace)

    async def _first_chapter(self, story_id: str, stored: Story | None) -> Story:
        """It may come from a cache, and count too few."""
        first = await self._chapter(story_id, 1)
        if self.visit.store.forgotten.bars(first):
            raise DisallowedError("it is forgotten in this workspace")
        if stored:
            require_same_author(stored, first)
        return first

    def _effort(self, story_id: str, listed: ListedStory | None) -> int:
        return (listed.site_chapters if listed else self.visit.order.planned.get(story_id)) or 1

    def _store(self, story: Story, stored: Story | None) -> None:
        """As it grows, unless that would leave the workspace with less than it had."""
        if stored is None or not story.missing_chapters:
            self.visit.store.put(story)
        elif stored.source != "crawl" and is_same_edition(stored, story):
            if stored.missing_chapters:
                self.visit.store.add(story)
        elif stored.missing_chapters and len(story.chapters) >= len(stored.chapters):
            self.visit.store.put(story)

    async def _chapter(self, story_id: str, number: int, so_far: Story | None = None) -> Story:
        read = partial(self._read_chapter, story_id, number, so_far)
        page = await self.fetch(f"/s/{story_id}/{number}/", read)
        self.visit.tally.chapters += 1
        return page

    def _read_chapter(self, story_id: str, number: int, so_far: Story | None, response: Response) -> Story:
        page = self.page_in(response, Story)
        (chapter,) = page.chapters
        if (page.story_id, chapter.chapter) != (story_id, number):
            raise TemporaryFaultError(
                f"the site sent chapter {chapter.chapter} of story {page.story_id} instead"
            )
        # The site is known to keep first chapters stale for long, so one is taken unless it has moved.
        is_stale = so_far and _edition(page) < _edition(so_far)
        if so_far and is_stale and (number > 1 or any(chapter.text == one.text for one in so_far.chapters)):
            raise TemporaryFaultError("the site sent it from an earlier edition")
        return page


def incomplete(story: Story, lacking: list[int], cause: BadInputError) -> BadInputError:
    """An error of the same kind as its cause, so that a refusal is counted as one."""
    numbers = ", ".join(map(str, lacking[:10])) + (" and more" if len(lacking) > 10 else "")
    return type(cause)(f"lacks chapter {numbers} of {story.site_chapters}: {cause}")


def _edition(story: Story) -> datetime:
    return story.edition or datetime.min


def _is_current(stored: Story, listed: ListedStory | None, planned: int) -> bool:
    if stored.source != "crawl" or stored.missing_chapters:
        return False
    if listed is None:
        return 0 < planned <= len(stored.chapters)
    if listed.updated and listed.updated != _edition(stored):
        return listed.updated < _edition(stored)
    return listed.site_chapters == stored.site_chapters


def _continued(stored: Story | None, first: Story) -> Story:
    """The stored copy if the first chapter shows it to be of the site's edition, else a new start."""
    if stored is None or stored.source != "crawl" or _edition(first) > _edition(stored):
        return first
    if _edition(first) < _edition(stored):
        return _with_chapter(stored, first) if 1 in stored.missing_chapters else stored
    is_same = first.site_chapters == stored.site_chapters and first.chapters[0] in stored.chapters
    return stored if is_same else first


def _with_chapter(story: Story, page: Story) -> Story:
    chapters = tuple(sorted((*story.chapters, *page.chapters), key=lambda chapter: chapter.chapter))
    count = page.site_chapters if _edition(page) == _edition(story) else None
    return replace(story, chapters=chapters, site_chapters=max(story.site_chapters or 1, count or 1))
