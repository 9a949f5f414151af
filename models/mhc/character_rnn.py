"""Bagnall's character RNN: one recurrent layer for all authors, trained from scratch with their heads."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad
from torch.nn.utils.rnn import pad_sequence

from fanstyle.core.errors import FanstyleError
from fanstyle.models.mhc.classifier import MultiHeaded
from fanstyle.models.mhc.recurrence import SKIP, Network

CAPITAL = "\ue000"  # from the private use area, so no text's own
_RAREST = 1e-5
_ALIKE = {"'": "‘’‚‛`", '"': "“”„‟«»", "-": "‐‑‒–—―−", "(": "[{", ")": "]}"}
_UNIFIED = str.maketrans({variant: plain for plain, variants in _ALIKE.items() for variant in variants})
_DIGIT = re.compile(r"\d")
_LONG_RUN = re.compile(rf"({CAPITAL}?\w)\1{{5,}}")


def simplify(text: str) -> str:
    """Bagnall's reduction of a text to a few dozen symbols."""
    text = _DIGIT.sub("7", unicodedata.normalize("NFKD", text).translate(_UNIFIED))
    text = text.translate({ord(letter): CAPITAL + letter.lower() for letter in set(text) if letter.isupper()})
    return _LONG_RUN.sub(r"\1" * 5, text)


class Alphabet:
    """The symbols of the known texts, but for the rarest."""

    def __init__(self, texts: Sequence[str]) -> None:
        counts = Counter("".join(map(simplify, texts)))
        least = _RAREST * counts.total()
        kept = sorted(symbol for symbol, count in counts.items() if count >= least)
        self._numbers = {symbol: number for number, symbol in enumerate(kept)}

    def __len__(self) -> int:
        return len(self._numbers)

    def encode(self, text: str) -> Tensor:
        numbers = [self._numbers[symbol] for symbol in simplify(text) if symbol in self._numbers]
        return torch.tensor(numbers, dtype=torch.int64)


_FEWEST_UPDATES = 25  # in an epoch; a small corpus is read in fewer streams
_GRADIENT_LIMIT = 1.0
_PAIRS_AT_ONCE = 256  # of a text and a head, while scoring


