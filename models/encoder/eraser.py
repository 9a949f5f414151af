"""Takes the domain out of style vectors in closed form (LEACE: Belrose et al. 2023)."""

import torch
from torch import Tensor, nn

_RIDGE = 1e-4  # as a share of the mean variance; a dead unit has none of its own


class Eraser(nn.Module):
    """The least change after which an author's vectors have one mean in all domains.

    Domains are compared within each author. Erasing the domain as such would erase the author too wherever
    each keeps mostly to one, and would leave what a domain does to one author and not to another.
    """

    centre: Tensor
    removed: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(width))
        self.register_buffer("removed", torch.zeros(width, width))

    def forward(self, styles: Tensor) -> Tensor:
        return styles - (styles - self.centre) @ self.removed

    def fit(self, styles: Tensor, authors: Tensor, domains: Tensor) -> None:
        styles, authors, domains = styles.cpu().double(), authors.cpu(), domains.cpu()  # MPS has no float64
        differences = []
        for author in torch.unique(authors):
            own, its = styles[authors == author], domains[authors == author]
            means = torch.stack([own[its == domain].mean(dim=0) for domain in torch.unique(its)])
            differences.append(means[1:] - means[0])
        shifts, covariance = torch.cat(differences), styles.T.cov()
        covariance.diagonal().add_(_RIDGE * covariance.diagonal().mean() + torch.finfo().eps)
        readers = torch.linalg.solve(covariance, shifts.T)
        self.centre.copy_(styles.mean(dim=0))
        self.removed.copy_(readers @ torch.linalg.pinv(shifts @ readers, hermitian=True) @ shifts)
