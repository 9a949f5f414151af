from dataclasses import replace
from datetime import datetime

import pytest

from fanstyle.core.errors import FanstyleError
from fanstyle.core.records.stories import Chapter, Story
from fanstyle.core.storage.raw_index import superseded_stories
from fanstyle.core.storage.shards import raw_shards
from fanstyle.core.storage.workspace import Workspace
from fanstyle.crawler.storage import store as storing
from fanstyle.crawler.storage.store import StoryStore, write_listings


@pytest.fixture
def workspace(tmp_path):
    with Workspace(tmp_path).adding("real") as created:
        return created


def story(key, chapter=1):
    chapters = (Chapter(chapter, f"Text {key}", "page", "Title", (1,), datetime(2012, 3, 4)),)
    return Story(str(key), "page", "42", "quill", "Ash", chapters, genres=("Drama",), site_chapters=2)


def add(workspace, *stories):
    with StoryStore(workspace) as store:
        for one in stories:
            store.add(one)
        store.commit()
        return [one.story_id for one in stories if store.labels(one.story_id)[0]]


def test_stories_come_back_as_they_went_in(workspace, monkeypatch):
    monkeypatch.setattr(storing, "SHARD_STORIES", 100)
    stories = [story(key) for key in range(350)]
    add(workspace, *stories)
    assert len(raw_shards(workspace)) == 4
    with StoryStore(workspace) as store:
        assert [store.get(one.story_id) for one in stories[::-1]] == stories[::-1]
        assert store.get("absent") is None


def test_a_better_copy_goes_into_a_later_shard_and_an_equal_one_nowhere(workspace):
    assert add(workspace, story(1), story(2)) == ["1", "2"]
    assert add(workspace, story(1), story(2, chapter=2)) == ["2"]
    assert add(workspace, story(1), story(2), story(2, chapter=2)) == []
    shards = raw_shards(workspace)
    assert (len(shards), superseded_stories(workspace)) == (2, {1: {"2"}})


def test_an_interruption_commits_what_was_added(workspace):
    with pytest.raises(KeyboardInterrupt), StoryStore(workspace) as store:
        store.add(story(1))
        raise KeyboardInterrupt
    assert add(workspace, story(1)) == []


def test_stories_are_found_by_fandom(workspace):
    crossover = replace(story(2), is_crossover=True)
    add(workspace, story(1), crossover)
    with StoryStore(workspace) as store:
        assert sorted(store.fandoms()) == [("page", "Ash", False), ("page", "Ash", True)]
        assert list(store.stories_in([("page", "Ash", True)])) == [crossover]


def test_a_damaged_shard_is_named(workspace):
    add(workspace, story(1))
    (shard,) = raw_shards(workspace)
    shard.write_bytes(shard.read_bytes().replace(b"Text 1", b"Text 2"))
    with pytest.raises(FanstyleError, match=shard.name):
        add(workspace, story(1))


def test_the_same_listing_rows_are_written_once(workspace):
    row = {"story_id": "1", "author_id": "42", "fandom": "Ash", "is_crossover": False, "found_at": "/"}
    first = write_listings(workspace, [row])
    assert write_listings(workspace, [row | {"story_id": "2"}]) != first
    assert write_listings(workspace, [row]) == first
