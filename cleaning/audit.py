"""One story as it was published, with what cleaning recorded about it."""

from dataclasses import dataclass
from pathlib import Path

import pyarrow.compute as pc

from fanstyle.cleaning.draft import Removal
from fanstyle.core.errors import FanstyleError
from fanstyle.core.records.stories import Story
from fanstyle.core.storage.files import Row
from fanstyle.core.storage.parquet import read_parquet
from fanstyle.core.storage.pseudonyms import load_key, story_pseudonym
from fanstyle.core.storage.shards import clean_shards, raw_shard_of, require_clean
from fanstyle.core.storage.workspace import Workspace


@dataclass(frozen=True)
class MarkedChapter:
    chapter: int
    text: str  # raw
    removals: tuple[Removal, ...]  # in order, and apart
    flags: tuple[str, ...]  # of this chapter, and of its story as a whole
    dropped: str | None  # why its story was dropped
    duplicate_of: str | None = None  # the story that it matched

    def pieces(self) -> list[tuple[str, str | None]]:
        """The whole raw text in order: each piece with the reason for its removal, or None if it stays."""
        pieces: list[tuple[str, str | None]] = []
        position = 0
        for removal in self.removals:
            pieces.append((self.text[position : removal.start], None))
            pieces.append((self.text[removal.start : removal.stop], removal.reason))
            position = removal.stop
        return [piece for piece in [*pieces, (self.text[position:], None)] if piece[0]]


def show_story(workspace: Workspace, story_id: str) -> list[MarkedChapter]:
    """The chapters of the story with this id or pseudonym."""
    require_clean(workspace)
    folder, story_id = _find(workspace, story_id)
    raw = raw_shard_of(workspace, folder)
    assert raw is not None  # since the workspace is sound
    story = Story.from_row(_rows_of(story_id, raw)[-1])
    removals, flags, dropped = (
        _rows_of(story_id, folder / f"{table}.parquet") for table in ("removals", "flags", "dropped")
    )
    return [
        MarkedChapter(
            one.chapter,
            one.text,
            tuple(
                Removal(row["start"], row["stop"], row["reason"])
                for row in removals
                if row["chapter"] == one.chapter
            ),
            tuple(row["flag"] for row in flags if row["chapter"] in (None, one.chapter)),
            dropped[0]["reason"] if dropped else None,
            dropped[0].get("duplicate_of") if dropped else None,
        )
        for one in sorted(story.chapters, key=lambda one: one.chapter)
    ]


def _find(workspace: Workspace, name: str) -> tuple[Path, str]:
    """The clean folder that accounts for a story, and the story's id."""
    key = load_key(workspace) if workspace.key_file.exists() and name.startswith("s_") else None
    for folder in clean_shards(workspace):
        for table in ("stories", "dropped"):
            for story_id in read_parquet(folder / f"{table}.parquet", ["story_id"])[0].to_pylist():
                if name == story_id or (key and name == story_pseudonym(key, story_id)):
                    return folder, story_id
    listing = workspace.command('sql "SELECT story_id, title FROM raw_stories"')
    raise FanstyleError(f"{workspace.root} holds no story {name!r}. List the stories with {listing}.")


def _rows_of(story_id: str, path: Path) -> list[Row]:
    table = read_parquet(path)
    rows: list[Row] = table.filter(pc.equal(table["story_id"], story_id)).to_pylist()
    return rows
