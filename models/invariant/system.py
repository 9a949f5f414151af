"""The system `invariant`: its settings, its choice of a background, and its answers (docs/systems.md)."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from fanstyle.core.errors import FanstyleError
from fanstyle.core.experiments import UNKNOWN_AUTHOR, experiment_named
from fanstyle.models.invariant.background import (
    SHIPPED,
    Labelled,
    SeenByBackgroundError,
    StyleBackground,
    fit_given,
    stored_background,
)
from fanstyle.models.invariant.discriminant import Discriminant
from fanstyle.models.invariant.features import Matrix, Views, Vocabulary, group_means
from fanstyle.models.invariant.fingerprints import overlap
from fanstyle.models.invariant.function_words import function_words, looks_english
from fanstyle.models.invariant.passages import Numbers, Passages, numbered
from fanstyle.models.invariant.views import describe

_BACKGROUNDS = ("auto", "strict", "none", "shipped")
_LIMITS = {"suppression": 1000, "decorrelation": 1000, "selectivity": 2, "margin": 10}
_BATCH = 1000  # texts


@dataclass(kw_only=True)
class Invariant:
    """Tells authors apart by what stays the same from one work to the next."""

    background: str = "auto"  # one of _BACKGROUNDS, or a file made by `fit-background`
    suppression: float = 20.0  # of the directions in which an author's works differ
    decorrelation: float = 0.5  # of those in which the training passages differ
    selectivity: float = 1.0  # for features that tell the background's authors apart
    margin: float = 0.1  # in an open set, the least lead over the second author

    def __post_init__(self) -> None:
        if self.background not in _BACKGROUNDS and not self.background.endswith(".npz"):
            raise ValueError(f"background must be {', '.join(_BACKGROUNDS)} or a file that ends in .npz")
        for name, limit in _LIMITS.items():
            if not 0 <= getattr(self, name) <= limit:
                raise ValueError(f"{name} must lie between 0 and {limit}")

    def inputs(self) -> list[Path]:
        """The files on which its answers may depend."""
        if self.background in _BACKGROUNDS:
            return [SHIPPED] if self.background in ("auto", "shipped") else []
        return [Path(self.background).expanduser()]

    def check(self) -> None:
        for path in self.inputs():
            stored_background(path)

    def background_for(self, works: Iterable[tuple[str, Sequence[str]]]) -> tuple[str, str | None]:
        """One setting for all trainings on these named works, and a note if the background knows any."""
        for path in self.inputs():
            known = stored_background(path).fingerprints
            if seen := next((name for name, texts in works if overlap(Passages.of(texts), known)), None):
                cause = f"was fitted on the text of {seen}"
                if self.background == "auto":
                    return "none", f"The shipped background is not used, since it {cause}."
                return self.background, f"The background {cause}, so the accuracy may be too high."
        return self.background, None

    def fit(
        self,
        texts: Sequence[str],
        authors: Sequence[str],
        domains: Sequence[str] | None = None,
        works: Sequence[str] | None = None,
        background: Labelled | None = None,
        language: str | None = None,
        open_set: bool = False,
        experiment: str | None = None,
        cache: Path | None = None,
        test_domains: Sequence[str] = (),
    ) -> Self:
        """Afterwards `background_used` is `given`, `shipped`, `none` or the file's name."""
        if len(texts) != len(authors) or not len(texts):
            raise ValueError(f"fit needs an author for each text, and got {len(authors)} for {len(texts)}")
        passages = Passages.of(texts)
        language = language or ("en" if looks_english(passages) else None)
        if background and self.background in ("auto", "strict"):
            barred = {*(domains or ()), *test_domains} if self.background == "strict" else set()
            self._background = fit_given(background, barred, language, cache)
            self.background_used = "given" if self._background else "none"
        else:
            self.background_used, self._background = self._stored(passages, language, experiment)
        self.classes_, self._open_set = np.array(sorted(set(authors))), open_set

        writers = numbered(authors)[passages.texts]
        stories = numbered(list(zip(authors, range(len(texts)) if works is None else works, strict=True)))
        vectors = self._choose_features(passages, writers, language)
        self._discriminant = Discriminant.fit(
            vectors,
            self._vocabulary.emphasis,
            writers,
            stories[passages.texts],
            self._background.scatter if self._background else None,
            suppression=self.suppression,
            decorrelation=self.decorrelation,
            selectivity=self.selectivity,
        )
        return self

    @property
    def remark(self) -> str | None:
        if self.background_used == "none" and self.background != "none":
            return "had no background"
        return "used the shipped background" if self.background_used == "shipped" else None

    def decision_function(self, texts: Sequence[str]) -> Matrix:
        """Texts x `classes_`: the mean score of each text's passages."""
        batches = [
            group_means(self._discriminant.scores(vectors), sources) for vectors, sources in self._read(texts)
        ]
        return np.vstack([np.zeros((0, len(self.classes_)), np.float32), *batches])

    def predict(self, texts: Sequence[str]) -> list[str]:
        scores = self.decision_function(texts)
        authors: list[str] = self.classes_[scores.argmax(axis=1)].tolist()
        if not self._open_set or len(self.classes_) < 2:
            return authors
        leads = np.diff(np.sort(scores, axis=1)[:, -2:]).ravel()
        return [
            author if lead >= self.margin else UNKNOWN_AUTHOR
            for author, lead in zip(authors, leads, strict=True)
        ]

    def distances(self, passages: Sequence[str]) -> Matrix:
        """From a work, as two or more passages, to each of `classes_`. Unlike a score, it is absolute."""
        return self._discriminant.distances(self._vectors(Passages.of(passages)))

    def reasons(
        self, passages: Sequence[str], author: str, rival: str, count: int
    ) -> list[tuple[str, bool, float]]:
        """What speaks most for `author` against `rival`: a feature, whether it is frequent, its weight."""
        model, pair = self._discriminant, np.searchsorted(self.classes_, [author, rival])
        excess = self._vectors(Passages.of(passages)).mean(axis=0) - model.means[pair].mean(axis=0)
        weights = (model.weights[pair[0]] - model.weights[pair[1]]) * excess
        # A weight may only offset another feature's. As a reason it would mislead.
        weights[excess * (model.means[pair[0]] - model.means[pair[1]]) <= 0] = 0
        found: dict[str, tuple[str, bool, float]] = {}
        for at in np.argsort(-weights)[: 4 * count]:
            name = describe(self._vocabulary.features[at])
            if weights[at] > 0:
                found.setdefault(name.lower(), (name, bool(excess[at] > 0), float(weights[at])))
        return list(found.values())[:count]

    def _stored(
        self, passages: Passages, language: str | None, experiment: str | None
    ) -> tuple[str, StyleBackground | None]:
        if self.background in ("none", "strict"):
            return "none", None
        if self.background == "auto":
            # A workspace's corpus may hold other books by the shipped background's authors.
            fits = language == "en" and not (experiment and experiment_named(experiment).is_from_corpus)
            if fits and not overlap(passages, stored_background(SHIPPED).fingerprints):
                return "shipped", stored_background(SHIPPED)
            return "none", None
        stored = stored_background(self.inputs()[0])
        if language and stored.language != language:
            raise FanstyleError(
                f"The background {self.background} is for the language {stored.language}, and the texts are "
                f"in {language}. Fit one with `fanstyle fit-background --language {language}`."
            )
        if experiment is None and self.background != "shipped":
            # Outside a benchmark a user's own background may well hold the known works.
            stored = replace(stored, fingerprints=stored.fingerprints[:0])
        _refuse_seen(passages, stored, self.background)
        return self.background, stored

    def _choose_features(self, passages: Passages, authors: Numbers, language: str | None) -> csr_array:
        """The background's, and then those that are common in the passages, whose vectors it gives."""
        given = self._background
        self._function_words = given.function_words if given else function_words(language, passages, authors)
        views = Views(passages, self._function_words)
        # Features that only just qualify flatter whoever has the most text, so the bar rises with that text.
        least_count = max(min(3, len(passages) // 2), int(np.bincount(authors).max()) // 8)
        own = views.common_features(authors, least_authors=2, least_count=max(1, least_count))
        self._vocabulary = Vocabulary([*(given.features if given else ()), *own])
        return views.vectors(self._vocabulary)

    def _read(self, texts: Sequence[str]) -> Iterator[tuple[csr_array, Numbers]]:
        for start in range(0, len(texts), _BATCH):
            passages = Passages.of(texts[start : start + _BATCH])
            yield self._vectors(passages), passages.texts

    def _vectors(self, passages: Passages) -> csr_array:
        if self._background:
            _refuse_seen(passages, self._background, self.background_used)
        return Views(passages, self._function_words).vectors(self._vocabulary)


def _refuse_seen(passages: Passages, background: StyleBackground, name: str) -> None:
    if overlap(passages, background.fingerprints):
        raise SeenByBackgroundError(
            f"The background ({name}) was fitted on some of these texts, so it may not score them. "
            "Use another, or --set invariant.background=none."
        )
