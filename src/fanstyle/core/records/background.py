"""Other authors' chunks beside the splits, from which a system may learn what moves with the subject.

A workspace has one background for each language, chunk size and merging of fandoms that it was sampled
with. Its manifest lists the instances that it serves, and whom it excludes for each. An instance that no
manifest lists has no background: names alone would not show its authors under another key.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from msgspec import Struct

from fanstyle.core.digests import digest, file_digest
from fanstyle.core.errors import FanstyleError
from fanstyle.core.records.instances import Instance, rows_hash
from fanstyle.core.storage.files import Row
from fanstyle.core.storage.parquet import read_rows
from fanstyle.core.storage.versions import read_record

_SAMPLE_AGAIN = "`fanstyle sample` makes it again."
_NAME = re.compile("background(-[0-9a-f]{8})?")


class Served(Struct, frozen=True):
    data: str  # the hash of the instance's splits
    excludes: list[str]
    copies: list[str] | None = None  # others' stories that repeat its test text; None if none were sought
    # Where the corpus holds more than the cap: it takes the first `chunks` by others, whose hash is `key`.
    chunks: int | None = None
    key: str | None = None


class BackgroundManifest(Struct, frozen=True):
    format_version: int
    language: str
    chunk_words: int
    merged_fandoms: dict[str, str]
    key: str
    instances: dict[str, Served]  # by place
    sha256: str
    chunks: int
    authors: list[str]


@dataclass(frozen=True)
class Background:
    path: Path  # of the chunks; the manifest has the same name in .json
    manifest: BackgroundManifest

    @classmethod
    def read(cls, manifest_file: Path) -> Background:
        manifest = read_record(manifest_file, BackgroundManifest, _SAMPLE_AGAIN)
        return cls(manifest_file.with_suffix(".parquet"), manifest)

    def rows(self) -> list[Row]:
        content = file_digest(self.path) if self.path.is_file() else None
        rows, sha256 = _read_once(self.path, content)
        if sha256 != self.manifest.sha256:
            raise FanstyleError(f"{self.path} does not match its hash in the manifest. {_SAMPLE_AGAIN}")
        return [row.copy() for row in rows]

    def excluded(self, instance: Instance) -> list[str] | None:
        """The instance's authors as they are named here; None if this background does not serve it."""
        entry = self.manifest.instances.get(instance.place)
        return entry.excludes if entry and entry.data == instance.manifest.data else None

    def copies(self, instance: Instance) -> list[str]:
        """The stories that are kept from an instance that it serves, since they repeat its test text."""
        return self.manifest.instances[instance.place].copies or []


@lru_cache(maxsize=1)
def _read_once(path: Path, content: str | None) -> tuple[list[Row], str]:
    """Every job asks for the same rows. They are read again when the file's `content` changes."""
    rows = read_rows(path)
    return rows, rows_hash(rows)


def background_files(splits: Path, suffix: str) -> list[Path]:
    """Only those with the names that `sample` gives, so that a user's own files are left alone."""
    return sorted(path for path in splits.glob(f"background*{suffix}") if _NAME.fullmatch(path.stem))


def background_manifests(splits: Path) -> list[Path]:
    return background_files(splits, ".json")


def background_rows(instance: Instance) -> list[Row]:
    """Rows as in a split, of none of the instance's authors and stories, nor copies of its test text."""
    if not (found := _serving(instance)):
        return []
    background, authors = found
    stories = {*instance.manifest.stories, *background.copies(instance)}
    others = [row for row in background.rows() if row["author"] in authors]
    taken = others[: background.manifest.instances[instance.place].chunks]
    return [row for row in taken if row["story"] not in stories]


def background_key(instance: Instance) -> str | None:
    """Changes whenever `background_rows` may, and reads no text. None if there are no such rows."""
    if not (found := _serving(instance)):
        return None
    background, authors = found
    own_key = background.manifest.instances[instance.place].key
    if own_key and background.manifest.key:  # an erasure clears the second, and outdates the first
        return own_key
    return digest(background.manifest.sha256, sorted(authors), *background.copies(instance))


def _serving(instance: Instance) -> tuple[Background, set[str]] | None:
    """The instance's background and the authors that it may take from there, if any."""
    for background in map(Background.read, background_manifests(instance.folder.parents[1])):
        if (excluded := background.excluded(instance)) is not None:
            authors = set(background.manifest.authors).difference(excluded, instance.manifest.authors)
            return (background, authors) if authors else None
    return None
