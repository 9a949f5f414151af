"""The system `invariant`: its settings, its choice of a background, and its answers (docs/systems.md)."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Self

import numpy as np
from scipy.sparse import csr_array, hstack

from fanstyle.core.experiments import UNKNOWN_AUTHOR
from fanstyle.models.invariant.background import SeenByBackgroundError, StyleBackground, stored_background
from fanstyle.models.invariant.choice import Choice
from fanstyle.models.invariant.corpus import (
    Labelled,
    Writer,
    joined_background,
    own_background,
    show_drift,
    writers_of,
)
from fanstyle.models.invariant.discriminant import Discriminant
from fanstyle.models.invariant.features import Matrix, Views, Vocabulary, group_means
from fanstyle.models.invariant.fingerprints import overlap
from fanstyle.models.invariant.function_words import function_words, looks_english
from fanstyle.models.invariant.passages import Numbers, Passages, numbered, numbered_in_turn
from fanstyle.models.invariant.space import Space
from fanstyle.models.invariant.verifier import InvariantVerifier
from fanstyle.models.invariant.views import describe

_LIMITS = {"suppression": 1000, "decorrelation": 1000, "selectivity": 2, "margin": 10}
_DRIFT_WEIGHT, _VERIFYING_DRIFT_WEIGHT = 0.015, 0.005  # in a cosine, for each unit of `suppression`
_EVEN_PASSAGES = 20  # with so many training passages in all, the cosine and the discriminant count alike
_BATCH = 1000  # texts


@dataclass(kw_only=True)
class Invariant:
    """Tells authors apart by what stays the same from one work to the next."""

    background: str = "auto"  # auto, strict, none, shipped, or a file made by `fit-background`
    suppression: float = 20.0  # of the directions in which an author's works differ
    decorrelation: float = 0.5  # of those in which the training passages differ
    selectivity: float = 1.0  # for features that tell the background's authors apart
    margin: float = 0.1  # in an open set, the least lead over the second author

    def __post_init__(self) -> None:
        self._choice = Choice(self.background)
        for name, limit in _LIMITS.items():
            if not 0 <= getattr(self, name) <= limit:
                raise ValueError(f"{name} must lie between 0 and {limit}")

    def inputs(self) -> list[Path]:
        """The files on which its answers may depend."""
        return [self._choice.file] if self._choice.file else []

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
        """Afterwards `background_used` is `both`, `given`, `shipped`, `none` or the file's name."""
        if len(texts) != len(authors) or not len(texts):
            raise ValueError(f"fit needs an author for each text, and got {len(authors)} for {len(texts)}")
        passages = Passages.of(texts)
        language = language or ("en" if looks_english(passages) else None)
        others: list[Writer] = []
        if background and self.background in ("auto", "strict"):
            barred = {*(domains or ()), *test_domains} if self.background == "strict" else set()
            others = list(writers_of(background, barred).values())
        self.classes_, self._open_set = np.array(sorted(set(authors))), open_set
        writers = numbered(authors)[passages.texts]
        titles = range(len(texts)) if works is None else works
        stories = numbered_in_turn(list(zip(authors, titles, strict=True)))
        others = others if show_drift(others) else []
        self._learn_with = partial(
            self._learn, passages, writers, stories[passages.texts], others, language, cache
        )
        self._learn_with(self._choice.stored(passages, language, is_benchmark=experiment is not None))
        return self

    def verifier(self) -> InvariantVerifier:
        return InvariantVerifier(self.background, partial(self._space_of, _VERIFYING_DRIFT_WEIGHT))

    @property
    def used_background(self) -> bool:
        return self.background_used != "none"

    @property
    def remark(self) -> str | None:
        if self.background_used == "none" and self.background != "none":
            return "had no background"
        return "used the shipped background" if self.background_used == "shipped" else None

    def decision_function(self, texts: Sequence[str]) -> Matrix:
        """Texts x `classes_`: the mean score of each text's passages."""
        batches = [
            group_means(vectors @ self._weights.T + self._offsets, sources)
            for vectors, sources in self._read(texts)
        ]
        return np.vstack([np.zeros((0, len(self.classes_)), np.float32), *batches])

    def transform(self, texts: Sequence[str]) -> Matrix:
        """A style vector of unit length for each text. The product of two is their cosine."""
        batches = [
            self._space.vectors(group_means(vectors, sources)) for vectors, sources in self._read(texts)
        ]
        return np.vstack([np.zeros((0, len(self._space.centre)), np.float32), *batches])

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

    def reasons(
        self, passages: Sequence[str], author: str, rival: str, count: int
    ) -> list[tuple[str, bool, float]]:
        """What speaks most for `author` against `rival`: a feature, whether it is frequent, its weight."""
        vectors = self._vectors(self._admitted([Passages.of(passages)])[0])
        pair = np.searchsorted(self.classes_, [author, rival])
        means = self._discriminant.means[pair]
        excess = vectors.mean(axis=0) - means.mean(axis=0)
        weights = (self._weights[pair[0]] - self._weights[pair[1]]) * excess
        # A weight may only offset another feature's. As a reason it would mislead.
        weights[excess * (means[0] - means[1]) <= 0] = 0
        features = [feature for vocabulary in self._vocabularies for feature in vocabulary.names]
        weights[[not feature for feature in features]] = 0
        found: dict[str, tuple[str, bool, float]] = {}
        for at in np.argsort(-weights)[: 4 * count]:
            name = describe(features[at])
            if weights[at] > 0:
                found.setdefault(name.lower(), (name, bool(excess[at] > 0), float(weights[at])))
        return list(found.values())[:count]

    def _learn(
        self,
        passages: Passages,
        authors: Numbers,
        works: Numbers,
        others: list[Writer],
        language: str | None,
        cache: Path | None,
        stored: StyleBackground | None,
    ) -> None:
        self._background: StyleBackground | None
        if others and stored:
            self.background_used, self._background = "both", joined_background(others, stored)
        elif others:
            self.background_used, self._background = "given", own_background(others, language, cache)
        elif stored:
            self.background_used = "shipped" if self.background == "auto" else self.background
            self._background = stored
        else:
            self.background_used, self._background = "none", None
        vectors = self._choose_features(passages, authors, language)
        scatter = self._background.scatter if self._background else None
        # A discriminant needs text to know the candidates by. With little, the cosine does better.
        share = _EVEN_PASSAGES / (_EVEN_PASSAGES + len(passages))
        emphasis = np.concatenate([vocabulary.emphasis for vocabulary in self._vocabularies])
        if self.background_used == "both":
            # Nothing shows the drift of the training texts' own features, so the subject would pass through
            # them. The buckets hold such habits too, and only a crowd or little text needs more than those.
            emphasis[self._vocabularies[0].size :] *= 1 - (1 - share) / max(1, len(self.classes_) - 1)
        self._discriminant = model = Discriminant.fit(
            vectors,
            emphasis,
            authors,
            works,
            scatter,
            suppression=self.suppression,
            decorrelation=self.decorrelation,
            selectivity=self.selectivity,
            say=1 - share,
        )
        self._weights, self._offsets = model.weights, model.offsets
        if self._background and scatter and scatter.population:
            self._space = self._space_of(_DRIFT_WEIGHT, self._background)
            weights, offsets = self._space.scorer(model.means)
            share *= scatter.population.sureness
            self._weights = share * weights + (1 - share) * model.weights
            self._offsets = share * offsets + (1 - share) * model.offsets
        else:  # the candidates are all the writers that it knows
            emphasis = np.concatenate([vocabulary.cosine_emphasis for vocabulary in self._vocabularies])
            self._space = Space(model.scatter, emphasis, _DRIFT_WEIGHT * self.suppression, self.selectivity)

    def _space_of(self, drift_weight: float, background: StyleBackground) -> Space:
        emphasis = background.reader.vocabulary.cosine_emphasis
        return Space(background.scatter, emphasis, drift_weight * self.suppression, self.selectivity)

    def _choose_features(self, passages: Passages, authors: Numbers, language: str | None) -> csr_array:
        """The background's, and then those that are common in the passages, whose vectors it gives."""
        given = self._background.reader if self._background else None
        self._function_words = given.function_words if given else function_words(language, passages, authors)
        # Features that only just qualify flatter whoever has the most text, so the bar rises with that text.
        least_count = max(1, min(3, len(passages) // 2), int(np.bincount(authors).max()) // 8)
        common = Views(passages, self._function_words).common_features(authors, 2, least_count)
        known = set(given.vocabulary.features if given else ())
        own = Vocabulary(feature for feature in common if feature not in known)
        self._vocabularies = [given.vocabulary, own] if given else [own]
        return self._vectors(passages)

    def _read(self, texts: Sequence[str]) -> Iterator[tuple[csr_array, Numbers]]:
        batches = [Passages.of(texts[start : start + _BATCH]) for start in range(0, len(texts), _BATCH)]
        return ((self._vectors(passages), passages.texts) for passages in self._admitted(batches))

    def _admitted(self, batches: list[Passages]) -> list[Passages]:
        """If the shipped background was fitted on any of them, `auto` learns again without it."""
        if self._background and any(overlap(batch, self._background.fingerprints) for batch in batches):
            if self.background != "auto":
                raise SeenByBackgroundError(self.background)
            self._learn_with(None)
        return batches

    def _vectors(self, passages: Passages) -> csr_array:
        views = Views(passages, self._function_words)
        return csr_array(
            hstack([views.vectors(vocabulary) for vocabulary in self._vocabularies], format="csr")
        )
