"""Turns a chosen instance into rows: whole stories go to splits first, and then chunks are drawn."""

import random
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain, islice, zip_longest

from fanstyle.core.digests import seeded
from fanstyle.core.experiments import Layout, Role
from fanstyle.core.records.instances import SPLITS
from fanstyle.core.storage.files import Row
from fanstyle.core.text.tokens import chunks
from fanstyle.dataset.corpus.texts import StoredStory
from fanstyle.dataset.counting.cells import divide_at_random
from fanstyle.dataset.splits.leakage import SeenText


@dataclass(frozen=True)
class CellStories:
    author_id: str
    author: str  # the name in splits
    fandom: str
    role: Role
    stories: tuple[StoredStory, ...]  # by id, each with at least one chunk


@dataclass(frozen=True)
class Drawn:
    splits: dict[str, list[Row]]
    short_authors: set[
        str
    ]  # the ids of those who lack chunks that repeat no other split; then it is unusable


def draw(
    layout: Layout,
    cells: list[CellStories],
    texts: dict[str, str],
    chunk_words: int,
    seed: object,
    max_test_chunks: int | None = None,
) -> Drawn:
    """Chance is seeded by ids and never by pseudonyms, so the key has no say in what is drawn."""
    pools: dict[str, list[tuple[str, list[Row], int]]] = defaultdict(list)
    for cell in cells:
        rng = seeded("draw", seed, cell.author_id, cell.fandom)
        stories = [_rows(cell, story, texts[story.story_id], chunk_words) for story in cell.stories]
        places = divide_at_random([len(rows) for rows in stories], cell.role.takes, rng)
        assert places is not None, "only valid cells are chosen"
        for place, split in enumerate(("train", "validation", cell.role.test)):
            if need := cell.role.takes[place]:
                own = [rows for rows, chosen in zip(stories, places, strict=True) if chosen == place]
                pools[split].append((cell.author_id, _spread(own, rng), need))

    splits: dict[str, list[Row]] = {}
    seen, short_authors = SeenText(), set()
    for split in (split for split in SPLITS if split in pools):
        drawn = []
        for author_id, pool, need in pools[split]:
            fresh = (row for row in pool if not seen.is_near_duplicate(row["text"]))
            drawn.append(list(islice(fresh, max_test_chunks if split.startswith("test") else need)))
            if len(drawn[-1]) < need:
                short_authors.add(author_id)
        most = min(map(len, drawn)) if layout.equal_tests and split == "test" else None
        splits[split] = [row for rows in drawn for row in rows[:most]]
        if len(splits) < len(pools):
            seen.add(row["text"] for row in splits[split])
    return Drawn(splits, short_authors)


def _rows(cell: CellStories, story: StoredStory, text: str, chunk_words: int) -> list[Row]:
    labels = {"author": cell.author, "fandom": cell.fandom, "story": story.story}
    return [
        labels | {"chunk": number, "text": chunk} for number, chunk in enumerate(chunks(text, chunk_words))
    ]


def _spread(stories: list[list[Row]], rng: random.Random) -> list[Row]:
    """A random chunk of each story in turn, so that every prefix is spread evenly over the stories."""
    shuffled = [rng.sample(rows, len(rows)) for rows in rng.sample(stories, len(stories))]
    return in_turn(shuffled)


def in_turn(groups: Iterable[list[Row]]) -> list[Row]:
    """The first row of each group, then the second of each, and so on."""
    return [row for row in chain.from_iterable(zip_longest(*groups)) if row]
