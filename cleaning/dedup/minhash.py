"""What identifies a story's text: a digest of its words, and a MinHash signature of their runs."""

import hashlib
import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from fanstyle.cleaning.word_hashes import mix, word_hashes
from fanstyle.core.storage.files import Row
from fanstyle.core.text.shingles import rolling_hashes

FINGERPRINT_VERSION = 2  # raise it when they change, and the shards are cleaned again
FINGERPRINT_GROUP_ROWS = 512  # so that one sample can be read without its whole file
FINGERPRINTS = pa.schema(
    [
        ("story_id", pa.string()),
        ("author_id", pa.string()),
        ("published", pa.timestamp("ms")),
        ("digest", pa.string()),
        ("shingles", pa.int64()),
        ("signature", pa.list_(pa.uint32())),  # 0 in an empty bin; null where the text is too short to judge
        (
            "sample",
            pa.list_(pa.uint32()),
        ),  # a fixed share of the shingles, the same in any text that has them
    ]
)
BINS = 128  # one hash, split into bins: a hundred times cheaper than 128 hashes (Li et al. 2012)

_SHINGLE_WORDS = 6
_SAMPLED_BELOW = np.uint64(2**64 // 8)
_LEAST_WORDS = 20  # fewer may be the same by chance
_LEAST_WORDS_FOR_SIGNATURE = 50
_BLOCK_CHARACTERS = 200_000
_BLOCK_END = re.compile(r"\s|$")


def fingerprint(text: str) -> Row | None:
    """Case, punctuation and line breaks make no difference."""
    words = np.concatenate(list(map(word_hashes, _blocks(text))))
    if len(words) < _LEAST_WORDS:
        return None
    shingles = np.sort(mix(rolling_hashes(words, _SHINGLE_WORDS)))
    distinct = shingles[np.append(True, shingles[1:] != shingles[:-1])]
    bins = np.arange(BINS, dtype=np.uint64)
    width = np.uint64(2**64 // BINS)
    least = shingles.take(np.searchsorted(shingles, bins * width), mode="clip")
    signature = np.where(least // width == bins, least.astype(np.uint32) | 1, 0)
    return {
        "digest": hashlib.sha256(words.astype("<u8").tobytes()).hexdigest()[:32],
        "shingles": len(distinct),
        "signature": signature if len(distinct) >= _LEAST_WORDS_FOR_SIGNATURE else None,
        "sample": distinct[: np.searchsorted(distinct, _SAMPLED_BELOW)].astype(np.uint32),
    }


def _blocks(text: str) -> Iterator[str]:
    """Pieces that keep the arrays small, however long the book."""
    start = 0
    while start < len(text):
        space = _BLOCK_END.search(text, min(len(text), start + _BLOCK_CHARACTERS))
        yield text[start : (start := space.end() if space else len(text))]
