"""A sentence or style model as a system: texts are compared by the cosine of their vectors."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn.functional import normalize

from fanstyle.models.language_models.base import Encoded, contents
from fanstyle.models.language_models.cache import VectorCache
from fanstyle.models.language_models.hub import Transformer
from fanstyle.models.language_models.pooling import Pooling
from fanstyle.models.system import Pair
from fanstyle.models.verification.cosine import CosineVerifier


class SentenceModel:
    """One vector of length 1 for a text: the mean of its windows' vectors, each weighted by its tokens."""

    def __init__(self, name: str, prompt: str = "", device: str = "cpu") -> None:
        self.transformer = Transformer(name, device=device)
        self._own_files = (
            self.transformer.files()
        )  # a wrong name is refused here, before its parts are sought
        self.pooling = Pooling(self.transformer)
        self.prompt = prompt or self.pooling.prompt

    def files(self) -> list[Path]:
        return list(dict.fromkeys(self._own_files + self.pooling.files))

    @cached_property
    def identity(self) -> object:
        return "sentence", contents(self.files()), self.prompt

    def encode(self, texts: Sequence[str]) -> list[Encoded]:
        read = str.lower if self.pooling.lowers_case else str
        prompt = read(self.prompt)
        owners, windows = [], []
        for owner, text in enumerate(texts):
            own = self.transformer.windows(read(text), self.pooling.longest, prompt)
            owners += [owner] * len(own)
            windows += own
        skipped = 0 if self.pooling.includes_prompt else self.transformer.prompt_length(prompt)
        sums = torch.zeros(len(texts), self._width, device=self.transformer.device)
        for place, states in self.transformer.states(windows):
            sums[owners[place]] += len(states) * self.pooling(states[skipped:])
        return [Encoded.of((), vector[None]) for vector in normalize(sums).cpu()]

    @cached_property
    def _width(self) -> int:
        with self.transformer.loading():  # fails if the modules do not fit the network
            return len(self.pooling(self.transformer.nothing().sum(dim=0, keepdim=True)))


@dataclass(kw_only=True)
class Embedding:
    """A text goes to the author whose mean vector is nearest. The model itself learns nothing."""

    model: str = "sentence-transformers/all-MiniLM-L6-v2"  # a name on the hub, or a folder
    prompt: str = ""  # before every window, in place of the model's default one
    cache_gb: float = 10.0

    def __post_init__(self) -> None:
        if not 0 <= self.cache_gb < float("inf"):
            raise ValueError(f"cache_gb must be 0 or more, not {self.cache_gb}")

    def check(self) -> None:
        SentenceModel(self.model, self.prompt).encode(["A test."])

    def inputs(self) -> list[Path]:
        return SentenceModel(self.model).files()

    def open(self, device: str = "cpu", cache: Path | None = None) -> Self:
        """Say where `transform` computes, and where it keeps its vectors."""
        self._model = SentenceModel(self.model, self.prompt, device)
        self._cache = VectorCache(cache and cache / "embeddings", int(self.cache_gb * 1e9))
        return self

    def transform(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """A vector for each text. That of a text with no tokens is 0."""
        encoded = self._cache.encode(self._model, list(texts) or [""])
        return normalize(torch.cat([text.vectors for text in encoded]).float())[: len(texts)].numpy()

    def fit(
        self, texts: Sequence[str], authors: Sequence[str], device: str = "cpu", cache: Path | None = None
    ) -> Self:
        vectors = torch.from_numpy(self.open(device, cache).transform(texts))
        classes, numbers = np.unique(authors, return_inverse=True)
        self.classes_: list[str] = classes.tolist()
        sums = torch.zeros(len(classes), vectors.shape[1]).index_add(0, torch.from_numpy(numbers), vectors)
        self._profiles = normalize(sums).numpy()
        return self

    def decision_function(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """For each text, its cosine with each author of `classes_`."""
        cosines: NDArray[np.float32] = self.transform(texts) @ self._profiles.T
        return cosines

    def predict(self, texts: Sequence[str]) -> list[str]:
        return [self.classes_[best] for best in self.decision_function(texts).argmax(axis=1)]

    def verifier(self) -> "EmbeddingVerifier":
        return EmbeddingVerifier(self)


class EmbeddingVerifier(CosineVerifier):
    def __init__(self, embedding: Embedding) -> None:
        super().__init__(embedding.transform)
        self._embedding = embedding

    def fit(
        self, pairs: Sequence[Pair], same: Sequence[bool], device: str = "cpu", cache: Path | None = None
    ) -> Self:
        self._embedding.open(device, cache)
        return super().fit(pairs, same)
