"""The training loop: it adapts β, stops early, and resumes from a checkpoint."""

import copy
import math
import pickle
import time
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from fanstyle.core.digests import seeded
from fanstyle.core.storage.files import replacing
from fanstyle.models.encoder.data import Examples
from fanstyle.models.encoder.eraser import Eraser
from fanstyle.models.encoder.losses import (
    beta_for,
    class_weights,
    lower_bound,
    macro_accuracy,
    prefix_loss,
)
from fanstyle.models.encoder.network import Network, head
from fanstyle.models.runtime import reseed

_LARGEST_GRADIENT = 5
_CHECKPOINT_SECONDS = 20
_RESTART_STEPS = 50


@dataclass(frozen=True)
class Epoch:
    """Macro accuracies on the training chunks, and the β that follows from them."""

    author: float
    domain: float
    bound: float
    beta: float
    validation_author: float | None
    validation_domain: float | None
    merit: float | None  # what early stopping goes by


def _gains_from_half_precision(device: torch.device) -> bool:
    """Before Volta there are no tensor cores, and a GTX 1080 is far slower in float16 than in float32."""
    return device.type == "cuda" and torch.cuda.get_device_capability(device) >= (7, 0)


class Training:
    def __init__(
        self, network: Network, train: Examples, validation: Examples | None, counts: Tensor
    ) -> None:
        self.network, self.settings = network, network.settings
        self.train, self.validation = train, validation
        # How often an epoch shows each chunk of a cell. Drawing is steadier than a sixtyfold weight.
        self.shares = (
            1 / counts.clamp(min=1) if self.settings.weighting == "cell" else torch.ones_like(counts)
        )
        self.counts = counts * self.shares
        self.author_weights, self.domain_weights = class_weights(self.counts)
        learning = [weights for weights in network.parameters() if weights.requires_grad]
        # Fused, Adam skips an overflowed step on the device, where the scaler would otherwise ask the host.
        self.optimiser = torch.optim.Adam(learning, self.settings.rate, fused=not train.tokens.is_meta)
        self.scaler = torch.GradScaler(enabled=_gains_from_half_precision(train.tokens.device))
        self.history: list[Epoch] = []
        self.best = copy.deepcopy(network.state_dict())

    def run(self, checkpoint: Path | None = None) -> None:
        """Leaves the network with the weights of its best epoch."""
        if checkpoint:
            self._resume(checkpoint)
        saved_at = time.monotonic()
        while not self._is_over:
            # A seed for each epoch, so that a resumed run equals an unbroken one.
            reseed(seeded(self.settings.seed, len(self.history)).getrandbits(63), self.train.tokens.device)
            beta = self.history[-1].beta if self.history else 0
            for batch in self._batches():
                self.step(batch, beta)
            self.history.append(self._measure(beta))
            if self.best_epoch == len(self.history):
                self.best = copy.deepcopy(self.network.state_dict())
            if checkpoint and time.monotonic() - saved_at >= _CHECKPOINT_SECONDS:
                self._save(checkpoint)
                saved_at = time.monotonic()
        self.network.load_state_dict(self.best)
        if isinstance(self.network.eraser, Eraser):
            self._erase(self.network.eraser)

    def loss(self, batch: Examples, beta: float) -> Tensor:
        cells = batch.authors, batch.domains
        with torch.autocast("cuda", torch.float16, enabled=self.scaler.is_enabled()):
            _, authors, domains = self.network(batch.tokens, beta)
        author_loss = prefix_loss(authors, batch.authors, self.author_weights[cells])
        return (1 - beta) * author_loss + prefix_loss(domains, batch.domains, self.domain_weights[cells])

    def step(self, batch: Examples, beta: float) -> None:
        """Nothing here waits for the device."""
        self.network.train()
        self.optimiser.zero_grad()
        torch.autograd.backward(self.scaler.scale(self.loss(batch, beta)))
        self.scaler.unscale_(self.optimiser)
        # The domain head is clipped apart, so that at β = 0 it has no say in the encoder's step.
        *others, domain_head = self.network.children()
        for part in (torch.nn.ModuleList(others), domain_head):
            torch.nn.utils.clip_grad_norm_(part.parameters(), _LARGEST_GRADIENT)
        self.scaler.step(self.optimiser)
        self.scaler.update()

    @property
    def best_epoch(self) -> int:
        """From 1. Without validation data it is the last."""
        merits = [epoch.merit for epoch in self.history if epoch.merit is not None]
        return merits.index(max(merits)) + 1 if merits else len(self.history)

    @property
    def _is_over(self) -> bool:
        epochs = len(self.history)
        return epochs >= self.settings.epochs or epochs - self.best_epoch >= self.settings.patience

    def _batches(self) -> list[Examples]:
        """Of equal sizes, since batch normalisation cannot take a remainder of one."""
        examples, size = self.train[self._drawn()], len(self.train)
        if self.settings.splice:
            examples = examples.spliced(self.counts.shape[1])
        order = torch.randperm(size, device=examples.tokens.device)
        count = min(math.ceil(size / self.settings.batch), size // 2)
        return [examples[chosen] for chosen in order.tensor_split(count)]

    def _drawn(self) -> Tensor:
        """The numbers of the training chunks that an epoch shows."""
        if self.settings.weighting == "cell":
            return self.shares[self.train.authors, self.train.domains].multinomial(len(self.train), True)
        return torch.arange(len(self.train), device=self.train.tokens.device)

    def _measure(self, beta: float) -> Epoch:
        states = self.network.last_states(self.train.tokens)
        drawn = self._drawn()
        self.network.calibrate(states[drawn])
        if self.settings.restart:
            self._restart_domain_head(states[drawn], self.train[drawn])
        author, domain, bound = self._accuracies(states, self.train)
        smoothing = self.settings.beta_smoothing
        beta = smoothing * beta + (1 - smoothing) * beta_for(domain, bound, self.settings.beta_max)
        if self.validation is None:
            return Epoch(author, domain, bound, beta, None, None, None)
        states = self.network.last_states(self.validation.tokens)
        held_author, held_domain, held_bound = self._accuracies(states, self.validation)
        leak = max(0, held_domain - held_bound) if self.settings.beta_max else 0
        return Epoch(author, domain, bound, beta, held_author, held_domain, held_author - leak)

    def _restart_domain_head(self, states: Tensor, examples: Examples) -> None:
        """An encoder learns to fool the head that it knows, while the domain stays there for a fresh one."""
        styles, domain_head = self.network.read(states)[0][None], self.network.domain_head.train()
        domain_head.load_state_dict(head(self.settings, self.counts.shape[1]).state_dict())
        for part in domain_head.parameters():
            self.optimiser.state.pop(part, None)
        weights = self.domain_weights[examples.authors, examples.domains]
        for _ in range(_RESTART_STEPS):
            self.optimiser.zero_grad()
            torch.autograd.backward(prefix_loss(domain_head(styles), examples.domains, weights))
            self.optimiser.step()
        self.network.calibrate(states)

    def _erase(self, eraser: Eraser) -> None:
        reseed(self.settings.seed, self.train.tokens.device)
        states, drawn = self.network.last_states(self.train.tokens), self._drawn()
        shown = self.train[drawn]
        eraser.fit(self.network.read(states[drawn])[0], shown.authors, shown.domains)
        self.network.calibrate(states[drawn])

    def _accuracies(self, states: Tensor, examples: Examples) -> tuple[float, float, float]:
        _, authors, domains = self.network.read(states)
        weights = self.shares[examples.authors, examples.domains]
        return (
            macro_accuracy(authors, examples.authors, weights),
            macro_accuracy(domains, examples.domains, weights),
            lower_bound(self.counts, authors, examples.domains, weights),
        )

    @property
    def _parts(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("network", "optimiser", "scaler")}

    def _save(self, checkpoint: Path) -> None:
        state = {name: part.state_dict() for name, part in self._parts.items()}
        with replacing(checkpoint) as draft, draft.open("wb") as file:
            torch.save(state | {"best": self.best, "history": list(map(asdict, self.history))}, file)

    def _resume(self, checkpoint: Path) -> None:
        try:
            state = torch.load(checkpoint, self.train.tokens.device, weights_only=True)
        except (OSError, EOFError, RuntimeError, pickle.UnpicklingError):
            return  # there is none, or it is damaged: start again
        for name, part in self._parts.items():
            if state[name]:  # without mixed precision, as on a CPU, the scaler has saved nothing
                part.load_state_dict(state[name])
        self.best, self.history = state["best"], [Epoch(**epoch) for epoch in state["history"]]
