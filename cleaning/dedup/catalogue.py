"""Which story is in which row of which file of fingerprints, and the reading of chosen rows."""

from collections.abc import Iterable, Iterator, Sequence
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from fanstyle.cleaning.dedup.arrays import Array
from fanstyle.core.storage.parquet import open_parquet, read_parquet

Selection = list[tuple[Path, Array]]  # files, each with ascending rows

_BATCH_ROWS = 512


class Catalogue(NamedTuple):
    """A story's place is its row when the files are laid end to end."""

    files: Sequence[Path]
    sizes: list[int]
    keys: Array

    def select(self, places: Array) -> Selection:
        """The places must ascend."""
        starts = np.cumsum([0, *self.sizes])
        cuts = np.searchsorted(places, starts)
        return [
            (self.files[one], places[cuts[one] : cuts[one + 1]] - starts[one])
            for one in np.flatnonzero(np.diff(cuts)).tolist()
        ]


def story_keys(file: Path) -> Array:
    """A hash for each story of all that the search asks of it, so a changed story counts as another."""
    table = read_parquet(file, ["story_id", "author_id", "digest", "published"])
    return hashed(
        f"{len(story)} {story} {author} {digest} {published}"
        for batch in table.to_batches()
        for story, author, digest, published in zip(
            *(column.to_pylist() for column in batch.columns[:3]), dates(batch), strict=True
        )
    )


def hashed(texts: Iterable[str]) -> Array:
    return np.frombuffer(b"".join([blake2b(text.encode(), digest_size=8).digest() for text in texts]), "<u8")


def read_selection(selection: Selection, columns: list[str]) -> Iterator[tuple[pa.RecordBatch, Array]]:
    """Batches, each with its selected rows. Other groups of rows are not read."""
    for path, rows in selection:
        with open_parquet(path) as file:
            sizes = [file.metadata.row_group(group).num_rows for group in range(file.num_row_groups)]
            group_of = np.repeat(np.arange(len(sizes)), sizes)
            groups = sorted(set(group_of[rows].tolist()))
            selected = np.zeros(len(group_of), bool)
            selected[rows] = True
            selected = selected[np.isin(group_of, groups)]
            for batch in file.iter_batches(_BATCH_ROWS, groups, columns, use_threads=False):
                here, selected = selected[: len(batch)], selected[len(batch) :]
                if here.any():
                    yield batch, np.flatnonzero(here)
                if not selected.any():
                    break


def dates(batch: pa.RecordBatch) -> list[int | None]:
    milliseconds: list[int | None] = batch["published"].view(pa.int64()).to_pylist()
    return milliseconds


def lists(column: pa.ListArray, rows: Array) -> list[Array]:
    """Views of Arrow's buffers, since its own conversions import pandas."""
    offsets = np.frombuffer(column.buffers()[1], np.int32)[column.offset :]
    values = np.frombuffer(column.buffers()[3] or b"", np.uint32, len(column.values))
    return [values[a:b] for a, b in zip(offsets[rows].tolist(), offsets[rows + 1].tolist(), strict=True)]
