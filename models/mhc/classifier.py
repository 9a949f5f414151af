"""From each head's cross-entropy to an author: equations 1 and 2 of Barlas and Stamatatos."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from fanstyle.core.decoding import decode
from fanstyle.core.errors import BadInputError, FanstyleError
from fanstyle.core.text.tokens import fold_quotes
from fanstyle.models.runtime import deterministic_kernels
from fanstyle.models.system import Reading

log = logging.getLogger(__name__)

_BUILT_IN = ("K", "U", "none")
_FEW_TEXTS = 10


@dataclass(kw_only=True)
class MultiHeaded(ABC):
    """A language model with a head for each author. The head least surprised by a text names its author."""

    normalise: str = "K"  # on the known texts, the unknown ones (U), none, or the .txt files of a folder
    epochs: int
    also_epochs: str = ""  # earlier epochs to read the heads at, such as "1 5 10"
    seed: int = 5

    def __post_init__(self) -> None:
        self._require_positive("epochs")
        if not self.normalise:
            raise ValueError("normalise must be K, U, none or a folder of .txt files")
        earlier = str(self.also_epochs).split()
        if not all(epoch.isdecimal() and 1 <= int(epoch) <= self.epochs for epoch in earlier):
            raise ValueError(f"also_epochs must be numbers from 1 to {self.epochs}, with spaces between them")
        self._stops = sorted({*map(int, earlier), self.epochs})

    def _require_positive(self, *settings: str) -> None:
        for name in settings:
            if not 0 < getattr(self, name) < float("inf"):
                raise ValueError(f"{name} must be above 0, not {getattr(self, name)}")

    def _require_not_negative(self, *settings: str) -> None:
        for name in settings:
            if not 0 <= getattr(self, name) < float("inf"):
                raise ValueError(f"{name} must be 0 or more, not {getattr(self, name)}")

    @abstractmethod
    def _train(self, texts: Sequence[str], heads: Sequence[int], cache: Path | None) -> None:
        """Train head `heads[i]` on `texts[i]`, and keep the model as it is after each epoch of `_stops`."""

    @abstractmethod
    def _measure(self, texts: Sequence[str]) -> np.ndarray:
        """Mean cross-entropies as (texts, stops, heads); NaN for a text with nothing to predict."""

    def check(self) -> None:
        if self.normalise not in _BUILT_IN:
            read_corpus(self.normalise)

    def inputs(self) -> list[Path]:
        """Results are made again when the content of one of these changes."""
        return [] if self.normalise in _BUILT_IN else _corpus_files(Path(self.normalise).expanduser())

    @property
    def used_unlabelled(self) -> bool:
        return self.normalise == "U"

    def fit(
        self,
        texts: Sequence[str],
        authors: Sequence[str],
        unlabelled: Sequence[str] = (),
        device: str = "cpu",
        cache: Path | None = None,
    ) -> Self:
        corpus = self._corpus(texts, unlabelled)
        if self.normalise != "none":
            self._require_two(len(set(corpus)))  # before the training, which may be long
        self.classes_ = sorted(set(authors))
        self._unlabelled = unlabelled
        self._measured: dict[str, np.ndarray] = {}
        self._device = device
        with deterministic_kernels(device):
            self._train(texts, [self.classes_.index(author) for author in authors], cache)
        self._bias = np.zeros((len(self._stops), len(self.classes_)))
        if self.normalise != "none":
            usable = self._usable(corpus)
            self._require_two(len(usable))
            self._bias = _mean_entropies(usable)
        return self

    def decision_function(self, texts: Sequence[str]) -> np.ndarray:
        return self._scores(texts, self._bias)[:, -1]

    def predict(self, texts: Sequence[str]) -> list[str]:
        return self._best(self.decision_function(texts))

    def readings(self, texts: Sequence[str]) -> dict[Reading, list[str]]:
        """The answers after each epoch of `also_epochs`, and with C = U as well, from the one training."""
        biases: dict[Reading, np.ndarray] = {(): self._bias}
        if self.normalise != "U" and len(usable := self._usable(self._unlabelled)) > 1:
            biases[(("normalise", "U"),)] = _mean_entropies(usable)
        answers: dict[Reading, list[str]] = {}
        for corpus, bias in biases.items():
            scores = self._scores(texts, bias)
            for stop, epochs in reversed(list(enumerate(self._stops))):
                earlier = () if epochs == self.epochs else (("epochs", epochs),)
                answers[(*earlier, *corpus)] = self._best(scores[:, stop])
        return answers

    def _corpus(self, known: Sequence[str], unknown: Sequence[str]) -> Sequence[str]:
        if self.normalise in _BUILT_IN:
            return {"K": known, "U": unknown, "none": ()}[self.normalise]
        texts = read_corpus(self.normalise)
        # Heads that have seen one kind of quotation mark would be measured by their surprise at the others.
        return list(map(fold_quotes, texts)) if all(fold_quotes(text) == text for text in known) else texts

    def _best(self, scores: np.ndarray) -> list[str]:
        return [self.classes_[head] for head in scores.argmax(axis=1)]

    def _scores(self, texts: Sequence[str], bias: np.ndarray) -> np.ndarray:
        scores: np.ndarray = np.nan_to_num(bias - self._entropies(texts))
        return scores

    def _usable(self, corpus: Sequence[str]) -> np.ndarray:
        entropies = self._entropies(list(dict.fromkeys(corpus)))
        usable: np.ndarray = entropies[~np.isnan(entropies[:, 0, 0])]
        return usable

    def _entropies(self, texts: Sequence[str]) -> np.ndarray:
        """Scoring by every head is the dearest step, and the texts of U are both corpus and questions."""
        if new := [text for text in dict.fromkeys(texts) if text not in self._measured]:
            measured = self._measure(new)
            self._measured.update(zip(new, measured, strict=True))
            if blank := np.isnan(measured[:, 0, 0]).sum():
                log.warning(
                    f"{blank} of {len(new)} texts hold no token that the heads predict. "
                    "They score 0 for every author, and go to the first."
                )
        shape = len(texts), len(self._stops), len(self.classes_)
        return np.array([self._measured[text] for text in texts]).reshape(shape)

    def _require_two(self, size: int) -> None:
        # A text that is its own corpus scores 0 for every author.
        if size < 2:
            raise FanstyleError(
                f"The normalisation corpus (normalise={self.normalise}) needs two or more different texts "
                f"with tokens to predict, and has {size}. Choose another: K, U, none or a folder."
            )


def _mean_entropies(corpus: np.ndarray) -> np.ndarray:
    if len(corpus) < _FEW_TEXTS:
        log.warning(
            f"A normalisation corpus has only {len(corpus)} texts. Whoever wrote most of them is penalised."
        )
    mean: np.ndarray = corpus.mean(axis=0)
    return mean


def _corpus_files(folder: Path) -> list[Path]:
    return [
        file
        for file in sorted(folder.rglob("*.[tT][xX][tT]"))
        if not file.is_dir() and not any(part.startswith(".") for part in file.relative_to(folder).parts)
    ]


def read_corpus(name: str) -> list[str]:
    """A user's normalisation corpus: the different texts in a folder's .txt files, hidden ones apart."""
    folder = Path(name).expanduser()
    if not folder.is_dir():
        raise FanstyleError(
            f"normalise must be K, U, none or a folder of .txt files, and {name} is no folder."
        )
    texts = []
    for file in _corpus_files(folder):
        try:
            texts.append(decode(file.read_bytes()).strip())
        except (BadInputError, OSError) as error:
            raise FanstyleError(f"{file}, in the normalisation corpus, cannot be read: {error}.") from error
    different = list(dict.fromkeys(filter(None, texts)))
    if len(different) < 2:
        raise FanstyleError(
            f"A normalisation corpus needs two or more different texts, and the .txt files in {folder} "
            f"hold {len(different)}."
        )
    return different
