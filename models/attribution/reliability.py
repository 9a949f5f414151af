"""When not to trust an answer. Each doubt has a name for programs, and a sentence for people."""

from collections.abc import Iterator, Sequence
from math import sqrt
from statistics import median

from fanstyle.models.attribution.cross_validation import Trial
from fanstyle.models.attribution.ranking import Ranking
from fanstyle.models.attribution.texts import Work

SHORT_TOKENS = 1000
_LEAST_TRIALS = 4
_LEAST_ACCURACY = 0.75
_LEAST_LEAD = 2 / 3  # the first author's share of the votes for the first two
_LEAST_SCORE = 0.4  # on a scale from an average candidate, 0, to a left-out work's true author, 1
_MOST_DISTANCE = 2.0  # in units of a left-out work's distance from its true author


def doubts_about(work: Work, ranking: Ranking, trials: Sequence[Trial]) -> dict[str, str]:
    doubts = {}
    if work.tokens < SHORT_TOKENS:
        doubts["short"] = (
            f"The text is short: {work.tokens:,} tokens, where {SHORT_TOKENS:,} are the least to go by."
        )
    if causes := list(_weaknesses(ranking, trials)):
        doubts["weak"] = f"The evidence is weak: {'; '.join(causes)}."
    if len(trials) >= _LEAST_TRIALS and (_scores_low(ranking, trials) or _lies_far(ranking, trials)):
        doubts["no_fit"] = (
            f"No candidate fits: the text is much less like {ranking.author} than known works are like "
            "their authors. Someone else may have written it."
        )
    return doubts


def _weaknesses(ranking: Ranking, trials: Sequence[Trial]) -> Iterator[str]:
    first = ranking.votes.count(ranking.author)
    second = max(ranking.votes.count(author) for author in ranking.scores if author != ranking.author)
    if first < _LEAST_LEAD * (first + second):
        yield f"the votes are split, {first} to {second}"
    elif first - second < 1.5 * sqrt(first + second):
        yield "too few passages vote to rule out chance"
    right = sum(work.author == held.author for work, held in trials)
    if len(trials) < _LEAST_TRIALS:
        yield "too few known works can be left out to test the answer"
    elif right < _LEAST_ACCURACY * len(trials):
        yield f"only {right} of {len(trials)} known works were recognised when left out"


def _scores_low(ranking: Ranking, trials: Sequence[Trial]) -> bool:
    usual = median(_standing(held, work.author) for work, held in trials)
    return _standing(ranking, ranking.author) < _LEAST_SCORE * usual


def _standing(ranking: Ranking, author: str) -> float:
    return ranking.scores[author] - sum(ranking.scores.values()) / len(ranking.scores)


def _lies_far(ranking: Ranking, trials: Sequence[Trial]) -> bool:
    """Scores only compare candidates: a stranger may lie far beyond one of them, and score high."""
    usual = [held.distances[work.author] for work, held in trials if held.distances]
    if not ranking.distances or len(usual) < _LEAST_TRIALS:
        return False
    return ranking.distances[ranking.author] > max(_MOST_DISTANCE * median(usual), *usual, 0)
