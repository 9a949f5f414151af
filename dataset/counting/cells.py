"""Divides a cell's whole stories among the splits, and so decides exactly which cells are valid."""

import random
from collections.abc import Iterable, Sequence
from itertools import accumulate

from fanstyle.core.records.sizes import Needs
from fanstyle.dataset.corpus.database import Connection, statement

TRAIN, TEST = 0, 2
_RANDOM_TRIES = 20


def find_valid_cells(
    connection: Connection, chunk_words: int, all_needs: Iterable[Needs]
) -> dict[Needs, int]:
    """Fill `valid_cells` (kind, author, fandom) from the view `works`; return each needs' kind."""
    kinds = {needs: kind for kind, needs in enumerate(dict.fromkeys(all_needs))}
    connection.execute(statement("large_cells"), {"chunk_words": chunk_words, "least": min(map(sum, kinds))})
    connection.execute(
        "CREATE OR REPLACE TEMP TABLE valid_cells AS "
        "SELECT 0 AS kind, author, fandom, chunks AS undecided FROM large_cells LIMIT 0"
    )
    for needs, kind in kinds.items():
        least, middle, most = sorted(needs)
        connection.execute(
            statement("valid_cells"), {"kind": kind, "most": most, "middle": middle, "least": least}
        )
    needs_of = list(kinds)
    undecided = connection.execute(
        "SELECT rowid, kind, undecided FROM valid_cells WHERE undecided IS NOT NULL"
    )
    invalid = [row for row, kind, chunks in undecided.fetchall() if divide(chunks, needs_of[kind]) is None]
    # As one string: binding a long list takes longer than all the rest.
    connection.execute("DELETE FROM valid_cells WHERE rowid IN (SELECT unnest(?::BIGINT[]))", [str(invalid)])
    return kinds


def divide(chunks: Sequence[int], needs: Needs) -> dict[int, int] | None:
    """A split (0, 1 or 2) for as many of the stories, given by their chunks, as it takes to meet the needs.

    A dynamic program over what the splits still lack, longest story first. It goes depth first and
    serves the neediest split first, so its first descent is the greedy pass.
    """
    order = sorted(range(len(chunks)), key=lambda story: -chunks[story])
    left = list(accumulate((chunks[story] for story in reversed(order)), initial=0))[::-1]
    seen: set[tuple[int, ...]] = set()
    stack: list[tuple[tuple[int, ...], tuple[int, ...]]] = [(needs, ())]
    while stack:
        lacking, chosen = stack.pop()
        placed = len(chosen)
        if not any(lacking):
            return dict(zip(order, chosen, strict=False))
        state = (placed, *sorted(lacking))
        if left[placed] < sum(lacking) or state in seen:
            continue
        seen.add(state)
        for split in sorted(range(3), key=lacking.__getitem__):
            if lacking[split]:  # a story never does harm where chunks are lacking
                rest = max(0, lacking[split] - chunks[order[placed]])
                stack.append(((*lacking[:split], rest, *lacking[split + 1 :]), (*chosen, split)))
    return None


def divide_at_random(chunks: Sequence[int], needs: Needs, rng: random.Random) -> list[int] | None:
    """A split for every story. A cell that is too tight for shuffling is divided exactly."""
    order = list(range(len(chunks)))
    for _ in range(_RANDOM_TRIES):
        rng.shuffle(order)
        if splits := _fill_in_order(chunks, needs, order):
            break
    else:
        splits = divide(chunks, needs)
    if splits is None:
        return None
    _deal_spare_stories(splits, chunks, needs, order)
    return [splits[story] for story in range(len(chunks))]


def _fill_in_order(chunks: Sequence[int], needs: Needs, order: list[int]) -> dict[int, int] | None:
    stories, splits = iter(order), {}
    for split, lacking in enumerate(needs):
        while lacking > 0:
            if (story := next(stories, None)) is None:
                return None
            splits[story] = split
            lacking -= chunks[story]
    return splits


def _deal_spare_stories(
    splits: dict[int, int], chunks: Sequence[int], needs: Needs, order: list[int]
) -> None:
    """To training and test, in proportion to their needs.

    One novel can fill a training set, and a system would then learn that novel's cast, not its fandom.
    """
    held = {split: [chunks[story] for story in splits if splits[story] == split] for split in (TRAIN, TEST)}
    totals = {split: sum(own) for split, own in held.items()}
    room = needs[TRAIN] - len(held[TRAIN])  # each training story gives a chunk at least
    for story in (story for story in order if story not in splits):
        trains = not needs[TEST] or (room > 0 and totals[TRAIN] * needs[TEST] <= totals[TEST] * needs[TRAIN])
        splits[story] = TRAIN if trains else TEST
        totals[splits[story]] += chunks[story]
        room -= trains
