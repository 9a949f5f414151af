"""What a frozen encoder's vectors still give away: a fresh head is trained on them (the paper's 6.5)."""

from collections.abc import Sequence
from typing import Self

import numpy as np
import torch

from fanstyle.models.encoder.losses import prefix_loss
from fanstyle.models.encoder.network import head
from fanstyle.models.encoder.system import Encoder
from fanstyle.models.runtime import reproducibly

_STEPS, _RATE = 200, 0.01


class Probe:
    def __init__(self, encoder: Encoder) -> None:
        self.encoder = encoder

    def fit(self, texts: Sequence[str], labels: Sequence[str]) -> Self:
        self.classes_, numbers = np.unique(labels, return_inverse=True)
        styles, truth = self._styles(texts), torch.from_numpy(numbers)
        with reproducibly(self.encoder.seed, one_thread=True):
            self.head = head(self.encoder, len(self.classes_))
            optimiser = torch.optim.Adam(self.head.parameters(), _RATE)
            for _ in range(_STEPS):
                optimiser.zero_grad()
                torch.autograd.backward(prefix_loss(self.head(styles), truth, 1 / truth.bincount()[truth]))
                optimiser.step()
        return self

    def predict(self, texts: Sequence[str]) -> list[str]:
        return [str(self.classes_[best]) for best in self.head.eval()(self._styles(texts))[0].argmax(1)]

    def _styles(self, texts: Sequence[str]) -> torch.Tensor:
        return torch.from_numpy(self.encoder.transform(texts))[None]