@dataclass(kw_only=True)
class CharacterRnn(MultiHeaded):
    PRESETS: ClassVar[dict[str, dict[str, Any]]] = {
        "paper": {"epochs": 100, "repeats": 10, "batch": 1, "leakage_decay": 0.9}
    }

    epochs: int = 20
    repeats: int = 3  # networks, whose cross-entropies are averaged
    texts_per_epoch: int = 0  # of each author, in turn; 0 is 1, or enough to show every text once
    units: int = 99
    batch: int = 32  # streams of text that are read side by side
    depth: int = 50  # characters of a stream per update, and the reach of back-propagation
    rate: float = 0.1
    noise: float = 0.1
    leakage: float = 5.0  # a text also trains each other head with probability leakage / authors
    leakage_decay: float = 0.7  # per epoch

    def __post_init__(self) -> None:
        super().__post_init__()
        self._require_positive("repeats", "units", "batch", "depth", "rate")
        self._require_not_negative("texts_per_epoch", "noise", "leakage")
        if not 0 <= self.leakage_decay <= 1:
            raise ValueError(f"leakage_decay must be from 0 to 1, not {self.leakage_decay}")

    def _train(self, texts: Sequence[str], heads: Sequence[int], cache: Path | None) -> None:
        self._alphabet = Alphabet(texts)
        generator = torch.Generator().manual_seed(self.seed)
        network = Network(self.repeats, len(self._alphabet), self.units, len(self.classes_), generator)
        network.to(self._device)
        optimiser = torch.optim.Adagrad(network.parameters(), lr=self.rate)
        self._networks = []  # at each stop
        for epoch, shown in enumerate(islice(self._epochs(texts, heads), self.epochs)):
            leak = self.leakage * self.leakage_decay**epoch / len(self.classes_)
            self._train_epoch(network, optimiser, shown, leak, generator)
            if epoch + 1 in self._stops:
                self._networks.append(deepcopy(network))

    def _epochs(self, texts: Sequence[str], heads: Sequence[int]) -> Iterator[list[tuple[Tensor, int]]]:
        """The texts of each epoch with their heads: equally many of every author."""
        own: list[list[Tensor]] = [[] for _ in self.classes_]
        for symbols, head in zip(map(self._alphabet.encode, texts), heads, strict=True):
            if len(symbols) > 1:
                own[head].append(symbols)
        if not all(own):
            author = self.classes_[list(map(len, own)).index(0)]
            raise FanstyleError(f"The known texts of {author} are empty, so that head has nothing to learn.")
        turns = [cycle(some) for some in own]
        rounds = self.texts_per_epoch or -(-max(map(len, own)) // self.epochs)
        while True:
            yield [(next(turn), head) for _ in range(rounds) for head, turn in enumerate(turns)]

    def _train_epoch(
        self,
        network: Network,
        optimiser: torch.optim.Optimizer,
        shown: list[tuple[Tensor, int]],
        leak: float,
        generator: torch.Generator,
    ) -> None:
        symbols, targets, owners = self._streams(shown, generator)
        updates, streams = owners.shape
        trained = torch.rand(updates, streams, len(self.classes_), generator=generator) < leak
        trained.scatter_(2, owners[..., None], True)
        # Fresh noise for every character would take longer than the training; each update gets a slice.
        shape = torch.Size([self.depth, self.repeats, streams, self.units])
        pool = (torch.randn(2 * shape.numel(), generator=generator) * self.noise).to(self._device)
        offsets = torch.randint(shape.numel(), (updates,), generator=generator).tolist()
        symbols, targets = symbols.to(self._device), targets.to(self._device)
        # Each update's pairs of a stream and a head. Finding them on a GPU would make every update wait.
        pairs = torch.split(trained.nonzero()[:, 1:].to(self._device), trained.sum(dim=(1, 2)).tolist())
        state = network.at_rest(streams)
        for update, offset in enumerate(offsets):
            states = network.states(symbols[update], state, pool[offset : offset + shape.numel()].view(shape))
            losses = network.losses(states, targets[update], *pairs[update].T)
            optimiser.zero_grad()
            torch.autograd.backward(losses.sum() / (losses.shape[1] * self.depth))
            network.clip_gradients(_GRADIENT_LIMIT)
            optimiser.step()
            state = states[-1].detach()

    def _streams(self, shown: list[tuple[Tensor, int]], generator: torch.Generator) -> tuple[Tensor, ...]:
        """Symbols and targets as (updates, streams, depth), and each window's head as (updates, streams)."""
        symbols, targets, owners = [], [], []
        for place in torch.randperm(len(shown), generator=generator).tolist():
            text, head = shown[place]
            gap = -(len(text) - 1) % self.depth  # so that no window has two authors
            symbols.append(pad(text[:-1], (0, gap)).view(-1, self.depth))
            targets.append(pad(text[1:], (0, gap), value=SKIP).view(-1, self.depth))
            owners.append(torch.full((len(symbols[-1]),), head))
        windows = sum(map(len, owners))
        streams = min(self.batch, max(1, windows // _FEWEST_UPDATES))
        # The last stream is filled up from the start.
        order = (torch.arange(windows + -windows % streams) % windows).view(streams, -1).T
        return tuple(torch.cat(part)[order] for part in (symbols, targets, owners))

    def _measure(self, texts: Sequence[str]) -> np.ndarray:
        encoded = [self._alphabet.encode(text) for text in texts]
        entropies = np.full((len(texts), len(self._stops), len(self.classes_)), np.nan)
        by_length = sorted(range(len(texts)), key=lambda place: len(encoded[place]))
        scorable = [place for place in by_length if len(encoded[place]) > 1]
        at_once = max(1, _PAIRS_AT_ONCE // len(self.classes_))
        for first in range(0, len(scorable), at_once):
            places = scorable[first : first + at_once]
            padded = pad_sequence([encoded[place] for place in places], True, SKIP).to(self._device)
            for stop, network in enumerate(self._networks):
                entropies[places, stop] = self._mean_entropies(network, padded).cpu().numpy()
        return entropies

    @torch.no_grad()
    def _mean_entropies(self, network: Network, padded: Tensor) -> Tensor:
        """(texts, heads), averaged over the repeats."""
        symbols, targets = padded[:, :-1].clamp(min=0), padded[:, 1:]
        state, totals = network.at_rest(len(padded)), []
        for read, wanted in zip(
            *(torch.split(part, self.depth, 1) for part in (symbols, targets)), strict=True
        ):
            states = network.states(read, state)
            totals.append(network.all_losses(states, wanted).mean(dim=0))
            state = states[-1]
        return torch.stack(totals).sum(dim=0) / (targets != SKIP).sum(dim=1, keepdim=True)
