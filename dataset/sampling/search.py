"""Chooses the authors and fandoms of instances by a seeded search, without listing them all.

docs/experiments.md describes the distribution.
"""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, count

from fanstyle.core.digests import seeded
from fanstyle.core.experiments import Cell, Layout
from fanstyle.core.records.sizes import Needs
from fanstyle.dataset.corpus.database import Connection, statement
from fanstyle.dataset.corpus.fandom_groups import read_namesakes
from fanstyle.dataset.counting.cells import find_valid_cells

log = logging.getLogger(__name__)

# With more than two authors the search is for cliques or cycles, and may not end in a lifetime.
_MOST_STEPS_BEYOND_PAIRS = 1_000_000

Pools = list[set[str] | None]  # for each of the layout's authors, who could still be that author


@dataclass(frozen=True)
class Choice:
    """Authors' ids and fandoms, in the order of the layout's roles."""

    authors: tuple[str, ...]
    fandoms: tuple[str, ...]

    def cells(self, layout: Layout) -> list[Cell]:
        return layout.cells(self.authors, self.fandoms)


class CellGraph:
    """Who has a valid cell in which fandom, for each of the needs."""

    def __init__(self, connection: Connection, chunk_words: int, all_needs: list[Needs]) -> None:
        needs_of = list(find_valid_cells(connection, chunk_words, all_needs))
        self.authors: dict[Needs, dict[str, set[str]]] = {needs: defaultdict(set) for needs in needs_of}
        self.fandoms: dict[Needs, dict[str, set[str]]] = {needs: defaultdict(set) for needs in needs_of}
        for kind, author, fandom in connection.execute(statement("crossing_cells")).fetchall():
            self.authors[needs_of[kind]][fandom].add(author)
            self.fandoms[needs_of[kind]][author].add(fandom)
        self.namesakes: dict[str, set[str]] = defaultdict(set)
        for fandom, namesake in read_namesakes(connection):
            self.namesakes[fandom].add(namesake)


def choose(graph: CellGraph, layout: Layout, seed: int) -> Iterator[Choice]:
    """Every instance once: the least used sets of fandoms first, and among them new authors first."""
    search = _Search(graph, layout, seed)
    for most_uses in count():
        for only_new_authors in (True, False):
            while choice := search.next_choice(most_uses, only_new_authors):
                yield choice
        if search.has_given_up:
            log.warning("The search for more %s instances was cut short; more may exist.", layout.experiment)
        if search.has_given_up or most_uses >= max(search.fandom_uses.values(), default=0):
            return


class _Search:
    def __init__(self, graph: CellGraph, layout: Layout, seed: int) -> None:
        self.graph, self.layout = graph, layout
        self.rng = seeded("choice", layout.experiment, seed)
        self.is_symmetric = layout.is_symmetric
        self.fandom_uses: Counter[frozenset[str]] = Counter()
        self.author_uses: Counter[str] = Counter()
        self.taken: set[frozenset[Cell]] = set()
        self.steps = 0

    @property
    def has_given_up(self) -> bool:
        return len(self.layout.roles) > 2 and self.steps > _MOST_STEPS_BEYOND_PAIRS

    def next_choice(self, most_uses: int, only_new_authors: bool) -> Choice | None:
        self.steps = 0
        barred = set(self.author_uses) if only_new_authors else set()
        for fandoms, pools in self._fandoms((), [None] * len(self.layout.roles), barred, set()):
            if self.fandom_uses[frozenset(fandoms)] > most_uses:
                continue
            for authors in self._authors(pools):
                choice = Choice(authors, fandoms)
                if (cells := frozenset(choice.cells(self.layout))) not in self.taken:
                    self.taken.add(cells)
                    self.fandom_uses[frozenset(fandoms)] += 1
                    self.author_uses.update(authors)
                    return choice
        return None

    def _fandoms(
        self, chosen: tuple[str, ...], pools: Pools, barred: set[str], seen: set[frozenset[str]]
    ) -> Iterator[tuple[tuple[str, ...], Pools]]:
        """Depth first, in random order: the fandoms for which each role still has an author."""
        number = len(chosen)
        if number == self.layout.fandoms:
            yield chosen, pools
            return
        needs = {
            author: roles[number].needs for author, roles in enumerate(self.layout.roles) if number in roles
        }
        used = set(chosen).union(*(self.graph.namesakes[fandom] for fandom in chosen))
        for fandom in self._shuffled(self._reachable(needs, pools) - used):
            self.steps += 1
            if self.has_given_up:
                return
            if self.is_symmetric:
                if (members := frozenset((*chosen, fandom))) in seen:
                    continue
                seen.add(members)
            narrowed = list(pools)
            for author, need in needs.items():
                present, pool = self.graph.authors[need].get(fandom, set()), pools[author]
                narrowed[author] = present - barred if pool is None else present & pool
            known = [pool for pool in narrowed if pool is not None]
            if all(known) and len(set().union(*known)) >= len(known):
                yield from self._fandoms((*chosen, fandom), narrowed, barred, seen)

    def _reachable(self, needs: dict[int, Needs], pools: Pools) -> set[str]:
        for author, need in needs.items():
            if (pool := pools[author]) is not None:
                return set().union(*(self.graph.fandoms[need].get(one, ()) for one in pool))
        return set(self.graph.authors[max(needs.values())])

    def _authors(self, pools: Pools) -> Iterator[tuple[str, ...]]:
        """Distinct authors for the roles, the least used first."""
        ordered = [sorted(self._shuffled(pool or set()), key=self.author_uses.__getitem__) for pool in pools]
        return combinations(ordered[0], len(pools)) if self.is_symmetric else self._distinct((), ordered)

    def _distinct(self, chosen: tuple[str, ...], pools: list[list[str]]) -> Iterator[tuple[str, ...]]:
        if len(chosen) == len(pools):
            yield chosen
            return
        for author in pools[len(chosen)]:
            self.steps += 1
            if author not in chosen and not self.has_given_up:
                yield from self._distinct((*chosen, author), pools)

    def _shuffled(self, names: set[str]) -> list[str]:
        ordered = sorted(names)
        self.rng.shuffle(ordered)
        return ordered
