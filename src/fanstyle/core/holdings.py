"""Finds the stories of sampled chunks in the corpus as it is now. It needs no DuckDB."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from fanstyle.core.files import Row
from fanstyle.core.parquet import open_parquet, read_parquet
from fanstyle.core.shards import clean_shards, raw_shards, shard_number
from fanstyle.core.workspace import Workspace

_NO_LETTERS = re.compile(r"[\W_]+")


class HeldStory(NamedTuple):
    story_id: str
    tokens: int
    text: str


class Holdings:
    def __init__(self, workspace: Workspace) -> None:
        self._raw = {shard_number(shard): shard for shard in raw_shards(workspace)}
        self._clean = clean_shards(workspace)
        if not (self._raw or any(map(Path.is_dir, self._clean))):
            self._clean = []

    @property
    def shard_names(self) -> list[str]:
        """They change with any text, and there are none where only the splits were copied."""
        return [shard.name for shard in (*self._raw.values(), *self._clean)]

    def find(self, rows: list[Row], described: Mapping[str, Row]) -> dict[str, HeldStory]:
        """Each story of the `rows` that still has all of its chunks, by its name there.

        `described` is what a manifest says of the stories.
        """
        lacking: dict[str, list[Row]] = defaultdict(list)
        for row in rows:
            lacking[row["story"]].append(row)
        # Under another key or in a rebuilt instance the names differ, and a fuller copy has another id.
        clues: dict[str, Callable[[str], object]] = {
            "story": lambda name: name,
            "tokens": lambda name: described.get(name, {}).get("tokens"),
            "author": lambda name: lacking[name][0]["author"],
        }
        found = {}
        for column, clue in clues.items():
            sought = defaultdict(list)
            for name in lacking:
                sought[clue(name)].append(name)
            sought.pop(None, None)
            for folder, story, text in self._clean_texts(column, list(sought)):
                sha256 = hashlib.sha256(text.encode()).hexdigest()
                for name in filter(lacking.__contains__, sought[story[column]]):
                    chunks = [row["text"] for row in lacking[name]]
                    is_same = described.get(name, {}).get("sha256") == sha256
                    is_held = is_same or all(chunk in text for chunk in chunks)
                    if is_held and self._outlasts_correction(folder, story["story_id"], chunks):
                        found[name] = HeldStory(story["story_id"], story["tokens"], text)
                        del lacking[name]
        return found

    def _clean_texts(self, column: str, values: list[object]) -> Iterator[tuple[Path, Row, str]]:
        for folder in self._clean if values else ():
            stories = {row["story_id"]: row for row in _rows_with(folder / "stories.parquet", column, values)}
            chapters = defaultdict(list)
            for row in _rows_with(folder / "chapters.parquet", "story_id", list(stories)):
                chapters[row["story_id"]].append((row["chapter"], row["text"]))
            for story_id, parts in chapters.items():
                yield folder, stories[story_id], "\n".join(text for _, text in sorted(parts))

    def _outlasts_correction(self, folder: Path, story_id: str, chunks: list[str]) -> bool:
        """Whether the chunks are also in the copy that was imported since the last `clean`, if any."""
        if (shard := self._corrected.get(story_id)) is None:
            return True
        new, cleaned = _raw_letters(shard, story_id), self._raw.get(shard_number(folder))
        # Cleaning may have taken a name from the middle of a line, so first ask whether any line has gone.
        if cleaned and cleaned != shard and set(new) >= set(_raw_letters(cleaned, story_id)):
            return True
        whole = "".join(new)
        return all(_letters(line) in whole for chunk in chunks for line in chunk.split("\n"))

    @cached_property
    def _corrected(self) -> dict[str, Path]:
        """The last shard of each story that has come in since the last `clean`."""
        cleaned = set(map(shard_number, self._clean))
        return {
            story_id: shard
            for number, shard in self._raw.items()
            if number not in cleaned
            for story_id in read_parquet(shard, ["story_id"])[0].to_pylist()
        }


def _rows_with(path: Path, column: str, values: list[object] | list[str]) -> Iterator[Row]:
    """It reads only the row groups that have one of the `values`."""
    if not (wanted := set(values)):
        return
    with open_parquet(path) as file:
        for group in range(file.num_row_groups):
            held = file.read_row_group(group, [column])[0].to_pylist()
            if places := [place for place, value in enumerate(held) if value in wanted]:
                yield from file.read_row_group(group).take(places).to_pylist()


def _raw_letters(shard: Path, story_id: str) -> list[str]:
    chapters = (chapter for row in _rows_with(shard, "story_id", [story_id]) for chapter in row["chapters"])
    return [_letters(line) for chapter in chapters for line in chapter["text"].split("\n")]


def _letters(text: str) -> str:
    return _NO_LETTERS.sub("", text)
