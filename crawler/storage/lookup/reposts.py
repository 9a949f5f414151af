"""Which rows may repeat some texts, to judge by their samples of runs. Sketches then decide."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from fanstyle.core.text.shingles import distinct
from fanstyle.core.text.sketches import least_shared_runs
from fanstyle.crawler.storage.lookup.files import ShardKeys
from fanstyle.crawler.storage.lookup.keys import Counts, Keys, KeySet, expected_samples, folded, run_keys

# Of the samples that the least of reposts is expected to share. Chance all but never leaves it fewer.
_SHARE_OF_EXPECTED = 0.25
_MOST_HOLDERS = 8  # a run that more rows have drawn is a stock phrase, or part of a much reposted text


def possible_reposts(texts: Sequence[str], shards: Iterable[ShardKeys]) -> set[int]:
    """The numbers of the rows, counted through all the `shards`."""
    runs_by_text = [run_keys(folded(text)) for text in texts]
    wanted, first_row, matches = KeySet(np.concatenate(runs_by_text)), 0, []
    for shard in shards:
        places = wanted.places_in(shard.samples)
        rows = np.searchsorted(shard.sample_counts.cumsum(dtype=np.intp), places, "right")
        matches.append((shard.samples[places], first_row + rows, shard.runs[rows]))
        first_row += len(shard.runs)
    keys, rows, runs = map(np.concatenate, zip(*matches, strict=True))
    order = np.argsort(keys)
    keys, rows, runs = keys[order], rows[order], runs[order]
    return {row for own in runs_by_text for row in distinct(_sharing(own, keys, rows, runs)).tolist()}


def _sharing(own: Keys, keys: Keys, rows: Counts, runs: Keys) -> NDArray[np.intp]:
    """The rows that share enough of one text's runs. Each of the sorted `keys` has a row, and its `runs`."""
    starts = np.searchsorted(keys, own)
    holders = np.searchsorted(keys, own, "right") - starts
    places = np.arange(holders.sum()) + np.repeat(starts - holders.cumsum() + holders, holders)
    rows, runs, is_stock = rows[places], runs[places], holders > _MOST_HOLDERS
    least = least_shared_runs(len(own), runs)
    shares_enough = np.bincount(rows)[rows] >= np.floor(_SHARE_OF_EXPECTED * expected_samples(least, runs))
    # Where a disclaimer is too short to make half a repost, every repost has other runs to be found by.
    is_telling = ~is_stock.repeat(holders) | (2 * np.count_nonzero(is_stock) > least)
    return np.compress(shares_enough & is_telling, rows)
