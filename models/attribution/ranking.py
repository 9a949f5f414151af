"""Ranks the candidates for one work, by what a trained system makes of its passages."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from fanstyle.core.errors import FanstyleError
from fanstyle.models.attribution.texts import Work
from fanstyle.models.devices import resolve_device
from fanstyle.models.system import checked_answers, named_by_fit
from fanstyle.models.word_lists import word_list_for

_REASONS = 8


@dataclass(frozen=True)
class Reason:
    """A feature that speaks for the first candidate against the second."""

    feature: str
    is_frequent: bool  # in the text, as with the first candidate; else it is rare in both
    weight: float


@dataclass(frozen=True)
class Ranking:
    scores: dict[str, float]  # the likeliest author first
    votes: list[str]  # of each passage

    @property
    def author(self) -> str:
        return next(iter(self.scores))

    @property
    def rival(self) -> str:
        return list(self.scores)[1]


class Ranker:
    def __init__(
        self,
        new_system: Callable[[], Any],
        known: Sequence[Work],
        asked: Sequence[Work],
        *,
        language: str = "en",
        cache: Path | None = None,
        device: str = "auto",
    ) -> None:
        """`fit` may name the same further arguments as in a benchmark."""
        self._authors = sorted({work.author for work in known})
        rows = [(text, work.author, work.domain, work.place) for work in known for text in work.passages]
        texts, authors, domains, works = map(list, zip(*rows, strict=True))
        offered: dict[str, Callable[[], object]] = {
            "domains": lambda: domains,
            "works": lambda: works,
            "unlabelled": lambda: [text for work in asked for text in work.passages],
            "language": lambda: language,
            "word_list": lambda: word_list_for(language, (texts, authors), lambda: None),
            "cache": lambda: cache,
            "device": lambda: resolve_device(device),
        }
        self.system = new_system()
        self.system.fit(texts, authors, **named_by_fit(self.system, offered))

    def rank(self, work: Work) -> Ranking:
        table = self._scores(work.passages)
        if table.shape != (len(work.passages), len(self._authors)) or not np.isfinite(table).all():
            raise FanstyleError("The system did not give a finite score for each passage and author.")
        scores = dict(zip(self._authors, table.mean(axis=0).tolist(), strict=True))
        ranked = dict(sorted(scores.items(), key=lambda item: -item[1]))
        return Ranking(ranked, [self._authors[best] for best in table.argmax(axis=1)])

    def reasons(self, work: Work, ranking: Ranking) -> list[Reason]:
        if not hasattr(self.system, "reasons"):
            return []
        found = self.system.reasons(work.passages, ranking.author, ranking.rival, _REASONS)
        return [Reason(*one) for one in found]

    def _scores(self, passages: list[str]) -> Any:
        """Passages x authors. A system that has no scores gives 1 for its answer."""
        for method in ("decision_function", "predict_proba"):
            if hasattr(self.system, method):
                return self._by_author(np.asarray(getattr(self.system, method)(passages), float))
        answers = checked_answers(self.system.predict(passages), len(passages), self._authors)
        return np.array([[answer == author for author in self._authors] for answer in answers], float)

    def _by_author(self, scores: Any) -> Any:
        if scores.ndim == 1:  # scikit-learn's way with two classes
            scores = np.column_stack([-scores, scores])
        classes = list(map(str, getattr(self.system, "classes_", self._authors)))
        is_named = sorted(classes) == self._authors and scores.shape[1:] == (len(classes),)
        return scores[:, np.argsort(classes)] if is_named else scores
