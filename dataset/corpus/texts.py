"""Reads the clean text of chosen stories, and of no others."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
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
    shard: Path

    @classmethod
    def from_row(cls, row: Row) -> Self:
        """From a row of `stored.stories`."""
        return cls(
            row["story_id"], row["author_id"], row["story"], row["tokens"], Path(row["filename"]).parent
        )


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
    by_shard: dict[Path, dict[StoredStory, int]] = defaultdict(dict)
    for story, count in counts.items():
        by_shard[story.shard][story] = count
    found = run_units(
        partial(_passages, size, seed), list(by_shard.values()), label="Reading", workers=workers
    )
    return {story_id: passages for shard in found for story_id, passages in shard.items()}


def _passages(size: int, seed: object, counts: dict[StoredStory, int]) -> dict[str, Passages]:
    """A random chunk from each of so many equal stretches of a story, or all that it has."""
    passages = {}
    for story, text in read_texts(counts):
        rng, has = seeded(seed, story.story_id), story.tokens // size
        parts = min(counts[story], has)
        numbers = {rng.randrange(has * part // parts, has * (part + 1) // parts) for part in range(parts)}
        texts = {number: chunk for number, chunk in enumerate(chunks(text, size)) if number in numbers}
        passages[story.story_id] = Passages(text_hash(text), texts)
    return passages


def text_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
