"""The file of keys that stands beside each raw shard. It is derived, and is made again if it is not sound."""

import re
import struct
import zlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fanstyle.core.storage.files import Row, entries_named, replacing
from fanstyle.core.storage.parquet import open_parquet
from fanstyle.core.storage.shards import LISTING_SHARDS, raw_shards
from fanstyle.core.storage.workspace import Workspace
from fanstyle.crawler.storage.lookup import keys
from fanstyle.crawler.storage.lookup.keys import Keys

LOOKUP_VERSION = 1

_FOLDER = "lookup"
_NAME = re.compile(r"(stories|listings)-.+\.keys[0-9]+")
_HEADER = struct.Struct("<II")  # before each array: its checksum and its bytes
_BATCH_CHARACTERS = 200_000  # so that the arrays stay in the processor's cache
_BATCH_ROWS = 256
_FILES_WORTH_A_POOL = 16


class ShardKeys(NamedTuple):
    """The arrays of a file. Keys lie in the order of the rows, so they need no row numbers."""

    label_counts: Keys  # for each row
    labels: Keys  # of its id, its accounts, their names and its letters
    runs: Keys  # for each row, about how many distinct runs of words its text has
    sample_counts: Keys  # for each row
    samples: Keys  # of those runs

    def of_rows(self, is_kept: NDArray[np.bool_]) -> "ShardKeys":
        return ShardKeys(
            self.label_counts[is_kept],
            self.labels[is_kept.repeat(self.label_counts)],
            self.runs[is_kept],
            self.sample_counts[is_kept],
            self.samples[is_kept.repeat(self.sample_counts)],
        )


def refresh_lookup(workspace: Workspace, workers: int | None = None) -> list[Path]:
    """Give each shard of a locked workspace its file, and delete all others. Returns the shards."""
    shards = [*raw_shards(workspace), *raw_shards(workspace, LISTING_SHARDS)]
    wanted, present = {_path(shard): shard for shard in shards}, entries_named(workspace.raw / _FOLDER, _NAME)
    for path in present:
        if wanted.pop(path, None) is None:
            path.unlink()
    if missing := list(wanted.values()):
        from fanstyle.core.execution import run_units

        workers = workers if len(missing) >= _FILES_WORTH_A_POOL else 1
        run_units(_make, missing, label="Indexing the raw shards", workers=workers)
    return shards


def keys_of(rows: Iterable[Row]) -> ShardKeys:
    """Of stories or of listed ones."""
    parts = [_batch_keys(batch) for batch in _batches(rows)]
    return ShardKeys(*map(np.concatenate, zip(*parts, strict=True)))


def write_keys(shard: Path, shard_keys: ShardKeys) -> None:
    seed = _seed(shard)
    with replacing(_path(shard)) as draft, draft.open("wb") as file:
        for place, array in enumerate(shard_keys):
            content = array.astype("<u4").tobytes()
            file.write(_HEADER.pack(zlib.crc32(content, seed + place), len(content)) + content)


def discard_keys(shard: Path) -> None:
    _path(shard).unlink(missing_ok=True)


def read_labels(shard: Path) -> Sequence[Keys]:
    """Only `label_counts` and `labels`."""
    return _read(shard, 2)


def read_keys(shard: Path) -> ShardKeys:
    return ShardKeys(*_read(shard, len(ShardKeys._fields)))


def text_of(row: Row) -> str:
    return "\n".join(chapter["text"] for chapter in row.get("chapters", ()))


def _path(shard: Path) -> Path:
    return shard.parent.parent / _FOLDER / f"{shard.parent.name}-{shard.stem}.keys{LOOKUP_VERSION}"


def _seed(shard: Path) -> int:
    """It fails the checksums of another shard's file, and of one whose shard was rewritten in place."""
    return zlib.crc32(f"{shard.name} {shard.stat().st_size}".encode()) >> 1


def _read(shard: Path, count: int) -> Sequence[Keys]:
    arrays, seed, path = [], _seed(shard), _path(shard)
    try:
        with path.open("rb") as file:
            file_bytes = path.stat().st_size
            for place in range(count):
                checksum, length = _HEADER.unpack(file.read(_HEADER.size))
                content = file.read(min(length, file_bytes))
                if (zlib.crc32(content, seed + place), len(content)) != (checksum, length):
                    raise ValueError(f"{path} is damaged.")
                arrays.append(np.frombuffer(content, "<u4"))
    except (FileNotFoundError, struct.error, ValueError):
        write_keys(shard, shard_keys := keys_of(_rows(shard)))
        return shard_keys[:count]
    return arrays


def _make(shard: Path) -> None:
    write_keys(shard, keys_of(_rows(shard)))


def _rows(shard: Path) -> Iterator[Row]:
    """A listing has only the first two of these columns."""
    columns = ["story_id", "author_id", "author_name", "digest", "chapters"]
    with open_parquet(shard) as file:
        for batch in file.iter_batches(_BATCH_ROWS, columns=columns):
            yield from batch.to_pylist()


def _batches(rows: Iterable[Row]) -> Iterator[list[tuple[Row, bytes]]]:
    """The rows with their folded texts. The last batch may be empty."""
    batch, characters = [], 0
    for row in rows:
        batch.append((row, text := keys.folded(text_of(row))))
        characters += len(text)
        if characters >= _BATCH_CHARACTERS or len(batch) >= _BATCH_ROWS:
            yield batch
            batch, characters = [], 0
    yield batch


def _batch_keys(batch: list[tuple[Row, bytes]]) -> list[Keys]:
    labels = [
        (
            keys.story_key(row["story_id"]),
            *keys.author_keys(row["author_id"], row.get("author_name")),
            *keys.letters_keys(text),
        )
        for row, text in batch
    ]
    seeds = [zlib.crc32(row.get("digest", "").encode()) for row, _ in batch]
    samples = keys.sampled_runs([text for _, text in batch], seeds)
    arrays = list(map(len, labels)), [key for own in labels for key in own], *samples
    return [np.array(array, np.uint32) for array in arrays]
