"""The labels of each story's current copy, in a SQLite file that lasts from one import or crawl to the next.

It is derived from the raw shards, and follows them by their names. It needs no journal, since it is trusted
only while it bears the seal: a fixed time of change, which it gets when it is closed and loses by any write.
"""

import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from fanstyle.core.errors import FanstyleError
from fanstyle.core.records.stories import named_author, site_of
from fanstyle.core.storage.files import Row, naming_full_disk, open_private
from fanstyle.core.storage.parquet import read_rows
from fanstyle.core.storage.shards import shard_number
from fanstyle.core.storage.workspace import Workspace

INDEX_VERSION = 1

# Conditions on `copies` that few rows meet. SQLite finds these at once if a query has the same words.
LACKS_ACCOUNT = f"(author_id = '{named_author('')}' || author_name OR assumed LIKE '%author_id%')"
LACKS_LABEL = f"site NOT NULL AND ({LACKS_ACCOUNT} OR fandom IS NULL OR assumed != '')"
ID_ENDS_IN_ZERO = "story_id GLOB '*[0-9][.,]0*'"

_SEAL = 1_000_000_000 + 2 * INDEX_VERSION  # in seconds, and even, so that any file system can keep it
_CACHE_KIB = 16_000
_STORED = ("story_id", "digest", "source", "fandom", "is_crossover", "author_id", "author_name")
_COLUMNS = (*_STORED, "site", "assumed", "is_incomplete", "shard", "position")
_USE = ("source", "fandom", "is_crossover", "site")
_GONE = 0  # for `shard`, until the copy is met in another

_TABLES = (
    "shards (name PRIMARY KEY)",
    f"copies ({', '.join(_COLUMNS)}, UNIQUE (story_id))",
    f"fandom_uses ({', '.join(_USE)})",  # also those of superseded copies
    "addresses (address PRIMARY KEY, fandom)",
)
_INDEXES = (
    "by_account ON copies (author_id, author_name)",
    "by_name ON copies (author_name, site)",
    f"by_fandom ON copies ({', '.join(_USE)})",
    f"lacking ON copies (shard, position) WHERE {LACKS_LABEL}",
    f"with_zero ON copies (story_id) WHERE {ID_ENDS_IN_ZERO}",
)
_ADD_COPY = f"""
    INSERT INTO copies VALUES ({", ".join("?" * len(_COLUMNS))})
    ON CONFLICT (story_id) DO UPDATE SET {", ".join(f"{name} = excluded.{name}" for name in _COLUMNS[1:])}
    WHERE CASE shard WHEN {_GONE} THEN digest = excluded.digest ELSE shard <= excluded.shard END
"""


class StoryIndex:
    """Of a locked workspace."""

    def __init__(self, workspace: Workspace, shards: Sequence[Path]) -> None:
        self._path = _index_file(workspace)
        self._is_whole = True
        with self._changing():
            self._open(is_new=not (self._path.is_file() and self._path.stat().st_mtime == _SEAL))
            if not self._follow(shards):
                self._database.close()
                self._open(is_new=True)
                self._follow(shards)
            for index in _INDEXES:
                self._database.execute(f"CREATE INDEX IF NOT EXISTS {index}")

    def select(self, query: str, *parameters: object) -> sqlite3.Cursor:
        return self._database.execute(query, parameters)

    def add(self, shard: Path, rows: Sequence[Row]) -> None:
        with self._changing():
            self._add(shard, rows)

    def close(self, *, is_sound: bool) -> None:
        """Without the seal, for which there may be no room, the next writer makes the file again."""
        try:
            if is_sound and self._is_whole:
                with suppress(sqlite3.Error, OSError):
                    self._database.commit()
                    self._stamp((_SEAL, _SEAL))
        finally:
            self._database.close()

    @contextmanager
    def _changing(self) -> Iterator[None]:
        was_whole, self._is_whole = self._is_whole, False
        try:
            with naming_full_disk(self._path):
                yield
        except sqlite3.DatabaseError as error:
            raise FanstyleError(
                f"{self._path} cannot be written ({error}). What was committed is safe, "
                "and the next import or crawl makes this file again."
            ) from error
        self._is_whole = was_whole

    def _open(self, *, is_new: bool) -> None:
        if is_new:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._path.unlink(missing_ok=True)
        self._stamp(None)
        self._database = sqlite3.connect(self._path, check_same_thread=False)
        for pragma in ("journal_mode = OFF", "synchronous = OFF", f"cache_size = -{_CACHE_KIB}"):
            self._database.execute(f"PRAGMA {pragma}")
        self._database.execute("BEGIN")
        for table in _TABLES if is_new else ():
            self._database.execute(f"CREATE TABLE {table}")
        self._uses = set(self.select("SELECT * FROM fandom_uses"))

    def _stamp(self, times: tuple[int, int] | None) -> None:
        """The content reaches the disk before the seal, and the seal's removal before any new content."""
        with open_private(self._path, "ab") as file:
            if times:
                os.fsync(file.fileno())
                os.utime(self._path, times)
            elif file.tell():
                os.utime(self._path)
                os.fsync(file.fileno())

    def _follow(self, shards: Sequence[Path]) -> bool:
        """Take in the new shards. False if a copy is lost, since an earlier one may then be current again."""
        known = {name for (name,) in self.select("SELECT name FROM shards")}
        if gone := known - {shard.name for shard in shards}:
            self._database.executemany("DELETE FROM shards WHERE name = ?", zip(gone))
            numbers = ", ".join(str(shard_number(Path(name))) for name in gone)
            self._database.execute(f"UPDATE copies SET shard = {_GONE} WHERE shard IN ({numbers})")
        for shard in shards:
            if shard.name not in known:
                self._add(
                    shard, read_rows(shard, [*_STORED, "missing_chapters", "assumed", "fandom_address"])
                )
        return not (gone and self.select("SELECT 1 FROM copies WHERE shard = ?", _GONE).fetchone())

    def _add(self, shard: Path, rows: Sequence[Row]) -> None:
        """A shard of format 1 lacks `assumed` and `fandom_address`."""
        number, copies, uses, addresses = shard_number(shard), [], set(), []
        for position, row in enumerate(rows):
            site, assumed = site_of(row["story_id"], row["source"]), " ".join(row.get("assumed") or ())
            copies.append(
                (*map(row.get, _STORED), site, assumed, bool(row["missing_chapters"]), number, position)
            )
            if row["fandom"] is not None:
                uses.add((row["source"], row["fandom"], row["is_crossover"], site))
            if row["fandom"] and row.get("fandom_address"):
                addresses.append((row["fandom_address"], row["fandom"]))
        self._database.executemany(_ADD_COPY, copies)
        self._database.executemany("INSERT INTO fandom_uses VALUES (?, ?, ?, ?)", uses - self._uses)
        self._uses |= uses
        self._database.executemany("INSERT OR IGNORE INTO addresses VALUES (?, ?)", addresses)
        self._database.execute("INSERT INTO shards VALUES (?)", (shard.name,))


def discard_index(workspace: Workspace) -> None:
    """SQLite may keep what is deleted in its free space, so only a new file is sure to hold no name."""
    _index_file(workspace).unlink(missing_ok=True)


def _index_file(workspace: Workspace) -> Path:
    return workspace.raw / "lookup" / "index.sqlite"
