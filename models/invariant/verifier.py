"""`invariant` as a verifier: the cosine of two texts, set against their cosines with strangers."""

from collections.abc import Callable, Sequence
from itertools import accumulate, combinations, takewhile
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from fanstyle.core.digests import seeded
from fanstyle.models.invariant.background import SeenByBackgroundError, StyleBackground
from fanstyle.models.invariant.choice import Choice
from fanstyle.models.invariant.corpus import (
    Writer,
    joined_background,
    panel_reader,
    tally_of,
    writers_of,
)
from fanstyle.models.invariant.features import Matrix
from fanstyle.models.invariant.fingerprints import overlap
from fanstyle.models.invariant.function_words import looks_english
from fanstyle.models.invariant.passages import Passages
from fanstyle.models.invariant.space import Space, similarities
from fanstyle.models.system import NotApplicableError, Pair
from fanstyle.models.verification.calibration import Calibration
from fanstyle.models.verification.cosine import distinct_texts

_MOST_PAIRS, _MOST_CHARACTERS, _CALIBRATING_PAIRS, _COHORT = 20_000, 25_000_000, 2000, 300
_GROUPS = 4  # of authors. A training pair is scored by the two groups that hold neither of its authors.
# A pair whose fandoms mislead counts so many times. At equal weights the ratios are about twice too bold on
# such pairs, and then worth nothing there.
_MISLEADING_WEIGHT = 3
_BATCH = 500  # pairs


class _Comparer:
    def __init__(self, background: StyleBackground, space: Space, cohort: Sequence[str]) -> None:
        self._background, self._space = background, space
        self._cohort = self.vectors(cohort)

    def vectors(self, texts: Sequence[str]) -> Matrix:
        return self._space.vectors(self._background.reader.means(Passages.of(texts)))

    def scores(self, pairs: Sequence[Pair]) -> Matrix:
        found = [np.zeros(0, np.float32)]
        for start in range(0, len(pairs), _BATCH):
            texts, sides = distinct_texts(pairs[start : start + _BATCH])
            first, second = self.vectors(texts)[sides.T]
            found.append(similarities(first, second, self._cohort))
        return np.concatenate(found)


class InvariantVerifier:
    """The training authors are its background, with the shipped one where the setting allows that."""

    def __init__(self, setting: str, space_of: Callable[[StyleBackground], Space]) -> None:
        self._choice, self._space_of = Choice(setting), space_of

    def fit(
        self,
        pairs: Sequence[Pair],
        same: Sequence[bool],
        authors: Sequence[Pair] | None = None,
        domains: Sequence[Pair] | None = None,
        works: Sequence[Pair] | None = None,
        language: str | None = None,
    ) -> Self:
        if all(same) or not any(same):
            raise NotApplicableError("Calibration takes training pairs by one author and by two.")
        some = seeded("invariant").sample(range(len(pairs)), min(len(pairs), _MOST_PAIRS))
        self._pairs, self._same = [pairs[at] for at in some], np.array(same, bool)[some]
        texts, sides = distinct_texts(self._pairs)

        def of_texts(labels: Sequence[Pair] | None, otherwise: Sequence[object]) -> list[str]:
            found = np.array(otherwise, object)
            if labels is not None:
                found[sides] = [labels[at] for at in some]
            return list(map(str, found))

        links = coo_array((np.ones(self._same.sum()), sides[self._same].T), shape=(len(texts), len(texts)))
        names = of_texts(authors, connected_components(links, directed=False)[1])
        fandoms = of_texts(domains, [""] * len(texts))
        writers = writers_of((texts, names, fandoms, of_texts(works, range(len(texts)))))
        totals = accumulate((sum(map(len, writer.texts)) for writer in writers.values()), initial=0)
        room = list(takewhile(lambda total: total < _MOST_CHARACTERS, totals))
        self._writers = list(writers.values())[: len(room)]
        self._groups = np.array([writers[name].fold % _GROUPS for name in names])[sides]
        in_one = np.equal(*np.array(fandoms)[sides.T])
        self._misleads = (in_one != self._same) & (domains is not None)

        passages = Passages.of([text for writer in self._writers for text in writer.texts])
        self._language = language or ("en" if looks_english(passages) else None)
        self._learn(self._choice.stored(passages, self._language, is_benchmark=True))
        return self

    def predict_proba(self, pairs: Sequence[Pair]) -> NDArray[np.float64]:
        return self.calibration.probabilities(self.decision_function(pairs))

    def likelihood_ratios(self, pairs: Sequence[Pair]) -> NDArray[np.float64]:
        return self.calibration.likelihood_ratios(self.decision_function(pairs))

    def decision_function(self, pairs: Sequence[Pair]) -> Matrix:
        texts, _ = distinct_texts(pairs)
        batches = (Passages.of(texts[start : start + _BATCH]) for start in range(0, len(texts), _BATCH))
        if (stored := self._stored) and any(overlap(batch, stored.fingerprints) for batch in batches):
            if self._choice.setting != "auto":
                raise SeenByBackgroundError(self._choice.setting)
            self._learn(None)
        return self._comparer.scores(pairs)

    def _learn(self, stored: StyleBackground | None) -> None:
        if stored and not stored.scatter.population:
            raise NotApplicableError(
                f"The background {self._choice.setting} is from a version that did not verify. "
                "`fanstyle fit-background` makes it again."
            )
        self._stored, self.used_background = stored, stored is not None
        self._comparer = self._fitted_on(self._writers)
        scores = np.zeros(min(len(self._pairs), _CALIBRATING_PAIRS))
        is_due = np.ones(len(scores), bool)
        for left_out in combinations(range(_GROUPS), 2):
            due = np.flatnonzero(is_due & np.isin(self._groups[: len(scores)], left_out).all(axis=1))
            if len(due):
                # A handful of authors may leave nobody to fit on.
                rest = [writer for writer in self._writers if writer.fold % _GROUPS not in left_out]
                comparer = self._fitted_on(rest) if rest else self._comparer
                scores[due], is_due[due] = comparer.scores([self._pairs[at] for at in due]), False
        counted = np.repeat(
            np.arange(len(scores)), np.where(self._misleads[: len(scores)], _MISLEADING_WEIGHT, 1)
        )
        self.calibration = Calibration.fit(scores[counted], self._same[counted])

    def _fitted_on(self, writers: Sequence[Writer]) -> _Comparer:
        if not self._stored:
            reader = panel_reader(self._writers, self._language)
            background = StyleBackground(self._language, reader, tally_of(reader).scatter(writers))
        elif self._choice.setting == "auto":
            background = joined_background(writers, self._stored)
        else:
            background = self._stored
        # A text of each author in turn.
        turns = sorted((turn, text) for writer in writers for turn, text in enumerate(writer.texts))
        return _Comparer(background, self._space_of(background), [text for _, text in turns[:_COHORT]])
