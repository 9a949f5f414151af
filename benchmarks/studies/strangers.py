"""How often `attribute` and `compare` err on further authors, with the doubts that users get."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from fanstyle.benchmarks.studies.errors import Errors, Tally
from fanstyle.benchmarks.studies.rounds import REPORTED_KNOWN, Round, Texts
from fanstyle.core.errors import FanstyleError
from fanstyle.core.progress import progress
from fanstyle.models.attribution.calibration import LANGUAGE, Calibration
from fanstyle.models.attribution.fitting import Candidates
from fanstyle.models.attribution.likeness import passage_vectors
from fanstyle.models.attribution.ranking import Ranker
from fanstyle.models.attribution.reliability import doubts_about
from fanstyle.models.attribution.texts import Work, training_sample
from fanstyle.models.invariant.passages import Numbers
from fanstyle.models.invariant.system import Invariant

ROUNDS = 24
_ASKED_PASSAGES = (2, 6, 24)
_MOST_AUTHORS, _LEAST_AUTHORS = 200, 3
_ASKED = 3  # in each round and at each length: of candidates and of strangers, hard and not


def run_study(kind: str, works: Sequence[Work], calibration: Calibration, seed: int) -> Errors:
    rng, tally = np.random.default_rng(seed), Tally()
    authors = rng.permutation(sorted({work.author for work in works}))[:_MOST_AUTHORS].tolist()
    if len(authors) < _LEAST_AUTHORS:
        raise FanstyleError(
            f"The study needs works by {_LEAST_AUTHORS} authors or more, and has {len(authors)}."
        )
    texts = Texts.drawn(works, authors, rng)
    passages = [replace(work, passages=[passage]) for work in works for passage in work.passages]
    with progress("Attributing", ROUNDS + 1) as done:
        for whole in texts.rounds(ROUNDS, rng, REPORTED_KNOWN):
            round_ = _thinned(whole, texts.sizes, rng)
            named = _named(round_, [[passages[row] for row in rows] for rows in texts.rows], calibration)
            tally.add_round(kind, texts.sizes[round_.asked], round_, named)
            done.advance()
        used, pairs = np.unique(np.concatenate(texts.rows)), texts.pairs(rng)
        vectors = passage_vectors([passages[row].passages[0] for row in used])
        likeness = calibration.space.likeness(vectors, [np.searchsorted(used, rows) for rows in texts.rows])
        tally.add_pairs(kind, pairs, calibration.scales.ratios(likeness, pairs.first, pairs.second))
    return tally.errors()


def _thinned(round_: Round, sizes: Numbers, rng: np.random.Generator) -> Round:
    groups = 4 * sizes[round_.asked] + 2 * (round_.writer >= 0) + round_.is_hard
    wanted = np.unique(groups[np.isin(sizes[round_.asked], _ASKED_PASSAGES)])
    kept = [at for group in wanted for at in islice(rng.permutation(np.flatnonzero(groups == group)), _ASKED)]
    return Round(round_.known, round_.asked[kept], round_.writer[kept], round_.is_hard[kept])


def _named(round_: Round, texts: Sequence[Sequence[Work]], calibration: Calibration) -> Numbers:
    """A text is given as works of one passage each."""
    works: dict[str, Work] = {}
    for one in (one for text in round_.known for one in texts[text]):
        works.setdefault(one.place, replace(one, passages=[])).passages.extend(one.passages)
    known = training_sample(list(works.values()))
    asked = [Work("", [one.passages[0] for one in texts[text]]) for text in round_.asked]
    background, _ = Invariant().background_for((work.place, work.passages) for work in (*known, *asked))
    ranker = Ranker(lambda: Invariant(background=background), known, asked)
    candidates = Candidates(calibration, known, LANGUAGE)
    authors, named = [texts[text][0].author for text in round_.known], []
    for work in asked:
        ranking = ranker.rank(work)
        doubts = doubts_about(work, ranking, candidates.fits(work, LANGUAGE, ranking.author), ())
        named.append(authors.index(ranking.author) if set(doubts) <= {"short"} else -1)
    return np.array(named, np.intp)
