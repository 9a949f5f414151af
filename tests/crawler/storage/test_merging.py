from dataclasses import replace
from datetime import datetime, timedelta
from functools import reduce

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fanstyle.core.errors import BadInputError
from fanstyle.core.records.stories import Chapter, Story
from fanstyle.crawler.storage.merging import merge

DAY = datetime(2015, 1, 1)


def copy(source, texts, *, count=3, days=0, captured=None):
    chapters = tuple(
        Chapter(number, text, source, captured=captured) for number, text in sorted(texts.items())
    )
    return Story(
        "7", source, "42", "quill", "Ash", chapters, site_chapters=count, updated=DAY + timedelta(days)
    )


def merged(one, other):
    assert merge(one, other) == merge(other, one)
    return [(chapter.source, chapter.text) for chapter in merge(one, other).chapters]


def test_each_chapter_comes_from_its_better_source():
    assert merged(copy("page", {2: "B"}), copy("txt", {1: "a", 2: "b"}, days=1)) == [
        ("txt", "a"),
        ("page", "B"),
    ]


def test_a_later_whole_edition_replaces_the_other():
    assert merged(copy("page", {1: "a", 2: "b"}), copy("txt", {1: "new"}, count=1, days=9)) == [
        ("txt", "new")
    ]


def test_an_unchanged_chapter_keeps_its_better_source():
    later = copy("txt", {1: "un usual", 2: "b"}, count=2, days=9)
    assert merged(copy("page", {1: "unusual"}, count=1), later) == [("page", "unusual"), ("txt", "b")]


def test_an_earlier_edition_fills_gaps_but_repeats_no_renumbered_chapter():
    assert merged(copy("page", {3: "b"}, days=9), copy("txt", {1: "a", 2: "b"}, count=2)) == [
        ("txt", "a"),
        ("page", "b"),
    ]


def test_the_later_capture_wins():
    old, new = (copy("warc", {1: str(year)}, captured=datetime(year, 1, 1)) for year in (2016, 2017))
    assert merged(old, new) == [("warc", "2017")]


def test_fields_that_the_better_copy_lacks_come_from_the_other():
    by_name = replace(copy("page", {1: "a"}), author_id="name:quill")
    story = merge(by_name, replace(copy("txt", {1: "a"}, count=5), rating="T"))
    assert (story.source, story.author_id, story.rating, story.site_chapters) == ("page", "42", "T", 5)


def test_one_id_cannot_have_two_authors():
    with pytest.raises(BadInputError, match="another author"):
        merge(copy("page", {1: "a"}), replace(copy("txt", {1: "a"}), author_id="43"))


COPIES = st.builds(
    copy,
    st.sampled_from(["txt", "html", "epub", "page", "crawl"]),
    st.dictionaries(st.integers(1, 3), st.sampled_from(["a", "b", "cc"]), min_size=1),
)


@given(st.lists(COPIES, min_size=2, max_size=4), st.randoms())
def test_copies_of_one_edition_merge_alike_in_any_order_and_any_number_of_times(copies, rng):
    story = reduce(merge, copies)
    assert reduce(merge, rng.sample(copies, len(copies))) == story
    assert all(merge(story, one) == story for one in copies)
