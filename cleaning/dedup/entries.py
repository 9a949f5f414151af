"""What the index keeps of a story's fingerprint."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Self, TypeVar

import numpy as np
import pyarrow as pa

from fanstyle.cleaning.dedup.arrays import Array, run_starts
from fanstyle.cleaning.dedup.catalogue import dates, hashed, lists
from fanstyle.cleaning.dedup.minhash import BINS
from fanstyle.core.text.shingles import ODD_MULTIPLIER

BANDS = BINS // 2
PROBES = 32
STORY = np.dtype(
    [
        ("key", "<u8"),
        ("author", "<u8"),
        ("digest", "<u8"),
        ("shingles", "<u4"),
        ("sampled", "<u4"),
        ("age", "S24"),  # sorts by date, then by the length of the id, then by its beginning
    ]
)

_UNDATED = 2**63 - 1

_Count = TypeVar("_Count", int, Array)


class Entries(NamedTuple):
    """A row for each story."""

    stories: Array
    ids: Array
    bands: Array  # the signature, with two bins in each number
    probes: Array  # the first of the sampled shingles, and zeros where there are too few
    filters: Array  # the bytes of a Bloom filter of all the sampled shingles

    def take(self, rows: Array) -> "Entries":
        return Entries._make(column[rows] for column in self)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls._make(map(np.concatenate, zip(*parts, strict=True)))


def entries_of(batch: pa.RecordBatch, rows: Array) -> Entries:
    """Of some rows of fingerprints. The keys are left for the caller, who has them already."""
    ids, authors, digests, shingles = (
        np.array(batch[name].to_pylist(), object)[rows]
        for name in ("story_id", "author_id", "digest", "shingles")
    )
    samples = lists(batch["sample"], rows)
    stories = np.zeros(len(rows), STORY)
    stories["author"], stories["digest"] = hashed(authors), hashed(digests)
    stories["shingles"], stories["sampled"] = shingles, list(map(len, samples))
    stories["age"] = list(map(_age, np.array(dates(batch), object)[rows], ids))
    bands = _bands(_padded(lists(batch["signature"], rows), BINS))
    return Entries(
        stories, ids, bands, _padded(samples, PROBES), np.array(list(map(_filter, samples)), object)
    )


def oldest_first(stories: Array, ids_of: Callable[[Array], Array]) -> Array:
    """The order by date, and then by id so that no import decides it. Ids are fetched only to break ties."""
    order = np.argsort(stories["age"], kind="stable")
    starts = run_starts(stories["age"][order])
    is_tied = ~(starts & np.roll(starts, -1))
    if len(tied := np.sort(order[is_tied])):
        order[is_tied] = tied[np.lexsort((ids_of(tied), stories["age"][tied]))]
    return order


def filter_bytes(sampled: _Count) -> _Count:
    """Two bits for each shingle. A stranger passes two times in five, but hardly ever most of 32 probes."""
    size: _Count = sampled // 4 + 1
    return size


def filter_bits(shingles: Array, sizes: Array | int) -> Array:
    """The bit that stands for each shingle, in filters of so many bytes."""
    bits: Array = shingles.astype(np.int64) * sizes >> 29
    return bits


def _age(published: int | None, story_id: str) -> bytes:
    date = (_UNDATED if published is None else published) + 2**63
    return date.to_bytes(8) + min(len(story_id), 0xFFFF).to_bytes(2) + story_id.encode()[:14]


def _padded(values: list[Array], width: int) -> Array:
    table = np.zeros((len(values), width), "<u4")
    for row, one in enumerate(values):
        table[row, : len(one)] = one[:width]
    return table


def _bands(signatures: Array) -> Array:
    """Four bytes for each two bins: one of either bin, which is 0 only if that is empty, and two of both."""
    bins = np.where(signatures, signatures % 255 + 1, 0).astype(np.uint8)
    both = signatures.view("<u8") * ODD_MULTIPLIER >> 48
    bands: Array = (both << 16 | bins.view("<u2")).astype("<u4")
    return bands


def bins_of(bands: Array) -> Array:
    return bands.astype("<u2").view(np.uint8)


def _filter(sample: Array) -> bytes:
    size = filter_bytes(len(sample))
    bits = np.zeros(8 * size, bool)
    bits[filter_bits(sample, size)] = True
    return np.packbits(bits, bitorder="little").tobytes()
