"""Finds a small set of stories to fetch that gives the instances wanted. It is greedy, not optimal."""

import heapq
import logging
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, product

from fanstyle.core.errors import FanstyleError, require_at_least
from fanstyle.core.records.sizes import Needs, Sizes
from fanstyle.core.storage.files import Row
from fanstyle.dataset.corpus.database import Connection, fetch_rows
from fanstyle.dataset.corpus.fandom_groups import read_namesakes
from fanstyle.dataset.counting.advice import advise
from fanstyle.dataset.counting.cells import divide, find_valid_cells

log = logging.getLogger(__name__)

Pair = tuple[str, str]


@dataclass(frozen=True)
class Selection:
    instances: int  # of two authors in the same two fandoms
    stories: list[Row]  # story_id and requests, for those not yet fetched


def select_stories(connection: Connection, sizes: Sizes, instances: int) -> Selection:
    """Over the view `works`. As in sampling, no pair of fandoms recurs while a less used one remains."""
    require_at_least("--instances", instances, 1)
    find_valid_cells(connection, sizes.chunk_words, [sizes.needs])
    covers = {
        (cell["author"], cell["fandom"]): _cheap_cover(cell["stories"], sizes.needs)
        for cell in fetch_rows(connection, "plan_cells", chunk_words=sizes.chunk_words)
    }
    costs = {cell: sum(story["requests"] for story in cover) for cell, cover in covers.items()}
    shared = _shared_fandoms(covers, read_namesakes(connection))
    if not shared:
        raise FanstyleError(advise(connection, "traditional", sizes))
    taken: dict[Pair, set[Pair]] = defaultdict(set)
    bought: dict[Pair, None] = {}
    for _ in range(instances):
        offers = [
            offer
            for fandoms in shared
            for offer in _best_offer(fandoms, shared[fandoms], taken[fandoms], costs)
        ]
        if not offers:
            break
        *_, fandoms, authors = min(offers)
        taken[fandoms].add(authors)
        for cell in product(authors, fandoms):
            bought[cell], costs[cell] = None, 0
    found = sum(map(len, taken.values()))
    if found < instances:
        log.warning("Instances: the known stories give %d, not the %d asked for.", found, instances)
    return Selection(found, [story for cell in bought for story in covers[cell] if story["requests"]])


def _cheap_cover(stories: list[Row], needs: Needs) -> list[Row]:
    """Take the stories with the most chunks to a request until they suffice, then shed what can be spared."""

    def suffices(chosen: list[Row]) -> bool:
        return divide([story["chunks"] for story in chosen], needs) is not None

    cover: list[Row] = []
    for story in sorted(stories, key=lambda story: story["requests"] / min(story["chunks"], max(needs))):
        cover.append(story)
        if suffices(cover):
            break
    for story in sorted(cover, key=lambda story: -story["requests"]):
        if story["requests"] and suffices(rest := [other for other in cover if other is not story]):
            cover = rest
    return cover


def _shared_fandoms(cells: dict[Pair, list[Row]], namesakes: frozenset[Pair]) -> dict[Pair, list[str]]:
    """The pairs of fandoms in which two or more authors have valid cells, with those authors."""
    fandoms_of, authors_of = defaultdict(list), defaultdict(list)
    for author, fandom in cells:
        fandoms_of[author].append(fandom)
    for author, fandoms in fandoms_of.items():
        for pair in combinations(fandoms, 2):
            authors_of[pair].append(author)
    return {
        pair: authors for pair, authors in authors_of.items() if len(authors) > 1 and pair not in namesakes
    }


def _best_offer(
    fandoms: Pair, authors: list[str], taken: set[Pair], costs: dict[Pair, int]
) -> Iterator[tuple[int, int, Pair, Pair]]:
    """The cheapest two authors not yet taken for these fandoms, if any. The better offer sorts first."""
    cost = {author: costs[author, fandoms[0]] + costs[author, fandoms[1]] for author in authors}
    cheapest = sorted(heapq.nsmallest(len(taken) + 2, authors, key=cost.__getitem__))
    if pairs := [pair for pair in combinations(cheapest, 2) if pair not in taken]:
        best = min(pairs, key=lambda pair: cost[pair[0]] + cost[pair[1]])
        yield len(taken), cost[best[0]] + cost[best[1]], fandoms, best
