"""Small workspaces for tests, made from the practice site's generator without a crawl."""

from dataclasses import asdict

import fanstyle
from fanstyle.core.digests import seeded
from fanstyle.core.records.sizes import Sizes
from fanstyle.core.records.stories import Chapter, Story
from fanstyle.core.storage.workspace import Workspace
from fanstyle.crawler.practice.fandoms import FANDOMS
from fanstyle.crawler.practice.prose import Writer
from fanstyle.crawler.storage.store import StoryStore

SIZES = Sizes(train_words=600, val_words=200, test_words=200, chunk_words=100)


def make_story(author, fandom, number, words=420):
    story_id = f"{author}{fandom}{number:02}"
    paragraphs = Writer(f"writer {author}", "English").paragraphs([FANDOMS[fandom]], words, seeded(story_id))
    chapter = Chapter(1, "\n".join(paragraphs), "page")
    return Story(story_id, "page", str(author), f"Quillfeather{author}", FANDOMS[fandom].name, (chapter,))


def grid_of_stories(authors=4, fandoms=4, stories=7):
    """Every author in every fandom: enough for each experiment at `SIZES`."""
    return [
        make_story(author, fandom, number)
        for author in range(101, 101 + authors)
        for fandom in range(fandoms)
        for number in range(stories)
    ]


def store_stories(folder, stories, shard_stories=40):
    with Workspace(folder).adding("real") as workspace, StoryStore(workspace) as store:
        workspace.record(sizes=asdict(SIZES))
        for number, story in enumerate(stories, start=1):
            store.add(story)
            if number % shard_stories == 0:
                store.commit()
    return workspace


def rows(query, data):
    return [tuple(row.values()) for row in fanstyle.sql(query, data=data).to_pylist()]


def file_states(folder):
    """Changes whenever a file is written."""
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*.parquet")}
