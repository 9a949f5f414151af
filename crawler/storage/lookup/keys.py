"""The 32-bit keys of labels and texts. Raise `LOOKUP_VERSION` in `files` when any of them changes.

A key is coarser than any comparison that is made of the rows it names, so it errs only by naming too many.
"""

import zlib
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from fanstyle.core.records.accounts import accounts_of
from fanstyle.core.storage.forgotten import DISTINCTIVE_LETTERS
from fanstyle.core.text.numerals import whole_number
from fanstyle.core.text.shingles import ODD_MULTIPLIER, distinct, rolling_hashes, shingles_of
from fanstyle.core.text.sketches import SHINGLE_WORDS

Keys = NDArray[np.uint32]
Counts = NDArray[np.intp]

# One run is drawn from each stretch of a text, so no shared passage of two stretches goes unseen.
_STRETCH_RUNS = 20
_FEWEST_SAMPLES = 16  # a short text has shorter stretches

_BLOCK_KEYS = 1 << 15  # so that they stay in the processor's cache
_STORY, _AUTHOR, _LETTERS = range(3)
# A character is folded into a byte. A joiner is part of a word, and no letter. From 128 on, each is a word.
_UNMET, _GAP, _JOINER, _FIRST_LETTER, _FIRST_UNSPACED = 0, 1, 2, 3, 128
_FOLDS = np.zeros(0x110000, np.uint8)  # filled in as characters are met
_FIRST_BYTES = np.array([256**count - 1 for count in range(9)], np.uint64)


class KeySet:
    """Tells which of millions of keys are among some others, at a few nanoseconds each."""

    def __init__(self, keys: Keys) -> None:
        self._keys = distinct(keys)
        bits = min(24, len(keys).bit_length() + 9)
        self._shift, self._sieve = 32 - bits, np.zeros(2**bits, bool)  # by first bits
        self._sieve[keys >> self._shift] = True

    def places_in(self, keys: Keys) -> Counts:
        blocks = (keys[start : start + _BLOCK_KEYS] for start in range(0, len(keys) + 1, _BLOCK_KEYS))
        places = np.flatnonzero(np.concatenate([self._sieve.take(block >> self._shift) for block in blocks]))
        nearest = self._keys.take(np.searchsorted(self._keys, keys[places]), mode="clip")
        return np.compress(nearest == keys[places], places)


def story_key(story_id: str) -> int:
    return _label_key(story_id, _STORY)


def author_key(label: str) -> int:
    """Of an account or a name, without the prefix that says of which site or kind it is."""
    return _label_key(label.rpartition(":")[2], _AUTHOR)


@lru_cache(maxsize=4096)
def author_keys(author_id: str, author_name: str | None) -> tuple[int, ...]:
    labels = [label for writer in writers_of(author_id, author_name).items() for label in writer]
    return tuple(sorted({author_key(label) for label in labels if label is not None}))


def writers_of(author_id: str, author_name: str | None) -> dict[str, str | None]:
    """The name for each id under which a work is found: its author's, and that of each co-writer."""
    writers = {author_id: author_name}
    if len(accounts := accounts_of(author_id)) > 1:
        names = (author_name or "").split(",")
        writers |= dict.fromkeys(accounts)
        if len(names) == len(accounts):
            writers |= zip(accounts, map(str.strip, names), strict=True)
    return writers


def folded(text: str) -> bytes:
    """A byte for each character, without regard to case and to the kind of punctuation."""
    if text.isascii():
        return text.encode().translate(_ascii_folds())
    text = text.replace("İ", "İ".lower())  # the one letter whose lower case is two characters
    codes = np.frombuffer(text.encode("utf-32-le"), "<u4")
    if _UNMET in (folds := _FOLDS.take(codes).tobytes()):
        for code in set(codes[np.frombuffer(folds, np.uint8) == _UNMET].tolist()):
            _FOLDS[code] = _fold(code)
        return _FOLDS.take(codes).tobytes()
    return folds


def letters_keys(text: bytes) -> tuple[int, ...]:
    """The one key of a folded text's letters, which a copy has however it is spaced. A short one has none."""
    letters = text.translate(None, bytes([_GAP, _JOINER]))
    return (zlib.crc32(letters, _LETTERS),) if len(letters) >= DISTINCTIVE_LETTERS else ()


