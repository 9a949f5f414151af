"""The encoder with its author head and its domain head (the paper's Figure 1)."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from fanstyle.models.encoder.eraser import Eraser
from fanstyle.models.encoder.lstm import TokenLstm
from fanstyle.models.encoder.settings import Settings

_READING_BATCH = 200


class Dense(nn.Module):
    """Linear, batch normalisation, ReLU and dropout, on [prefixes, batch, width]."""

    def __init__(self, inputs: int, width: int, dropout: float) -> None:
        super().__init__()
        self.linear = nn.Linear(inputs, width, bias=False)
        self.norm = nn.BatchNorm1d(width, momentum=1)  # see `Network.calibrate`
        self.dropout = nn.Dropout(dropout)
        nn.init.kaiming_normal_(self.linear.weight, nonlinearity="relu")

    def forward(self, states: Tensor) -> Tensor:
        # Short prefixes are distributed differently, so only whole chunks feed the running statistics.
        *prefixes, whole = self.linear(states)
        scale, shift = self.norm.weight, self.norm.bias
        normalised = [functional.batch_norm(one, None, None, scale, shift, True) for one in prefixes]
        dropped: Tensor = self.dropout(torch.stack([*normalised, self.norm(whole)]).relu())
        return dropped


def head(settings: Settings, classes: int) -> nn.Module:
    """Gives logits. A softmax over two classes equals the paper's sigmoid unit."""
    output = nn.Linear(settings.style, classes)
    nn.init.xavier_uniform_(output.weight)
    nn.init.zeros_(output.bias)
    return nn.Sequential(Dense(settings.style, settings.style, settings.dropout), output)


def reverse_gradient(values: Tensor, scale: float) -> Tensor:
    """The same values, through which a gradient comes back times `-scale`."""
    return values.detach() - scale * (values - values.detach())


class Network(nn.Module):
    def __init__(self, settings: Settings, authors: int, domains: int, length: int) -> None:
        super().__init__()
        self.settings, self.length = settings, length
        self.lstm = TokenLstm(settings.units, settings.embedding, length)
        self.layers = nn.Sequential(
            Dense(settings.units, 2 * settings.style, settings.dropout),
            Dense(2 * settings.style, settings.style, settings.dropout),
        )
        self.eraser = Eraser(settings.style) if settings.erase else nn.Identity()
        self.author_head, self.domain_head = head(settings, authors), head(settings, domains)

    def forward(self, tokens: Tensor, beta: float = 0) -> tuple[Tensor, Tensor, Tensor]:
        """In training: style vectors, author logits and domain logits, each [prefixes, batch, width]."""
        count = self.settings.prefixes
        stops = [max(1, round(self.length * number / count)) for number in range(1, count + 1)]
        return self._judge(self.lstm(tokens, stops, self.settings.token_dropout), beta)

    @torch.no_grad()
    def last_states(self, tokens: Tensor) -> Tensor:
        batches = torch.split(tokens.to(self.lstm.table.device), _READING_BATCH)
        return torch.cat([self.lstm(batch, [self.length])[0] for batch in batches])

    @torch.no_grad()
    def calibrate(self, states: Tensor) -> None:
        """Take batch normalisation's statistics from the training chunks as they are without dropout.

        Running averages lag behind the LSTM, and that moves accuracy by tens of points between epochs.
        """
        for module in self.modules():
            module.training = isinstance(module, nn.BatchNorm1d)
        self._judge(states[None])

    @torch.no_grad()
    def read(self, states: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Style vectors, author probabilities and domain probabilities."""
        styles, authors, domains = self.eval()._judge(states[None])
        return styles[0], authors[0].softmax(1), domains[0].softmax(1)

    def _judge(self, states: Tensor, beta: float = 0) -> tuple[Tensor, Tensor, Tensor]:
        # With β in the reversal and not on the domain loss, the encoder gets the paper's gradient, and the
        # domain head still learns at β = 0. Otherwise its accuracy, and so β, could never rise.
        styles = self.eraser(self.layers(states))
        judged = styles if self.settings.domain_on_prefixes else styles[-1:]
        return styles, self.author_head(styles), self.domain_head(reverse_gradient(judged, beta))
