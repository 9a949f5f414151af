"""Chooses the authors of instances with up to thousands of candidates, and the fandoms of each."""

import random
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator, Mapping
from functools import partial

from fanstyle.core.digests import seeded
from fanstyle.core.experiments import Cell, Layout, experiment_named
from fanstyle.dataset.corpus.database import Connection
from fanstyle.dataset.corpus.fandom_groups import read_namesakes
from fanstyle.dataset.counting.cells import find_valid_cells

Seats = dict[str, str]  # each author's training fandom

_TRIES = 200  # at random, for a set that no instance has yet
_TRIES_TO_FILL = 10  # which of two namesakes is taken can decide whether enough authors find a fandom


class Candidates:
    """Who could be in an instance of one experiment."""

    def __init__(self, connection: Connection, layout: Layout, chunk_words: int) -> None:
        self.layout = layout
        self.arrangement = experiment_named(layout.experiment).arrangement
        roles = list(layout.roles[0].values())
        self.testing, self.training = roles[0], roles[-1]
        kinds = find_valid_cells(connection, chunk_words, (role.needs for role in roles))
        self.trains_in: dict[str, list[str]] = defaultdict(list)
        self.tested_in: dict[str, list[str]] = defaultdict(list)
        query = "SELECT kind, author::VARCHAR, fandom::VARCHAR FROM valid_cells ORDER BY ALL"
        for kind, author, fandom in connection.execute(query).fetchall():
            if kind == kinds[self.training.needs]:
                self.trains_in[author].append(fandom)
            if kind == kinds[self.testing.needs]:
                self.tested_in[fandom].append(author)
        self.namesakes: dict[str, set[str]] = defaultdict(set)
        for fandom, namesake in read_namesakes(connection):
            self.namesakes[fandom].add(namesake)

    @property
    def most_authors(self) -> int:
        """That an instance can have."""
        if self.arrangement == "separate":
            return len(self._seat_apart(list(self.trains_in), len(self.tested_in), seeded("most")))
        return max(map(len, map(self._pool, self.tested_in)), default=0)

    def choose(self, seed: int) -> Iterator[list[Cell]]:
        """Distinct instances: the test fandoms in turn, and in each the least used authors first.

        The cells of a few spare authors follow those of the layout's.
        """
        rng, size = seeded("choice", self.layout.experiment, seed), len(self.layout.roles)
        uses: Counter[str] = Counter()
        fandoms = [None] if self.arrangement == "separate" else sorted(self.tested_in)
        turns = deque(self._in(fandom, uses, rng) for fandom in rng.sample(fandoms, len(fandoms)))
        while turns:
            if seats := next(turn := turns.popleft(), None):
                uses.update(list(dict.fromkeys(author for author, _, _ in seats))[:size])
                turns.append(turn)
                yield seats

    def _in(self, fandom: str | None, uses: Counter[str], rng: random.Random) -> Iterator[list[Cell]]:
        """The instances that are tested in one fandom, or with None in each author's own."""
        size, pool = len(self.layout.roles), self._pool(fandom)
        seat: Callable[[list[str], int, random.Random], Seats] = (
            self._seat_apart if fandom is None else partial(self._seat_for, fandom)
        )
        taken: set[frozenset[object]] = set()
        failures = 0
        while len(pool) >= size and failures < _TRIES:
            order = rng.sample(pool, len(pool))
            seats = seat(order if failures else sorted(order, key=uses.__getitem__), size, rng)
            if len(seats) < size:
                return
            key = frozenset(list(seats.items() if fandom is None else seats)[:size])
            failures = failures + 1 if key in taken else 0
            if not failures:
                taken.add(key)
                tests = [(author, fandom, self.testing) for author in seats if fandom and self._is_unseen]
                yield tests + [(author, own, self.training) for author, own in seats.items()]

    @property
    def _is_unseen(self) -> bool:
        return self.arrangement == "unseen"

    def _pool(self, fandom: str | None) -> list[str]:
        if fandom is None:
            return list(self.trains_in)
        return [author for author in self.tested_in[fandom] if self._options(author, fandom)]

    def _options(self, author: str, tested: str) -> list[str]:
        """Where the author can train for a test in that fandom."""
        if not self._is_unseen:
            return [tested]
        barred = {tested, *self.namesakes[tested]}
        return [fandom for fandom in self.trains_in.get(author, ()) if fandom not in barred]

    def _seat_for(self, tested: str, order: list[str], size: int, rng: random.Random) -> Seats:
        """In fandoms of their own as far as that goes, and then in the least crowded."""
        options = {author: self._options(author, tested) for author in order}
        seats = _match(options, _with_spares(size), rng)
        crowds = Counter(seats.values())
        for author in order:
            if author not in seats and len(seats) < _with_spares(size):
                seats[author] = min(options[author], key=crowds.__getitem__)
                crowds[seats[author]] += 1
        return seats

    def _seat_apart(self, order: list[str], size: int, rng: random.Random) -> Seats:
        """Each in a fandom of their own, of which no two share a title."""
        rivals = sorted(self.tested_in.keys() & {name for name, own in self.namesakes.items() if own})
        best: Seats = {}
        for _ in range(_TRIES_TO_FILL if rivals else 1):
            barred: set[str] = set()
            for fandom in rng.sample(rivals, len(rivals)):
                if fandom not in barred:
                    barred |= self.namesakes[fandom]
            options = {
                author: [one for one in self.trains_in[author] if one not in barred] for author in order
            }
            best = max(best, _match(options, _with_spares(size), rng), key=len)
            if len(best) >= size:
                break
        return best


def _with_spares(size: int) -> int:
    """They stand in for authors whose text turns out to repeat itself."""
    return size + 2 + size // 10


def _match(options: Mapping[str, list[str]], most: int, rng: random.Random) -> Seats:
    """A fandom of their own for as many authors as can have one, the first ones first (Kuhn's algorithm)."""
    seats: Seats = {}
    holders: dict[str, str] = {}
    reached_by: dict[str, str] = {}  # kept after a search fails, since those fandoms lead to no free one
    for author in options:
        queue, free = deque([author]), None
        while queue and free is None:
            asking = queue.popleft()
            for fandom in rng.sample(options[asking], len(options[asking])):
                if fandom not in reached_by:
                    reached_by[fandom] = asking
                    if fandom not in holders:
                        free = fandom
                        break
                    queue.append(holders[fandom])
        if free is None:
            continue
        while free is not None:  # each author on the path moves on, and frees a fandom for the one before
            mover = holders[free] = reached_by[free]
            seats[mover], free = free, seats.get(mover)
        reached_by.clear()
        if len(seats) == most:
            break
    return seats
