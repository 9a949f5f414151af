"""Draws texts of many lengths from works of known authorship, and rounds of attribution from those texts."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement, product

import numpy as np
from numpy.typing import NDArray

from fanstyle.models.attribution.texts import Work
from fanstyle.models.invariant.passages import Numbers, numbered

Mask = NDArray[np.bool_]

ASKED_PASSAGES = (1, 2, 4, 6, 12, 24)
KNOWN_PASSAGES = (2, 4, 6, 12, 24, 48, 128)
REPORTED_KNOWN = (12, 24, 48)  # errors are counted where candidates have so many passages or more
CANDIDATES = (2, 5, 20)
_PAIRS = 150  # of each of the four kinds, for each two lengths
_DRAWS = 3  # of each author's texts of each length


@dataclass(frozen=True)
class Round:
    """Texts go by their numbers."""

    known: Numbers  # one for each candidate
    asked: Numbers
    writer: Numbers  # of each asked text, as a position in `known`; -1 for a stranger
    # A stranger's text on a subject of some candidate's known text, or a candidate's on none of their own.
    is_hard: Mask


@dataclass(frozen=True)
class Pairs:
    first: Numbers
    second: Numbers
    shorter: Numbers  # in passages
    longer: Numbers
    is_same: Mask
    share_subject: Mask
    weights: NDArray[np.float64]  # at each two lengths, one author and two count alike, as do their subjects


@dataclass(frozen=True)
class Texts:
    """A text is consecutive passages of one author, and goes on into another work where one ends."""

    rows: list[Numbers]  # of each text, counted through the passages of all the works
    sizes: Numbers
    authors: Numbers
    share_work: Mask  # texts x texts
    share_subject: Mask  # a work without a domain is on a subject of its own
    may_be_asked: Mask  # it keeps to one subject, and has one of the `ASKED_PASSAGES`

    @classmethod
    def drawn(cls, works: Sequence[Work], authors: Sequence[str], rng: np.random.Generator) -> "Texts":
        sizes = np.array([len(work.passages) for work in works])
        homes, starts = np.repeat(np.arange(len(works)), sizes), sizes.cumsum() - sizes
        subjects = numbered([work.domain or work.place for work in works])
        shelves = defaultdict(list)
        for number, work in enumerate(works):
            shelves[work.author].append(number)
        rows = []
        for author in authors:
            for length in sorted({*ASKED_PASSAGES, *KNOWN_PASSAGES}) * _DRAWS:
                # One work is always left, to be asked about.
                own = rng.permutation(shelves[author])[: max(1, len(shelves[author]) - 1)]
                on_subject = own[subjects[own] == subjects[own[0]]]
                own = on_subject if sizes[on_subject].sum() >= length else own
                first = rng.integers(max(0, sizes[own[0]] - length) + 1)
                passages = np.concatenate([starts[work] + np.arange(sizes[work]) for work in own])
                if 2 * len(passages) > length:
                    rows.append(passages[first : first + length])
        in_works, on_subjects = (np.zeros((len(rows), len(works)), np.float32) for _ in range(2))
        for text, passages in enumerate(rows):
            in_works[text, homes[passages]] = on_subjects[text, subjects[homes[passages]]] = 1
        return cls(
            rows,
            np.array(list(map(len, rows))),
            numbered([works[homes[passages[0]]].author for passages in rows]),
            in_works @ in_works.T > 0,
            on_subjects @ on_subjects.T > 0,
            (on_subjects.sum(axis=1) == 1) & np.isin(list(map(len, rows)), ASKED_PASSAGES),
        )

    def rounds(self, count: int, rng: np.random.Generator, known_passages: Sequence[int]) -> Iterator[Round]:
        """Candidates have about the same amount of known text, except in every fourth round."""
        sizes = self.sizes
        for turn in range(count):
            wanted = rng.choice(known_passages)
            least, most = (min(known_passages), sizes.max()) if turn % 4 == 3 else (wanted / 2, wanted)
            fitting = rng.permutation(np.flatnonzero((sizes >= least) & (sizes <= most)))
            firsts = np.sort(np.unique(self.authors[fitting], return_index=True)[1])
            known = fitting[firsts[: min(CANDIDATES[turn % len(CANDIDATES)], self.authors.max())]]
            if len(known) < 2:
                continue
            asked = np.flatnonzero(self.may_be_asked & ~self.share_work[known].any(axis=0))
            is_writer = self.authors[asked, None] == self.authors[known]
            is_true, on_subject = is_writer.any(axis=1), self.share_subject[np.ix_(asked, known)]
            is_hard = np.where(is_true, ~(on_subject & is_writer).any(axis=1), on_subject.any(axis=1))
            yield Round(known, asked, np.where(is_true, is_writer.argmax(axis=1), -1), is_hard)

    def pairs(self, rng: np.random.Generator) -> Pairs:
        """By one author and by two, on one subject and on two. No pair shares a work."""
        sizes = self.sizes * self.may_be_asked
        is_same = self.authors[:, None] == self.authors
        drawn, weights = [], []
        for shorter, longer in combinations_with_replacement(ASKED_PASSAGES, 2):
            first, second = np.nonzero(np.outer(sizes == shorter, sizes == longer) & ~self.share_work)
            if len(set(same := is_same[first, second])) < 2:
                continue
            on_subject = self.share_subject[first, second]
            for by_one, on_one in product((False, True), repeat=2):
                own = rng.permutation(np.flatnonzero((same == by_one) & (on_subject == on_one)))[:_PAIRS]
                drawn.append([first[own], second[own]])
                weights += [1 / max(1, len(own)) / len(np.unique(on_subject[same == by_one]))] * len(own)
        first, second = np.hstack([np.zeros((2, 0), np.intp), *drawn])
        labels = is_same[first, second], self.share_subject[first, second]
        return Pairs(first, second, sizes[first], sizes[second], *labels, np.array(weights))
