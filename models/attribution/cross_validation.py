"""How a system does on the known works themselves, when it has not seen them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from statistics import fmean

from fanstyle.models.attribution.ranking import Ranker, Ranking
from fanstyle.models.attribution.texts import Work
from fanstyle.models.system import NotApplicableError

_FOLDS = 3

Trial = tuple[Work, Ranking]


@dataclass(frozen=True)
class Accuracy:
    """On known works that were left out whole."""

    works: int
    right: int
    passages: float  # the share that was right, as a mean over authors
    untested: list[str]  # authors with a single work, who stay in every training


def folds_of(known: Sequence[Work]) -> list[list[Work]]:
    """The works that are left out together."""
    sizes = Counter(work.author for work in known)
    dealt: Counter[str] = Counter()
    folds = defaultdict(list)
    for work in known:
        if sizes[work.author] > 1:
            folds[dealt[work.author] % _FOLDS].append(work)
            dealt[work.author] += 1
    return list(folds.values())


def trials_of(
    train: Callable[[Sequence[Work], Sequence[Work]], Ranker], known: Sequence[Work], left_out: Sequence[Work]
) -> list[Trial]:
    """`train` takes the works to learn, and those that it will be asked about."""
    places = {work.place for work in left_out}
    with suppress(NotApplicableError):  # a fold may lack the domains that an adversary needs
        ranker = train([work for work in known if work.place not in places], left_out)
        return [(work, ranker.rank(work)) for work in left_out]
    return []


def accuracy_of(trials: Sequence[Trial], known: Sequence[Work]) -> Accuracy | None:
    if not trials:
        return None
    votes: dict[str, list[str]] = defaultdict(list)
    for work, ranking in trials:
        votes[work.author] += ranking.votes
    return Accuracy(
        works=len(trials),
        right=sum(work.author == ranking.author for work, ranking in trials),
        passages=fmean(own.count(author) / len(own) for author, own in votes.items()),
        untested=sorted({work.author for work in known} - set(votes)),
    )
