"""How often `attribute` is right, and how often it says that no candidate fits.

Each round knows three works by each of some authors, and is asked about other works of theirs and about works
of the remaining authors. It uses no background.
"""

import random
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product

from fanstyle.core.errors import FanstyleError
from fanstyle.models.attribution.cross_validation import cross_validate
from fanstyle.models.attribution.ranking import Ranker
from fanstyle.models.attribution.reliability import doubts_about
from fanstyle.models.attribution.texts import Work, training_sample
from fanstyle.models.invariant.system import Invariant

CANDIDATES = (2, 2, 2, 2, 2, 5, 5, 8)  # in each round
_KNOWN_WORKS, _ASKED_WORKS = 3, 10
_LENGTHS = (6, 40)  # passages


@dataclass(frozen=True)
class Outcomes:
    """The answers for one kind of text."""

    writer: str  # `candidate` or `stranger`
    candidates: str  # `2` or `more`
    passages: int
    texts: int
    right: int
    no_fit: int
    any_doubt: int
    wrong_without_doubt: int


def run_study(works: Sequence[Work], prepare: Callable[[Work], Work], seed: int) -> list[Outcomes]:
    """`prepare` makes a work as `attribute` shows it to a system."""
    if (authors := len({work.author for work in works})) < max(CANDIDATES):
        raise FanstyleError(f"The study needs works by {max(CANDIDATES)} authors or more, and has {authors}.")
    cases = defaultdict(list)
    for kind, is_right, doubts in _cases(list(works), prepare, random.Random(seed)):
        cases[kind].append((1, is_right, "no_fit" in doubts, bool(doubts), not (is_right or doubts)))
    return [Outcomes(*kind, *map(sum, zip(*cases[kind], strict=True))) for kind in sorted(cases)]


def _cases(
    works: list[Work], prepare: Callable[[Work], Work], rng: random.Random
) -> Iterator[tuple[tuple[str, str, int], bool, dict[str, str]]]:
    train = partial(Ranker, partial(Invariant, background="none"))
    for count in CANDIDATES:
        authors = rng.sample(sorted({work.author for work in works}), count)
        rng.shuffle(works)
        known = [
            work for name in authors for work in [one for one in works if one.author == name][:_KNOWN_WORKS]
        ]
        others = [work for work in works if work not in known]
        known = list(map(prepare, training_sample(known)))
        trials, ranker = cross_validate(train, known), train(known, ())
        for writer in ("candidate", "stranger"):
            asked = [work for work in others if (work.author in authors) == (writer == "candidate")]
            for work, length in product(asked[:_ASKED_WORKS], _LENGTHS):
                start = max(0, len(work.passages) - length) // 2
                part = prepare(replace(work, passages=work.passages[start : start + length]))
                ranking, kind = ranker.rank(part), (writer, "2" if count == 2 else "more", length)
                yield kind, ranking.author == work.author, doubts_about(part, ranking, trials)
