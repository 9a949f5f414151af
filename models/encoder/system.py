"""Encoder 1 and Encoder 2 as attribution systems."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median_low
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray

from fanstyle.models.encoder.data import Examples, Vocabulary, windows
from fanstyle.models.encoder.network import Network
from fanstyle.models.encoder.settings import Settings
from fanstyle.models.encoder.training import Training
from fanstyle.models.runtime import reproducibly
from fanstyle.models.system import NotApplicableError
from fanstyle.models.word_lists import WordList, english_word_list

_LONGEST_WINDOW = 500
_NARROW = 64  # units


@dataclass(kw_only=True)
class Encoder(Settings):
    """Reads a text longer than its training chunks in windows, and averages them."""

    def fit(
        self,
        texts: Sequence[str],
        authors: Sequence[str],
        domains: Sequence[str] | None = None,
        validation: tuple[Sequence[str], Sequence[str], Sequence[str]] | None = None,
        device: str = "cpu",
        checkpoint: Path | None = None,
        word_list: WordList | None = None,
    ) -> Self:
        domains = domains or [""] * len(texts)
        cells = set(zip(authors, domains, strict=True))
        self.classes_, self.domains_ = sorted(set(authors)), sorted(set(domains))
        if self.beta_max and len(cells) == len(self.classes_):
            raise NotApplicableError(
                "Training shows each author in one domain only, so an adversary cannot remove the domain "
                "without removing the author. encoder1-plain and encoder2-plain apply."
            )
        word_list = word_list or english_word_list()
        self.vocabulary, self.remark = Vocabulary.of(word_list), word_list.remark
        ids = list(map(self.vocabulary.ids, texts))
        length = max(1, min(_LONGEST_WINDOW, median_low(map(len, ids))))
        train, held = self._examples(ids, authors, domains, length, device), None
        # Validation that lacks a cell rewards reading the domain, so then the number of epochs is fixed.
        if validation and set(zip(*validation[1:], strict=True)) == cells:
            held = self._examples(
                list(map(self.vocabulary.ids, validation[0])), *validation[1:], length, device
            )
        with reproducibly(self.seed, device, one_thread=self.units <= _NARROW):
            shape = len(self.classes_), len(self.domains_)
            self.network = Network(self, *shape, length).to(device)
            training = Training(self.network, train, held, train.counts(*shape))
            training.run(checkpoint)
        self.history, self.best_epoch = training.history, training.best_epoch
        return self

    def transform(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """A style vector for each text."""
        return self._read(texts)[0]

    def decision_function(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """For each text, the probability of each author of `classes_`."""
        return self._read(texts)[1]

    def predict(self, texts: Sequence[str]) -> list[str]:
        return [self.classes_[best] for best in self.decision_function(texts).argmax(1)]

    def _read(self, texts: Sequence[str]) -> list[NDArray[np.float32]]:
        if isinstance(texts, str):
            raise TypeError("give a list of texts, not one string")
        tokens, owners = windows(list(map(self.vocabulary.ids, texts)), self.network.length)
        with reproducibly(self.seed, self.network.lstm.table.device, one_thread=self.units <= _NARROW):
            outputs = [output.cpu() for output in self.network.read(self.network.last_states(tokens))]
        sums = (torch.zeros(len(texts), one.shape[1]).index_add(0, owners, one) for one in outputs)
        return [(one / owners.bincount(minlength=len(texts))[:, None]).numpy() for one in sums]

    def _examples(
        self, ids: list[list[int]], authors: Sequence[str], domains: Sequence[str], length: int, device: str
    ) -> Examples:
        tokens, owners = windows(ids, length)
        labels = (
            torch.from_numpy(np.searchsorted(known, given))[owners]
            for known, given in ((self.classes_, authors), (self.domains_, domains))
        )
        return Examples(*(part.to(device) for part in (tokens, *labels)))
