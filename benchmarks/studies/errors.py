"""How often `attribute` and `compare` err, by kind and length of text."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from fanstyle.benchmarks.scoring.verification import verification_scores
from fanstyle.benchmarks.studies.rounds import CANDIDATES, Mask, Pairs, Round
from fanstyle.models.attribution.evidence import Floats
from fanstyle.models.invariant.passages import PASSAGE_TOKENS, Numbers


@dataclass(frozen=True)
class Doubts:
    """Percentages, which are None without such texts."""

    kind: str
    candidates: int  # at most
    tokens: int
    texts: int
    strangers_doubted: float | None
    on_same_subject: float | None
    true_doubted: float | None
    on_other_subject: float | None
    true_misnamed: float | None  # without a doubt


@dataclass(frozen=True)
class Costs:
    """Cllr, for pairs of texts of one length. Silence costs 1."""

    kind: str
    tokens: int
    pairs: int
    cllr: float | None
    normal: float | None
    swapped: float | None


@dataclass(frozen=True)
class Errors:
    attribute: list[Doubts]
    compare: list[Costs]


class Tally:
    def __init__(self) -> None:
        self._answers: dict[tuple[str, int], list[Numbers]] = defaultdict(list)
        self._pairs: dict[str, list[Floats]] = defaultdict(list)

    def add_round(self, kind: str, passages: Numbers, asked: Round, named: Numbers) -> None:
        """`named` is the position of the candidate who was named without a doubt, or -1."""
        candidates = next(most for most in CANDIDATES if most >= len(asked.known))
        self._answers[kind, candidates].append(
            np.column_stack([passages, asked.writer, asked.is_hard, named])
        )

    def add_pairs(self, kind: str, pairs: Pairs, ratios: Floats) -> None:
        table = np.column_stack([pairs.shorter, pairs.is_same, pairs.share_subject, ratios])
        self._pairs[kind].append(table[pairs.shorter == pairs.longer])

    def errors(self) -> Errors:
        return Errors(
            [_doubts(*key, rows) for key in sorted(self._answers) for rows in _by_length(self._answers[key])],
            [_costs(kind, rows) for kind, parts in self._pairs.items() for rows in _by_length(parts)],
        )


def _by_length(parts: list[Numbers] | list[Floats]) -> list[Floats]:
    table = np.vstack(parts, dtype=float)
    return [table[table[:, 0] == length] for length in np.unique(table[:, 0])]


def _doubts(kind: str, candidates: int, rows: Floats) -> Doubts:
    passages, writer, is_hard, named = rows.T
    is_true, doubted = writer >= 0, named < 0
    groups = ~is_true, ~is_true & (is_hard > 0), is_true, is_true & (is_hard > 0)
    misnamed = _percent((~doubted & (named != writer))[is_true])
    a, b, c, d = (_percent(doubted[group]) for group in groups)
    return Doubts(kind, candidates, int(passages[0]) * PASSAGE_TOKENS, len(rows), a, b, c, d, misnamed)


def _percent(flags: Mask) -> float | None:
    return 100 * float(flags.mean()) if len(flags) else None


def _costs(kind: str, rows: Floats) -> Costs:
    passages, is_same, share_subject, ratios = rows.T
    normal, swapped = (
        verification_scores(is_same[test], (ratios / (1 + ratios))[test])["cllr"]
        if len(set(is_same[test])) == 2
        else None
        for test in (is_same == share_subject, is_same != share_subject)
    )
    both = None if normal is None or swapped is None else (normal + swapped) / 2
    return Costs(kind, int(passages[0]) * PASSAGE_TOKENS, len(rows), both, normal, swapped)
