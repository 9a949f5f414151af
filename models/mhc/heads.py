"""An author's head: one linear layer from a token's vector to the token that follows it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, linear

from fanstyle.models.language_models.base import Encoded

_SCORED_AT_ONCE = 2048  # tokens; bounds the memory that a long text's logits take


@dataclass(frozen=True)
class Examples:
    vectors: Tensor  # (n, N) float16
    targets: Tensor  # (n,) the place of the next token in the vocabulary


def commonest(texts: Sequence[Encoded], size: int) -> Tensor:
    """The vocabulary, in the order of the tokens' numbers."""
    tokens, counts = torch.unique(torch.cat([text.tokens for text in texts]), return_counts=True)
    vocabulary: Tensor = tokens[counts.argsort(descending=True, stable=True)[:size]].sort().values
    return vocabulary


def examples(texts: Sequence[Encoded], vocabulary: Tensor) -> Examples:
    """The positions whose next token is in the vocabulary. The token at the position need not be."""
    vectors, targets = [], []
    for text in texts:
        kept = torch.isin(text.tokens[1:], vocabulary)
        vectors.append(text.vectors[:-1][kept])
        targets.append(torch.searchsorted(vocabulary, text.tokens[1:][kept]))
    return Examples(torch.cat(vectors), torch.cat(targets))


@dataclass(frozen=True)
class Head:
    """Several tokens may share a row, and then share its probability equally."""

    weight: Tensor  # (rows, N)
    bias: Tensor  # (rows,)
    row: Tensor  # (V,) of each token
    sharing: Tensor  # (V,) how many tokens have that row

    @classmethod
    def random(cls, inputs: int, tokens: int, generator: torch.Generator) -> "Head":
        """PyTorch's default for a linear layer, with a row for every token."""
        drawn = (torch.rand(tokens, inputs + 1, generator=generator) * 2 - 1) / inputs**0.5
        return cls(
            drawn[:, :-1].contiguous(), drawn[:, -1].contiguous(), torch.arange(tokens), torch.ones(tokens)
        )

    @classmethod
    def uniform(cls, inputs: int, tokens: int, targets: Tensor) -> "Head":
        """All weights 0. The tokens that the author never uses then get equal gradients for ever, and
        Adagrad ignores a gradient's scale, so one row does exactly what their hundreds would.
        """
        every = torch.arange(tokens)
        merged = every.where(torch.isin(every, targets), -1)
        _, row, sharing = torch.unique(merged, return_inverse=True, return_counts=True)
        return cls(torch.zeros(len(sharing), inputs), sharing.log(), row, sharing[row])

    def copy(self, device: str) -> "Head":
        return Head(*(part.detach().to(device, copy=True) for part in vars(self).values()))

    def loss(self, vectors: Tensor, targets: Tensor) -> Tensor:
        return cross_entropy(linear(vectors, self.weight, self.bias), self.row[targets], reduction="sum")

    def entropy(self, vectors: Tensor, targets: Tensor) -> Tensor:
        """The mean, in nats; NaN without targets. It stays on the device, so that nothing waits for it."""
        pieces = zip(*(torch.split(part, _SCORED_AT_ONCE) for part in (vectors, targets)), strict=True)
        return (self.sharing[targets].log().sum() + sum(self.loss(*piece) for piece in pieces)) / len(targets)


def train_head(
    known: Examples, tokens: int, *, stops: Sequence[int], batch: int, rate: float, seed: int, device: str
) -> Iterator[Head]:
    """The head after each epoch of `stops`. With `batch` 1 this is the paper's training: from a random
    start, with an update after every token, in the texts' order.
    """
    generator, faithful = torch.Generator().manual_seed(seed), batch == 1
    count, inputs = known.vectors.shape
    start = (
        Head.random(inputs, tokens, generator) if faithful else Head.uniform(inputs, tokens, known.targets)
    )
    head = start.copy(device)
    vectors, targets = known.vectors.to(device), known.targets.to(device)
    optimiser = torch.optim.Adagrad([head.weight.requires_grad_(), head.bias.requires_grad_()], lr=rate)
    for epoch in range(1, max(stops) + 1):
        order = torch.arange(count) if faithful else torch.randperm(count, generator=generator)
        for chosen in torch.split(order.to(device), batch):
            optimiser.zero_grad()
            torch.autograd.backward(head.loss(vectors[chosen].float(), targets[chosen]))
            optimiser.step()
        if epoch in stops:
            yield head.copy(device)
