"""Decides which of the stories that match one another stay."""

from typing import NamedTuple

import numpy as np

from fanstyle.cleaning.dedup.arrays import Array, packed, places_of, run_starts
from fanstyle.cleaning.dedup.buckets import LEAST_LINKS
from fanstyle.cleaning.dedup.index import Matches

_REASONS = np.array(["duplicate", "near_duplicate", "repost"], object)  # the first that applies is given
_DUPLICATE, _NEAR_DUPLICATE, _REPOST = range(3)


class Duplicate(NamedTuple):
    reason: str
    original: str  # the id of the story that it matched, or of the copy that was kept in that one's place


def duplicates_among(matches: Matches) -> tuple[Array, Array, list[Duplicate]]:
    """The keys of the stories to drop, and their ids and verdicts.

    Within an account the fuller copy stays, and between accounts the earlier. A story is as old as its
    account's first copy, or a repost could oust the finished one.
    """
    stories = matches.stories  # the oldest first
    pairs, reasons = _pairs(matches)
    is_own = stories["author"][pairs[0]] == stories["author"][pairs[1]]
    reasons[~is_own] = _REPOST
    firsts = _first_connected(len(stories), pairs[:, is_own])
    claims = np.argsort(np.lexsort((-stories["shingles"].astype(int), firsts)))
    better, worse = np.where(claims[pairs[0]] < claims[pairs[1]], pairs, pairs[::-1])

    reason = np.full(len(stories), len(_REASONS))
    np.minimum.at(reason, worse, reasons)
    is_dropped = reason < len(_REASONS)
    order = np.lexsort((claims[better], is_dropped[better], worse))
    chosen = order[run_starts(worse[order])]
    dropped, original = worse[chosen], better[chosen]
    kept = _kept_copies(stories, dropped, original)[original]
    original = np.where(is_dropped[kept], original, kept)
    found = map(Duplicate, _REASONS[reason[dropped]], matches.ids[original])
    return stories["key"][dropped], matches.ids[dropped], list(found)


def _pairs(matches: Matches) -> tuple[Array, Array]:
    """Two rows of stories that match, and why each pair would."""
    stories, _, linked, contained = matches
    keys = np.concatenate([linked["pair"][linked["links"] >= LEAST_LINKS], contained])
    near, exact = places_of(keys.ravel(), stories["key"]).reshape(-1, 2).T, _exact_pairs(stories)
    return np.hstack([exact, near]), np.repeat([_DUPLICATE, _NEAR_DUPLICATE], [exact.shape[1], near.shape[1]])


def _exact_pairs(stories: Array) -> Array:
    """A story pairs with its account's first of the same words, and that one with the first of all."""
    ranks, first = np.arange(len(stories)), _first_equal(stories["digest"])
    own_first = _first_equal(packed(first, _first_equal(stories["author"])))
    return np.stack([ranks, np.where(own_first < ranks, own_first, first)])[:, first < ranks]


def _first_equal(values: Array) -> Array:
    _, firsts, places = np.unique(values, return_index=True, return_inverse=True)
    return firsts[places]


def _first_connected(count: int, pairs: Array) -> Array:
    """For each story, the first that a chain of pairs leads to."""
    firsts = np.arange(count)
    while (ends := firsts[pairs]).size and (ends[0] != ends[1]).any():
        np.minimum.at(firsts, ends.max(axis=0), ends.min(axis=0))
        firsts = _followed(firsts)
    return firsts


def _kept_copies(stories: Array, dropped: Array, original: Array) -> Array:
    """What stands for each story: itself, its account's fuller copy, or a story of the same words."""
    one, other = stories[dropped], stories[original]
    stands = (one["author"] == other["author"]) | (one["digest"] == other["digest"])
    copies = np.arange(len(stories))
    copies[dropped[stands]] = original[stands]
    return _followed(copies)


def _followed(pointers: Array) -> Array:
    while ((further := pointers[pointers]) != pointers).any():
        pointers = further
    return pointers
