"""Chapters of several editions, between which a prologue was inserted."""

from datetime import datetime
from functools import reduce
from itertools import permutations

from fanstyle.core.records.stories import Chapter, Story
from fanstyle.crawler.storage.merging import merge


def page(year, texts, number):
    chapters = (Chapter(number, texts[number - 1], "page"),)
    return Story(
        "1", "page", "2", "Pen", "F", chapters, site_chapters=len(texts), updated=datetime(year, 1, 1)
    )


def merged_in_every_order(*pages):
    stories = (reduce(merge, order) for order in permutations(pages))
    return {"".join(f"{one.chapter}{one.text}" for one in story.chapters) for story in stories}


def test_no_text_comes_in_twice():
    found = merged_in_every_order(page(2020, "PABC", 1), page(2015, "ABC", 3), page(2020, "PABC", 4))
    assert found == {"1P4C"}
    assert merged_in_every_order(page(2020, "PABC", 4), page(2015, "ABC", 2), page(2015, "ABC", 3)) == {
        "2B4C"
    }


def test_the_latest_edition_that_has_a_chapter_gives_it():
    found = merged_in_every_order(page(2020, "ABC", 1), page(2012, "Ax", 2), page(2015, "Ay", 2))
    assert found == {"1A2y"}
