"""Reads the clean text of chosen stories, and of no others."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Self

from fanstyle.core.digests import seeded
from fanstyle.core.execution import run_units
from fanstyle.core.storage.files import Row
from fanstyle.core.storage.parquet import open_parquet
from fanstyle.core.text.tokens import chunks
from fanstyle.dataset.corpus.database import Connection, as_rows


@dataclass(frozen=True)
class StoredStory:
    """A clean story without its text."""

    story_id: str
    author_id: str
    story: str  # its name in splits
    tokens: int
    inputs: str  # it changes with the text, and stays when shards are merged
    shard: Path

    @classmethod
    def from_row(cls, row: Row) -> Self:
        """From a row of `stored.stories`."""
        shard = Path(row["filename"]).parent
        return cls(row["story_id"], row["author_id"], row["story"], row["tokens"], row["inputs"], shard)


@dataclass(frozen=True)
class Passages:
    sha256: str  # of the whole story
    texts: dict[int, str]  # by their numbers among its chunks

    def rows(self, story: Row) -> list[Row]:
        labels = {name: story[name] for name in ("author", "fandom", "story")}
        return [labels | {"chunk": number, "text": text} for number, text in self.texts.items()]


def stored_stories(connection: Connection, column: str, values: Iterable[object]) -> list[StoredStory]:
    query = f"FROM stored.stories WHERE {column} IN (SELECT unnest(?))"
    rows = as_rows(connection.execute(f"{query} ORDER BY story_id", [list(values)]))
    return [StoredStory.from_row(row) for row in rows]


def read_texts(stories: Iterable[StoredStory]) -> Iterator[tuple[StoredStory, str]]:
    """Each story with its chapters joined by line breaks, a shard at a time."""
    by_shard: dict[Path, dict[str, StoredStory]] = defaultdict(dict)
    for story in stories:
        by_shard[story.shard][story.story_id] = story
    for shard, wanted in by_shard.items():
        chapters: dict[str, list[tuple[int, str]]] = defaultdict(list)
        with open_parquet(shard / "chapters.parquet") as file:
            for group in range(file.num_row_groups):
                if wanted.keys().isdisjoint(file.read_row_group(group, ["story_id"])[0].to_pylist()):
                    continue
                for row in file.read_row_group(group).to_pylist():
                    if row["story_id"] in wanted:
                        chapters[row["story_id"]].append((row["chapter"], row["text"]))
        for story_id, parts in chapters.items():
            yield wanted[story_id], "\n".join(text for _, text in sorted(parts))


def read_passages(
    counts: Mapping[StoredStory, int], size: int, seed: object, workers: int | None
) -> dict[str, Passages]:
    """So many chunks of each story, by its id. A story's chunks do not depend on the other stories."""
    numbers = {}
    for story, count in counts.items():
        # A random chunk from each of so many equal stretches of the story, or all that it has.
        rng, has = seeded(seed, story.story_id), story.tokens // size
        parts = min(count, has)
        numbers[story] = {rng.randrange(has * n // parts, has * (n + 1) // parts) for n in range(parts)}
    return read_chunks(numbers, size, workers)


def read_chunks(
    numbers: Mapping[StoredStory, Collection[int]], size: int, workers: int | None
) -> dict[str, Passages]:
    """The chunks of each story that have these numbers, by its id."""
    by_shard: dict[Path, dict[StoredStory, Collection[int]]] = defaultdict(dict)
    for story, own in numbers.items():
        by_shard[story.shard][story] = own
    found = run_units(partial(_passages, size), list(by_shard.values()), label="Reading", workers=workers)
    return {story_id: passages for shard in found for story_id, passages in shard.items()}


def _passages(size: int, numbers: dict[StoredStory, Collection[int]]) -> dict[str, Passages]:
    passages = {}
    for story, text in read_texts(numbers):
        texts = {n: chunk for n, chunk in enumerate(chunks(text, size)) if n in numbers[story]}
        passages[story.story_id] = Passages(text_hash(text), texts)
    return passages


def text_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
