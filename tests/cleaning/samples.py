"""Invented stories, and short ways to clean them."""

import random

from fanstyle.cleaning.notes.model import load_model
from fanstyle.cleaning.options import CleanOptions
from fanstyle.cleaning.story import clean_chapters
from fanstyle.core.records.stories import Chapter, Story
from fanstyle.core.storage.parquet import read_rows
from fanstyle.core.storage.shards import clean_shards
from fanstyle.crawler.storage.store import StoryStore

BODY = [
    "Mara crossed the yard before dawn, her boots loud on the frozen mud. The stable door was ajar.",
    '"You\'re late," said Idris. He did not look up from the saddle he was mending.',
    "She shrugged and lifted the lantern. The horses shifted in their stalls and blew steam into the cold.",
    '"Did anyone see you?" he asked.',
    "Nobody had. She had taken the long way, past the mill, and the miller's dog had known her.",
    "They led the grey mare out together, and Mara held the gate while he mounted.",
    "The road ran north between bare hedges. By noon it had begun to snow, and Idris pulled up his hood.",
    '"We should have waited," she muttered, but he only laughed at her.',
    "At dusk they saw the tower, black against the hills, and he reined in the mare and stared at it.",
    "Mara slid down into the snow, took his hand, and walked with him towards the door.",
]
WORDS = sorted({word.strip('.,"?').lower() for paragraph in BODY for word in paragraph.split()})


def story(*chapters, story_id="1", source="site", author="PenName42", rules=(), **fields):
    """Each chapter is a list of paragraphs."""
    made = tuple(Chapter(n, "\n".join(lines), source, rules=rules) for n, lines in enumerate(chapters, 1))
    return Story(
        story_id, source, f"id-{len(author)}", author, fields.pop("fandom", "Towers"), made, **fields
    )


def prose(seed, paragraphs=12):
    """Paragraphs that no other seed shares."""
    rng = random.Random(seed)
    return [f"She had {' '.join(rng.choices(WORDS, k=30))}." for _ in range(paragraphs)]


def cleaned(one, **options):
    return clean_chapters([one], CleanOptions(**options), load_model())[0]


def kept(lines, **fields):
    """The clean paragraphs of a story of one chapter."""
    return cleaned(story(lines, **fields))[0].text.splitlines()


def in_middle(*lines):
    return [*BODY[:5], *lines, *BODY[5:]]


def add(workspace, *stories):
    """Store the stories as one raw shard."""
    with workspace.adding("real"), StoryStore(workspace) as store:
        for one in stories:
            store.put(one)


def table(workspace, name):
    rows = [row for folder in clean_shards(workspace) for row in read_rows(folder / f"{name}.parquet")]
    return sorted(rows, key=lambda row: row["story_id"])


def dropped(workspace):
    return {row["story_id"]: row["reason"] for row in table(workspace, "dropped")}
