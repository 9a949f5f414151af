"""The losses, and how hard the adversary pushes (the paper's sections 5.4 and 5.5)."""

import torch
from torch import Tensor
from torch.nn import functional


def class_weights(counts: Tensor) -> tuple[Tensor, Tensor]:
    """From chunks per [author, domain], their weights in the author loss and in the domain loss."""
    by_author, by_domain = counts.sum(1, keepdim=True), counts.sum(0, keepdim=True)
    return 1 / by_author.expand_as(counts), 1 / by_domain.expand_as(counts)


def prefix_loss(logits: Tensor, labels: Tensor, weights: Tensor) -> Tensor:
    """Weighted cross-entropy of [prefixes, batch, classes]. Prefix i of n counts 2i / (n (n + 1))."""
    count = len(logits)
    losses = functional.cross_entropy(logits.float().mT, labels.expand(count, -1), reduction="none")
    shares = torch.arange(1, count + 1, device=logits.device) * 2 / (count * (count + 1))
    return (shares[:, None] * losses * weights).sum() / weights.sum()


def macro_accuracy(scores: Tensor, truth: Tensor, weights: Tensor | None = None) -> float:
    """The mean recall of the classes in `truth`. A tie goes to the first class."""
    weights = torch.ones_like(truth, dtype=torch.float32) if weights is None else weights
    hits = (scores.argmax(1) == truth) * weights
    recalls = [hits[truth == n].sum() / weights[truth == n].sum() for n in torch.unique(truth)]
    return float(torch.stack(recalls).mean())


def lower_bound(
    counts: Tensor, author_scores: Tensor, domains: Tensor, weights: Tensor | None = None
) -> float:
    """b: how well the domain follows from the author alone. Pushing below it would cost author accuracy."""
    implied = author_scores @ (counts / counts.sum(1, keepdim=True))
    return max(macro_accuracy(implied, domains, weights), 1 / counts.shape[1])


def beta_for(domain_accuracy: float, bound: float, beta_max: float) -> float:
    """Linear in the share of the room above b, since under high imbalance that room is under 2%."""
    return beta_max * min(1, max(0, (domain_accuracy - bound) / max(1 - bound, 0.01)))
