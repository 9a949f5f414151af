"""Files of fingerprints with planted copies. A copy's id is its source's, a dash and the kind of copy."""

from collections import defaultdict

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from fanstyle.cleaning.dedup.minhash import BINS, FINGERPRINT_GROUP_ROWS, FINGERPRINTS, fingerprint

# Whether the account is the same, the share of the source that is taken, and the share of its words edited.
KINDS = {
    "exact copy": (True, 1, 0),
    "copy with 1% edited": (True, 1, 0.01),
    "copy with 6% edited": (True, 1, 0.06),
    "half of a story": (True, 0.5, 0),
    "twentieth of a story": (True, 0.05, 0),
    "exact repost": (False, 1, 0),
    "repost with 3% edited": (False, 1, 0.03),
    "repost of a third": (False, 0.33, 0),
}
COPIED = 0.04
WITH_FOOTER = 0.1
FOOTER_WORDS = 45
SHARD_STORIES = 1000
DAY = 86_400_000


def authors_and_words(rng, stories, mean_words):
    """Both have heavy tails, and there are four stories to an author, as on the site."""
    output = rng.lognormal(0, 1.5, stories // 4 + 1)
    authors = rng.choice(len(output), stories, p=output / output.sum())
    words = np.exp(rng.normal(0, 0.8, len(output))[authors] + rng.normal(0, 1.2, stories))
    return authors, (60 + words * mean_words / words.mean()).clip(max=2e6).astype(int)


def write_shard(folder, name, table):
    options = {"compression": "zstd", "use_dictionary": False, "write_page_checksum": True}
    pq.write_table(
        table, folder / f"{name}.parquet", FINGERPRINT_GROUP_ROWS, write_statistics=False, **options
    )


def write_synthetic(folder, stories, mean_words, seed=0, first_id=0):
    """No text is made. Signatures and samples are drawn as those of such texts would fall."""
    rng = np.random.default_rng(seed)
    originals = round(stories / (1 + COPIED))
    authors, words = authors_and_words(rng, originals, mean_words)
    footer = np.random.default_rng(0).integers(1, 2**32, BINS, np.uint32) | 1
    shards, waiting = -(-originals // SHARD_STORIES), defaultdict(list)
    for shard in range(shards):
        numbers = np.arange(shard * SHARD_STORIES, min(originals, (shard + 1) * SHARD_STORIES))
        rows = drawn_stories(rng, first_id + numbers, authors[numbers], words[numbers], footer)
        for source in rng.choice(len(rows), round(len(rows) * COPIED), replace=False):
            later = rng.integers(shard, min(shards, shard + 500))
            waiting[later].append(drawn_copy(rng, rows[source], rng.choice(list(KINDS))))
        write_shard(folder, f"{first_id}-{shard}", table_of(rows + waiting.pop(shard, [])))


def drawn_stories(rng, numbers, authors, words, footer):
    count = len(numbers)
    least = rng.standard_exponential((count, BINS), np.float32) * (BINS / words)[:, None]  # of a bin's width
    signatures = np.where(least < 1, rng.integers(0, 2**32, (count, BINS), np.uint32) | 1, 0)
    footer_least = np.random.default_rng(0).exponential(BINS / FOOTER_WORDS, BINS)
    has_footer = rng.random(count) < WITH_FOOTER
    signatures = np.where(has_footer[:, None] & (footer_least < least.clip(max=1)), footer, signatures)
    ends = rng.binomial(words, 1 / 8).cumsum()
    samples = np.split(rng.integers(0, 2**32, ends[-1], np.uint32), ends[:-1])
    for row in np.flatnonzero(has_footer):
        places = np.arange(FOOTER_WORDS // 8) * 8 * len(samples[row]) // FOOTER_WORDS
        samples[row] = np.insert(samples[row], places, footer[: len(places)])
    ids, digests = numbers.astype(str).tolist(), [f"{one:032x}" for one in numbers.tolist()]
    shingles, dates = words + FOOTER_WORDS * has_footer, rng.integers(0, 7000, count) * DAY
    columns = (
        ids,
        authors.astype(str).tolist(),
        dates.tolist(),
        digests,
        shingles.tolist(),
        signatures,
        samples,
    )
    return list(zip(*columns, strict=True))


def drawn_copy(rng, source, kind):
    story_id, author, published, digest, shingles, signature, sample = source
    is_own, share, edited = KINDS[kind]
    intact, shingles = (1 - edited) ** 6, max(1, int(shingles * share))
    if share < 1 or edited:
        digest = rng.bytes(16).hex()
        other = np.where(rng.random(BINS) < 1 - np.exp(-shingles / BINS), strangers(rng, BINS) | 1, 0)
        signature = np.where(rng.random(BINS) < share * intact / (2 - intact), signature, other)
        sample = sample[rng.random(len(sample)) < share]
        sample = np.where(rng.random(len(sample)) < intact, sample, strangers(rng, len(sample)))
    author = author if is_own else f"reposter {rng.integers(10_000)}"
    signature = signature if shingles >= 50 else None
    return f"{story_id}-{kind}", author, published + DAY, digest, shingles, signature, sample


def strangers(rng, count):
    return rng.integers(0, 2**32, count, np.uint32)


def table_of(rows):
    return pa.table([list(column) for column in zip(*rows, strict=True)], schema=FINGERPRINTS)


def write_from_texts(folder, authors, texts, seed=0):
    """Each text is a list of words. A fifth are copied, since a small corpus has to show recall too."""
    rng = np.random.default_rng(seed)
    footer, rows = [f"footer{number}" for number in range(FOOTER_WORDS)], []

    def add(story_id, author, published, words):
        if found := fingerprint(" ".join(words)):
            rows.append((story_id, str(author), published, *(found[name] for name in FINGERPRINTS.names[3:])))

    for number, (author, words) in enumerate(zip(authors, texts, strict=True)):
        words, published = words + footer * (rng.random() < WITH_FOOTER), int(rng.integers(7000)) * DAY
        add(str(number), author, published, words)
        if rng.random() < 0.2:
            is_own, share, edited = KINDS[kind := rng.choice(list(KINDS))]
            copy = words[: int(len(words) * share)]
            for place in np.flatnonzero(rng.random(len(copy)) < edited):
                copy[place] = f"edit{rng.integers(10**6)}"
            add(f"{number}-{kind}", author if is_own else f"reposter {number}", published + DAY, copy)
    order = rng.permutation(len(rows))
    for start in range(0, len(rows), SHARD_STORIES):
        write_shard(folder, start, table_of([rows[row] for row in order[start : start + SHARD_STORIES]]))


def write_generated_texts(folder, stories, mean_words, seed=0):
    """Words are drawn by Zipf's law."""
    rng = np.random.default_rng(seed)
    authors, lengths = authors_and_words(rng, stories, mean_words)
    vocabulary = np.array([f"w{number}" for number in range(20_000)], object)
    texts = (vocabulary[(len(vocabulary) ** rng.random(length)).astype(int)].tolist() for length in lengths)
    write_from_texts(folder, authors, texts, seed)
