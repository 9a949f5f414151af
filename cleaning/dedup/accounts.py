"""Prepares the search for fragments, account by account.

The samples are too large for the index. So a survey of the changed accounts puts their probes in a scratch
folder, and names the stories whose samples must be read: the new ones, and those whose filters pass a new
story's probes.
"""

from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

import numpy as np

from fanstyle.cleaning.dedup.arrays import Array, among, distinct, join, packed, repeated
from fanstyle.cleaning.dedup.entries import filter_bits, filter_bytes
from fanstyle.cleaning.dedup.fragments import OUTLINE, is_fragment, needed_probes, save_probes
from fanstyle.cleaning.dedup.segments import Change, Segment

_MOST_SHARING = 20  # a probe of more stories is an author's standing footer, which would cost quadratic time
_MOST_FILTERED = 32  # with more stories to look up, all of the account is read
_FILTERS_AT_ONCE = 2000
_SURVEY_STORIES = 200_000


class Accounts(NamedTuple):
    change: Change
    positions: Array  # of all their stories
    scratch: Path


class Survey(NamedTuple):
    unsettled: Array  # the keys of known stories that are gone, or whose probes have changed
    wholes: Array  # the stories whose samples are to be read


def changed_accounts(change: Change, folder: Path) -> list[Accounts]:
    authors = change.whole_column("author")
    positions = np.flatnonzero(among(authors, authors[change.changed()]))
    count = len(positions) // _SURVEY_STORIES + 1
    parts = (authors[positions] >> 32) * count >> 32  # ranges, since a segment is sorted by author
    name = f"probes-{uuid4().hex}"  # a cluster may still be at work on an attempt that failed
    return [Accounts(change, positions[parts == part], folder / f"{name}-{part}") for part in distinct(parts)]


def survey(accounts: Accounts) -> Survey:
    change, positions, scratch = accounts
    stories = np.empty(len(positions), OUTLINE)
    for name in OUTLINE.names or ():
        stories[name] = change.column(name, positions)
    before, after = change.was_there(positions), change.is_there(positions)
    account = np.unique(stories["author"], return_inverse=True)[1]

    probes = change.read(Segment.probes, positions)
    probes[stories["sampled"] < needed_probes(stories)] = 0
    common, was_common = (_are_common(probes, account, there) for there in (after, before))
    probes[common] = 0
    usable = after & (np.count_nonzero(probes, axis=1) >= needed_probes(stories))
    rows = _by_author(stories, usable)
    save_probes(scratch, stories[rows], probes[rows])

    shortest = np.full(len(stories), np.inf)
    np.minimum.at(shortest, account[usable], stories["shingles"][usable].astype(float))
    wanted = after & (stories["shingles"] > shortest[account])
    unsettled = (before != after) | (common != was_common).any(axis=1)
    sought = _by_author(stories, usable & unsettled)
    is_few = np.bincount(account[sought], minlength=len(stories)) <= _MOST_FILTERED
    known = np.flatnonzero(wanted & before & is_few[account])
    for start in range(0, len(known), _FILTERS_AT_ONCE):
        rows = known[start : start + _FILTERS_AT_ONCE]
        filters = change.read(Segment.filters, positions[rows])
        wanted[rows] = _may_hold(stories[rows], filters, stories[sought], probes[sought])
    return Survey(stories["key"][unsettled & before], stories[wanted])


def _are_common(probes: Array, account: Array, counted: Array) -> Array:
    owned = packed(probes, account[:, None])
    return among(owned, repeated(owned[counted[:, None] & (probes > 0)], _MOST_SHARING))


def _by_author(stories: Array, chosen: Array) -> Array:
    return np.flatnonzero(chosen)[np.argsort(stories["author"][chosen])]


def _may_hold(wholes: Array, filters: Array, sought: Array, probes: Array) -> Array:
    """Whether each filter passes enough probes of one of the sought stories."""
    whole, fragment = join(wholes["author"], sought["author"])
    sizes = filter_bytes(wholes["sampled"].astype(int))
    bits = filter_bits(probes[fragment], sizes[whole, None])
    places = (np.cumsum(sizes) - sizes)[whole, None] + (bits >> 3)
    passed = np.frombuffer(b"".join(filters), np.uint8)[places] >> (bits & 7) & 1
    holders = whole[is_fragment(sought[fragment], wholes[whole], probes[fragment] * passed)]
    return np.bincount(holders, minlength=len(wholes)) > 0