def run_keys(text: bytes) -> Keys:
    """Those of all the distinct runs of words in a folded text, in order of size."""
    return distinct(_shortened(_runs([text])[0]).astype(np.uint32))


def sampled_runs(texts: Sequence[bytes], seeds: Sequence[int]) -> tuple[Counts, Counts, Keys]:
    """About how many distinct runs each folded text has, how many of them are drawn, and their keys.

    Runs are drawn by place, and by a seed for each text. Drawn by value, the same few runs of a disclaimer
    would stand for it in every text, and nothing would tell how long it is.
    """
    hashes, firsts, runs = _runs(texts)
    drawn = np.minimum(runs, np.maximum(_FEWEST_SAMPLES, -(-runs // _STRETCH_RUNS)))
    owners = np.repeat(np.arange(len(texts)), drawn)
    stretches = np.arange(len(owners)) - (np.cumsum(drawn) - drawn)[owners]
    starts, stops = ((stretches + step) * runs[owners] // drawn[owners] for step in (0, 1))
    chance = _shortened(np.array(seeds, np.uint64)[owners] + stretches.astype(np.uint64)).astype(np.intp)
    keys = _shortened(hashes[firsts[owners] + starts + chance % (stops - starts)])
    owned = distinct(owners.astype(np.uint64) << 32 | keys)
    counts = np.bincount((owned >> 32).astype(np.intp), minlength=len(texts))
    return runs * counts // drawn.clip(1), counts, owned.astype(np.uint32)


def expected_samples(shared_runs: NDArray[np.float64], runs: Keys) -> NDArray[np.float64]:
    """How many of the samples of texts with so many `runs` fall on their `shared_runs`."""
    return np.asarray(shared_runs / (runs / _FEWEST_SAMPLES).clip(1, _STRETCH_RUNS))


def _label_key(label: str, kind: int) -> int:
    """What a user types may hold lone surrogates."""
    bare = whole_number(label.casefold())
    return zlib.crc32(bare.encode(errors="surrogatepass"), kind)


def _fold(code: int) -> int:
    character = chr(code).casefold()[0]
    if "\u3040" <= character <= "\u9fff":
        return _FIRST_UNSPACED + ord(character) % 128 if character.isalnum() else _GAP
    if character.isalnum() and chr(code).isalnum():
        return _FIRST_LETTER + ord(character) % (_FIRST_UNSPACED - _FIRST_LETTER)
    return _JOINER if len(shingles_of(chr(code), 1)) else _GAP


@lru_cache(maxsize=1)
def _ascii_folds() -> bytes:
    return bytes(map(_fold, range(128))).ljust(256)


def _runs(texts: Sequence[bytes]) -> tuple[NDArray[np.uint64], Counts, Counts]:
    """The hash of the run from each word of the texts on, the place of each text's first, and their count."""
    gap = bytes([_GAP])
    folds = np.frombuffer(gap.join([b"", *texts, gap * 8]), np.uint8)
    is_in_word, is_unspaced = folds > _GAP, folds >= _FIRST_UNSPACED
    is_cut = (is_in_word[1:] != is_in_word[:-1]) | is_unspaced[1:] | is_unspaced[:-1]
    starts = np.flatnonzero(is_cut & is_in_word[1:]) + 1
    lengths = np.flatnonzero(is_cut & is_in_word[:-1]) + 1 - starts
    eights = np.ndarray(len(folds) - 7, "<u8", folds, strides=(1,))  # the bytes from each place on
    words = (eights[starts] & _FIRST_BYTES.take(lengths, mode="clip")) * ODD_MULTIPLIER
    words ^= (words >> 32) + lengths.astype(np.uint64)
    bounds = np.searchsorted(starts, np.cumsum([0, *(len(text) + 1 for text in texts)]))
    return rolling_hashes(words, SHINGLE_WORDS), bounds[:-1], (np.diff(bounds) - SHINGLE_WORDS + 1).clip(0)


def _shortened(hashes: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """To 32 bits, each of which depends on all."""
    mixed = hashes * ODD_MULTIPLIER
    return np.asarray((mixed ^ (mixed >> 32)) * ODD_MULTIPLIER >> 32, np.uint64)
