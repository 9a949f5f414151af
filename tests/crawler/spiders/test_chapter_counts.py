"""A first page from the site's cache, which shows one chapter of three."""

from dataclasses import replace

import pytest

import fanstyle
from fanstyle.crawler.practice import pages
from tests.corpora import rows
from tests.crawler.sites import Answer, stored_chapters


@pytest.fixture
def story(site):
    story = site.serial()
    site.entries = {story.story_id: story}
    return story


def cached(story, chapters=1, **changes):
    return pages.chapter_page(replace(story, chapter_words=story.chapter_words[:chapters], **changes), 1)


def test_an_earlier_crawls_listing_holds(site, crawl, data, story):
    crawl(authors=story.author_id, listings_only=True)
    site.faults[f"/s/{story.story_id}/1/"] = [Answer(cached(story, updated=None))]
    crawl(stories=story.story_id)
    assert stored_chapters(data) == site.chapters()


def test_the_stored_copy_holds_until_the_site_denies_its_chapters(site, crawl, data, story):
    crawl(stories=story.story_id)
    site.faults[f"/s/{story.story_id}/1/"] = [Answer(cached(story))]
    crawl(stories=story.story_id)
    assert stored_chapters(data)[1:] == site.chapters()[1:]
    site.entries[story.story_id] = replace(story, chapter_words=story.chapter_words[:1])
    assert crawl(stories=story.story_id).missing == ()
    assert stored_chapters(data) == site.chapters()


def test_the_listing_holds_when_a_later_page_is_cached_too(site, crawl, story):
    between = replace(story, chapter_words=story.chapter_words[:2], updated=story.published + 1)
    site.faults = {
        f"/s/{story.story_id}/1/": [Answer(cached(story, updated=None))],
        f"/s/{story.story_id}/2/": [Answer(pages.chapter_page(between, 2))],
        f"/s/{story.story_id}/3/": [Answer(status=404)],
    }
    assert "lacks chapter 3 of 3" in crawl(authors=story.author_id).missing[0].cause


def test_a_planned_chapter_that_gets_no_answer_is_missing(site, crawl, story, tmp_path):
    (tmp_path / "plan.csv").write_text(f"story_id,chapters\n{story.story_id},2\n")
    site.faults = {
        f"/s/{story.story_id}/1/": [Answer(cached(story, updated=None))],
        f"/s/{story.story_id}/2/": [Answer(status=503)] * 3,
    }
    assert "lacks chapter 2 of 2" in crawl(plan=tmp_path / "plan.csv").missing[0].cause


@pytest.mark.parametrize("order", [("page", "listing"), ("listing", "page")])
def test_an_imported_listing_holds_against_an_imported_page(site, data, story, tmp_path, order):
    saved = {"page": cached(story, updated=None), "listing": site.page(f"/u/{story.author_id}/")}
    for name in order:
        (tmp_path / f"{name}.html").write_text(saved[name], "utf-8")
        fanstyle.import_(tmp_path / f"{name}.html", data=data)
    assert rows("SELECT missing_chapters FROM raw_stories", data) == [([2, 3],)]
