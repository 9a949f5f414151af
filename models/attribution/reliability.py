"""When not to trust an answer. Each doubt has a name for programs, and a sentence for people."""

from collections.abc import Iterator, Sequence
from math import sqrt

from fanstyle.models.attribution.cross_validation import Trial
from fanstyle.models.attribution.fitting import Declined, Fits
from fanstyle.models.attribution.ranking import Ranking
from fanstyle.models.attribution.texts import Work

SHORT_TOKENS = 1000
_LEAST_TRIALS = 4
_LEAST_ACCURACY = 0.75
_LEAST_LEAD = 2 / 3  # the first author's share of the votes for the first two
_VOTES_FOR_A_SPLIT = 10  # fewer are often split by chance, which the calibration allows for


def doubts_about(
    work: Work, ranking: Ranking, fits: Fits | Declined, trials: Sequence[Trial]
) -> dict[str, str]:
    doubts = {}
    if (tokens := work.tokens) < SHORT_TOKENS:
        doubts["short"] = (
            f"The text is short: {tokens:,} tokens, where {SHORT_TOKENS:,} are the least to go by."
        )
    if isinstance(fits, Declined):
        doubts["uncalibrated"] = f"A stranger's text cannot be told from a candidate's here: {fits.cause}."
        causes = [*_split(ranking), *_untested(ranking, trials)]
    elif max(fits.values()) < 0:
        doubts["no_fit"] = (
            "No candidate fits well enough: texts by strangers often come as close. Someone else may have "
            "written it, but this rules nobody out, since many true texts get this doubt too."
        )
        causes = []
    else:
        causes = list(_split(ranking)) if len(ranking.votes) >= _VOTES_FOR_A_SPLIT else []
        if (best := max(fits, key=fits.__getitem__)) != ranking.author:
            causes.append(f"{ranking.author} scores highest, but the text is more like the works of {best}")
    if causes:
        doubts["weak"] = f"The evidence is weak: {'; '.join(causes)}."
    return doubts


def _leading_votes(ranking: Ranking) -> tuple[int, int]:
    second = max(ranking.votes.count(author) for author in ranking.scores if author != ranking.author)
    return ranking.votes.count(ranking.author), second


def _split(ranking: Ranking) -> Iterator[str]:
    first, second = _leading_votes(ranking)
    if first < _LEAST_LEAD * (first + second):
        yield f"the votes are split, {first} to {second}"


def _untested(ranking: Ranking, trials: Sequence[Trial]) -> Iterator[str]:
    """Without a calibration, only the votes and the known works can vouch for the ranking."""
    first, second = _leading_votes(ranking)
    if first - second < 1.5 * sqrt(first + second) and not any(_split(ranking)):
        yield "too few passages vote to rule out chance"
    right = sum(work.author == held.author for work, held in trials)
    if len(trials) < _LEAST_TRIALS:
        yield "too few known works can be left out to test the answer"
    elif right < _LEAST_ACCURACY * len(trials):
        yield f"only {right} of {len(trials)} known works were recognised when left out"
