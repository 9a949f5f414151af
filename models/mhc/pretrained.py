"""Heads over a frozen language model."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import torch

from fanstyle.core.errors import FanstyleError
from fanstyle.models.language_models.base import Encoded, LanguageModel
from fanstyle.models.language_models.cache import VectorCache
from fanstyle.models.language_models.elmo import ElmoModel
from fanstyle.models.language_models.hub import HubModel
from fanstyle.models.language_models.ulmfit import UlmfitModel
from fanstyle.models.mhc.classifier import MultiHeaded
from fanstyle.models.mhc.heads import commonest, examples, train_head

_TEXTS_IN_MEMORY = 128  # while scoring


@dataclass(kw_only=True)
class Pretrained(MultiHeaded):
    PRESETS: ClassVar[dict[str, dict[str, Any]]] = {"paper": {"batch": 1}}

    vocabulary: int = 2000
    count_unknown: bool = False  # count the vocabulary on the test texts too, as the authors' code does
    epochs: int = 5
    batch: int = 256  # tokens per update
    rate: float = 0.01
    cache_gb: float = 10.0

    def __post_init__(self) -> None:
        super().__post_init__()
        self._require_positive("vocabulary", "batch", "rate")
        self._require_not_negative("cache_gb")

    @abstractmethod
    def language_model(self, device: str) -> LanguageModel:
        """Weights are read at the first text that the cache lacks."""

    def check(self) -> None:
        super().check()
        self.language_model("cpu").encode(["A test."])

    def inputs(self) -> list[Path]:
        return super().inputs() + self.language_model("cpu").files()

    @property
    def used_unlabelled(self) -> bool:
        return super().used_unlabelled or self.count_unknown

    def _train(self, texts: Sequence[str], heads: Sequence[int], cache: Path | None) -> None:
        self._model = self.language_model(self._device)
        self._cache = VectorCache(cache and cache / "token-vectors", int(self.cache_gb * 1e9))
        known = self._encode(texts)
        # Without a cache, the known texts would pass through the language model again for C = K.
        self._kept = dict(zip(texts, known, strict=True)) if self.normalise == "K" else {}
        unknown = self._encode(self._unlabelled) if self.count_unknown else []
        self._vocabulary = commonest(known + unknown, self.vocabulary)
        self._heads = []  # of each author, at each stop
        for head, author in enumerate(self.classes_):
            own = examples(
                [text for text, its in zip(known, heads, strict=True) if its == head], self._vocabulary
            )
            if not len(own.targets):
                raise FanstyleError(
                    f"The known texts of {author} hold none of the {self.vocabulary:,} commonest tokens, "
                    "so that head has nothing to learn. Give more text, or raise `vocabulary`."
                )
            stages = train_head(
                own,
                len(self._vocabulary),
                stops=self._stops,
                batch=self.batch,
                rate=self.rate,
                seed=self.seed,
                device=self._device,
            )
            self._heads.append(list(stages))

    def _measure(self, texts: Sequence[str]) -> np.ndarray:
        entropies = []
        for text in self._stream(texts):
            asked = examples([text], self._vocabulary)
            vectors, targets = asked.vectors.to(self._device).float(), asked.targets.to(self._device)
            own = [head.entropy(vectors, targets) for stages in self._heads for head in stages]
            entropies.append(torch.stack(own).view(len(self._heads), -1).T)
        return torch.stack(entropies).cpu().double().numpy()

    def _stream(self, texts: Sequence[str]) -> Iterator[Encoded]:
        for first in range(0, len(texts), _TEXTS_IN_MEMORY):
            block = texts[first : first + _TEXTS_IN_MEMORY]
            fresh = iter(self._encode([text for text in block if text not in self._kept]))
            yield from (self._kept.pop(text) if text in self._kept else next(fresh) for text in block)

    def _encode(self, texts: Sequence[str]) -> list[Encoded]:
        return self._cache.encode(self._model, texts)


@dataclass(kw_only=True)
class Bert(Pretrained):
    model: str = "google-bert/bert-base-uncased"  # a name on the hub, or a folder
    layer: int = -1
    # As in the authors' code. An uncased model then reads names, like all capitalised words, as [UNK].
    keep_case: bool = True

    def language_model(self, device: str) -> LanguageModel:
        return HubModel(self.model, self.layer, self.keep_case, device)


@dataclass(kw_only=True)
class Gpt2(Pretrained):
    model: str = "openai-community/gpt2"
    layer: int = -1

    def language_model(self, device: str) -> LanguageModel:
        return HubModel(self.model, self.layer, device=device)


@dataclass(kw_only=True)
class Elmo(Pretrained):
    model: str = ""  # the folder with the published files

    def language_model(self, device: str) -> LanguageModel:
        return ElmoModel(self.model, device)


@dataclass(kw_only=True)
class Ulmfit(Pretrained):
    model: str = ""

    def language_model(self, device: str) -> LanguageModel:
        return UlmfitModel(self.model, device)
