"""An LSTM over one-hot tokens that never builds them: a one-hot vector times a matrix is one of its rows."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from fanstyle.models.encoder.data import BLANK, SIZE

_SHORTEST_MEMORY = 1 / 25  # as a share of the chunk: 20 of 500 tokens


class TokenLstm(nn.Module):
    """With an `embedding` width, the input matrix has that rank. With 0 it is the paper's, of full rank."""

    def __init__(self, units: int, embedding: int, length: int) -> None:
        super().__init__()
        self.is_exact = not embedding
        self.lstm = nn.LSTM(embedding or 4 * units, units)
        self.table = nn.Parameter(torch.empty(SIZE, self.lstm.input_size))
        weights: Any = self.lstm
        with torch.no_grad():
            if self.is_exact:  # the table holds the gates' inputs, which the LSTM takes as they are
                self.table.uniform_(-(units**-0.5), units**-0.5)
                weights.weight_ih_l0.copy_(torch.eye(4 * units)).requires_grad_(False)
            else:
                self.table.normal_(std=0.1)
            # Chrono initialisation (Tallec and Ollivier 2018). Without it the last state forgets the chunk.
            memory = torch.empty(units).uniform_(_SHORTEST_MEMORY * length, length).clamp(min=1).log()
            weights.bias_ih_l0.copy_(torch.cat([-memory, memory, torch.zeros(2 * units)]))
            weights.bias_hh_l0.zero_().requires_grad_(False)

    def forward(self, tokens: Tensor, stops: Sequence[int], dropout: float = 0) -> Tensor:
        """From [batch, time] to the states after so many tokens, [stops, batch, units]."""
        if dropout:
            tokens = tokens.masked_fill(torch.rand(tokens.shape, device=tokens.device) < dropout, BLANK)
        table = functional.pad(self.table / (1 - dropout), (0, 0, 0, 1))
        read = self.stepwise if self.is_exact and tokens.device.type == "cpu" else self.fused
        return read(table, tokens.T, stops)

    def fused(self, table: Tensor, tokens: Tensor, stops: Sequence[int]) -> Tensor:
        states = self.lstm(functional.embedding(tokens, table))[0]
        return torch.stack([states[stop - 1] for stop in stops])

    def stepwise(self, table: Tensor, tokens: Tensor, stops: Sequence[int]) -> Tensor:
        """On a CPU, multiplying by the identity would be four fifths of the fused LSTM's work."""
        weights: Any = self.lstm
        inputs = table + weights.bias_ih_l0, weights.weight_hh_l0, tokens.contiguous(), stops
        states: Tensor = _Steps.apply(*inputs, torch.is_grad_enabled())  # type: ignore[no-untyped-call]
        return states


class _Steps(torch.autograd.Function):
    """Back-propagation through time by hand, which keeps no graph and no input of [time, batch, gates]."""

    @staticmethod
    def forward(
        context: Any, table: Tensor, recurrent: Tensor, tokens: Tensor, stops: Sequence[int], learns: bool
    ) -> Tensor:
        units = recurrent.shape[1]
        state = cell = table.new_zeros(tokens.shape[1], units)
        states, steps = {}, []
        for time, step in enumerate(tokens, start=1):
            gates = table.index_select(0, step).addmm_(state, recurrent.T)
            gates[:, 2 * units : 3 * units] *= 2  # tanh x = 2 sigmoid 2x - 1, so one pass does all gates
            take, keep, new, show = gates.sigmoid_().chunk(4, dim=1)
            if learns:
                steps.append((gates, state, cell))
            cell = (keep * cell).addcmul_(take, new.mul_(2).sub_(1))
            state = cell.tanh().mul_(show)
            if time in stops:
                states[time] = state
        context.steps, context.stops, context.last_cell = steps, stops, cell
        context.save_for_backward(table, recurrent, tokens)
        return torch.stack([states[stop] for stop in stops])

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        table, recurrent, tokens = context.saved_tensors
        d_table, d_recurrent = torch.zeros_like(table), torch.zeros_like(recurrent)
        cell = context.last_cell
        d_state, d_cell = torch.zeros_like(cell), torch.zeros_like(cell)
        d_gates = cell.new_empty(len(cell), len(recurrent))
        d_take, d_keep, d_new, d_show = d_gates.chunk(4, dim=1)
        through_sigmoid = torch.ops.aten.sigmoid_backward.grad_input
        through_tanh = torch.ops.aten.tanh_backward
        for time in range(len(tokens), 0, -1):
            for stop, gradient in zip(context.stops, gradients[0], strict=True):
                if stop == time:
                    d_state += gradient
            gates, earlier_state, earlier_cell = context.steps[time - 1]
            take, keep, new, show = gates.chunk(4, dim=1)
            squashed = cell.tanh()
            d_cell += through_tanh(d_state * show, squashed)
            through_sigmoid(d_state * squashed, show, grad_input=d_show)
            through_sigmoid(d_cell * new, take, grad_input=d_take)
            through_sigmoid(d_cell * earlier_cell, keep, grad_input=d_keep)
            through_tanh.grad_input(d_cell * take, new, grad_input=d_new)
            d_table.index_add_(0, tokens[time - 1], d_gates)
            d_recurrent.addmm_(d_gates.T, earlier_state)
            d_state, d_cell, cell = d_gates @ recurrent, d_cell.mul_(keep), earlier_cell
        return d_table, d_recurrent, None, None, None
